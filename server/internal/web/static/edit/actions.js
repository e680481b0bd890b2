// What a person can do with a file.

import { byId, listed } from "../dom.js";
import { call } from "./api.js";
import { ask, chooseVersion } from "./dialogs.js";

/**
 * @import { Buffer } from "./buffer.js"
 * @import { Workspace } from "./workspace.js"
 * @typedef {(workspace: Workspace, buffer: Buffer) => Promise<void>} Action
 */

const EXTENSION = /\.(ya?ml|json|csv|tsv|jsonl)$/;
// Sooner than the next poll, and about when an edit goes live.
const RELOAD_MS = 400;

/** @type {Action} */
export async function save(workspace, buffer) {
  buffer.saves++;
  workspace.draw();
  await workspace.attempt(buffer, () => buffer.save().then(() => workspace.check()).finally(() => buffer.saves--));
  if (buffer.saves === 0) await compare(workspace, buffer);
  setTimeout(() => workspace.refresh(), RELOAD_MS);
}

/** @type {Action} */
export async function compare(workspace, buffer) {
  const { theirs } = buffer;
  if (!theirs) return;
  await workspace.attempt(buffer, async () => {
    const choice = await chooseVersion(buffer.text, theirs.text);
    if (!choice) return;
    const copy = await buffer.resolve(theirs, choice === "mine");
    buffer.notice = `The other version is saved as \`${copy}\`, which is not served. You can open it from the list, and delete it there.`;
  });
}

/** @type {Action} */
export async function discard(workspace, buffer) {
  await workspace.attempt(buffer, () => {
    buffer.discard();
    buffer.notice = "Your changes are discarded. Undo brings them back.";
  });
  workspace.editor.area.focus({ preventScroll: true });
}

/** @type {Action} */
export async function restore(workspace, buffer) {
  await workspace.attempt(buffer, () => {
    buffer.edit(buffer.report?.served ?? buffer.text);
    buffer.notice = "This is the version that serves. Save to keep it, or undo to return to your edit.";
  });
  workspace.editor.area.focus({ preventScroll: true });
}

/** @type {Action} */
export async function putBack(workspace, buffer) {
  await workspace.attempt(buffer, () => buffer.putBack());
  workspace.editor.area.focus({ preventScroll: true });
}

/** @param {Buffer} buffer @param {string} consequence for the intents that use it */
function whoUses({ report }, consequence) {
  return [
    report?.kind === "intent" && "Apps that call it by this name will get an error.",
    report && report.used_by.length > 0 && `It is used by ${listed(report.used_by)}, which will not load ${consequence}.`,
  ].filter(Boolean).join(" ");
}

/** @type {Action} */
export async function rename(workspace, buffer) {
  const original = buffer.path.replace(/\.copy$/, "");
  const [extension = ""] = EXTENSION.exec(original) ?? [];
  const text = whoUses(buffer, "until you write the new name there") || "A name such as billing/refund puts it in a folder.";
  const path = await ask({ title: `Rename ${buffer.path}`, text, confirm: "Rename", name: original.replace(EXTENSION, "") }, async (name) => {
    const to = EXTENSION.test(name) ? name : name + extension;
    if (to === buffer.path) return to;
    if (workspace.unsaved.some((other) => other.path === to)) throw new Error(`You have unsaved changes to \`${to}\`. Choose another name.`);
    await buffer.rename(to);
    workspace.buffers = workspace.buffers.filter((other) => other === buffer || other.path !== to); // that of a deleted file
    return to;
  });
  if (path) await workspace.open(path);
}

/** @type {Action} */
export async function remove(workspace, buffer) {
  const undoing = buffer.unreadable ? "This cannot be undone." : "You can put it back until you leave this page.";
  await ask({ title: `Delete ${buffer.path}?`, text: `${whoUses(buffer, "without it")} ${undoing}`, confirm: "Delete" }, () => buffer.delete());
  await workspace.refresh();
  byId("undelete").focus();
}

/** @param {Workspace} workspace */
export async function create(workspace) {
  const text = "It starts as a small working example. A name such as billing/refund makes a folder.";
  const path = await ask({ title: "New intent", text, confirm: "Create", name: "" }, async (name) => {
    const path = `${name.replace(/\.(ya?ml|json)$/, "")}.yaml`;
    const isShared = /(^|\/)_|\.schema\.yaml$/.test(path);
    const text = isShared ? "description: Shared by several intents.\n" : await (await fetch("/console/web/edit/starter.yaml")).text();
    await call("save", { path, text, base: "" });
    workspace.buffers = workspace.buffers.filter((other) => other.unsaved || other.path !== path); // that of a deleted file
    return path;
  });
  if (!path) return;
  await workspace.open(path);
  workspace.editor.goTo(1);
}

/**
 * Adds a run as a test, and saves the file unless that would save other edits too. Returns whether it was added.
 * @param {Workspace} workspace
 * @param {Buffer} buffer
 * @param {string} run its id
 */
export async function keep(workspace, buffer, run) {
  const saves = !buffer.unsaved && buffer.report?.with.length === 0;
  const text = [
    "Its input, context and replies are written into the test, so leave out anything private.",
    buffer.report?.intent?.tables && "So are the rows that it needs of your tables.",
    !saves && "You have other unsaved changes, so the file is not saved yet.",
  ].filter(Boolean).join(" ");
  const kept = await ask({ title: "Keep this run as a test", text, confirm: saves ? "Add and save" : "Add", name: "" }, async (name) => {
    const edits = workspace.edits(buffer);
    const kept = await call("keep", { ...edits, run, name });
    if (buffer.text !== edits.text) throw new Error("The file changed just now. Try again.");
    buffer.edit(kept.text);
    return kept;
  });
  if (!kept) return false;
  if (saves) await save(workspace, buffer);
  buffer.notice = [
    buffer.unsaved ? "The test is added. Save to keep it, with your other changes." : "The test is added and saved.",
    kept.input_file && `Its input is in \`${kept.input_file}\`.`,
  ].filter(Boolean).join(" ");
  await workspace.check();
  workspace.editor.goTo(kept.line);
  return true;
}
