// The table of an experiment's trials, and the chosen ones side by side.

/** @import {SheetTrial} from "../api" */
/** @import {Child} from "./dom.js" */
/** @import {Model} from "./model.js" */
/** @import {Column} from "./table.js" */
import { h } from "./dom.js";
import { DASH, duration, elapsed, number, shorten } from "./format.js";
import { badge, card, search, stateFilter } from "./parts.js";
import { saveCSV, sorted, table } from "./table.js";
import { view } from "./view.js";

/** @typedef {(trial: SheetTrial) => Child} Namer */

/** @param {SheetTrial} trial */
export const statesOf = (trial) => [trial.state, ...(trial.notes ?? [])];

/** @param {SheetTrial} trial */
export const secondsOf = (trial) => (trial.ended && !trial.end ? null : elapsed(trial.start, trial.end));

/** The columns after the trial's name. @param {Model} model @returns {Column<SheetTrial>[]} */
function valueColumns({ sheet, parameters }) {
  return [
    { id: "state", title: "State", value: (trial) => statesOf(trial).join(","), show: (trial) => statesOf(trial).map((state) => badge(state)) },
    ...sheet.metrics.map(({ name, strategy }, i) => /** @satisfies {Column<SheetTrial>} */ ({
      id: `m.${name}`, title: `${name} (${strategy})`, type: "number",
      value: (trial) => trial.metrics[i], show: (trial) => number(trial.metrics[i]), exact: (trial) => String(trial.metrics[i] ?? ""),
    })),
    ...parameters.map((axis, i) => /** @satisfies {Column<SheetTrial>} */ ({
      id: axis.id, title: axis.name, type: axis.list ? undefined : "number",
      value: axis.list ? axis.label : axis.value, show: (trial) => shorten(axis.label(trial), 28), exact: (trial) => trial.parameters[i],
    })),
    { id: "duration", title: "Duration", type: "number", value: secondsOf, show: (trial) => duration(secondsOf(trial)), exact: (trial) => secondsOf(trial)?.toFixed(0) ?? "" },
  ];
}

/** @param {Model} model @param {SheetTrial[]} trials Are those that pass the filters. @param {Namer} nameOf */
export function trialTable(model, trials, nameOf) {
  const [hidden, chosen] = [view.params.getAll("hide"), view.params.getAll("compare")];
  /** @type {Column<SheetTrial>[]} */
  const optional = [
    { id: "rank", title: "Rank", type: "number", value: (trial) => trial.rank || null },
    { id: "number", title: "Number", type: "number", value: (trial) => trial.number },
    ...valueColumns(model),
  ];
  /** @type {Column<SheetTrial>} */
  const name = {
    id: "trial", title: "Trial", type: "name", value: (trial) => trial.name, exact: (trial) => trial.name,
    show: (trial) => [
      h("input", { checked: chosen.includes(trial.name), attrs: { type: "checkbox", "aria-label": `Compare ${trial.name}` }, on: { change: () => view.toggle("compare", trial.name) } }),
      nameOf(trial),
    ],
  };
  const columns = [name, ...optional.filter(({ id }) => !hidden.includes(id))];
  const menu = h("details.menu", { on: { keydown: (event) => event.key === "Escape" && event.currentTarget.removeAttribute("open") } },
    h("summary.button", {}, hidden.length ? `Columns (${hidden.length} hidden)` : "Columns"),
    h("div", {}, optional.map(({ id, title }) =>
      h("label", {}, h("input", { checked: !hidden.includes(id), attrs: { type: "checkbox" }, on: { change: () => view.toggle("hide", id) } }), shorten(title, 36)))));
  const save = h("button", { on: { click: () => saveCSV(`${model.sheet.name}.csv`, sorted(trials, columns), columns) } }, "Export CSV");
  return card("Trials", [search("Filter by name or value"), menu, save],
    stateFilter(model.keep("states", () => model.sheet.trials.flatMap(statesOf))),
    table(trials, columns, { label: "Table of trials", key: (trial) => trial.name, none: "No trial passes the filters." }));
}

/** @param {Model} model @param {Map<SheetTrial, string>} chosen @param {Namer} nameOf */
export function comparison(model, chosen, nameOf) {
  const trials = [...chosen.keys()];
  /** @type {Column<SheetTrial>[]} */
  const rows = [{ id: "rank", title: "Rank", value: (trial) => trial.rank || DASH }, ...valueColumns(model)];
  return card("Side by side", h("button", { on: { click: () => view.set({ compare: "" }) } }, "Clear"),
    h("div.scroll", { attrs: { tabindex: 0 } }, h("table.compare", {},
      h("thead", {}, h("tr", {}, h("td", {}), trials.map((trial) =>
        h("th", { attrs: { scope: "col" } }, h("i.swatch", { style: { background: `var(--${chosen.get(trial)})` } }), nameOf(trial))))),
      h("tbody", {}, rows.map(({ title, value, show, exact }) => h(trials.length > 1 && new Set(trials.map(value)).size === 1 ? "tr.same" : "tr", {},
        h("th", { attrs: { scope: "row", title } }, title),
        trials.map((trial) => h("td", { attrs: { title: exact?.(trial) } }, (show ?? value)(trial)))))))));
}
