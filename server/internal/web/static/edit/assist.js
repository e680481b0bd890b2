// Offers what can be written at the caret, and says what the word there means.

import { byId, el, fill, prose } from "../dom.js";

/**
 * @import { Editor } from "./editor.js"
 * @import { Choices, Item } from "./types.d.ts"
 */

const TYPING_PAUSE_MS = 60;
const RESTING_MS = 350;
const MOST_SHOWN = 8;

export class Assist {
  #editor;
  #ask;
  #list = byId("choices");
  /** The choices for the word that starts at `from`. @type {{from: number, items: Item[]} | null} */
  #offer = null;
  /** Those that fit what is typed so far. @type {Item[]} */
  #fitting = [];
  #chosen = 0;
  #timer = 0;
  /** Where the caret was when the timer was last set. */
  #caret = -1;

  /** @param {Editor} editor @param {(before: string, after: string) => Promise<Choices>} ask */
  constructor(editor, ask) {
    const { area } = editor;
    this.#editor = editor;
    this.#ask = ask;
    area.addEventListener("keydown", (event) => this.#onKey(event), { capture: true });
    area.addEventListener("input", (event) => this.#onInput(/** @type {InputEvent} */ (event)));
    area.addEventListener("blur", () => this.close());
    document.addEventListener("scroll", () => this.#offer && this.#place(this.#offer.from), { capture: true });
    document.addEventListener("selectionchange", () => document.activeElement === area && area.selectionEnd !== this.#caret && this.#rest());
    this.#list.onpointerdown = (event) => event.preventDefault(); // the caret stays in the editor
  }

  close() {
    clearTimeout(this.#timer);
    [this.#offer, this.#fitting, this.#timer, this.#caret] = [null, [], 0, this.#editor.area.selectionEnd];
    this.#draw();
  }

  /** @param {InputEvent} event */
  #onInput({ inputType, data }) {
    const { value, selectionEnd } = this.#editor.area;
    const isTyped = inputType === "insertText" && data?.length === 1;
    this.#caret = selectionEnd;
    if (this.#offer && (isTyped || inputType === "deleteContentBackward") && selectionEnd >= this.#offer.from && this.#narrow(false)) return;
    if (!isTyped || !/(\w|[\w)\]]\.|\$\{)$/.test(value.slice(Math.max(selectionEnd - 2, 0), selectionEnd))) return this.#rest();
    this.#request(TYPING_PAUSE_MS, (choices) => this.#open(choices, false));
  }

  /** Looks up the word at the caret, once that has come to rest. */
  #rest() {
    const { value, selectionEnd } = this.#editor.area;
    if (/\w/.test(value.slice(Math.max(selectionEnd - 1, 0), selectionEnd + 1))) this.#request(RESTING_MS, explainWord);
    else this.close();
  }

  /** @param {number} delay @param {(choices: Choices) => void} use */
  #request(delay, use) {
    const { area } = this.#editor;
    this.close();
    const timer = setTimeout(async () => {
      const { value, selectionEnd } = area;
      const choices = await this.#ask(value.slice(0, selectionEnd), value.slice(selectionEnd)).catch(() => null); // nobody waits for it
      if (choices && timer === this.#timer && value === area.value && selectionEnd === area.selectionEnd) use(choices);
    }, delay);
    this.#timer = timer;
  }

  /** @param {Choices} choices @param {boolean} wasAskedFor */
  #open(choices, wasAskedFor) {
    this.#offer = { from: this.#editor.area.selectionEnd - choices.typed.length, items: choices.items };
    if (this.#narrow(wasAskedFor)) return;
    this.close();
    explainWord(choices);
  }

  /** Shows the choices that fit, and returns whether there are any. @param {boolean} wasAskedFor */
  #narrow(wasAskedFor) {
    const { value, selectionEnd } = this.#editor.area;
    const { from = 0, items = [] } = this.#offer ?? {};
    const typed = value.slice(from, selectionEnd);
    const isWhole = !wasAskedFor && items.some(({ label }) => label === typed); // so Enter starts a new line, as it always does
    this.#fitting = isWhole ? [] : items.filter(({ label }) => label.toLowerCase().startsWith(typed.toLowerCase()));
    this.#chosen = 0;
    this.#draw();
    return this.#fitting.length > 0;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { length } = this.#fitting;
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || event.isComposing);
    if (event.ctrlKey && event.key === " ") {
      this.#request(0, (choices) => this.#open(choices, true));
    } else if (length === 0 || !isPlain) {
      return;
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      this.#chosen = (this.#chosen + (event.key === "ArrowDown" ? 1 : length - 1)) % length;
      this.#draw();
    } else if (event.key === "Enter" || event.key === "Tab") {
      this.#accept(this.#fitting[this.#chosen]);
    } else if (event.key === "Escape") {
      this.close();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {Item} item */
  #accept({ label, suffix }) {
    const { value, selectionEnd } = this.#editor.area;
    const end = selectionEnd + value.slice(selectionEnd).search(/\W|$/);
    const from = this.#offer?.from ?? selectionEnd;
    this.close();
    this.#editor.replace(from, end, value[end] === suffix[0] ? label : label + suffix);
  }

  #draw() {
    const first = Math.max(0, this.#chosen + 1 - MOST_SHOWN);
    const options = this.#fitting.slice(first, first + MOST_SHOWN).map((item, i) => {
      const place = { id: `choice-${first + i}`, ariaPosInSet: first + i + 1, ariaSetSize: this.#fitting.length };
      return el("div", { role: "option", ariaSelected: first + i === this.#chosen, onclick: () => this.#accept(item), ...place }, el("b", item.label), el("span", item.detail));
    });
    fill(this.#list, options).hidden = options.length === 0;
    this.#list.dataset.more = this.#fitting.length > first + MOST_SHOWN ? `${this.#fitting.length - first - MOST_SHOWN} more` : "";
    this.#editor.area.ariaActiveDescendantElement = options[this.#chosen - first] ?? null;
    explain(this.#fitting[this.#chosen]);
    if (this.#offer) this.#place(this.#offer.from);
  }

  /** Puts the list under the word, or over it where it would hide the meaning. @param {number} from */
  #place(from) {
    const [word, editor, list] = [this.#editor.boxAt(from), byId("editor").getBoundingClientRect(), this.#list.getBoundingClientRect()];
    const fitsBelow = word.bottom + list.height < editor.bottom - byId("meaning").offsetHeight || word.top < list.height;
    this.#list.style.top = `${fitsBelow ? word.bottom + 2 : word.top - list.height - 2}px`;
    this.#list.style.left = `${Math.max(0, Math.min(word.left - 9, innerWidth - list.width - 8))}px`;
  }
}

/** @param {Choices} choices */
function explainWord({ typed, rest, items }) {
  explain(items.find(({ label }) => label === typed + rest));
}

/** @param {Item | undefined} item */
function explain(item) {
  fill(byId("meaning"), item && (item.detail || item.meaning) && [
    el("p", el("b", item.label), " ", el("span.muted", item.detail)),
    item.meaning && el("p", prose(item.meaning)),
  ]);
}
