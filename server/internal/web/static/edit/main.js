// Ties the parts of the page to the open file. The address's fragment names that file.

import { call } from "./api.js";
import { Buffer } from "./buffer.js";
import { askName, chooseVersion } from "./dialogs.js";
import { byId, say } from "../dom.js";
import { showNav } from "../nav.js";
import { Editor } from "./editor.js";
import { showProblems } from "./problems.js";
import { Runner } from "./runner.js";
import { describeState, linkTo, showFiles } from "./sidebar.js";

const TYPING_PAUSE_MS = 200;
const POLL_MS = 1000;

const buffers = new Map(); // by path; each keeps its unsaved edits
let current = null;
let listing = { intents: [], shared: [] };
let checkTimer;

const editor = new Editor(byId("source"), byId("lines"), (text) => {
  current.text = text;
  draw();
  checkSoon();
});
const runner = new Runner({ keep, goTo: (line) => editor.goTo(line) });

const unsavedPaths = () => [...buffers.values()].filter((buffer) => buffer.unsaved).map((buffer) => buffer.path);

function draw() {
  showFiles(listing, current?.path, unsavedPaths());
  byId("welcome").hidden = Boolean(current);
  byId("editing").hidden = !current;
  if (!current) return;
  editor.update(current.text);
  document.title = `${current.unsaved ? "• " : ""}${current.path} · intentd`;
  byId("path").textContent = current.path;
  byId("source").readOnly = !current.loaded;
  byId("conflict").hidden = !current.theirs;
  byId("save").classList.toggle("primary", current.unsaved);
  const intent = listing.intents.find((intent) => intent.path === current.path);
  const state = describeState(current, intent);
  if (byId("file-state").textContent !== state) byId("file-state").textContent = state;
}

/** Does something to the open file, and shows what came of it. */
async function attempt(work) {
  try {
    say(byId("file-error"), "");
    say(byId("notice"), "");
    await work();
  } catch (error) {
    say(byId("file-error"), error.message);
  }
  draw();
}

async function open(path) {
  if (path === current?.path) return;
  if (!buffers.has(path)) buffers.set(path, new Buffer(path));
  const buffer = buffers.get(path);
  history.replaceState(null, "", linkTo(path));
  current = buffer;
  editor.open(buffer.text);
  draw();
  await attempt(() => buffer.follow());
  if (buffer !== current) return;
  byId("trying").hidden ||= !buffer.loaded;
  byId("problem-list").hidden = !buffer.loaded;
  await check();
}

function checkSoon() {
  clearTimeout(checkTimer);
  checkTimer = setTimeout(check, TYPING_PAUSE_MS);
}

async function check() {
  const buffer = current;
  const { path, text, loaded } = buffer;
  if (!loaded) return;
  const report = await call("check", { path, text }).catch(() => null); // the next poll says what is wrong
  if (!report || buffer !== current || text !== buffer.text) return;
  editor.underline(report.problems.filter((problem) => problem.file === path));
  showProblems(report.problems, path, async ({ file, line, column }) => {
    await open(file);
    editor.goTo(line, column);
  });
  buffer.revision = report.intent?.revision;
  byId("trying").hidden = byId("problem-list").hidden = false;
  runner.show(buffer, report);
  draw();
}

/** Follows reloads, and edits made elsewhere. */
async function refresh() {
  const state = () => JSON.stringify([listing, current?.text, byId("offline").hidden]);
  const before = state();
  try {
    listing = await call("list");
    await current?.follow();
    say(byId("offline"), "");
  } catch (error) {
    say(byId(error.status ? "file-error" : "offline"), error.message);
  }
  const wanted = decodeURI(location.hash.slice(1)) || listing.intents[0]?.path;
  if (!current && wanted) return open(wanted);
  draw();
  if (current && state() !== before) checkSoon();
}

async function save(buffer) {
  await attempt(() => buffer.save());
  if (buffer.theirs) await compare(buffer);
  setTimeout(refresh, 2 * TYPING_PAUSE_MS); // sooner than the next poll, and about when the edit goes live
}

async function compare(buffer) {
  const { theirs } = buffer;
  const choice = await chooseVersion(buffer.text, theirs.text);
  if (!choice) return;
  await attempt(async () => {
    const copy = await buffer.resolve(theirs, choice === "mine");
    say(byId("notice"), `The other version is saved as \`${copy}\`. Delete that file once you no longer need it.`);
  });
  checkSoon();
}

async function keep(buffer, run) {
  const kept = await askName({
    title: "Keep this run as a test",
    text: "Its input, context and replies are written into the file, which is then saved. Leave out anything private.",
    confirm: "Add and save",
  }, async (name) => {
    const text = buffer.text;
    const kept = await call("keep", { text, run: run.id, name });
    if (buffer.text !== text) throw new Error("The file changed just now. Try again.");
    buffer.text = kept.text;
    return kept;
  });
  if (!kept) return;
  await save(buffer);
  await check();
  editor.goTo(kept.line);
}

async function create() {
  const path = await askName({
    title: "New intent",
    text: "It starts as a small working example. A name such as billing/refund makes a folder.",
    confirm: "Create",
  }, async (name) => {
    const path = `${name.replace(/\.(ya?ml|json)$/, "")}.yaml`;
    if (listing.intents.some((intent) => `${intent.name}.yaml` === path)) throw new Error("There is an intent of that name already. Choose another.");
    const isShared = /(^|\/)_|\.schema\.yaml$/.test(path);
    const text = isShared ? "description: Shared by several intents.\n" : await (await fetch("/console/web/edit/starter.yaml")).text();
    await call("save", { path, text, base: "" });
    return path;
  });
  if (!path) return;
  await open(path);
  editor.goTo(1);
}

const SHORTCUTS = { s: () => save(current), enter: () => runner.run() };

addEventListener("keydown", (event) => {
  const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey && SHORTCUTS[event.key.toLowerCase()];
  if (!shortcut) return;
  event.preventDefault();
  if (current && !document.querySelector("dialog[open]")) shortcut();
});
addEventListener("hashchange", () => location.hash && open(decodeURI(location.hash.slice(1))));
addEventListener("beforeunload", (event) => unsavedPaths().length > 0 && event.preventDefault());
byId("save").onclick = () => save(current);
byId("compare").onclick = () => compare(current);
byId("new").onclick = byId("first").onclick = create;
for (const hint of document.querySelectorAll("[data-key]")) {
  hint.textContent = `${/Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl+"}${hint.dataset.key}`;
}

showNav("edit");
if (!JSON.rawJSON) say(byId("offline"), "This browser is too old to keep large numbers exact. Open the page in an up-to-date one.");
while (JSON.rawJSON) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
