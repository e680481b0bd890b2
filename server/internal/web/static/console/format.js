// Figures and times as people read them.

/** @param {number} n */
export const whole = (n) => n.toLocaleString("en");

/** @param {number} n */
export const compact = (n) => n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Never rounds to 0% or 100%. @param {number} part @param {number} all */
export function percent(part, all = 1) {
  if (all === 0) return "–";
  const rounded = Math.round((100 * part) / all);
  if (rounded === 0 && part > 0) return "<1%";
  return rounded === 100 && part < all ? ">99%" : `${rounded}%`;
}

/** @param {number | null} amount */
export function dollars(amount) {
  if (amount === null) return "–";
  return `$${amount.toLocaleString("en", amount >= 0.1 ? { minimumFractionDigits: 2, maximumFractionDigits: 2 } : { maximumSignificantDigits: 2 })}`;
}

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toLocaleString("en", { maximumFractionDigits: 1 })} s`);

/** @param {string | number} time */
export const moment = (time) => new Date(time).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

/** @param {string} time */
export function ago(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  const words = new Intl.RelativeTimeFormat("en");
  if (minutes < 1) return "just now";
  if (minutes < 60) return words.format(-minutes, "minute");
  return minutes < 48 * 60 ? words.format(-Math.floor(minutes / 60), "hour") : words.format(-Math.floor(minutes / (24 * 60)), "day");
}

/** Says who made a call, and with which tags. @param {{caller: string, tags: Record<string, string>}} call */
export const origin = ({ caller, tags }) => [...(caller ? [`from ${caller}`] : []), ...Object.entries(tags).map(([name, text]) => `${name}: ${text}`)];
