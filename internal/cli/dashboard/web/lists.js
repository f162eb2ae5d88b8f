// The lists of experiments and of Spark's objects.

/** @import {ExperimentRow, SparkPage, SparkRow} from "../api" */
/** @import {Column} from "./table.js" */
import { h } from "./dom.js";
import { DASH, ago, duration, elapsed, number, shorten, words } from "./format.js";
import { badge, card, choice, link, meter, note, nounOf, search, searched, stateFilter } from "./parts.js";
import { table } from "./table.js";
import { view } from "./view.js";

/** @typedef {{kind?: string, namespace: string, name: string}} Named A row without a kind is an Experiment's. */

/** @param {Named} row */
export const rowKey = ({ kind, namespace, name }) => `${kind} ${namespace} ${name}`;

/** The state is next to the name, so that a narrow window shows both. @template {Named} Row @param {string} scope @param {Column<Row>} state */
export function firstColumns(scope, state) {
  /** @type {Column<Row>[]} */
  const columns = [
    {
      id: "name", title: "Name", type: "name", value: (row) => row.name, exact: (row) => row.name,
      show: ({ kind = "Experiment", namespace, name }) => link(namespace, { kind, name }, shorten(name, 40)),
    },
    state,
    { id: "namespace", title: "Namespace", value: (row) => row.namespace },
  ];
  return columns.slice(0, scope ? 2 : 3);
}

/** @type {Column<{created: string}>} */
export const createdColumn = { id: "created", title: "Created", type: "number", value: (row) => Date.parse(row.created), show: (row) => ago(row.created), exact: (row) => row.created };

/** @param {ExperimentRow[]} all @param {string} scope */
export function experimentList(all, scope) {
  const [found, state] = [searched(), view.get("state")];
  /** @type {Column<ExperimentRow>[]} */
  const columns = [
    ...firstColumns(scope, { id: "state", title: "State", value: (/** @type {ExperimentRow} */ row) => row.state, show: (row) => badge(row.state) }),
    { id: "trials", title: "Trials ended", value: (row) => row.ended, show: ({ ended, budget }) => (budget ? [meter(Math.min(1, ended / budget)), `${ended} of ${budget}`] : ended) },
    { id: "best", title: "Best", value: (row) => row.best, show: (row) => (row.best === null ? DASH : [number(row.best), h("small", {}, ` ${shorten(row.metric, 20)}`)]) },
    { id: "algorithm", title: "Algorithm", value: (row) => row.algorithm },
    createdColumn,
    { id: "summary", title: "Summary", type: "prose", value: (row) => row.summary, show: (row) => clamped(row.summary) },
  ];
  const rows = all.filter((row) => (!state || row.state === state) && found([row.name, row.namespace, row.algorithm]));
  const none = all.length ? "No experiment passes the filters." : "There is no experiment here. One that you create shows up by itself.";
  return card("Experiments", search("Filter by name"), stateFilter(all.map((row) => row.state)), table(rows, columns, { label: "Table of experiments", key: rowKey, none }));
}

/** @param {string} [text] */
const clamped = (text) => h("span.clamped", { attrs: { title: text } }, text);

/** @param {SparkRow} row */
export const coreHours = ({ cores, seconds, since }) => (cores && (seconds || since) ? (cores * (seconds + (elapsed(since) ?? 0))) / 3600 : null);

/** @param {number | null} hours */
export const showHours = (hours) => (hours === null ? DASH : hours > 0 && hours < 0.01 ? "<0.01" : hours.toFixed(2));

/** @param {SparkRow} row */
export const showExecutors = (row) => (row.running || (row.since && row.executors) ? `${row.running} of ${row.executors}` : row.executors || DASH);

/** An application can be RUNNING and stuck. @param {SparkRow} row */
const sparkStates = ({ state, verdict }) => (verdict === "Stuck" || verdict === "Degraded" ? [state, verdict] : [state]);

/** @param {SparkRow} row */
export const sparkBadges = (row) => sparkStates(row).map((state) => badge(state));

export const CORE_HOURS = "Core-hours are the CPU requests of the driver and the first executors, times the time of the last 10 attempts. Dynamic allocation can change the real figure.";

/** @param {string} scope @returns {Column<SparkRow>[]} */
export function sparkColumns(scope) {
  const seconds = (/** @type {SparkRow} */ row) => elapsed(row.start, row.end);
  return [
    ...firstColumns(scope, { id: "state", title: "State", value: (/** @type {SparkRow} */ row) => row.state, show: sparkBadges }),
    { id: "kind", title: "Kind", value: (row) => nounOf(row.kind) },
    { id: "duration", title: "Duration", type: "number", value: seconds, show: (row) => duration(seconds(row)) },
    { id: "executors", title: "Executors", type: "number", value: (row) => row.executors, show: showExecutors },
    { id: "hours", title: "Core-hours", type: "number", value: coreHours, show: (row) => showHours(coreHours(row)) },
    createdColumn,
    { id: "summary", title: "Summary", type: "prose", value: (row) => row.summary, show: (row) => clamped(row.summary) },
  ];
}

/** @param {SparkPage} page @param {string} scope */
export function sparkList({ rows: all, notes }, scope) {
  const [found, state, kind] = [searched(), view.get("state"), view.get("kind")];
  const named = all.filter((row) => (!kind || row.kind === kind) && found([row.name, row.namespace]));
  const rows = named.filter((row) => !state || sparkStates(row).includes(state));
  const total = rows.reduce((sum, row) => sum + (coreHours(row) ?? 0), 0);
  const none = all.length ? `Nothing${state && ` that is ${words(state).toLowerCase()}`} passes the filters.` : "There is nothing of Spark here. What you create shows up by itself.";
  const kinds = choice("kind", "Kind", [["", "All kinds"], ["SparkApplication", "Applications"], ["ScheduledSparkApplication", "Schedules"], ["SparkConnect", "Connect servers"]]);
  return card("Applications, schedules and servers", [search("Filter by name"), kinds],
    stateFilter(named.flatMap(sparkStates)),
    table(rows, sparkColumns(scope), { label: "Table of Spark's objects", key: rowKey, none }),
    note([total > 0 ? `These have requested ${showHours(total)} core-hours. ${CORE_HOURS}` : "", ...notes].join(" ")));
}
