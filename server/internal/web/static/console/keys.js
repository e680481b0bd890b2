// Tells a reviewer's commands from a note that is typed with the caret in no field.

import { button, el } from "../dom.js";

// A decision cannot be undone, so its key counts only if no other follows within this time.
const PAUSE_MS = 500;
const DECIDING = ["a", "r"];

/** @type {Record<string, string>} those that work in a field too */
const KEY_CAPS = { "ctrl+enter": "Ctrl+Enter", escape: "Esc" };

export class Keys {
  /** @type {Map<string, HTMLButtonElement>} */
  #buttons = new Map();
  /** @type {{letter: string, timer: number} | null} a decision's key, during its pause */
  #waiting = null;
  #note;
  #isReady;

  /** @param {HTMLInputElement} note @param {() => boolean} isReady whether a decision may be taken @param {AbortSignal} signal */
  constructor(note, isReady, signal) {
    this.#note = note;
    this.#isReady = isReady;
    addEventListener("keydown", (event) => this.#press(event), { signal });
    addEventListener("click", () => this.#callOff(), { signal, capture: true });
    signal.addEventListener("abort", () => this.#callOff());
  }

  /** Makes a button, which a key presses for as long as it is on the page. @param {string} style @param {string} label @param {string} key @param {() => void} act */
  button(style, label, key, act) {
    const made = button(style, [label, el("kbd", { ariaHidden: "true" }, KEY_CAPS[key] ?? key.toUpperCase())], act);
    this.#buttons.set(key, made);
    return made;
  }

  /** @param {string} key */
  #buttonOf(key) {
    const found = this.#buttons.get(key);
    return found?.isConnected ? found : undefined;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const key = `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.key?.toLowerCase()}`;
    const isInField = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (event.repeat || event.altKey || event.isComposing || (isInField && !Object.hasOwn(KEY_CAPS, key))) return;
    if (key === this.#waiting?.letter.toLowerCase()) return; // it bounced
    if (key === "escape") this.#callOff();

    const target = this.#buttonOf(key);
    const isText = this.#waiting ? key.length === 1 : !target && /^\p{L}$/u.test(key);
    if (isText) {
      if (key === "n" && !this.#waiting) event.preventDefault(); // the note's own key
      this.#note.value += this.#waiting?.letter ?? "";
      this.#callOff();
      this.#note.focus();
    } else if (target) {
      event.preventDefault();
      if (!DECIDING.includes(key)) target.click();
      else if (this.#isReady()) this.#pressSoon(target, event.key);
    }
  }

  /** @param {HTMLButtonElement} target @param {string} letter */
  #pressSoon(target, letter) {
    target.focus({ preventScroll: true }); // to show that the key was heard
    this.#waiting = { letter, timer: setTimeout(() => target.click(), PAUSE_MS) };
  }

  #callOff() {
    clearTimeout(this.#waiting?.timer);
    this.#waiting = null;
  }
}
