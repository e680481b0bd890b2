// Form controls for the kinds of value that a schema asks for.

import { button, el, fill, messageOf } from "./dom.js";
import { asThousands, isNumber, isObject, members, parse, pretty, readings } from "./json.js";

/**
 * @import { Control, Json, Spec } from "./types.d.ts"
 * @typedef {(spec: Spec, value: Json | undefined, label: string) => Control} Make
 */

/** @type {Spec} */
export const AS_JSON = { kind: "json" };

/** What a control holds cannot be made into a value. */
export class Unreadable extends Error {
  /** @param {HTMLElement} element @param {string} message */
  constructor(element, message) {
    super(message);
    this.element = element;
  }
}

/** @param {Json | undefined} value @returns {value is string} */
const isText = (value) => typeof value === "string" && value !== "" && !value.includes("\r");

/** @type {Record<Spec["kind"], {fits: (value: Json, spec: Spec) => boolean, make: Make}>} */
const KINDS = {
  text: { fits: isText, make: (_, value) => typed(el("textarea", { rows: 1 }), value) },
  date: { fits: (value) => isText(value) && el("input", { type: "date", value }).value === value, make: date },
  "date-time": { fits: isText, make: (_, value) => typed(el("input", { placeholder: "2026-10-01T09:00:00Z" }), value) },
  number: { fits: (value) => isNumber(value) || (isText(value) && Boolean(asThousands(value))), make: number },
  choice: { fits: (value, { choices = [] }) => choices.includes(JSON.stringify(value)), make: choice },
  file: { fits: (value) => isText(value) && value.startsWith("data:"), make: file },
  list: { fits: Array.isArray, make: list },
  object: { fits: isObject, make: object },
  json: { fits: () => true, make: json },
};

/** Makes the control that spec describes. A value that it cannot hold is shown as JSON, so none is lost. @type {Make} */
export function control(spec, value, label) {
  const held = value === null && spec.nullable && spec.required ? undefined : value; // which is sent as null
  const kind = held === undefined || KINDS[spec.kind].fits(held, spec) ? spec.kind : "json";
  const made = KINDS[kind].make(spec, held, label);
  if (!made.child) firstField(made.element).ariaLabel = label;
  return made;
}

/** Returns where typing starts in a control's element. @param {HTMLElement} element @returns {HTMLElement} */
export const firstField = (element) => element.querySelector("input, textarea, select, button") ?? element;

/** Returns what an empty control stands for where a value is required. @param {Spec} spec @returns {Json | undefined} */
export function blank(spec) {
  if (spec.nullable) return null;
  if (spec.kind === "list") return [];
  if (spec.kind === "object") return blankFields(spec);
}

/** @param {Spec} spec */
const blankFields = ({ fields = [] }) => filledIn(fields.filter((field) => field.required).map((field) => [field.name ?? "", blank(field)]));

/** @param {[string, Json | undefined][]} entries */
const filledIn = (entries) => Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));

/** Wraps a control with its name and description. @param {Spec} spec @param {Control} made */
function labelled(spec, made) {
  const heading = [
    el("span.label", spec.name, !spec.required && el("span.muted", ` ${spec.note ?? "optional"}`)),
    spec.description && el("span.muted", spec.description),
  ];
  if (made.child) return el("div.field", { role: "group", ariaLabel: spec.name }, heading, el("div.nested", made.element));
  return el(made.element.matches("div") ? "div.field" : "label.field", heading, made.element);
}

/** Tells the form of a change that was not typed. @param {HTMLElement} element */
const announce = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

/**
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} element
 * @param {Json | undefined} text
 * @param {(text: string) => Json} read
 * @returns {Control}
 */
function typed(element, text = "", read = (text) => text) {
  element.value = String(text);
  return { element, get: () => (element.value === "" ? undefined : read(element.value)) };
}

/** What spells no one number stays text: Form.get refuses it if it spells two, and the schema check if none. @type {Make} */
function number(_, value, label) {
  const element = el("input", { inputMode: "decimal" });
  let isGiven = isNumber(value); // and so is JSON, in which a point is always a decimal point
  element.oninput = () => {
    isGiven = false;
    element.setCustomValidity("");
  };
  return typed(element, isText(value) ? value : JSON.stringify(value), (text) => {
    const numbers = isGiven ? [text] : readings(text);
    if (numbers.length === 1) return JSON.rawJSON(numbers[0]);
    if (numbers.length > 1) element.setCustomValidity(`\`${label}\` can be read in two ways. Write ${asThousands(text)} for the whole number, or ${text.trim()}0 for the fraction.`);
    return text;
  });
}

/** @type {Make} */
function date(_, value, label) {
  const element = el("input", { type: "date", max: "9999-12-31" });
  const { get } = typed(element, value);
  return {
    element,
    get() {
      // The browser gives "" for half a date or the 30th of February, as if the field were empty.
      if (element.validity.badInput) throw new Unreadable(element, `\`${label}\` is not a whole date, or there is no such day. Correct it, or clear each part.`);
      return get();
    },
  };
}

/** @type {Make} */
function json(_, value, label) {
  const element = el("textarea.code", { rows: 2, spellcheck: false, placeholder: "JSON" });
  return typed(element, pretty(value), (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new Unreadable(element, `\`${label}\` is not valid JSON: ${messageOf(error)}`);
    }
  });
}

/** @type {Make} */
function choice({ choices = [] }, value) {
  const options = choices.map((text) => el("option", { value: text }, text.startsWith('"') ? JSON.parse(text) : text));
  return typed(el("select", el("option", { value: "" }, "Not set"), options), JSON.stringify(value), parse);
}

/** @type {Make} */
function file(_, given) {
  const picker = el("input", { type: "file", accept: "image/png,image/jpeg,image/gif,image/webp,application/pdf" });
  const held = el("span.actions");
  let url = "";
  /** @param {string} next */
  const hold = (next) => {
    url = next;
    fill(held, url && [
      el("span.muted", `${url.slice(5, url.indexOf(";"))}, ${Math.ceil((url.length * 0.75) / 1024)} KB`),
      button(".quiet", "Remove", () => {
        picker.value = "";
        picker.focus();
        hold("");
      }),
    ]);
    announce(held);
  };
  picker.onchange = () => {
    const [chosen] = picker.files ?? [];
    if (!chosen) return hold("");
    const reader = new FileReader();
    reader.onload = () => hold(String(reader.result));
    reader.readAsDataURL(chosen);
  };
  hold(isText(given) ? given : "");
  return { element: el("div.actions", picker, held), get: () => url || undefined };
}

/** A row that is left empty is no item. @type {Make} */
function list({ item: spec = AS_JSON }, values, label) {
  /** @type {Control[]} */
  const items = [];
  const rows = el("div.stack.tight");
  /** @param {Json} [value] */
  const add = (value) => {
    const isHollow = (isObject(value) || Array.isArray(value)) && members(value).length === 0; // and would pass for an empty row
    const item = control(isHollow ? AS_JSON : spec, value, `Item of ${label}`);
    const remove = button(".quiet", "Remove", () => {
      items.splice(items.indexOf(item), 1);
      row.remove();
      more.focus();
      announce(rows);
    });
    const row = rows.appendChild(el("div.item", el("div.field", item.element), remove));
    items.push(item);
    return row;
  };
  const more = button(".quiet", "Add an item", () => firstField(add()).focus());
  for (const [, value] of members(values)) add(value);
  const filled = () => items.filter((item) => item.get() !== undefined);
  return {
    element: el("div.stack.tight", rows, el("div", more)),
    child: (step) => filled()[Number(step)],
    get() {
      const values = items.map((item) => item.get()).filter((value) => value !== undefined);
      return values.length > 0 ? values : undefined;
    },
  };
}

/** @type {Make} */
function object(spec, value) {
  const given = new Map(members(value));
  const fields = new Map(spec.fields?.map((field) => [field.name ?? "", field]));
  for (const name of given.keys()) if (!fields.has(name)) fields.set(name, { name, kind: "json", note: "not in the schema" });
  const parts = [...fields].map(([name, field]) => ({ name, field, made: control(field, given.get(name), name) }));
  return {
    element: el("div.stack.fields", parts.map(({ field, made }) => labelled(field, made))),
    child: (step) => parts.find(({ name }) => name === step)?.made,
    get() {
      const filled = filledIn(parts.map(({ name, made }) => [name, made.get()]));
      return Object.keys(filled).length > 0 ? { ...blankFields(spec), ...filled } : undefined;
    },
  };
}
