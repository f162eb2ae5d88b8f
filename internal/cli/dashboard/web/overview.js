/** @import {Item, OverviewPage, Tally, Verdict} from "../api" */
/** @import {Column} from "./table.js" */
import { h } from "./dom.js";
import { ago, counted } from "./format.js";
import { createdColumn, firstColumns, rowKey } from "./lists.js";
import { KINDS, badge, bar, card, empty, explanation, link, note, nounOf, toneOf } from "./parts.js";
import { table } from "./table.js";
import { href } from "./view.js";

/** @type {Verdict[]} */
const VERDICTS = ["Stuck", "Failed", "Degraded", "Healthy", "Waiting", "Completed"];

/** @param {Tally} tally @param {string} scope */
function tile({ kind, counts, problem }, scope) {
  const { plural = kind, list = "/" } = KINDS.get(kind) ?? {};
  /** @type {[string, number, string][]} */
  const shares = VERDICTS.map((verdict) => [verdict.toLowerCase(), counts[verdict] ?? 0, toneOf(verdict)]);
  const total = shares.reduce((sum, [, count]) => sum + count, 0);
  const address = href(list, { ns: scope || "*", ...(list === "/spark" && { kind }) });
  return h("section.card.tile", { attrs: { "aria-label": plural } },
    h("h2", {}, list === "/" || problem ? plural : h("a", { attrs: { href: address } }, plural)),
    problem ? note(problem.state === "forbidden" ? "You may not list them." : "They are not installed.") : [
      h("p.figure", {}, total.toLocaleString("en")),
      bar(shares),
      h("p.legend", {}, shares.map(([label, count, tone]) => count > 0 && h("span", {}, h(`i.swatch.${tone}`, {}), `${count} ${label}`))),
    ]);
}

/** @param {Item} item @param {string} scope */
function concern(item, scope) {
  const of = item.owner && ` of ${item.owner.kind} ${item.owner.name}`;
  return h("li", { key: rowKey(item) },
    badge(item.verdict),
    h("div", {},
      h("h3", {}, link(item.namespace, item), h("small", {}, ` ${nounOf(item.kind)}`, of, !scope && ` in ${item.namespace}`, `, created ${ago(item.created)}`, item.alike && `, and ${item.alike} more like it`)),
      explanation({ ...item, path: undefined, log: undefined })));
}

/** @param {OverviewPage} page @param {string} scope */
export function overview({ tallies, attention, more, active }, scope) {
  /** @type {Column<Item>[]} */
  const columns = [
    ...firstColumns(scope, { id: "state", title: "State", value: (/** @type {Item} */ item) => item.verdict, show: (item) => badge(item.verdict) }),
    { id: "kind", title: "Kind", value: (item) => nounOf(item.kind) },
    { id: "summary", title: "Summary", type: "prose", value: (item) => [item.summary, ...(item.details ?? [])].join(" ") },
    createdColumn,
  ];
  return [
    h("div.tiles", {}, tallies.map((tally) => tile(tally, scope))),
    card("Needs attention", attention.length > 0 && note(counted(attention.length + more, "object")),
      attention.length > 0 ? h("ul.concerns", {}, attention.map((item) => concern(item, scope))) : empty("Nothing that you can see is stuck or has failed."),
      more > 0 && note(`${more} older ones are not shown here. The lists of experiments and of Spark have them all.`)),
    card("Running and waiting", null,
      table(active, columns, { label: "Table of what runs and waits", key: rowKey, none: "No experiment and nothing of Spark runs or waits here." })),
  ];
}
