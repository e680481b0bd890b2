// A file being edited, and how it stands to the disk.

import { call, Refusal } from "./api.js";
import { History } from "./history.js";
import { recall, remember, remembered } from "./memory.js";

/** @import { DiskFile, Report } from "./types.d.ts" */

// The Evaluate page reads the unsaved text from here too.
const DRAFT = "draft:";

export class Buffer {
  /** Whether the disk has been asked for the file. */
  loaded = false;
  /** Why the file cannot be read. */
  unreadable = "";
  /** What came of the last thing done to the file. */
  notice = "";
  error = "";
  /** How many saves are under way. */
  saves = 0;
  /** Whether unsaved edits would outlast a visit to another page. */
  remembered = true;
  /** The content on disk, if it changed while there were unsaved edits. @type {DiskFile | null} */
  theirs = null;
  /** The latest check. @type {Report | null} */
  report = null;
  #text = "";
  /** The content that the edits started from. @type {DiskFile} */
  #base = { text: "", hash: "" };
  #history = new History();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  /** Returns the buffers that had unsaved edits when the page was left. */
  static recalled() {
    return remembered(DRAFT).map((path) => {
      const buffer = new Buffer(path);
      ({ text: buffer.#text, base: buffer.#base } = recall(DRAFT + path));
      return buffer;
    });
  }

  get text() {
    return this.#text;
  }

  get unsaved() {
    return this.#text !== this.#base.text;
  }

  get missing() {
    return this.#base.hash === "";
  }

  /** Whether there is a text to edit. */
  get present() {
    return this.unsaved || (!this.missing && !this.unreadable);
  }

  /** Changes the text in a way that can be undone. @param {string} text @param {boolean} continues the last edit, as one step */
  edit(text, continues = false) {
    if (text !== this.#text) this.#history.record(this.#text, continues);
    this.#set(text, this.#base);
  }

  /** @param {boolean} back */
  travel(back) {
    this.#set(this.#history.travel(this.#text, back), this.#base);
  }

  discard() {
    this.#take(this.theirs ?? this.#base);
  }

  /** Takes in a change made elsewhere, unless that would lose edits made here. */
  follow() {
    return this.#inTurn(() => this.#follow());
  }

  /** Saves, unless the file is gone or has changed elsewhere: then it sets `theirs`. */
  save() {
    return this.#inTurn(async () => {
      await this.#follow();
      if (this.missing && this.unsaved) throw new Error("Nothing was saved, because the file is deleted. To make it again, choose Put it back.");
      if (!this.theirs && this.unsaved) await this.#write(this.#base);
    });
  }

  /** Makes a deleted file again. */
  putBack() {
    return this.#inTurn(() => this.#write(this.#base));
  }

  /** @param {string} to */
  rename(to) {
    return this.#inTurn(async () => {
      await call("rename", { path: this.path, to });
      remember(DRAFT + this.path, null);
      this.path = to;
      this.#set(this.#text, this.#base);
    });
  }

  /** Deletes the file. Its text stays here, for putBack. */
  delete() {
    return this.#inTurn(async () => {
      await call("delete", { path: this.path, base: this.unreadable ? "" : this.#base.hash });
      this.#set(this.#text, { text: this.#text, hash: "" });
      this.unreadable = "";
    });
  }

  /**
   * Ends a conflict with that content of the disk. Returns the path of the copy that holds the other version.
   * @param {DiskFile} theirs
   * @param {boolean} keepMine
   */
  resolve(theirs, keepMine) {
    return this.#inTurn(async () => {
      const copy = await saveCopy(this.path, keepMine ? theirs.text : this.#text);
      if (keepMine) await this.#write(theirs);
      else this.#take(theirs);
      await this.#follow();
      return copy;
    });
  }

  /**
   * One at a time, or a read from before a save would look like a change made elsewhere.
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {string} text @param {DiskFile} base */
  #set(text, base) {
    [this.#text, this.#base] = [text, base];
    this.remembered = remember(DRAFT + this.path, this.unsaved ? { text, base } : null);
  }

  /** @param {DiskFile} disk */
  #take(disk) {
    if (this.loaded) this.edit(disk.text);
    this.#set(disk.text, disk);
    this.theirs = null;
  }

  async #follow() {
    const disk = await call("read", { path: this.path }).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      return error;
    });
    this.theirs = null;
    this.unreadable = disk instanceof Refusal ? disk.message : "";
    if (!(disk instanceof Refusal)) this.#meet(disk);
    this.loaded = true;
  }

  /** @param {DiskFile} disk */
  #meet(disk) {
    if (disk.hash === this.#base.hash) return;
    if (disk.hash === "") this.#set(this.#text, { text: this.#base.text, hash: "" });
    else if (disk.text === this.#base.text || disk.text === this.#text) this.#set(this.#text, disk);
    else if (this.unsaved) this.theirs = disk;
    else {
      if (this.#text) this.notice = "This file was changed elsewhere, and this is the new text. Undo brings back the old.";
      this.#take(disk);
    }
  }

  /** @param {DiskFile} base */
  async #write(base) {
    const text = this.#text;
    const { hash } = await call("save", { path: this.path, text, base: base.hash });
    this.#set(this.#text, { text, hash });
  }
}

/** The copy's name ends in .copy, so that it is not served. @param {string} path @param {string} text */
async function saveCopy(path, text) {
  for (let n = 1; ; n++) {
    const copy = `${path.replace(/\.\w+(\.copy)?$/, n > 1 ? `-${n}$&` : "$&").replace(/\.copy$/, "")}.copy`;
    try {
      await call("save", { path: copy, text, base: "" });
      return copy;
    } catch (error) {
      if (!(error instanceof Refusal && error.isConflict)) throw error;
    }
  }
}
