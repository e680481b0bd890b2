// The Activity page: how calls have fared, from the sums down to one call.

/** @import {Change, Params, Stats, Sums, Visit} from "./api.d.ts" */
/** @import {Series, Style} from "./chart.js" */
/** @typedef {{by: string, ms: number, label: (time: number) => string}} Unit what one bar stands for */

import { count, el } from "../dom.js";
import { get } from "../service.js";
import { callList, showCall } from "./calls.js";
import { chart } from "./chart.js";
import { compact, dollars, duration, percent, whole } from "./format.js";
import { card, filter, link, namesOf, pageHead, table, tiles } from "./parts.js";

/** @type {Unit} */
const HOUR = { by: "hour", ms: 3_600_000, label: (time) => new Date(time).toLocaleString("en-GB", { weekday: "short", hour: "2-digit", minute: "2-digit" }) };
/** @type {Unit} */
const DAY = { by: "day", ms: 24 * HOUR.ms, label: (time) => new Date(time).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" }) };
const SPANS = [
  { key: "", name: "Last 24 hours", unit: HOUR, bars: 24 },
  { key: "week", name: "Last 7 days", unit: DAY, bars: 7 },
  { key: "month", name: "Last 30 days", unit: DAY, bars: 30 },
];
const MOST_CHECKS = 10;

/** @param {Visit} visit */
export async function show(visit) {
  const { params, intents, session } = visit;
  if (params.call) return showCall(visit);
  const { intent } = params;
  const { unit, bars } = SPANS.find(({ key }) => key === params.span) ?? SPANS[0];
  const start = (Math.floor(Date.now() / unit.ms) - bars + 1) * unit.ms; // on a boundary, the store reads only sums
  const since = new Date(start).toISOString();
  /** @type {[Stats, Stats | false, {changes: Change[]}, HTMLElement]} */
  const [stats, byIntent, { changes }, calls] = await Promise.all([
    get("v1/stats", { intent, since, by: unit.by }),
    !intent && get("v1/stats", { since }),
    get("console/changes", { intent, since }),
    callList(params, since, session),
  ]);
  const kept = { intent, span: params.span };
  const head = pageHead("Activity",
    filter("activity", kept, "intent", "Intent", [["", "All intents"], ...namesOf(intents)]),
    filter("activity", kept, "span", "Period", SPANS.map(({ key, name }) => [key, name])));
  if (stats.calls === 0) {
    return [head, el("div.empty", el("h2", "No calls in this period"), el("p", "Make a call and open this page again, or choose a longer period."))];
  }
  return [
    head,
    totals(stats),
    el("div.charts", charts(stats, changes, unit, Array.from({ length: bars }, (_, i) => start + i * unit.ms))),
    el("div.pair", byIntent && intentTable(byIntent.groups, params), checkTable(stats, kept)),
    calls,
  ];
}

/** @param {Sums} sums */
function totals({ calls, passed, held, failed, first_attempt, cost_usd, unpriced, latency_ms, input_tokens, output_tokens }) {
  const leftOut = cost_usd === null ? "no price is set" : `without ${count(unpriced, "call")} with no price`;
  return tiles([
    ["Calls", whole(calls), `${compact(input_tokens + output_tokens)} tokens`],
    ["Passed", percent(passed, calls), `${percent(first_attempt, calls)} at the first attempt`],
    ["Held for review", percent(held, calls), count(held, "call")],
    ["Failed", percent(failed, calls), count(failed, "call")],
    ["Cost", dollars(cost_usd), cost_usd === null || unpriced > 0 ? leftOut : `${dollars(cost_usd / calls)} a call`],
    ["Typical time", duration(latency_ms.p50), `19 in 20 within ${duration(latency_ms.p95)}`],
  ]);
}

/** @param {Stats} stats @param {Change[]} changes @param {Unit} unit @param {number[]} starts those of the bars */
function charts(stats, changes, unit, starts) {
  const groups = new Map(stats.groups.map((group) => [Date.parse(group.key), group]));
  const changesAt = Map.groupBy(changes, ({ time }) => Math.floor(Date.parse(time) / unit.ms) * unit.ms);
  /** @param {string} title @param {(Series & {of: (sums: Sums) => number})[]} series @param {Style} style */
  const draw = (title, series, style) => chart(title, series, starts.map((start) => {
    const sums = groups.get(start);
    return {
      label: unit.label(start),
      values: series.map(({ of }) => (sums ? of(sums) : 0)),
      changes: (changesAt.get(start) ?? []).map(({ intent, revision }) => `${revision} of ${intent}`),
    };
  }), style);
  return [
    draw("Calls", [
      { name: "passed", tone: "fill-passed", of: (group) => group.passed },
      { name: "held", tone: "fill-held", of: (group) => group.held },
      { name: "failed", tone: "fill-failed", of: (group) => group.failed },
    ], { format: whole, axis: compact }),
    stats.cost_usd !== null && draw("Cost", [{ name: "cost", tone: "accent", of: (group) => group.cost_usd ?? 0 }], { format: dollars }),
    draw("Time for a call", [
      { name: "typical", tone: "accent", of: (group) => group.latency_ms.p50 },
      { name: "19 in 20 within", tone: "fill-faint", of: (group) => group.latency_ms.p95 },
    ], { format: duration, overlaid: true }),
  ];
}

/** @param {Stats["groups"]} groups @param {Params} params */
const intentTable = (groups, { span }) => card("Intents",
  table("Intents", ["Intent", ">Calls", ">Passed", ">Cost"], groups.map(({ key, calls, passed, cost_usd }) =>
    [link("activity", { intent: key, span }, key), whole(calls), percent(passed, calls), dollars(cost_usd)])));

/** @param {Sums} sums @param {Params} params */
function checkTable({ checks, calls }, params) {
  if (checks.length === 0) return card("Checks that fire most", el("p.muted", "None has fired."));
  return card("Checks that fire most",
    el("p.muted", "A call counts even if its answer was then repaired or held. Choose a check to list its calls."),
    table("Checks", ["Check", ">Found fault", ">Only warned", ">Of all calls"], checks.slice(0, MOST_CHECKS).map(({ check, failed, warned }) =>
      [link("activity", { ...params, check }, check), whole(failed), whole(warned), percent(Math.min(failed + warned, calls), calls)])));
}
