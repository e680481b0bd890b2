// The state of a file's tests, as of the latest keystroke.

import { button, byId, el, fill, prose, sentence } from "../dom.js";

export function failureList(failures, goTo) {
  const side = (title, text) => el("div.turn", el("span.label", title), el("pre", text));
  return failures.map(({ line, message, expected, actual }) =>
    el("div.stack.tight.failure",
      el("p", prose(sentence(message.replace(/^the test `.*?` fails: /, ""))), " ", goTo && line > 0 && button(".quiet", `Line ${line}`, () => goTo(line))),
      (expected || actual) && el("div.versus", side("Expected", expected), side("Actual", actual)),
    ));
}

/** Shows the tests. They are stale if the text has errors that keep them from running. */
export function showTests(tests, { stale, watch, goTo }) {
  const scripted = tests.filter((test) => test.scripted);
  const failing = scripted.filter((test) => test.failures.length > 0).length;
  Object.assign(byId("test-count"), {
    hidden: scripted.length === 0 || stale,
    className: `badge ${failing ? "bad" : "good"}`,
    textContent: failing ? `${failing} failing` : `${scripted.length} passing`,
  });

  const item = (test) => {
    const [tone, state] =
      stale ? ["neutral", "not run"]
      : !test.scripted ? ["neutral", "needs a model"]
      : test.failures.length > 0 ? ["bad", "fails"]
      : ["good", "passes"];
    const run = button(".quiet", test.scripted ? "Watch" : "Run on the model", () => watch(test.name));
    run.ariaLabel = `${run.textContent}: ${test.name}`;
    return el("li.stack.tight",
      el("div.heading", el(`span.dot.${tone}`), el("h3", test.name), el(`span.verdict.${tone}`, state), run),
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
