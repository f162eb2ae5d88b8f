// The frame of the dashboard: its routes, its bar, and the states in which a page has no content.

/** @import {Problem, Settings} from "../api" */
/** @import {Child} from "./dom.js" */
/** @import {Feed} from "./feeds.js" */
import { architectures } from "./architectures.js";
import { h, render } from "./dom.js";
import { beginDrawing, feed } from "./feeds.js";
import { experimentList, sparkList } from "./lists.js";
import { objectPage } from "./object.js";
import { overview } from "./overview.js";
import { KINDS, heading, note } from "./parts.js";
import { href, view } from "./view.js";

/** @type {Record<Problem["state"], [title: string, advice: string]>} */
const PROBLEMS = {
  loading: ["Loading…", ""],
  missing: ["Not found", "Check the name and the namespace. It shows here if it is created."],
  deleted: ["This has been deleted", "What follows is its last state."],
  forbidden: ["You may not see this", "Choose a namespace in which you have rights, or ask for the role view."],
  unauthorized: ["The cluster does not accept your credentials", "Log in again. If that changes your kubeconfig, restart usher ui."],
  notInstalled: ["This is not installed", "The cluster lacks the CRDs of this kind. Usher's chart installs them."],
  disconnected: ["The cluster cannot be reached", "This page goes on by itself when it is back."],
  stopped: ["usher ui has stopped", "Start it again, and open the address that it prints."],
  restarted: ["usher ui has a new address", ""],
};

/** @param {Problem} problem @param {boolean} stale */
function notice({ state, message }, stale) {
  const [title, advice] = PROBLEMS[state];
  return h(`div.notice.${state}.${stale ? "banner" : "card"}`, { attrs: { role: state === "loading" ? "status" : "alert" } },
    h("h2", {}, title),
    h("p", {}, advice, stale && state !== "deleted" && " What follows may be out of date."),
    state !== "missing" && state !== "deleted" && note(message));
}

/** @template T @param {string} route @param {(data: T, scope: string) => Child} show @param {string} scope */
function content(route, show, scope) {
  const { data, problem } = /** @type {Feed<T>} */ (feed(route));
  const shown = data !== undefined && problem?.state !== "forbidden" && problem?.state !== "notInstalled";
  return [(problem || !shown) && notice(problem ?? { state: "loading", message: "" }, shown), shown && h("div.stack", {}, show(data, scope))];
}

/** @type {Map<string, {title: string, draw: (query: string, scope: string) => Child}>} */
const SECTIONS = new Map([
  ["/", { title: "Overview", draw: (query, scope) => content(`overview?${query}`, overview, scope) }],
  ["/experiments", { title: "Experiments", draw: (query, scope) => content(`experiments?${query}`, experimentList, scope) }],
  ["/spark", { title: "Spark", draw: (query, scope) => content(`spark?${query}`, sparkList, scope) }],
  ["/architectures", { title: "Architectures", draw: (query, scope) => content(`architectures?${query}&arch=${encodeURIComponent(view.get("arch"))}`, architectures, scope) }],
]);

/** A list if the user may see the namespaces, and otherwise a field to type one. @param {string} scope @param {string} section */
function namespacePicker(scope, section) {
  const { data } = /** @type {Feed<{namespaces: string[]}>} */ (feed("namespaces"));
  const attrs = { "aria-label": "Namespace", title: "Namespace" };
  /** @param {{currentTarget: HTMLInputElement}} event */
  const change = (event) => (location.hash = href(section, { ns: event.currentTarget.value.trim() || "*" }));
  if (!data) return h("input", { key: `typed ${scope}`, attrs: { ...attrs, value: scope, placeholder: "All namespaces" }, on: { change } });
  return h("select", { value: scope, attrs, on: { change } },
    [...new Set(["", ...data.namespaces, scope])].map((name) => h("option", { attrs: { value: name } }, name || "All namespaces")));
}

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
/** @type {Map<string, number>} Where the reader was on each page. */
const scrolls = new Map();
let shownPath = "";
/** @type {string | undefined} The namespace of the last list, which the bar keeps while the page is of one object. */
let listScope;

function draw() {
  beginDrawing();
  const { data: settings, problem } = /** @type {Feed<Settings>} */ (feed("settings", ""));
  if (!settings) return render(root, h("main", {}, notice(problem ?? { state: "loading", message: "" }, false)));

  const [, kindInPath, namespace, name] = view.path.split("/");
  const kind = name ? [...KINDS].find(([known]) => known.toLowerCase() === kindInPath)?.[1] : undefined;
  const [section, current] = [SECTIONS.get(view.path), kind?.list ?? view.path];
  if (section) listScope = view.get("ns") === "*" ? "" : view.get("ns") || settings.namespace;
  const scope = kind && listScope !== "" ? namespace : (listScope ?? settings.namespace);
  const page = section
    ? [heading([scope || "All namespaces"], section.title), section.draw(`namespace=${encodeURIComponent(scope)}`, scope)]
    : kind ? content([kindInPath, namespace, name].map(encodeURIComponent).join("/"), objectPage, namespace) : notice({ state: "missing", message: "" }, false);
  document.title = `${section?.title ?? name ?? "Not found"} · Usher`;

  const moved = view.path !== shownPath;
  if (moved) scrolls.set(shownPath, scrollY);
  render(root, [
    h("header.top", {},
      h("span.brand", {}, h("img", { attrs: { src: "icon.svg", alt: "" } }), "Usher"),
      h("nav", {}, [...SECTIONS].map(([path, { title }]) =>
        h("a", { attrs: { href: href(path, { ns: scope || "*" }), "aria-current": path === current && "page" } }, title))),
      h("span.context", { attrs: { title: `Context: ${settings.context}` } }, settings.context),
      h("span.picker", {}, namespacePicker(scope, SECTIONS.has(current) ? current : "/"))),
    h("main", { key: view.path, attrs: { tabindex: -1 } }, page),
  ]);
  if (moved) {
    if (shownPath) root.querySelector("main")?.focus({ preventScroll: true });
    shownPath = view.path;
    scrollTo(0, scrolls.get(shownPath) ?? 0);
  }
}

history.scrollRestoration = "manual";
view.follow(draw);
