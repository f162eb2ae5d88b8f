// The small parts that all pages are made of.

/** @import {Answer, Ref} from "../api" */
/** @import {Child} from "./dom.js" */
import { h } from "./dom.js";
import { words } from "./format.js";
import { view } from "./view.js";

/** @type {Map<string, {noun: string, plural: string, list: string}>} The kinds that have a page. */
export const KINDS = new Map([
  ["Experiment", { noun: "Experiment", plural: "Experiments", list: "/experiments" }],
  ["Trial", { noun: "Trial", plural: "Trials", list: "/experiments" }],
  ["SparkApplication", { noun: "Application", plural: "Spark applications", list: "/spark" }],
  ["ScheduledSparkApplication", { noun: "Schedule", plural: "Schedules", list: "/spark" }],
  ["SparkConnect", { noun: "Connect server", plural: "Connect servers", list: "/spark" }],
  ["Pod", { noun: "Pod", plural: "Pods", list: "/" }],
]);

/** @param {string} kind */
export const nounOf = (kind) => KINDS.get(kind)?.noun ?? kind;

/** @param {string} namespace @param {Ref} ref @param {Child} [label] */
export function link(namespace, { kind, name }, label = name) {
  const href = `#/${[kind.toLowerCase(), namespace, name].map(encodeURIComponent).join("/")}`;
  return KINDS.has(kind) ? h("a", { attrs: { href } }, label) : label;
}

/** Links to an address from an object only if it is http or https. @param {string | undefined} address @param {string} label */
export function outsideLink(address, label) {
  const url = address && URL.canParse(address) && new URL(address);
  return url && ["http:", "https:"].includes(url.protocol) &&
    h("a.button", { attrs: { href: url.href, target: "_blank", rel: "noopener noreferrer", title: url.href } }, `${label} ↗`);
}

/** @type {[RegExp, string][]} */
const TONES = [
  [/fail|error|oom|blocked|evicted|deadline/i, "bad"],
  [/stuck|stalled/i, "stuck"],
  [/degraded|diverged|crashed|ambiguous|unavailable|notready/i, "warn"],
  [/earlystopped/i, "calm"],
  [/^(succeeded|completed|ready)$/i, "good"],
  [/^(running|healthy|scheduled)$/i, "live"],
];

/** @param {string} state */
export const toneOf = (state) => TONES.find(([pattern]) => pattern.test(state))?.[1] ?? "idle";

/** @param {string} state */
export const badge = (state) => h(`span.badge.${toneOf(state)}`, {}, words(state));

/** @param {string} title @param {Child} tools @param {...Child} body */
export function card(title, tools, ...body) {
  return h("section.card", { attrs: { "aria-label": title } }, h("header", {}, h("h2", {}, title), h("div.tools", {}, tools)), body);
}

/** @param {...Child} text */
export const note = (...text) => h("p.note", {}, text);

/** @param {...Child} text */
export const empty = (...text) => h("p.empty", {}, text);

/** @param {([string, Child] | false | undefined)[]} pairs */
export function facts(pairs, classes = "facts") {
  return h(`dl.${classes}`, {}, pairs.map((pair) => pair && h("div", {}, h("dt", { attrs: { title: pair[0] } }, pair[0]), h("dd", {}, pair[1]))));
}

/** @param {Child[]} above @param {string} name @param {...Child} beside */
export function heading(above, name, ...beside) {
  return h("header.title", {},
    h("p.crumbs", {}, above.filter(Boolean).map((crumb) => h("span", {}, crumb))),
    h("div", {}, h("h1", {}, name), beside));
}

/** A bar of shares. @param {[label: string, size: number, tone: string][]} shares */
export function bar(shares) {
  const present = shares.filter(([, size]) => size > 0);
  return h("div.bar", { attrs: { role: "img", "aria-label": present.map(([label, size]) => `${size} ${label}`).join(", ") } },
    present.map(([label, size, tone]) => h(`i.${tone}`, { style: { "flex-grow": String(size * 1000) }, attrs: { title: `${size} ${label}` } })));
}

/** @param {number} share */
export const meter = (share) => h("span.meter", {}, h("i", { style: { width: `${100 * share}%` } }));

let copied = "";

/** @param {string} text @param {string} label */
export function copyButton(text, label) {
  /** @param {string} what */
  const show = (what) => {
    copied = what;
    view.redraw();
  };
  // If the browser refuses, the label stays, and the text can still be selected.
  const click = () => navigator.clipboard.writeText(text).then(() => show(text), () => show(""));
  return h("button", { on: { click, blur: () => setTimeout(show, 0, "") }, attrs: { "aria-label": label } }, copied === text ? "Copied" : "Copy");
}

/** @param {string} line */
export const command = (line) => h("div.command", {}, h("code", {}, line), copyButton(line, `Copy ${line}`));

/** The words of `usher why`. @param {Answer} answer */
export function explanation(answer) {
  return [
    h("p", {}, answer.summary),
    h("div", {}, answer.details?.map((detail) => h("p", {}, detail))),
    answer.log?.length ? h("pre", {}, answer.log.join("\n")) : null,
    answer.fix && h("p.fix", {}, h("b", {}, "What to do: "), answer.fix),
    answer.command && command(answer.command),
    answer.path && note("Leads to ", answer.path.map((ref, i) => [i > 0 && " › ", `${nounOf(ref.kind)} `, link(answer.namespace, ref)])),
    answer.unchecked && note(answer.unchecked.join(" ")),
  ];
}

/** @param {string} param @param {string} label @param {[value: string, label: string][]} options */
export function choice(param, label, options) {
  const value = view.get(param);
  const all = options.some(([option]) => option === value) ? options : [...options, [value, value]];
  return h("select", { value, attrs: { "aria-label": label }, on: { change: (e) => view.set({ [param]: e.currentTarget.value, page: "" }) } },
    all.map(([option, text]) => h("option", { attrs: { value: option } }, text)));
}

/** @param {string} label */
export function search(label) {
  return h("input", {
    value: view.get("q"),
    attrs: { type: "search", placeholder: label, "aria-label": label },
    on: { input: (e) => view.set({ q: e.currentTarget.value, page: "" }) },
  });
}

/** Returns a test for the texts that hold every word of the search. */
export function searched() {
  const wanted = view.get("q").toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {(string | undefined)[]} */ texts) => wanted.every((word) => texts.some((text) => text?.toLowerCase().includes(word)));
}

/** Buttons that filter by state, each with its count. @param {string[]} states */
export function stateFilter(states) {
  const counts = new Map(view.get("state") ? [[view.get("state"), 0]] : []);
  for (const state of states) counts.set(state, (counts.get(state) ?? 0) + 1);
  return h("div.chips", { attrs: { role: "group", "aria-label": "Filter by state" } }, [...counts.keys()].sort().map((state) => {
    const pressed = view.get("state") === state;
    return h(`button.${toneOf(state)}`, {
      key: state,
      attrs: { "aria-pressed": String(pressed) },
      on: { click: () => view.set({ state: pressed ? "" : state, page: "" }) },
    }, `${words(state)} `, h("b", {}, counts.get(state)));
  }));
}
