// An experiment's plots and table, for the dashboard and for the file that `usher trials --html` writes.

/** @import {Importance, Sheet, SheetTrial} from "../api" */
/** @import {Scene} from "./canvas.js" */
/** @import {Model} from "./model.js" */
/** @import {Namer} from "./trials.js" */
import { h } from "./dom.js";
import { counted, number, shorten, words } from "./format.js";
import { modelOf } from "./model.js";
import { brushed, parallelCoordinates } from "./parallel.js";
import { badge, bar, card, choice, empty, facts, meter, note, searched, toneOf } from "./parts.js";
import { bestSoFar, learningCurves, slice } from "./plots.js";
import { comparison, statesOf, trialTable } from "./trials.js";
import { view } from "./view.js";

const CHOSEN_COLORS = 6;
/** The order of the progress bar. */
const TONES = ["good", "calm", "warn", "bad", "live", "idle"];

/** @param {Model} model @param {SheetTrial} trial */
export function describe({ objective, parameters }, trial) {
  const values = [objective, ...parameters.slice(0, 8)].map((axis) => `${shorten(axis.name, 28)} = ${shorten(axis.label(trial), 28)}`);
  return [trial.name, statesOf(trial).map(words).join(", ") + (trial.rank ? `, rank ${trial.rank}` : ""), ...values].join("\n");
}

/** @param {Model} model @param {Namer} nameOf */
function progress({ sheet, ranked, objective, parameters }, nameOf) {
  const best = ranked.at(0);
  const states = [...new Set(sheet.trials.map(({ state }) => state))].sort((a, b) => TONES.indexOf(toneOf(a)) - TONES.indexOf(toneOf(b)));
  /** @type {[string, number, string][]} */
  const shares = states.map((state) => [words(state).toLowerCase(), sheet.trials.filter((trial) => trial.state === state).length, toneOf(state)]);
  const ended = sheet.trials.filter((trial) => trial.ended).length;
  const aim = `${sheet.maximize ? "Maximize" : "Minimize"} ${shorten(objective.name, 40)}${sheet.goal === null ? "" : ` to ${number(sheet.goal)}`}`;
  return h("div.columns", {},
    card("Progress", note(`${aim}, by ${sheet.algorithm}`),
      h("p.figure", {}, ended.toLocaleString("en"), h("small", {}, sheet.budget ? ` of ${counted(sheet.budget, "trial")} ended` : " ended")),
      bar([...shares, ["to come", sheet.budget - sheet.trials.length, "rest"]]),
      h("p.legend", {}, shares.map(([label, count, tone]) => h("span", {}, h(`i.swatch.${tone}`, {}), `${count} ${label}`)))),
    card("Best trial", best && [statesOf(best).map((state) => state !== "Succeeded" && badge(state)), nameOf(best)], best
      ? [
        h("p.figure", {}, objective.label(best), h("small", {}, ` ${shorten(objective.name, 40)}`)),
        facts(parameters.map((axis) => [shorten(axis.name, 24), shorten(axis.label(best), 24)]), "values"),
      ]
      : empty("No trial has a result yet.")));
}

/** @param {Model} model @param {Importance | null | undefined} importance Is undefined while it is worked out. */
function importanceCard({ parameters }, importance) {
  const shares = importance?.shares;
  if (!shares) {
    const reason = parameters.length < 2 ? "It takes two parameters to compare." : importance ? `It is not known, as ${importance.unknown}.` : "It is not known for this search space.";
    return card("Importance", null, empty(importance === undefined && parameters.length > 1 ? "Fitting a model…" : reason));
  }
  return card("Importance", null,
    h("div.shares", { attrs: { tabindex: 0 } }, shares.map(({ parameter, share }) => h("div", { key: parameter },
      h("span", { attrs: { title: parameter } }, shorten(parameter, 20)), meter(share / shares[0].share), h("span", {}, `${Math.round(100 * share)}%`)))),
    note(`How much each parameter moves the result, by a model of ${counted(importance.trials, "trial")}.`));
}

/** The learning curves, with a choice of metric and scale. @param {Model} model @param {Scene} scene */
export function curvesCard(model, scene) {
  const { metrics } = model.sheet;
  const metric = Math.max(0, metrics.findIndex(({ name }) => name === view.get("metric")));
  return card("Learning curves", [
    metrics.length > 1 && choice("metric", "Metric", metrics.map(({ name }, i) => [i ? name : "", shorten(name, 24)])),
    choice("scale", "Scale", [["", "Auto scale"], ["linear", "Linear"], ["log", "Log"]]),
  ], learningCurves(model, metric, scene, view.get("scale") ? view.get("scale") === "log" : undefined));
}

/** Returns the trials that pass the filters, or null if none is set. @param {Model} model */
function filtered(model) {
  const { trials, selected } = model.sheet;
  const preselected = selected && !view.get("all");
  if (!preselected && !["brush", "q", "state"].some((name) => view.get(name))) return null;
  const [inBrushes, found, state] = [brushed(model), searched(), view.get("state")];
  const byNumber = model.keep("numbers", () => new Map(trials.map((trial) => [trial.number, trial])));
  return (preselected ? selected.flatMap((n) => byNumber.get(n) ?? []) : trials)
    .filter((trial) => inBrushes(trial) && (!state || statesOf(trial).includes(state)) && found([trial.name, ...trial.parameters]));
}

/** @param {Sheet} sheet @param {Importance | null | undefined} importance @param {Namer} nameOf */
export function experiment(sheet, importance, nameOf) {
  const model = modelOf(sheet);
  if (sheet.trials.length === 0) return [progress(model, nameOf), card("Trials", null, empty("There is no trial yet, so there is nothing to plot."))];
  const matching = filtered(model);
  const chosen = view.params.getAll("compare").flatMap((name) => sheet.trials.find((trial) => trial.name === name) ?? []);
  /** @type {Scene} */
  const scene = {
    matching: matching && new Set(matching),
    chosen: new Map(chosen.map((trial, i) => [trial, `chosen${i % CHOSEN_COLORS}`])),
    describe: (trial) => describe(model, trial),
    choose: (trial) => view.toggle("compare", trial.name),
  };
  const clear = () => view.set({ brush: "", q: "", state: "", page: "", all: sheet.selected ? "1" : "" });
  const legend = h("p.legend", {},
    [["best", "Best"], ["rank1", "Better"], ["rank4", "Worse"], ["running", "Running"], ["lost", "No result"]].map(([color, label]) =>
      h("span", {}, h("i.swatch", { style: { background: `var(--${color})` } }), label)));
  return [
    model.keep("progress", () => progress(model, nameOf)),
    h("div.columns", {}, curvesCard(model, scene), card("Best so far", null, bestSoFar(model, scene))),
    card("Parallel coordinates", [
      h("span.note", { attrs: { role: "status" } }, `${matching ? `${matching.length.toLocaleString("en")} of ` : ""}${counted(sheet.trials.length, "trial")}`),
      h("button", { attrs: { "aria-disabled": String(!matching) }, on: { click: clear } }, "Clear filters"),
    ], parallelCoordinates(model, scene), h("footer", {}, legend,
      h("p.note", { attrs: { id: "brush-help" } }, "Drag along an axis to filter, or use ↑ ↓, Shift and Esc on it. Click a line to compare it."))),
    h("div.columns.uneven", {},
      importanceCard(model, importance),
      card("Each parameter against the objective", null,
        model.ranked.length > 0 ? h("div.slices", {}, model.parameters.map((axis) => slice(model, axis, scene))) : empty("No trial has a result yet."))),
    chosen.length > 0 && comparison(model, scene.chosen, nameOf),
    trialTable(model, matching ?? sheet.trials, nameOf),
  ];
}
