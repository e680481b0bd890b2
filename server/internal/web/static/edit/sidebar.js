// The list of files, with the state of each.

import { byId, el, fill } from "../dom.js";

const STATES = {
  live: { tone: "good", label: "live", long: "Live" },
  off: { tone: "neutral", label: "off", long: "Switched off" },
  rejected: { tone: "warn", label: "rejected", long: "Saved, but rejected: the last good version still serves" },
  broken: { tone: "bad", label: "broken", long: "Saved, but it does not load" },
};

/** Says how a buffer stands, given the intent that its file defines, if any. */
export function describeState(buffer, intent) {
  if (!buffer.loaded) return "";
  if (buffer.missing) return "Not on disk";
  if (buffer.unsaved) return "Unsaved changes";
  // An edit that removes a check waits a moment before it goes live.
  const isWaiting = intent?.state === "live" && buffer.revision !== intent.revision;
  return !intent || isWaiting ? "Saved" : STATES[intent.state].long;
}

export const linkTo = (path) => `#${encodeURI(path)}`;

let shown = "";

/** Shows a listing. Unsaved files stay in reach even if they are gone from the disk. */
export function showFiles(listing, current, unsaved) {
  const wanted = JSON.stringify([listing, current, unsaved]);
  if (wanted === shown) return;
  shown = wanted;

  const item = (path, name, state) =>
    el("li", el("a", { href: linkTo(path), title: path, ariaCurrent: path === current ? "page" : null },
      el(`span.dot.${state?.tone ?? "none"}`),
      el("span.name", name),
      unsaved.includes(path) ? el("span.state", "edited") : state && el(state === STATES.live ? "span.unseen" : "span.state", state.label),
    ));
  const group = (title, items) => items.length > 0 && [el("h2", title), el("ul", items)];
  const listed = new Set([...listing.intents.map((intent) => intent.path), ...listing.shared]);

  const files = byId("files");
  const hasMoved = files.querySelector("[aria-current]")?.title !== current;
  const focused = files.contains(document.activeElement) && document.activeElement.href;
  fill(files,
    group("Intents", listing.intents.map((intent) => item(intent.path, intent.name, STATES[intent.state]))),
    group("Shared files", listing.shared.map((path) => item(path, path))),
    group("Not on disk", unsaved.filter((path) => !listed.has(path)).map((path) => item(path, path))),
  );
  [...files.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  if (hasMoved) files.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
