// JSON whose numbers stay as written: JavaScript's own are exact only up to 2^53.

/** @import { Json, JsonObject } from "./types.d.ts" */

/** @param {string} text @returns {any} as with JSON.parse, the caller knows what it is */
export const parse = (text) =>
  JSON.parse(text, (_, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value));

/** @param {unknown} value */
export const pretty = (value) => JSON.stringify(value, null, 2);

export const isNumber = JSON.isRawJSON;

/** @param {unknown} value @returns {value is JsonObject} */
export const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value) && !isNumber(value);

/** A number with a decimal point, and one with a decimal comma. */
const SPELLINGS = [
  /^([-+]?)(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+)(?:\.(\d*))?([eE][-+]?\d+)?$/,
  /^([-+]?)(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d*))?$/,
];

/** Returns, as JSON, the numbers that a person may mean by a text: one for 1.250,50, but two for 1.250. @param {string} text */
export function readings(text) {
  const found = SPELLINGS.flatMap((spelling) => {
    const [, sign, whole, fraction, exponent = ""] = spelling.exec(text.trim()) ?? [];
    if (!whole && !fraction) return [];
    return `${sign === "-" ? "-" : ""}${whole.replace(/^0+|\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
  });
  return [...new Set(found)];
}

/** For a text that has two readings, returns the one without a fraction. @param {string} text */
export function asThousands(text) {
  const all = readings(text);
  return all.length > 1 ? all.find((one) => !one.includes(".")) : undefined;
}

/** Splits a JSON Pointer into its steps. @param {string} pointer */
export const steps = (pointer) => pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** @param {string} pointer @param {string} step */
export const join = (pointer, step) => `${pointer}/${step.replaceAll("~", "~0").replaceAll("/", "~1")}`;

/** Returns the fields or items of a value, by name or index. @param {Json | undefined} value @returns {[string, Json][]} */
export const members = (value) => (isObject(value) || Array.isArray(value) ? Object.entries(value) : []);

/** @param {Json | undefined} value @param {string} step @returns {Json | undefined} */
const member = (value, step) => (isObject(value) || Array.isArray(value) ? Object.getOwnPropertyDescriptor(value, step)?.value : undefined);

/** @param {Json | undefined} value @param {string} pointer */
export const at = (value, pointer) => steps(pointer).reduce(member, value);

/**
 * Returns a value with a part put at the end of some steps. The value itself stays as it is.
 * @param {Json | undefined} value
 * @param {string[]} path
 * @param {Json} part
 * @returns {Json}
 */
export function put(value, [step, ...rest], part) {
  if (step === undefined) return part;
  const below = put(member(value, step), rest, part);
  return Array.isArray(value) ? value.toSpliced(Number(step), 1, below) : { ...(isObject(value) ? value : {}), [step]: below };
}
