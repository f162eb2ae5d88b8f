// A container's log, followed while it runs.

/** @import {LogSource} from "../api" */
import { h } from "./dom.js";
import { card, empty, note } from "./parts.js";
import { view } from "./view.js";

/** The oldest text goes when there are more characters than this. */
const MAX_LENGTH = 1_000_000;
const RETRY = 2000;

/** @type {WeakMap<HTMLElement, Follower>} */
const followers = new WeakMap();
/** @type {Map<string, string>} Why the log of a route cannot be read. */
const problems = new Map();

/** Drops a terminal's color codes. @param {string} text */
// eslint-disable-next-line no-control-regex
const plain = (text) => text.replace(/\x1b\[[\d;?]*[A-Za-z]/g, "").replace(/\r\n?/g, "\n");

class Follower {
  running = false;

  /** @param {HTMLElement} pre @param {string} route */
  constructor(pre, route) {
    this.pre = pre;
    this.route = route;
    this.follow();
  }

  async follow() {
    // The element is put on the page just after it is made.
    await Promise.resolve();
    while (this.pre.isConnected) {
      const wasRunning = this.running;
      const whole = !document.hidden && (await this.read());
      if (whole && !wasRunning) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY));
    }
  }

  /** Reads one stream, and reports whether it came to its end. A hidden tab gives up its connection, as the browser has few. */
  async read() {
    const stop = new AbortController();
    const watchdog = setInterval(() => (document.hidden || !this.pre.isConnected) && stop.abort(), 250);
    try {
      const response = await fetch(this.route, { signal: stop.signal });
      const refusal = response.headers.has("Usher-Problem") || !response.ok ? await response.text() : "";
      problems.set(this.route, refusal);
      view.redraw();
      if (refusal || !response.body) return false;
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      // Each stream begins with the end of the log, so it replaces what is shown, once it has caught up with that.
      let [pending, replace] = ["", true];
      const flush = () => {
        if (pending) this.append(plain(pending), replace);
        [pending, replace] = ["", replace && !pending];
      };
      for (let part = await reader.read(); !part.done; part = await reader.read()) {
        if (!pending) setTimeout(flush, 100);
        pending = (pending + part.value).slice(-MAX_LENGTH);
      }
      flush();
      return true;
    } catch {
      // The page's own banner tells of a lost connection.
      return false;
    } finally {
      clearInterval(watchdog);
    }
  }

  /** Stays at the end only if the reader was there. @param {string} text @param {boolean} replace */
  append(text, replace) {
    const { pre } = this;
    const [top, atEnd] = [pre.scrollTop, pre.scrollTop + pre.clientHeight >= pre.scrollHeight - 24];
    if (replace) pre.replaceChildren();
    // A block for each part spares the browser laying out the whole log again.
    const last = pre.lastElementChild;
    const block = last && !last.textContent?.endsWith("\n") ? last : pre.appendChild(document.createElement("div"));
    block.textContent = (block.textContent + text).slice(-MAX_LENGTH);
    let length = [...pre.children].reduce((sum, child) => sum + (child.textContent?.length ?? 0), 0);
    while (length > MAX_LENGTH && pre.firstElementChild) {
      length -= pre.firstElementChild.textContent?.length ?? 0;
      pre.firstElementChild.remove();
    }
    if (atEnd || replace) pre.scrollTop = atEnd ? pre.scrollHeight : top;
  }
}

/** @param {string} title @param {string} namespace @param {LogSource} source */
export function logCard(title, namespace, { pod, uid, container = "", restarts, running, absent, kept }) {
  const keptLines = kept && [note("These lines were kept in its status."), h("pre.log", { attrs: { tabindex: 0 } }, plain(kept))];
  if (!pod) return card(title, null, kept ? note(absent) : empty(absent), keptLines);
  const route = `api/log/${[namespace, pod, container].map(encodeURIComponent).join("/")}`;
  const problem = problems.get(route);
  return card(title, running && !problem && h("span.badge.live", {}, "Live"),
    problem && empty(`The log cannot be read: ${problem}`),
    h("div", {}, h("pre.log", {
      key: `${uid} ${container} ${restarts}`,
      attrs: { tabindex: 0, role: "log", "aria-live": "off", "aria-label": `Log of ${pod}`, hidden: Boolean(problem) },
      manage(pre) {
        const follower = followers.get(pre) ?? new Follower(pre, route);
        followers.set(pre, follower);
        follower.running = running;
      },
    })),
    problem && keptLines);
}
