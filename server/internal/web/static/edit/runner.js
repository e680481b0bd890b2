// The right-hand pane: what to run, the latest run, and the tests.

import { answer } from "../answer.js";
import { Unreadable } from "../controls.js";
import { byId, el, fill, listed, messageOf, prose, say, sentence } from "../dom.js";
import { parse } from "../json.js";
import { readResult } from "../result.js";
import { Offline, run } from "./api.js";
import { Bench } from "./bench.js";
import { Live } from "./live.js";
import { outcome, verdict } from "./outcome.js";
import { showTests } from "./tests.js";

/**
 * @import { Buffer } from "./buffer.js"
 * @import { Finished } from "./outcome.js"
 * @import { Report } from "./types.d.ts"
 * @typedef {{edits: (buffer: Buffer) => object, keep: (buffer: Buffer, run: string) => Promise<boolean>, goTo: (line: number) => void}} Actions
 */

const NOT_RUN = "Nothing was run. Fix what is marked above.";

const form = byId("run-form", HTMLFormElement);
const sources = /** @type {RadioNodeList} */ (form.elements.namedItem("source"));
const [runTab, testsTab] = byId("views").querySelectorAll("input");
const [test, reply, judge] = [byId("test", HTMLSelectElement), byId("reply", HTMLTextAreaElement), byId("judge", HTMLInputElement)];

export class Runner {
  /** @type {WeakMap<Buffer, Bench>} */
  #benches = new WeakMap();
  /** @type {Bench | null} */
  #bench = null;
  #actions;

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
    byId("views").onchange = () => this.#draw();
    form.oninput = () => this.#choose({ source: sources.value, test: test.value, reply: reply.value, judge: judge.checked });
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#bench) this.run(this.#bench.buffer);
    };
    byId("stop").onclick = () => {
      this.#bench?.running?.abort();
      byId("run").focus();
      this.#draw();
    };
  }

  /** Shows a buffer, given the latest report on it. @param {Buffer} buffer @param {Report} report */
  show(buffer, report) {
    const bench = this.#benches.get(buffer) ?? new Bench(buffer);
    this.#benches.set(buffer, bench);
    if (report.intent) bench.fit(report.intent);
    if (bench !== this.#bench) {
      this.#bench = bench;
      fill(byId("inputs"), bench.input.element, bench.context.element);
      fill(byId("result"), bench.result).closest(".scroll")?.scrollTo(0, 0);
    }
    const tests = bench.intent?.tests ?? [];
    if (!bench.intent) fill(byId("nothing-to-run"), whyNothingRuns(report));
    fill(test, tests.length > 0 ? tests.map(({ name }) => el("option", { value: name }, name)) : el("option", { value: "" }, "This file has no tests yet"));
    showTests(tests, !report.intent, this.#actions.goTo, (name) => {
      this.#choose({ ...bench.choice, source: "test", test: name });
      this.run(buffer);
      byId("run").focus();
    });
    this.#draw();
  }

  /** @param {Buffer} buffer */
  async run(buffer) {
    const bench = this.#benches.get(buffer);
    if (!bench?.intent || bench.running) return;
    runTab.checked = true;
    bench.running = new AbortController();
    bench.ran = null;
    const [choice, question, hasSteps, live] = [{ ...bench.choice }, bench.question(), bench.intent.steps.length > 0, new Live()];
    bench.result.style.minHeight = `${bench.result.offsetHeight}px`; // or the pane would jump
    fill(bench.result, live.element);
    byId("run-status").textContent = "Running";
    this.#draw();
    try {
      for (const part of [bench.input, bench.context]) part.mark([]);
      const ran = await run({ ...this.#actions.edits(buffer), ...bench.order() }, bench.running.signal, (kind, event) => live.take(kind, event));
      if (this.#showRun(bench, { run: ran, result: readResult(ran.result), choice, hasSteps })) bench.ran = { question, revision: ran.revision, tables: ran.tables };
    } catch (error) {
      const message = error instanceof Offline ? "The run did not finish." : error instanceof Unreadable ? NOT_RUN : messageOf(error);
      bench.result.prepend(el("p.note.warn", prose(message)));
      byId("run-status").textContent = message;
    }
    bench.running = null;
    bench.result.style.minHeight = "";
    this.#draw();
    const marked = byId("inputs").querySelector(".finding");
    if (marked) marked.scrollIntoView({ block: "center" });
    else bench.result.scrollIntoView({ block: "nearest" });
  }

  /** Returns whether anything was run. @param {Bench} bench @param {Finished} finished */
  #showRun(bench, finished) {
    const { result, run, choice } = finished;
    const refused = result.issues.filter((issue) => issue.source === "input");
    if (choice.source !== "test" && refused.length > 0 && !result.steps) {
      bench.input.mark(refused.filter((issue) => issue.check === "input"));
      bench.context.mark(refused.filter((issue) => issue.check === "context"));
      byId("run-status").textContent = result.failure_summary;
      fill(bench.result, el("p.note.warn", NOT_RUN));
      return false;
    }
    byId("run-status").textContent = verdict(finished).words;
    fill(bench.result, outcome(finished, async () => {
      const wasCurrent = bench.ran?.revision === bench.intent?.revision;
      // One more test changes nothing about the run.
      if ((await this.#actions.keep(bench.buffer, run.id)) && wasCurrent && bench.ran) bench.ran.revision = bench.intent?.revision ?? "";
      this.#draw();
    }));
    return true;
  }

  /** @param {Bench["choice"]} choice */
  #choose(choice) {
    if (!this.#bench) return;
    this.#bench.choice = choice;
    this.#bench.remember();
    this.#draw();
  }

  #draw() {
    const bench = this.#bench;
    const intent = bench?.intent;
    byId("views").hidden = !intent;
    byId("run-view").hidden = !intent || !runTab.checked;
    byId("tests-view").hidden = !intent || !testsTab.checked;
    byId("nothing-to-run").hidden = Boolean(intent);
    if (!bench || !intent) return;

    const { choice, running } = bench;
    [sources.value, test.value, judge.checked] = [choice.source, choice.test, choice.judge];
    if (reply.value !== choice.reply) reply.value = choice.reply;
    for (const part of form.querySelectorAll("[data-sources]")) part.toggleAttribute("hidden", !part.getAttribute("data-sources")?.includes(choice.source));
    if (intent.model_problem) fill(byId("no-model"), howToSetAModel(intent.model_problem));
    byId(intent.model_problem ? "judge-choice" : "no-model").hidden = true;
    say(byId("reply-hint"), intent.steps.length > 0 ? `A JSON object with the reply to each step under its name: ${listed(intent.steps)}. A step with \`each\` takes a list.` : "");

    const chosen = intent.tests.find(({ name }) => name === choice.test);
    fill(byId("test-input"), chosen?.input && answer(parse(chosen.input), []));
    const usesModel = { model: true, reply: choice.judge }[choice.source] ?? chosen?.scripted === false;
    byId("run-hint").textContent = running?.signal.aborted ? "Stopping…" : running ? "Running…" : usesModel && intent.model ? `on ${intent.model}` : "";
    byId("stop").hidden = !running;

    const staleness = bench.staleness(bench.buffer.report?.intent);
    say(byId("stale"), staleness && `The result below is out of date: ${staleness}. Run it again.`);
    byId("result").classList.toggle("stale", Boolean(staleness));
  }
}

/** @param {string} problem */
function howToSetAModel(problem) {
  const settings = /`[^`]*`|(\b[A-Z]+_[A-Z_]+(?:=[^\s,;]+)?|--model)/g;
  const marked = problem.replace(settings, (code, bare) => (bare ? `\`${bare}\`` : code));
  return [
    el("p", prose(sentence(marked).replace(/\.?$/, "."))),
    el("p", prose("New settings count once you restart `intentd dev`. Test scripts and pasted replies need no model.")),
  ];
}

/** @param {Report} report */
function whyNothingRuns({ kind, used_by }) {
  const users = used_by.length > 0 && `As you type, it is checked with the intents that use it, tests included: ${listed(used_by)}.`;
  const [title, text] = {
    intent: ["Nothing to run yet", "Fix the errors listed under the editor, and the form appears here."],
    shared: ["A shared file", users || "No intent uses it yet. An intent takes in shared parts with `include`, and a schema with `$ref`."],
    table: ["A table", users || "No intent uses it yet. An intent names its tables under `tables`."],
    copy: ["A copy", "This version lost a conflict, and is not served. Take what you need from it, then delete it. Renamed, it is served like any other file."],
  }[kind];
  return [el("h2", title), el("p", prose(text))];
}
