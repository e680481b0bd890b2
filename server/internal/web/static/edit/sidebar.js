// The list of files, with the state of each.

import { byId, el, fill } from "../dom.js";

/** @import { ListedIntent, Listing } from "./types.d.ts" */

const TONES = { live: "good", off: "neutral", rejected: "warn", broken: "bad" };

/** @param {string} path */
export const linkTo = (path) => `#${encodeURI(path)}`;

/** Returns the file that the address names. */
export function linkedPath() {
  try {
    return decodeURI(location.hash.slice(1));
  } catch {
    return location.hash.slice(1); // typed by hand, with a % that escapes nothing
  }
}

/** @param {Listing} listing */
export const pathsOf = ({ intents, others }) => [...intents.map((intent) => intent.path), ...Object.values(others).flat()];

let shown = "";

/**
 * Shows a listing. Unsaved files stay in reach even if they are gone from the disk.
 * @param {Listing} listing
 * @param {string | undefined} current
 * @param {string[]} unsaved
 */
export function showFiles(listing, current, unsaved) {
  const wanted = JSON.stringify([listing, current, unsaved]);
  if (wanted === shown) return;
  shown = wanted;

  /** @param {Pick<ListedIntent, "path"> & Partial<ListedIntent>} file */
  const item = ({ path, name = path, state }) =>
    el("li", el("a", { href: linkTo(path), title: path, ariaCurrent: path === current ? "page" : null },
      el(`span.dot.${state ? TONES[state] : "none"}`),
      el("span.name", name),
      unsaved.includes(path) ? el("span.state", "edited") : state && el(state === "live" ? "span.unseen" : "span.state", state),
    ));
  /** @param {string} title @param {Parameters<typeof item>[0][]} files */
  const group = (title, files) => files.length > 0 && [el("h2", title), el("ul", files.map(item))];
  /** @param {string} title @param {string[]} paths */
  const others = (title, paths = []) => group(title, paths.map((path) => ({ path })));

  const files = byId("files");
  const hasMoved = files.querySelector("[aria-current]")?.getAttribute("title") !== current;
  const focused = files.querySelector(":focus")?.getAttribute("title");
  fill(files,
    group("Intents", listing.intents),
    others("Shared files", listing.others.shared),
    others("Tables", listing.others.table),
    others("Copies, not served", listing.others.copy),
    others("Not on disk", unsaved.filter((path) => !pathsOf(listing).includes(path))),
  );
  [...files.querySelectorAll("a")].find((link) => link.title === focused)?.focus();
  if (hasMoved) files.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
