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

/** Returns the number that text spells, or else the text, for the schema check to explain. @param {string} text */
export function numberOrText(text) {
  const [, sign, whole, fraction, exponent] = /^([-+]?)0*(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$/.exec(text) ?? [];
  if (sign === undefined || !/^[^eE]*\d/.test(text)) return text;
  return JSON.rawJSON(`${sign === "-" ? "-" : ""}${whole || "0"}${fraction ? `.${fraction}` : ""}${exponent ?? ""}`);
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
