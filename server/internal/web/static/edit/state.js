// Says how the open file stands: the bar above the editor, its banners, and what shows in place of a file that is not there.

import { byId, listed, say } from "../dom.js";
import { pathsOf } from "./sidebar.js";

/**
 * @import { Buffer } from "./buffer.js"
 * @import { Listing } from "./types.d.ts"
 */

const STATES = {
  live: "Live",
  off: "Switched off",
  rejected: "Saved, but rejected",
  broken: "Saved, but it does not load",
};

/** @param {Buffer} buffer @param {Listing} listing */
function describe({ path, saves, missing, unsaved, report }, listing) {
  if (saves > 0) return "Saving…";
  if (missing) return "Not on disk";
  if (unsaved) return "Unsaved changes";
  if (!report) return "";
  const users = listing.intents.filter((intent) => intent.path !== path && report.breaks.includes(intent.path)).map(({ name }) => name);
  if (users.length > 0) return `Saved, but ${listed(users)} cannot load it`;

  // The service takes a moment to catch up with a save, and longer if that removes a check.
  const intent = listing.intents.find((intent) => intent.path === path);
  const isRefused = intent?.state === "rejected" || intent?.state === "broken";
  const isCurrent = isRefused ? report.breaks.length > 0 : report.breaks.length === 0 && (report.with.length > 0 || report.intent?.revision === intent?.revision);
  return intent && isCurrent ? STATES[intent.state] : "Saved";
}

/** @param {Buffer} buffer @param {Listing} listing */
export function showState(buffer, listing) {
  const { path, present, loaded, missing, unsaved, unreadable, text } = buffer;
  document.title = `${unsaved ? "• " : ""}${path} · intentd`;
  byId("editing").hidden = !present;
  byId("absent").hidden = present || !loaded;

  const wasThere = !unreadable && text !== "";
  byId("absent-title").textContent = path;
  say(byId("absent-reason"), unreadable || (wasThere ? "This file has been deleted or renamed." : "There is no such file. Choose one from the list, or make a new intent."));
  say(byId("absent-error"), buffer.error);
  byId("undelete").hidden = !wasThere;
  byId("delete-unread").hidden = !unreadable || !pathsOf(listing).includes(path);

  byId("path").textContent = path;
  say(byId("file-state"), describe(buffer, listing) || " ");
  say(byId("file-error"), buffer.error || unreadable);
  say(byId("notice"), buffer.notice);
  byId("conflict").hidden = !buffer.theirs;
  byId("deleted").hidden = !missing || !loaded;
  byId("rejected").hidden = (buffer.report?.served ?? text) === text || missing;
  byId("discard").hidden = !unsaved;
  byId("rename").hidden = byId("delete").hidden = missing;
  byId("save").classList.toggle("primary", unsaved && !missing);
}
