// Builds elements. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

/** Makes an element, as in el("p.note.bad", {hidden: true}, "text"). Empty children are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

export function fill(element, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) content.append(child);
  element.replaceChildren(content);
  return element;
}

export const button = (selector, label, onclick) => el(`button${selector}`, { type: "button", onclick }, label);

/** Sets the names that a message puts in `backticks` as code. */
export const prose = (message) => message.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? el("code", part) : part));

export const sentence = (message) => message.charAt(0).toUpperCase() + message.slice(1);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Shows a message in an element, or hides the element if there is none. */
export function say(element, message) {
  element.hidden = !message;
  if (element.dataset.message !== message) fill(element, el("span", prose(message))); // a repeat would be read aloud again
  element.dataset.message = message;
}

/** A section that builds its content when first opened, since that can be megabytes. */
export function disclosure(summary, build) {
  const details = el("details", el("summary", summary));
  details.addEventListener("toggle", () => details.append(el("div.stack.tight", build())), { once: true });
  return details;
}
