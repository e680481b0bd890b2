// Trades a token for a cookie that no script can read.

import { el, messageOf, say } from "../dom.js";
import { post, sessionNews } from "../service.js";

/** @param {() => void} done @param {boolean} hasEnded whether someone was signed in on this page */
export function signIn(done, hasEnded) {
  const token = el("input.focus-first", { id: "token", type: "password", required: true, autocomplete: "current-password" });
  const error = el("p.note.bad", { role: "alert", hidden: true });
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await post("console/session", { token: token.value });
      sessionNews.postMessage("in");
      done();
    } catch (refusal) {
      say(error, messageOf(refusal));
      token.select();
    }
  };
  return el("form.card.stack.signin", { onsubmit },
    el("h1", "Sign in to intentd"),
    hasEnded && el("p.note.warn", "Your session has ended. Sign in to go on where you were."),
    el("input", { hidden: true, autocomplete: "username", value: "intentd" }), // for a password manager
    el("label.field", el("span.label", "Token"), token, el("span.muted", "Whoever runs this service can give you one.")),
    error,
    el("button.primary", "Sign in"),
  );
}
