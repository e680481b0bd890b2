// The page's two dialogs.

import { byId, el, fill, say } from "../dom.js";

/** Asks for a name until act accepts one. Resolves to what act returned, or to undefined if the person cancels. */
export function askName({ title, text, confirm, name = "" }, act) {
  const [dialog, input, confirmButton] = [byId("ask"), byId("ask-name"), byId("ask-confirm")];
  byId("ask-title").textContent = title;
  byId("ask-text").textContent = text;
  confirmButton.textContent = confirm;
  say(byId("ask-error"), "");
  input.value = name;
  dialog.showModal();
  input.select();

  return new Promise((resolve) => {
    dialog.onclose = () => resolve();
    byId("ask-cancel").onclick = () => dialog.close();
    input.form.onsubmit = async (event) => {
      event.preventDefault();
      confirmButton.disabled = true;
      try {
        resolve(await act(input.value.trim()));
        dialog.close();
      } catch (error) {
        say(byId("ask-error"), error.message);
        input.focus();
      }
      confirmButton.disabled = false;
    };
  });
}

/** Shows two versions of a file. Resolves to "mine", "theirs" or "". */
export function chooseVersion(mine, theirs) {
  const dialog = byId("versions");
  dialog.returnValue = "";
  dialog.showModal();
  showVersion(byId("mine"), mine, theirs);
  showVersion(byId("theirs"), theirs, mine);
  byId("keep-mine").onclick = () => dialog.close("mine");
  byId("keep-theirs").onclick = () => dialog.close("theirs");
  byId("versions-cancel").onclick = () => dialog.close();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** Marks the lines that the other version lacks, and scrolls to the first. */
function showVersion(view, text, other) {
  const shared = new Set(other.split("\n"));
  fill(view, text.split("\n").map((line) => el(shared.has(line) ? "span" : "mark", `${line}\n`)));
  view.scrollTop = (view.querySelector("mark")?.offsetTop ?? 0) - view.clientHeight / 3;
}
