// Usage: timing.js WORK WAY LINES CALLS. Prints this process's CPU time and the time that passed, in ms a call.

import assert from "node:assert/strict";
import { Client, Day } from "./intents.js";

const [work, way, count, calls] = [process.argv[2], process.argv[3], Number(process.argv[4]), Number(process.argv[5])];
const { INTENTD_URL: url = "", INTENTD_TOKEN: token } = process.env;
const lines = Array.from({ length: count }, (_, n) => ({ sku: `A-${n}`, quantity: n, price: n + 0.25, ships: `2026-11-${(n % 20) + 10}` }));
const [sent, answered] = work === "input" ? [lines, []] : [[], lines];
const plain = { reply: `<<${JSON.stringify({ lines: answered })}>>`, lines: sent };
const typed = { ...plain, lines: sent.map((line) => ({ ...line, ships: new Day(line.ships) })) };
const client = new Client(url, token);

async function raw(): Promise<boolean> {
  const accept = work === "drafts" ? "text/event-stream" : "application/json";
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json", Accept: accept };
  const text = await (await fetch(`${url}/v1/intents/lines/run`, { method: "POST", headers, body: JSON.stringify({ input: plain }) })).text();
  const parts = work === "drafts" ? text.split("\n").flatMap((line) => (line.startsWith("data:") ? [line.slice(5)] : [])) : [text];
  return parts.map((part) => JSON.parse(part)).at(-1).success;
}

async function throughClient(): Promise<boolean> {
  if (work !== "drafts") return (await client.lines(typed)).success;
  for await (const update of client.lines.drafts(typed)) if (update.outcome === "passed") return true;
  return false;
}

const call = way === "raw" ? raw : throughClient;
for (let i = 0; i < calls; i++) await call(); // for the compiler
const [before, began] = [process.cpuUsage(), performance.now()];
for (let i = 0; i < calls; i++) assert(await call());
const { user, system } = process.cpuUsage(before);
console.log((user + system) / 1000 / calls, (performance.now() - began) / calls);
