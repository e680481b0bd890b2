// The files that have been opened, and the one on show. The address's fragment names that.

import { byId, messageOf } from "../dom.js";
import { call, Offline } from "./api.js";
import { Assist } from "./assist.js";
import { Buffer } from "./buffer.js";
import { Editor } from "./editor.js";
import { showProblems } from "./problems.js";
import { linkedPath, linkTo, showFiles } from "./sidebar.js";
import { showState } from "./state.js";

/** @import { Listing, Report } from "./types.d.ts" */

const TYPING_PAUSE_MS = 200;

export class Workspace {
  /** Each keeps its unsaved edits and its undo. */
  buffers = Buffer.recalled();
  /** @type {Buffer | null} */
  current = null;
  /** @type {Listing} */
  listing = { intents: [], others: {} };
  editor = new Editor(() => {
    if (this.current) this.current.notice = this.current.error = "";
    this.changed();
  });
  /** Hears of each new report on the open file, and of each switch to another. @type {(buffer: Buffer, report: Report) => void} */
  onReport = () => {};
  #assist = new Assist(this.editor, (text, after) => call("complete", { ...(this.current && this.edits(this.current)), text, after }));
  /** @type {Report | null} */
  #shown = null;
  #timer = 0;
  #checks = 0;
  /** Whether the server has not answered since the last check was due. */
  #isBehind = false;

  get unsaved() {
    return this.buffers.filter((buffer) => buffer.unsaved);
  }

  /** Returns what the server needs to see a file as the editor has it. @param {Buffer} buffer */
  edits(buffer) {
    const others = this.unsaved.filter((other) => other !== buffer && !other.missing).map(({ path, text }) => [path, text]);
    return { path: buffer.path, text: buffer.text, others: Object.fromEntries(others) };
  }

  /** @param {string} path */
  async open(path) {
    const buffer = this.buffers.find((buffer) => buffer.path === path) ?? new Buffer(path);
    if (!this.buffers.includes(buffer)) this.buffers.push(buffer);
    history.replaceState(null, "", linkTo(path));
    this.current = buffer;
    this.#assist.close();
    this.draw();
    await this.attempt(buffer, () => buffer.follow());
    await this.check();
  }

  /** Does something to a file, and shows what came of it. @param {Buffer} buffer @param {() => unknown} work */
  async attempt(buffer, work) {
    buffer.error = buffer.notice = "";
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Offline)) buffer.error = messageOf(error);
    }
    this.changed();
  }

  /** Shows the open file anew, and checks it once the typing pauses. */
  changed() {
    this.draw();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.check(), TYPING_PAUSE_MS);
  }

  async check() {
    clearTimeout(this.#timer);
    const [buffer, turn] = [this.current, ++this.#checks];
    if (!buffer?.present) return;
    const edits = this.edits(buffer);
    try {
      const report = await call("check", edits);
      if (turn === this.#checks && edits.text === buffer.text) buffer.report = report;
    } catch (error) {
      if (error instanceof Offline) this.#isBehind = true;
      else buffer.error = messageOf(error);
    }
    this.draw();
  }

  /** Follows reloads, and edits made elsewhere. */
  async refresh() {
    const state = () => JSON.stringify([this.listing, this.current?.text, this.current?.present]);
    const before = state();
    try {
      this.listing = await call("list");
      await this.current?.follow();
    } catch {
      this.#isBehind = true; // the banner says why
      return;
    }
    const wanted = linkedPath() || this.listing.intents[0]?.path;
    if (!this.current && wanted) return this.open(wanted);
    if (this.#isBehind || state() !== before) this.changed();
    else this.draw();
    this.#isBehind = false;
  }

  draw() {
    const buffer = this.current;
    const report = buffer?.present ? buffer.report : null;
    showFiles(this.listing, buffer?.path, this.unsaved.map(({ path }) => path));
    byId("welcome").hidden = Boolean(buffer);
    byId("trying").hidden = byId("problem-list").hidden = !report;
    if (!buffer) return;
    showState(buffer, this.listing);
    this.editor.show(buffer);
    if (!report || report === this.#shown) return;
    this.#shown = report;
    showProblems(report, buffer.path, async ({ file, line, column }) => {
      if (file !== buffer.path) await this.open(file);
      this.editor.goTo(line, column);
    });
    this.onReport(buffer, report);
  }
}
