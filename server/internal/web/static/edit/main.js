// Ties the page's buttons and keys to the open file.

import { byId, say } from "../dom.js";
import { showNav } from "../nav.js";
import { compare, create, discard, keep, putBack, remove, rename, restore, save } from "./actions.js";
import { Runner } from "./runner.js";
import { linkedPath } from "./sidebar.js";
import { Workspace } from "./workspace.js";

const POLL_MS = 1000;

const workspace = new Workspace();
const runner = new Runner({
  edits: (buffer) => workspace.edits(buffer),
  keep: (buffer, run) => keep(workspace, buffer, run),
  goTo: (line) => workspace.editor.goTo(line),
});
workspace.onReport = (buffer, report) => runner.show(buffer, report);

const BUTTONS = { save, compare, discard, restore, rename, delete: remove, "delete-unread": remove, "put-back": putBack, undelete: putBack };
for (const [id, act] of Object.entries(BUTTONS)) byId(id).onclick = () => workspace.current && act(workspace, workspace.current);
byId("new").onclick = byId("first").onclick = () => create(workspace);

addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
  if (key !== "s" && key !== "enter") return;
  event.preventDefault();
  if (!workspace.current?.present || document.querySelector("dialog[open]")) return;
  if (key === "s") save(workspace, workspace.current);
  else runner.run(workspace.current);
});
for (const hint of document.querySelectorAll("kbd[data-key]")) {
  hint.textContent = `${/Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl+"}${hint.getAttribute("data-key")}`;
}

addEventListener("hashchange", () => linkedPath() && workspace.open(linkedPath()));

// Unsaved edits outlast a visit to another of the console's pages, but not the tab.
let staysInConsole = false;
addEventListener("click", ({ target }) => {
  staysInConsole = target instanceof Element && target.closest("#nav a") !== null;
});
addEventListener("beforeunload", (event) => {
  if (workspace.unsaved.some((buffer) => !staysInConsole || !buffer.remembered)) event.preventDefault();
  staysInConsole = false;
});

showNav("edit");
const isModern = Object.hasOwn(JSON, "rawJSON");
if (!isModern) say(byId("offline"), "This browser is too old to keep large numbers exact. Open the page in an up-to-date one.");
while (isModern) {
  await workspace.refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
