// The page's two dialogs.

import { byId, count, el, fill, messageOf, prose, say } from "../dom.js";
import { call } from "./api.js";

/**
 * Asks until act succeeds, or the person cancels. With a name, even "", it asks for one.
 * @template T
 * @param {{title: string, text: string, confirm: string, name?: string}} question
 * @param {(name: string) => Promise<T>} act
 * @returns {Promise<T | undefined>}
 */
export function ask({ title, text, confirm, name }, act) {
  const [dialog, input, confirmButton] = [byId("ask", HTMLDialogElement), byId("ask-name", HTMLInputElement), byId("ask-confirm", HTMLButtonElement)];
  byId("ask-title").textContent = title;
  fill(byId("ask-text"), prose(text));
  confirmButton.textContent = confirm;
  say(byId("ask-error"), "");
  input.required = name !== undefined;
  byId("ask-field").hidden = !input.required;
  input.value = name ?? "";
  dialog.showModal();
  input.select();

  return new Promise((resolve) => {
    /** @type {Promise<T | undefined>} */
    let acting = Promise.resolve(undefined);
    // What was begun goes on if the dialog is closed, so its caller still has to hear of it.
    dialog.onclose = () => resolve(acting.catch(() => undefined));
    byId("ask-cancel").onclick = () => dialog.close();
    dialog.onsubmit = async (event) => {
      event.preventDefault();
      confirmButton.disabled = true;
      try {
        acting = act(input.value.trim());
        await acting;
        dialog.close();
      } catch (error) {
        say(byId("ask-error"), messageOf(error));
        (input.required ? input : byId("ask-cancel")).focus();
      }
      confirmButton.disabled = false;
    };
  });
}

/** Shows two versions of a file. @param {string} mine @param {string} theirs @returns {Promise<string>} "mine", "theirs" or "" */
export async function chooseVersion(mine, theirs) {
  const own = await call("compare", { mine, theirs });
  const dialog = byId("versions", HTMLDialogElement);
  dialog.returnValue = "";
  dialog.showModal();
  showVersion("mine", mine, own.mine);
  showVersion("theirs", theirs, own.theirs);
  byId("keep-mine").onclick = () => dialog.close("mine");
  byId("keep-theirs").onclick = () => dialog.close("theirs");
  byId("versions-cancel").onclick = () => dialog.close();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}

/** Marks the lines that the other version lacks, and scrolls to the first. @param {string} id @param {string} text @param {number[]} own */
function showVersion(id, text, own) {
  const [view, marked] = [byId(id), new Set(own)];
  byId(`${id}-count`).textContent = `has ${count(own.length, "line")} that the other lacks`;
  fill(view, text.split("\n").map((line, i) => el(marked.has(i + 1) ? "mark" : "span", `${line}\n`)));
  view.scrollTop = (view.querySelector("mark")?.offsetTop ?? 0) - view.clientHeight / 3;
}
