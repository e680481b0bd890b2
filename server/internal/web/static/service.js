// Talks to the service's routes, as whoever is signed in.

/** @import {Issue} from "./types.d.ts" */
/** @typedef {Record<string, string | number | null | undefined>} Query */

import { parse } from "./json.js";

/** Where the service is, which may be below a path. */
export const ROOT = new URL("../../", import.meta.url);

/** Tabs share one session, so each tells the others when it signs in or out. */
export const sessionNews = new BroadcastChannel("session");

export const UNAUTHORIZED = 401;
export const CONFLICT = 409;

/** A request that the service turned down. Its message is fit to show. */
export class Refusal extends Error {
  /** @param {{status: number, detail: string, issues?: Issue[]}} problem */
  constructor({ status, detail, issues = [] }) {
    super(detail);
    this.status = status;
    this.issues = issues;
  }
}

/** @param {unknown} error @param {number} status */
export const refusedWith = (error, status) => error instanceof Refusal && error.status === status;

/** Returns the entries that have a value, as a query. @param {Query} entries */
export const query = (entries) => new URLSearchParams(Object.entries(entries).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])));

/**
 * Returns a response that is OK, or throws.
 * @param {string} path
 * @param {{method?: string, body?: object, signal?: AbortSignal}} options
 */
export async function request(path, { method = "GET", body, signal } = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(new URL(path, ROOT), { method, headers, body: JSON.stringify(body), signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("intentd is not answering. Check that it is running, and try again.");
  });
  if (response.ok) return response;
  const fromProxy = { status: response.status, detail: `The server answered ${response.status} ${response.statusText}. Try again in a moment.` };
  throw new Refusal({ ...fromProxy, ...(await response.json().catch(() => ({}))) });
}

/** @param {string} path @param {Query} parameters */
export const get = async (path, parameters = {}) => (await request(`${path}?${query(parameters)}`)).json();

/**
 * Like get, for what holds inputs or answers: its numbers stay as written.
 * @param {string} path @param {Query} parameters @returns {Promise<any>}
 */
export const getExact = async (path, parameters = {}) => parse(await (await request(`${path}?${query(parameters)}`)).text());

/** @param {string} path @param {object} body */
export const post = async (path, body) => (await request(path, { method: "POST", body })).json();
