// Keeps the server's answers current by asking again. Unlike a stream for each tab, that needs none of the browser's six connections for long.

/** @import {Problem} from "../api" */
import { view } from "./view.js";

const INTERVAL = 1000;
/** How many answers that are not shown are kept, so that going back shows a page at once. */
const KEPT = 8;

/**
 * @template T
 * @typedef {object} Feed
 * @property {T} [data] Is the last that came, even if there is now a problem.
 * @property {Problem} [problem]
 * @property {boolean} answered
 */

/** @type {Map<string, Feed<unknown> & {tag?: string, version?: string, due: number, busy: boolean, used: number}>} */
const feeds = new Map();
let drawing = 0;

/**
 * Returns what is known of a route, and keeps it current for as long as the page asks for it.
 * @template T
 * @param {string} route
 * @param {string} [version] If given, the route is asked again only when this changes.
 * @returns {Feed<T>}
 */
export function feed(route, version) {
  const entry = feeds.get(route) ?? { answered: false, due: 0, busy: false, used: 0 };
  feeds.set(route, entry);
  entry.used = drawing;
  const current = version !== undefined && version === entry.version && !entry.problem;
  if (!current && !entry.busy && performance.now() >= entry.due && (!document.hidden || !entry.answered)) {
    entry.busy = true;
    const start = performance.now();
    ask(route, entry.tag).then((reply) => {
      if (reply?.problem?.state === "missing" && entry.data) reply.problem.state = "deleted";
      if (reply) Object.assign(entry, { data: reply.problem ? entry.data : reply.data, problem: reply.problem, tag: reply.tag });
      // A slow answer is asked for less often.
      const rest = entry.problem?.state === "loading" ? INTERVAL / 4 : entry.answered ? Math.max(INTERVAL, Math.min(3 * (performance.now() - start), 10 * INTERVAL)) : INTERVAL;
      Object.assign(entry, { version, answered: true, busy: false, due: performance.now() + rest });
      if (entry.used !== drawing) return;
      if (reply) view.redraw();
      setTimeout(view.redraw, rest + 1);
    });
  }
  return /** @type {Feed<T>} */ (entry);
}

/** Must be called before each drawing of the page. */
export function beginDrawing() {
  const unused = [...feeds].filter(([, { used }]) => used < drawing).sort(([, a], [, b]) => b.used - a.used);
  for (const [route] of unused.slice(KEPT)) feeds.delete(route);
  drawing++;
}

/** Returns null if nothing has changed. @param {string} route @param {string} [tag] @returns {Promise<{data?: unknown, problem?: Problem, tag?: string} | null>} */
async function ask(route, tag) {
  try {
    const response = await fetch(`api/${route}`, { headers: tag ? { "If-None-Match": tag } : {} });
    if (response.status === 304) return null;
    if (response.ok) return { ...(await response.json()), tag: response.headers.get("ETag") };
    return { problem: { state: response.status === 401 ? "restarted" : response.status === 404 ? "missing" : "disconnected", message: await response.text() } };
  } catch {
    return { problem: { state: "stopped", message: "" } };
  }
}

// Ages count on, and a page that was hidden catches up.
setInterval(() => document.hidden || view.redraw(), INTERVAL);
document.addEventListener("visibilitychange", view.redraw);
