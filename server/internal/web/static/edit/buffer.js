// A file being edited, and how it stands to the disk.

import { CONFLICT, call } from "./api.js";

export class Buffer {
  text = "";
  /** Whether the file has been read, and so there is something to edit. */
  loaded = false;
  /** The revision that the text makes, as of the last check. */
  revision;
  /** The content on disk, if it changed while there were unsaved edits. */
  theirs = null;
  /** The content that the edits started from. Its hash is "" if there is no such file. */
  #base = { text: "", hash: "" };
  #queue = Promise.resolve();

  constructor(path) {
    this.path = path;
  }

  get unsaved() {
    return this.text !== this.#base.text;
  }

  get missing() {
    return this.#base.hash === "";
  }

  /** Takes in a change made elsewhere, unless that would lose edits made here. */
  follow() {
    return this.#inTurn(() => this.#follow());
  }

  /** Saves, unless the file has changed elsewhere: then it sets `theirs`. */
  save() {
    return this.#inTurn(async () => {
      await this.#follow();
      if (!this.theirs && (this.unsaved || this.missing)) await this.#write(this.#base);
    });
  }

  /** Ends a conflict with that content of the disk. Returns the path of the copy that holds the other version. */
  resolve(theirs, keepMine) {
    return this.#inTurn(async () => {
      const copy = await saveCopy(this.path, keepMine ? theirs.text : this.text);
      if (keepMine) await this.#write(theirs);
      else [this.text, this.#base] = [theirs.text, theirs];
      await this.#follow();
      return copy;
    });
  }

  // One at a time, or a read from before a save would look like a change made elsewhere.
  #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #follow() {
    const disk = await call("read", { path: this.path });
    this.loaded = true;
    this.theirs = null;
    if (disk.hash === "") this.#base = { text: this.#base.text, hash: "" };
    else if (!this.unsaved) [this.text, this.#base] = [disk.text, disk];
    else if (disk.text === this.#base.text || disk.text === this.text) this.#base = disk;
    else this.theirs = disk;
  }

  async #write(base) {
    const text = this.text;
    const { hash } = await call("save", { path: this.path, text, base: base.hash });
    this.#base = { text, hash };
  }
}

async function saveCopy(path, text) {
  for (let n = 1; ; n++) {
    const copy = path.replace(/(\.schema)?\.\w+$/, `-copy${n > 1 ? `-${n}` : ""}$&`);
    try {
      await call("save", { path: copy, text, base: "" });
      return copy;
    } catch (error) {
      if (error.status !== CONFLICT) throw error;
    }
  }
}
