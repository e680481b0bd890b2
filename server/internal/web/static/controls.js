// Form controls for the kinds of value that a schema asks for.
//
// A control has an element and get(), which gives undefined while it is empty.
// One that holds others also has child(step).

import { button, el, fill } from "./dom.js";
import { isNumber, isObject, numberOrText, parse, pretty } from "./json.js";

const isText = (value) => typeof value === "string" && value !== "" && !value.includes("\r");

const KINDS = {
  text: { fits: isText, make: (_, value) => typed(el("textarea", { rows: 1 }), value) },
  date: { fits: isDate, make: (_, value) => typed(el("input", { type: "date" }), value) },
  "date-time": { fits: isText, make: (_, value) => typed(el("input", { placeholder: "2026-10-01T09:00:00Z" }), value) },
  number: { fits: isNumber, make: (_, value) => typed(el("input", { inputMode: "decimal" }), value?.rawJSON, (text) => numberOrText(text.trim())) },
  choice: { fits: (value, spec) => spec.choices.includes(JSON.stringify(value)), make: choice },
  file: { fits: (value) => isText(value) && value.startsWith("data:"), make: file },
  list: { fits: Array.isArray, make: list },
  object: { fits: isObject, make: object },
  json: { fits: () => true, make: json },
};

/** Makes the control that spec describes. A value that it cannot hold is shown as JSON, so none is lost. */
export function control(spec, value, label) {
  if (value === null && spec.nullable && spec.required) value = undefined; // which is sent as null
  const kind = value === undefined || KINDS[spec.kind].fits(value, spec) ? spec.kind : "json";
  const made = KINDS[kind].make(spec, value, label);
  if (!made.child) (made.element.querySelector("input") ?? made.element).ariaLabel = label;
  return made;
}

/** Returns what an empty control stands for where a value is required. */
export function blank(spec) {
  if (spec.nullable) return null;
  if (spec.kind === "list") return [];
  if (spec.kind === "object") return Object.fromEntries(spec.fields.filter((field) => field.required).map((field) => [field.name, blank(field)]));
}

/** Wraps a control with its name and description. */
export function labelled(spec, made) {
  const heading = [
    el("span.label", spec.name, !spec.required && el("span.muted", ` ${spec.note ?? "optional"}`)),
    spec.description && el("span.muted", spec.description),
  ];
  if (made.child) return el("div.field", { role: "group", ariaLabel: spec.name }, heading, el("div.nested", made.element));
  return el(made.element.matches("div") ? "div.field" : "label.field", heading, made.element);
}

function isDate(value) {
  return isText(value) && el("input", { type: "date", value }).value === value;
}

function typed(element, text = "", read = (text) => text) {
  element.value = text;
  return { element, get: () => (element.value === "" ? undefined : read(element.value)) };
}

function json(_, value, label) {
  return typed(el("textarea.code", { rows: 2, spellcheck: false, placeholder: "JSON" }), pretty(value), (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new Error(`\`${label}\` is not valid JSON: ${error.message}`);
    }
  });
}

function choice(spec, value) {
  const option = (text) => el("option", { value: text }, text.startsWith('"') ? JSON.parse(text) : text);
  return typed(el("select", el("option", { value: "" }, "Not set"), spec.choices.map(option)), JSON.stringify(value), parse);
}

function file(_, value) {
  const picker = el("input", { type: "file", accept: "image/png,image/jpeg,image/gif,image/webp,application/pdf" });
  const held = el("span.actions");
  const hold = (url) => {
    value = url;
    fill(held, url && [
      el("span.muted", `${url.slice(5, url.indexOf(";"))}, ${Math.ceil((url.length * 0.75) / 1024)} KB`),
      button(".quiet", "Remove", () => {
        picker.value = "";
        picker.focus();
        hold(undefined);
      }),
    ]);
  };
  picker.onchange = () => {
    if (picker.files.length === 0) return hold(undefined);
    const reader = new FileReader();
    reader.onload = () => hold(reader.result);
    reader.readAsDataURL(picker.files[0]);
  };
  hold(value);
  return { element: el("div.actions", picker, held), get: () => value };
}

function list(spec, values = [], label) {
  const items = [];
  const rows = el("div.stack.tight");
  const add = (value) => {
    const item = control({ ...spec.item, required: true }, value, `Item of ${label}`);
    const remove = button(".quiet", "Remove", () => {
      items.splice(items.indexOf(item), 1);
      row.remove();
      more.focus();
    });
    const row = rows.appendChild(el("div.item", el("div.field", item.element), remove));
    items.push(item);
    return row;
  };
  const more = button(".quiet", "Add an item", () => add().querySelector("input, textarea, select, button").focus());
  values.forEach(add);
  return {
    element: el("div.stack.tight", rows, el("div", more)),
    child: (step) => items[step],
    get: () => (items.length > 0 ? items.map((item) => valueOr(item, blank(spec.item)) ?? (spec.item.nullable ? null : "")) : undefined),
  };
}

function object(spec, value = {}) {
  const given = new Map(Object.entries(value));
  const others = [...given.keys()].filter((name) => !spec.fields.some((field) => field.name === name));
  const fields = [...spec.fields, ...others.map((name) => ({ name, kind: "json", note: "not in the schema" }))];
  const controls = new Map(fields.map((field) => [field.name, control(field, given.get(field.name), field.name)]));
  return {
    element: el("div.stack.fields", fields.map((field) => labelled(field, controls.get(field.name)))),
    child: (step) => controls.get(step),
    get() {
      const filled = [...controls].map(([name, made]) => [name, made.get()]).filter(([, value]) => value !== undefined);
      return filled.length > 0 ? { ...blank({ ...spec, nullable: false }), ...Object.fromEntries(filled) } : undefined;
    },
  };
}

/** Returns a control's value, which may be null, or otherwise if it is empty. */
export function valueOr(made, otherwise) {
  const value = made.get();
  return value === undefined ? otherwise : value;
}
