// What a call was given, with its pictures and PDFs shown and passages marked.

/** @import {Content, Json} from "../types.d.ts" */
/** @import {Mark} from "./api.d.ts" */

import { el } from "../dom.js";
import { isObject } from "../json.js";

// A blob has this page's origin, so no type that can hold a script may become one.
const FILE = /^data:(image\/(?:png|jpeg|gif|webp)|application\/pdf)(?:;[^,]*)?;base64,([a-z\d+/]+={0,2})$/i;
const MOST_ITEMS = 200;

/** @param {Json} value @param {Mark[]} marks @param {AbortSignal} signal frees the files */
export function source(value, marks, signal) {
  const bySource = Map.groupBy(marks, (mark) => mark.source);
  /** @param {Json} part @param {string} pointer @param {string} name @returns {Content} */
  const show = (part, pointer, name) => {
    if (isObject(part) || Array.isArray(part)) {
      const entries = Object.entries(part);
      /** @param {[string, Json]} entry */
      const member = ([key, inner]) => el("div",
        el("dt", Array.isArray(part) ? `${Number(key) + 1}.` : key),
        el("dd", show(inner, `${pointer}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`, key)));
      const rest = entries.length - MOST_ITEMS;
      return [el("dl.source", entries.slice(0, MOST_ITEMS).map(member)), rest > 0 && el("p.muted", `${rest} more are not shown.`)];
    }
    const text = typeof part === "string" ? part : JSON.stringify(part);
    const [, type, base64] = FILE.exec(text) ?? [];
    return type && base64.length % 4 === 0 ? file(type.toLowerCase(), base64, name, signal) : el("p.passage", { dir: "auto" }, marked(text, bySource.get(pointer) ?? []));
  };
  return show(value, "", "the input");
}

/** Shows a call's context, if it has any. @param {Json} context @param {AbortSignal} signal */
export const facts = (context, signal) => !["null", "{}"].includes(JSON.stringify(context)) && [el("h2", "Facts from the app"), source(context, [], signal)];

/** @param {string} type @param {string} base64 @param {string} name @param {AbortSignal} signal */
function file(type, base64, name, signal) {
  const bytes = atob(base64);
  const url = URL.createObjectURL(new Blob([new Uint8Array(bytes.length).map((_, i) => bytes.charCodeAt(i))], { type }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(url));
  return [
    type.startsWith("image/")
      ? el("img.file", { src: url, alt: `The picture in ${name}` })
      : navigator.pdfViewerEnabled && el("iframe.file", { src: `${url}#navpanes=0&view=FitH`, title: `The PDF in ${name}` }),
    el("a", { href: url, target: "_blank" }, type.startsWith("image/") ? "Open at full size" : "Open the PDF"),
  ];
}

/** Cuts the text wherever a mark starts or ends, since marks may overlap. @param {string} text @param {Mark[]} marks */
function marked(text, marks) {
  if (marks.length === 0) return text;
  const characters = [...text];
  const cuts = [...new Set([0, characters.length, ...marks.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const piece = characters.slice(cuts[i], end).join("");
    const paths = marks.filter((mark) => mark.start < end && mark.end > cuts[i]).map((mark) => mark.path);
    if (paths.length === 0) return piece;
    const mark = el("mark", { title: paths.map((path) => path.slice(1)).join(", ") }, piece);
    mark.dataset.paths = JSON.stringify(paths);
    return mark;
  });
}

/** Makes the marks of these fields of the answer stand out, and scrolls the pane to the first. @param {HTMLElement} pane @param {string[]} paths */
export function emphasize(pane, paths) {
  /** @param {string} own */
  const isChosen = (own) => paths.some((path) => `${own}/`.startsWith(`${path}/`));
  const marks = [...pane.querySelectorAll("mark")];
  for (const mark of marks) mark.classList.toggle("chosen", JSON.parse(mark.dataset.paths ?? "[]").some(isChosen));
  const first = marks.find((mark) => mark.matches(".chosen"));
  if (first && (first.offsetTop < pane.scrollTop || first.offsetTop > pane.scrollTop + pane.clientHeight - 40)) {
    pane.scrollTop = first.offsetTop - pane.clientHeight / 3;
  }
}
