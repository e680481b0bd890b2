// Shows the page that the address's fragment names, as in #review?intent=order.

/** @import {Content} from "../types.d.ts" */
/** @import {Intent, Session, Visit} from "./api.d.ts" */

import { button, byId, fill, messageOf, say } from "../dom.js";
import { remembered } from "../edit/memory.js";
import { drawNav, TITLES } from "../nav.js";
import { get, refusedWith, sessionNews, UNAUTHORIZED } from "../service.js";
import { show as activity } from "./activity.js";
import { show as evaluate } from "./evaluate.js";
import { empty } from "./parts.js";
import { show as review } from "./review.js";
import { show as revisions } from "./revisions.js";
import { signIn } from "./signin.js";

/** @type {Record<string, (visit: Visit) => Promise<Content>>} */
const PAGES = { evaluate, review, activity, revisions };

let leaving = new AbortController();

async function open() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const page = byId("page");
  const focused = document.activeElement?.id;
  page.ariaBusy = "true";
  const content = await contentFor(signal).catch((error) => {
    if (!refusedWith(error, UNAUTHORIZED)) return empty("This page cannot be shown", messageOf(error), button("", "Try again", open));
    const hasEnded = byId("nav").childElementCount > 0;
    fill(byId("nav"));
    return signIn(open, hasEnded);
  });
  if (signal.aborted) return;
  say(byId("trouble"), "");
  fill(page, content);
  page.ariaBusy = "false";
  document.title = `${page.querySelector("h1")?.textContent} · intentd`;
  const again = focused && focused !== page.id && document.getElementById(focused); // such as a filter that was just changed
  const target = again || /** @type {HTMLElement | null} */ (page.querySelector(".focus-first")) || page;
  if (target === page) scrollTo(0, 0);
  target.focus({ preventScroll: target === page });
}

/** @param {AbortSignal} signal */
async function contentFor(signal) {
  if (!("rawJSON" in JSON)) throw new Error("This browser is too old to keep large numbers exact. Open the page in an up-to-date one.");
  /** @type {[Session, {intents: Intent[]}]} */
  const [session, { intents }] = await Promise.all([get("console/session"), get("v1/intents")]);
  signal.throwIfAborted();
  const [wanted, search] = location.hash.slice(1).split("?");
  const name = wanted || (session.pages.includes("review") ? "review" : "activity");
  drawNav(name, session, intents);
  if (!Object.hasOwn(PAGES, name)) return empty("There is no such page", "Choose one from the bar above.");
  if (!session.pages.includes(name)) {
    return empty(`${TITLES[name]} is not open to you`, name === "evaluate"
      ? "It is part of `intentd dev`."
      : `Your token needs \`${name === "review" ? "review" : "operate"}\` in its \`may\`. Ask whoever runs this service.`);
  }
  return PAGES[name]({ params: Object.fromEntries(new URLSearchParams(search)), session, intents, signal });
}

addEventListener("hashchange", open);
sessionNews.onmessage = open; // or a decision would bear another name than the bar shows
// So that nothing a person asks for can fail unseen.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (refusedWith(event.reason, UNAUTHORIZED)) open();
  else if (event.reason.name !== "AbortError") say(byId("trouble"), messageOf(event.reason));
});
let followsLink = false;
addEventListener("click", (event) => {
  say(byId("trouble"), "");
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  followsLink = link !== null && link.pathname !== location.pathname && !link.target;
  if (link?.href === location.href) open(); // which changes no fragment
}, { capture: true });
// The editor's unsaved texts end with the tab.
addEventListener("beforeunload", (event) => {
  if (!followsLink && remembered("draft:").length > 0) event.preventDefault();
});
open();
