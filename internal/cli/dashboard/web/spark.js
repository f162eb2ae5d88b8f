// The parts of the page of an application, a schedule or a Connect server.

/** @import {Attempt, Executor, SparkDetails} from "../api" */
/** @import {Column} from "./table.js" */
import { h } from "./dom.js";
import { DASH, ago, duration, elapsed, number, shorten } from "./format.js";
import { CORE_HOURS, coreHours, rowKey, showExecutors, showHours, sparkColumns } from "./lists.js";
import { badge, card, empty, facts, note, toneOf } from "./parts.js";
import { percent } from "./plots.js";
import { table } from "./table.js";

/** @param {number} time */
const clock = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {Attempt[]} attempts */
function timeLine(attempts) {
  const spans = attempts.map(({ startTime, endTime }) => [startTime ?? endTime, endTime].map((time) => (time ? Date.parse(time) : Date.now())));
  const [first, last] = [Math.min(...spans.flat()), Math.max(...spans.flat())];
  const at = (/** @type {number} */ time) => (time - first) / Math.max(last - first, 1);
  return h("div.attempts", {},
    h("ol", {}, attempts.map(({ reason = "Unknown", exitCode, cause }, i) => h("li", {},
      h("span", {}, badge(reason)),
      h("div.lane", {}, h(`i.${toneOf(reason)}`, {
        style: { left: percent(Math.min(at(spans[i][0]), 0.99)), width: percent(at(spans[i][1]) - at(spans[i][0])) },
        attrs: { title: spans[i].map(clock).join(" to ") },
      })),
      h("span.took", {}, duration(Math.max(0, spans[i][1] - spans[i][0]) / 1000)),
      cause && note(exitCode === undefined || cause.includes("ExitCode") ? "" : `Exit code ${exitCode}: `, cause)))),
    h("p.note.ends", {}, h("span", {}, clock(first)), h("span", {}, attempts.at(-1)?.endTime ? clock(last) : "now")));
}

/** @type {Column<Executor>[]} */
const EXECUTOR_COLUMNS = [
  { id: "name", title: "Pod", type: "name", value: (e) => e.name, show: (e) => shorten(e.name, 44), exact: (e) => e.name },
  { id: "state", title: "State", value: (e) => e.state, show: (e) => badge(e.state) },
  { id: "node", title: "Node", value: (e) => e.node },
  { id: "summary", title: "Summary", type: "prose", value: (e) => e.summary ?? "" },
];

/** @param {SparkDetails} spark */
export function sparkParts(spark) {
  const { kind, namespace, attempts = [], executorPods = [], runs = [] } = spark;
  if (kind === "ScheduledSparkApplication") {
    const columns = sparkColumns(namespace).filter(({ id }) => id !== "kind");
    return card("Runs", h("code", {}, spark.schedule), table(runs, columns, { label: "Table of runs", key: rowKey, none: "No run is kept." }));
  }
  return [
    h("section.card", { attrs: { "aria-label": "Figures" } }, facts([
      ["Started", spark.start ? ago(spark.start) : DASH],
      ["Duration", duration(elapsed(spark.start, spark.end))],
      ["Executors", showExecutors(spark)],
      ["Requested cores", spark.cores ? number(spark.cores) : DASH],
      ["Core-hours", h("span", { attrs: { title: CORE_HOURS } }, showHours(coreHours(spark)))],
    ])),
    h("div.columns", {},
      kind === "SparkApplication" && card("Attempts", null, attempts.length ? timeLine(attempts) : empty("No driver has been created yet.")),
      card("Executors", null, table(executorPods, EXECUTOR_COLUMNS, { label: "Table of executors", key: (e) => e.name, none: "It has no executor." }))),
  ];
}
