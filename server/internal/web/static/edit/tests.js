// The state of a file's tests, as of the latest keystroke.

import { button, byId, el, fill, prose, sentence } from "../dom.js";
import { passage } from "../timeline.js";

/** @import { Failure, Test } from "./types.d.ts" */

/** @param {Failure[]} failures @param {(line: number) => void} [goTo] */
export function failureList(failures, goTo) {
  return failures.map(({ line, message, expected, actual }) =>
    el("div.stack.tight.failure",
      el("p", prose(sentence(message.replace(/^the test `.*?` fails: /, ""))), " ", goTo && line > 0 && button(".quiet", `Line ${line}`, () => goTo(line))),
      (expected || actual) && el("div.versus", passage("Expected", expected), passage("Actual", actual)),
    ));
}

/**
 * @param {Test[]} tests
 * @param {boolean} stale whether the text has errors that keep them from running
 * @param {(line: number) => void} goTo
 * @param {(name: string) => void} watch
 */
export function showTests(tests, stale, goTo, watch) {
  const scripted = tests.filter((test) => test.scripted);
  const failing = scripted.filter((test) => test.failures.length > 0).length;
  Object.assign(byId("test-count"), {
    hidden: scripted.length === 0 || stale,
    className: `badge ${failing ? "bad" : "good"}`,
    textContent: failing ? `${failing} failing` : `${scripted.length} passing`,
  });

  /** @param {Test} test */
  const item = (test) => {
    const [tone, state] =
      stale ? ["neutral", "not run"]
      : !test.scripted ? ["neutral", "needs a model"]
      : test.failures.length > 0 ? ["bad", "fails"]
      : ["good", "passes"];
    const run = button(".quiet", test.scripted ? "Watch" : "Run on the model", () => watch(test.name));
    run.ariaLabel = `${run.textContent}: ${test.name}`;
    return el("li.stack.tight",
      el("div.heading", el(`span.dot.${tone}`), el("h2", test.name), el(`span.verdict.${tone}`, state), run),
      !stale && failureList(test.failures, goTo),
    );
  };
  fill(byId("tests-view"),
    stale && el("p.note.warn", "The tests run again once the errors under the editor are fixed."),
    tests.length > 0
      ? [el("ul.tests", tests.map(item)), el("p.muted", "Scripted tests run as you type, with no model. A file goes live only if they all pass.")]
      : el("div.empty", el("h2", "No tests yet"), el("p", "Run the intent, then choose ", el("b", "Keep as a test"), ".")),
  );
}
