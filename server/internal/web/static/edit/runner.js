// The right-hand pane: what to run, the latest run, and the tests.

import { answer } from "../answer.js";
import { call } from "./api.js";
import { byId, el, fill, prose, sentence } from "../dom.js";
import { Form } from "../form.js";
import { parse } from "../json.js";
import { showTests } from "./tests.js";
import { headline, timeline } from "../timeline.js";

/** What is typed and run for one file. It outlasts a visit to another. */
class Bench {
  input = new Form("Input", "");
  context = new Form("Context", "for the checks; no model sees it");
  result = el("div.stack");
  intent = null; // as of the last text that compiled
  running = null;

  fit(intent) {
    this.input.fit(intent.input ?? { kind: "text" });
    this.context.fit(intent.context ?? { kind: "json" });
    this.context.element.hidden = !intent.context && !intent.tests.some((test) => test.context);
    if (!this.intent && intent.tests.length > 0) {
      for (const part of ["input", "context"]) if (intent.tests[0][part]) this[part].set(parse(intent.tests[0][part]));
    }
    this.intent = intent;
  }
}

export class Runner {
  #benches = new Map();
  #buffer;
  #report;
  #actions;
  #choices = byId("run-form").elements;

  /** The actions are keep(buffer, run) and goTo(line). */
  constructor(actions) {
    this.#actions = actions;
    byId("views").onchange = () => this.#draw();
    byId("run-form").onchange = () => this.#drawChoices();
    byId("run-form").onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    byId("stop").onclick = () => this.#bench.running?.abort();
  }

  get #bench() {
    return this.#benches.get(this.#buffer);
  }

  /** Shows a buffer, given the latest report on it. */
  show(buffer, report) {
    const isFirst = this.#benches.size === 0;
    if (!this.#benches.has(buffer)) this.#benches.set(buffer, new Bench());
    if (buffer !== this.#buffer) {
      this.#buffer = buffer;
      fill(byId("inputs"), this.#bench.input.element, this.#bench.context.element);
      fill(byId("result"), this.#bench.result);
      byId("result").closest(".scroll").scrollTo(0, 0);
    }
    this.#report = report;
    if (report.intent) this.#bench.fit(report.intent);
    if (isFirst && report.intent?.model_problem && report.intent.tests.some((test) => test.scripted)) this.#choices.source.value = "test";
    this.#draw();
  }

  async run() {
    const [buffer, bench] = [this.#buffer, this.#bench];
    if (!bench?.intent || bench.running) return;
    document.querySelector("[name=view][value=run]").checked = true;
    bench.running = new AbortController();
    byId("run-status").textContent = "Running";
    this.#draw();

    const source = this.#choices.source.value;
    try {
      const asked = source === "test"
        ? { test: byId("test").value }
        : { input: bench.input.get(), context: bench.context.element.hidden ? null : bench.context.get(), reply: byId("reply").value, judge: byId("judge").checked };
      const run = await call("run", { path: buffer.path, text: buffer.text, source, ...asked }, bench.running.signal);
      this.#showRun(buffer, bench, run, source);
    } catch (error) {
      const message = bench.running.signal.aborted ? "The run was stopped." : error.message;
      fill(bench.result, el("p.note.warn", prose(message)));
      byId("run-status").textContent = message;
    }
    bench.running = null;
    this.#draw();
  }

  #showRun(buffer, bench, run, source) {
    const result = JSON.parse(run.result);
    const refused = source === "test" ? [] : result.issues.filter((issue) => issue.source === "input");
    for (const part of ["input", "context"]) bench[part].mark(refused.filter((issue) => issue.check === part));
    if (refused.length > 0) {
      byId("run-status").textContent = result.failure_summary;
      fill(bench.result, el("p.note.bad", "Nothing was run. Fix what is marked above."));
    } else {
      byId("run-status").textContent = headline(result);
      fill(bench.result, timeline(run, () => this.#actions.keep(buffer, run)));
    }
    const marked = byId("inputs").querySelector(".finding");
    if (refused.length > 0 && marked) marked.scrollIntoView({ block: "center" });
    else bench.result.scrollIntoView({ block: "nearest" });
  }

  #draw() {
    const { intent } = this.#bench;
    const view = intent && document.querySelector("[name=view]:checked").value;
    byId("views").hidden = !intent;
    byId("run-view").hidden = view !== "run";
    byId("tests-view").hidden = view !== "tests";
    byId("nothing-to-run").hidden = Boolean(intent);
    if (!intent) return fill(byId("nothing-to-run"), whyNothingRuns(this.#report));

    const chosen = byId("test").value;
    const options = intent.tests.map(({ name }) => el("option", { value: name, selected: name === chosen }, name));
    fill(byId("test"), options.length > 0 ? options : el("option", { value: "" }, "This file has no tests yet"));
    this.#drawChoices();
    showTests(intent.tests, { stale: !this.#report.intent, goTo: this.#actions.goTo, watch: (name) => this.#watch(name) });
  }

  #drawChoices() {
    const { intent, running, result } = this.#bench;
    const source = this.#choices.source.value;
    for (const part of document.querySelectorAll("[data-sources]")) part.hidden = !part.dataset.sources.split(" ").includes(source);
    if (intent.model_problem) fill(byId("no-model"), howToSetAModel(intent.model_problem));
    else byId("no-model").hidden = true;
    const test = intent.tests.find((test) => test.name === byId("test").value);
    fill(byId("test-input"), test?.input && answer(parse(test.input), []));
    const usesModel = source === "model" || (source === "test" && test?.scripted === false);
    byId("run-hint").textContent = running ? "Running…" : usesModel && intent.model ? `on ${intent.model}` : "";
    byId("stop").hidden = !running;
    result.ariaBusy = Boolean(running);
  }

  #watch(name) {
    this.#choices.source.value = "test";
    byId("test").value = name;
    this.run();
    byId("run").focus();
  }
}

function howToSetAModel(problem) {
  const settings = /`[^`]*`|(\b[A-Z]+_[A-Z_]+(?:=[^\s,;]+)?|--model)/g;
  const marked = problem.replace(settings, (code, bare) => (bare ? `\`${bare}\`` : code));
  return [
    el("p", prose(sentence(marked).replace(/\.?$/, "."))),
    el("p", prose("New settings count once you restart `intentd dev`. Test scripts and pasted replies need no model.")),
  ];
}

function whyNothingRuns({ shared, used_by }) {
  if (!shared) return [el("h2", "Nothing to run yet"), el("p", "Fix the errors listed under the editor, and the form appears here.")];
  return [
    el("h2", "A shared file"),
    el("p", used_by.length > 0
      ? `As you type, it is checked with the intents that use it, tests included: ${used_by.join(", ")}.`
      : prose("No intent uses it yet. An intent takes in shared parts with `include`, and a schema with `$ref`.")),
  ];
}
