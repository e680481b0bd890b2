// Builds elements. Strings only ever become text nodes.

/** @import { Content, ElementOf } from "./types.d.ts" */

/**
 * Returns an element that the page is known to have.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`The page lacks #${id}.`);
  return /** @type {T} */ (element);
}

/**
 * Makes an element, as in el("p.note.bad", {hidden: true}, "text"). Empty children are left out.
 * @template {string} Selector
 * @param {Selector} selector
 * @param {Content | Record<string, unknown>} [first] its properties, or its first child
 * @param {...Content} children
 */
export function el(selector, first, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  if (first && first.constructor === Object) Object.assign(element, first);
  else children.unshift(/** @type {Content} */ (first));
  return /** @type {ElementOf<Selector>} */ (fill(element, children));
}

/** @template {Element} T @param {T} element @param {...Content} children */
export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  /** @param {Content} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) content.append(child);
  };
  add(children);
  element.replaceChildren(content);
  return element;
}

/** @param {string} classes @param {Content} label @param {(event: MouseEvent) => unknown} onclick */
export const button = (classes, label, onclick) => /** @type {HTMLButtonElement} */ (el(`button${classes}`, { type: "button", onclick }, label));

/** Sets the names that a message puts in `backticks` as code. @param {string} message */
export const prose = (message) => message.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? el("code", part) : part));

/** @param {string} message */
export const sentence = (message) => message.charAt(0).toUpperCase() + message.slice(1);

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Lists names for prose(), as in "`a`, `b` and 3 more". @param {string[]} names */
export function listed(names) {
  const most = names.length > 4 ? 3 : 4;
  const parts = names.slice(0, most).map((name) => `\`${name}\``);
  return new Intl.ListFormat("en-GB").format(names.length > most ? [...parts, `${names.length - most} more`] : parts);
}

/** Shows a message in an element, or hides the element if there is none. @param {HTMLElement} element @param {string} message */
export function say(element, message) {
  element.hidden = !message;
  if (element.dataset.message !== message) fill(element, el("span", prose(message))); // a repeat would be read aloud again
  element.dataset.message = message;
}

/** @param {unknown} thrown */
export const messageOf = (thrown) => (thrown instanceof Error ? thrown.message : String(thrown));

/**
 * A section that builds its content when first opened, since that can be megabytes.
 * @param {Content} summary
 * @param {() => Content} build
 */
export function disclosure(summary, build) {
  const details = el("details", el("summary", summary));
  details.addEventListener("toggle", () => details.append(el("div.stack.tight", build())), { once: true });
  return details;
}
