// The bar at the top of every page.

/** @import {Intent, Session} from "./console/api.d.ts" */

import { button, byId, el, fill } from "./dom.js";
import { get, ROOT, request, sessionNews } from "./service.js";

const POLL_MS = 3000;

/** @type {Record<string, string>} */
export const TITLES = { edit: "Edit", evaluate: "Evaluate", review: "Review", activity: "Activity", revisions: "Revisions" };

const waiting = el("span.badge.warn", { hidden: true });

/** @param {Intent[]} intents */
export const pendingIn = (intents) => intents.reduce((total, intent) => total + (intent.reviews?.pending ?? 0), 0);

/** Shows how many answers wait for a review. @param {number} n */
export function showWaiting(n) {
  waiting.hidden = n === 0;
  fill(waiting, n.toLocaleString("en", { notation: "compact" }), el("span.unseen", " waiting"));
}

/** @param {string} current the open page @param {Pick<Session, "name" | "pages">} session @param {Intent[]} intents */
export function drawNav(current, session, intents) {
  /** @param {string} page */
  const link = (page) => el("a", {
    href: new URL(page === "edit" ? `./${sessionStorage.editing ?? ""}` : `console#${page}`, ROOT).href,
    ariaCurrent: page === current ? "page" : null,
  }, TITLES[page], page === "review" && waiting);
  const signOut = async () => {
    await request("console/session", { method: "DELETE" });
    sessionNews.postMessage("out");
    sessionStorage.clear(); // the next person gets nothing that this one typed
    location.reload();
  };
  showWaiting(pendingIn(intents));
  fill(byId("nav"),
    el("p.brand", "intentd"),
    el("nav", { ariaLabel: "Pages" }, session.pages.map(link)),
    session.name && [el("span.muted.who", session.name), button(".quiet", "Sign out", signOut)]);
}

/** Draws the bar of the editor, whose runs may hold answers, and has the other pages open on its file. @param {string} current */
export async function showNav(current) {
  /** @type {Intent[]} */
  let intents = [];
  const follow = async () => {
    intents = (await get("v1/intents").catch(() => ({ intents }))).intents; // the editor itself says if the server is away
    showWaiting(pendingIn(intents));
  };
  byId("nav").addEventListener("click", (event) => {
    if (event.target instanceof HTMLAnchorElement && event.target.ariaCurrent) event.preventDefault();
  });
  addEventListener("pagehide", () => {
    const open = intents.find(({ name }) => location.hash.replace(/\.\w+$/, "") === `#${encodeURI(name)}`);
    sessionStorage.editing = location.hash;
    if (open) sessionStorage.intent = open.name;
  });
  drawNav(current, { name: "", pages: Object.keys(TITLES) }, intents);
  setInterval(() => document.hidden || follow(), POLL_MS);
  await follow();
}
