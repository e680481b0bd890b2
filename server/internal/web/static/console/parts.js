// What several pages are built from.

/** @import {Content} from "../types.d.ts" */
/** @import {Intent, Params} from "./api.d.ts" */

import { button, el, prose } from "../dom.js";
import { query } from "../service.js";

/** @param {string} page @param {Params} params */
export const address = (page, params = {}) => `#${page}?${query(params)}`.replace(/\?$/, "");

/** @param {string} page @param {Params} params @param {string} text */
export const link = (page, params, text) => el("a", { href: address(page, params) }, text);

/** @param {string} title @param {string} text @param {Content[]} more */
export const empty = (title, text, ...more) => el("div.empty", el("h1", title), el("p", prose(text)), more);

/** @param {string} title @param {Content[]} controls */
export const pageHead = (title, ...controls) => el("div.page-head", el("h1", title), controls);

/** @param {string} title @param {Content[]} content */
export const card = (title, ...content) => el("section.card.stack.tight", el("h2", title), content);

/** @param {string} tone @param {string} title @param {Content[]} content */
export const notice = (tone, title, ...content) => el(`div.note.standing.${tone}`, el("h2", title), content);

/** @param {string[]} look a tone and a text */
export const badge = ([tone, text]) => el(`span.badge.${tone}`, text);

/** Shows the open page afresh. */
export const reload = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** @param {string[][]} options each a value and its label */
export const select = (options, value = "") => el("select", options.map(([key, label]) => el("option", { value: key, selected: key === value }, label)));

/**
 * A list to choose from, which sets one of the page's params.
 * @param {string} page @param {Params} params @param {string} name @param {string} label @param {string[][]} options
 */
export function filter(page, params, name, label, options) {
  const list = Object.assign(select(options, params[name]), { id: `filter-${name}`, ariaLabel: label });
  list.onchange = () => location.assign(address(page, { ...params, [name]: list.value }));
  return el("div.field.filter", list);
}

/** @param {Intent[]} intents */
export const namesOf = (intents) => intents.map(({ name }) => [name, name]);

/**
 * Returns the intent for a page that is about one: the one that is named, or was last looked at.
 * @param {Params} params @param {Intent[]} intents
 */
export function chosenIntent(params, intents) {
  const named = intents.find(({ name }) => name === (params.intent || sessionStorage.intent));
  if (params.intent && !named) throw new Error(`There is no intent named \`${params.intent}\`. Choose the page again from the bar above.`);
  if (named) sessionStorage.intent = named.name;
  return named ?? intents.at(0);
}

/**
 * A heading that starts with > is that of a column of figures.
 * @param {string} label @param {string[]} headings @param {Content[][]} rows
 */
export function table(label, headings, rows) {
  /** @param {"th" | "td"} tag @param {number} i @param {Content} content */
  const cell = (tag, i, content) => el(tag, { className: headings[i].startsWith(">") ? "figure" : "" }, content);
  return el("div.table", { tabIndex: 0, role: "group", ariaLabel: label }, el("table",
    el("thead", el("tr", headings.map((heading, i) => cell("th", i, heading.replace(">", ""))))),
    el("tbody", rows.map((row) => el("tr", row.map((content, i) => cell("td", i, content))))),
  ));
}

/** @param {string[][]} figures each a label, a figure and perhaps a remark */
export const tiles = (figures) =>
  el("dl.tiles", figures.map(([label, figure, remark]) => el("div.card", el("dt.muted", label), el("dd", el("b", figure), el("span.muted", remark)))));

/**
 * Asks before something is done.
 * @param {string} title @param {string} action @param {Content[]} content
 * @returns {Promise<boolean>} whether the person agreed
 */
export function confirmed(title, action, ...content) {
  const dialog = el("dialog", { ariaLabel: title });
  const cancel = button("", "Cancel", () => dialog.close());
  dialog.append(el("div.stack", el("h2", title), content, el("div.actions.end", cancel, button(".primary", action, () => dialog.close("yes")))));
  cancel.autofocus = true;
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
