// What outlasts a reload, and a visit to another page, for as long as the tab is open.

/** Returns whether the browser had room. @param {string} key @param {unknown} value null forgets the key */
export function remember(key, value) {
  try {
    sessionStorage.removeItem(key);
    if (value !== null) sessionStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} key */
export const recall = (key) => JSON.parse(sessionStorage.getItem(key) ?? "null");

/** Returns what follows a prefix in the keys that have it. @param {string} prefix */
export const remembered = (prefix) => Object.keys(sessionStorage).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
