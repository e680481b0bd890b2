// JSON whose numbers stay as written: JavaScript's own are exact only up to 2^53.

export const parse = (text) =>
  JSON.parse(text, (_, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value));

export const pretty = (value) => JSON.stringify(value, null, 2);

export const isNumber = JSON.isRawJSON;

export const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value) && !isNumber(value);

/** Returns the number that text spells, or else the text, for the schema check to explain. */
export const numberOrText = (text) => (/^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/.test(text) ? JSON.rawJSON(text) : text);

/** Splits a JSON Pointer into its steps. */
export const steps = (pointer) => pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
