// The bar at the top of every page.

import { byId, el, fill } from "./dom.js";

/** Draws the bar. @param {string} current the open page */
export function showNav(current) {
  fill(byId("nav"), el("p.brand", "intentd"), el("nav", { ariaLabel: "Pages" }, el("a", { href: "/", ariaCurrent: current === "edit" ? "page" : null }, "Edit")));
}
