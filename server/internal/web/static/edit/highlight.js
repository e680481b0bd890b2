// Colours YAML a line at a time. It only has to look right: the server does the checking.

export const NO_BLOCK = -1;

const KEY = /^([ -]*)((?:"[^"]*"|'[^']*'|[^\s#'"{[][^#:]*)(?=:(?:\s|$)))?/;
const BLOCK_START = /(?:^|\s)[|>][-+\d]{0,2}\s*(?:#.*)?$/;
const TEMPLATE = /(?<!\$)(\$\{[^{}]*\})/;
const PART = new RegExp(
  [
    /(?<comment>(?<!\S)#.*)/,
    /(?<key>(?<=[{,] ?)(?:[\w$?-]+|"[^"]*")(?=: ))/,
    /(?<string>(?<![^\s[{,])(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'))/,
    /(?<template>(?<!\$)\$\{[^{}]*\})/,
    /(?<literal>(?<=^ ?|[:,] |\[)(?:-?\d[\d.:TZsmh-]*|true|false|null)(?=[,\]}]| *$| +#))/,
    /(?<punctuation>^:|[[\]{}])/,
  ].map((part) => part.source).join("|"),
  "g",
);

/**
 * Follows `|` and `>` blocks: block is the indentation of the key whose block
 * is open before the line. Returns that for the next line.
 * @param {string} line
 * @param {number} block
 */
export function blockAfter(line, block) {
  if (inBlock(line, block)) return block;
  const [, lead = "", key] = KEY.exec(line) ?? [];
  if (!BLOCK_START.test(line) || line[lead.length] === "#") return NO_BLOCK;
  return key ? lead.length : line.search(/\S/);
}

/** @param {string} line @param {number} block */
const inBlock = (line, block) => block !== NO_BLOCK && (line.trim() === "" || line.search(/\S/) > block);

/** Splits a line into [kind, text] pairs. @param {string} line @param {number} block */
export function tokens(line, block) {
  if (inBlock(line, block)) return withTemplates("plain", line);
  const [start = "", lead = "", key = ""] = KEY.exec(line) ?? [];
  const rest = line.slice(start.length);
  const found = [["punctuation", lead], ["key", key]];
  let at = 0;
  for (const match of rest.matchAll(PART)) {
    const [kind = "plain"] = Object.entries(match.groups ?? {}).find(([, text]) => text) ?? [];
    found.push(["plain", rest.slice(at, match.index)], ...(kind === "string" ? withTemplates(kind, match[0]) : [[kind, match[0]]]));
    at = match.index + match[0].length;
  }
  return [...found, ["plain", rest.slice(at)]];
}

/** @param {string} kind @param {string} text */
const withTemplates = (kind, text) => text.split(TEMPLATE).map((part, i) => [i % 2 ? "template" : kind, part]);
