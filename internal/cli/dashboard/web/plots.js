// The plots that have two axes. Their labels are placed in percent, so only the canvas needs to know its size.

/** @import {SheetTrial} from "../api" */
/** @import {Mark, Scene} from "./canvas.js" */
/** @import {Axis, Model} from "./model.js" */
/** @import {Scale} from "./scale.js" */
import { canvas } from "./canvas.js";
import { h } from "./dom.js";
import { counted, number, shorten } from "./format.js";
import { pointsOf } from "./model.js";
import { empty, note } from "./parts.js";
import { PAST_END, resultScale, scale } from "./scale.js";

/** Where a trial with no result is drawn. */
export const NO_RESULT = -2 * PAST_END;

/** @param {number} position */
export const percent = (position) => `${(100 * position).toFixed(2)}%`;

/** @param {string} name @param {Scale} of @param {number} width */
const titled = (name, of, width) => `${shorten(name, width)}${of.log ? " (log)" : ""}`;

/** @typedef {{x: Scale, y: Scale, marks: Mark[]}} Figure */

/** @param {Figure} figure @param {string} xName @param {string} yName @param {Scene} scene */
function plot({ x, y, marks }, xName, yName, scene, small = false) {
  // The letters that fit under the frame.
  const letters = small ? 28 : 44;
  const widest = Math.min(8, Math.max(...x.ticks.map(({ label }) => label.length)));
  const ticks = x.ticks.filter((_, i) => i % Math.ceil((x.ticks.length * (widest + 1)) / letters) === 0);
  return h("figure.plot", { attrs: { role: "img", "aria-label": `${yName} against ${xName}` } },
    h("span.y-title", { attrs: { title: yName } }, titled(yName, y, letters)),
    h("div.frame", {},
      h("div", {}, y.ticks.map(({ at, label }) => h("span.y-tick", { style: { bottom: percent(at) } }, h("span", {}, label)))),
      h("div", {}, ticks.map(({ at, label }) =>
        h("span.x-tick", { style: { left: percent(at) }, attrs: { title: label } }, shorten(label, Math.max(8, Math.floor(letters / ticks.length) - 1))))),
      canvas(marks, scene)),
    h("span.x-title", { attrs: { title: xName } }, titled(xName, x, letters)));
}

/** @param {Mark[]} marks */
function offScale(marks) {
  const isOff = (/** @type {Mark} */ { points }) => Array.prototype.some.call(points, (at, i) => i % 2 === 1 && (at > 1.001 || (at < -0.001 && at > NO_RESULT + 0.001)));
  const count = marks.filter((mark) => mark.trial && isOff(mark)).length;
  return count > 0 ? ` Values far from the rest are drawn at the edge (${counted(count, "trial")}).` : "";
}

/** @param {SheetTrial} trial */
const dotOf = (trial) => (trial.state === "EarlyStopped" ? "ring" : "dot");

/** Each trial's reports of one metric. @param {Model} model @param {number} metric @param {Scene} scene @param {boolean} [log] */
export function learningCurves(model, metric, scene, log) {
  const { name } = model.sheet.metrics[metric];
  const figure = model.keep(`curves ${metric} ${log}`, () => {
    const curves = model.layered.map((trial) => ({ trial, points: pointsOf(trial.curves[metric]) })).filter(({ points }) => points.length > 0);
    // Each curve gives its two extremes, so that the steep start of all curves is on the scale, and one that explodes is not.
    const extremes = curves.map(({ points }) => {
      let [low, high] = [Infinity, -Infinity];
      for (let i = 1; i < points.length; i += 2) if (Number.isFinite(points[i])) [low, high] = [Math.min(low, points[i]), Math.max(high, points[i])];
      return [low, high];
    });
    const x = scale(1, curves.reduce((last, { points }) => Math.max(last, points[points.length - 2]), 1), { whole: true });
    const y = resultScale(extremes.flat(), model.ranked[0] === curves.at(-1)?.trial ? extremes.at(-1) : [], log);
    const marks = curves.flatMap(({ trial, points }) => {
      const line = points.map((v, i) => (i % 2 === 0 ? x.position(v) : Number.isNaN(v) ? NaN : y.position(v)));
      const lastFinite = line.findLastIndex((at, i) => i % 2 === 1 && !Number.isNaN(at));
      const end = lastFinite < 0 ? [line[0], NO_RESULT] : line.slice(lastFinite - 1, lastFinite + 1);
      const diverged = lastFinite < line.length - 1;
      const hasEnd = diverged || line.length === 2 || !trial.ended || trial.state === "EarlyStopped";
      return [model.mark(trial, "line", line), ...(hasEnd ? [diverged ? { ...model.mark(trial, "cross", end), color: "bad", bold: true } : model.mark(trial, dotOf(trial), end)] : [])];
    });
    const diverged = marks.some(({ shape }) => shape === "cross") ? "A cross is where a trial went on to NaN or infinity." : "";
    return { x, y, marks, remark: diverged + offScale(marks.filter(({ shape }) => shape === "line")) };
  });
  if (figure.marks.length === 0) return empty(`No report of ${shorten(name, 60)} has been recorded.`);
  return h("div", {}, plot(figure, "Report", name, scene), figure.remark && note(figure.remark));
}

/** Each trial's result, and the best so far, in the order of the search. @param {Model} model @param {Scene} scene */
export function bestSoFar(model, scene) {
  const { sheet, objective, ranked } = model;
  if (ranked.length === 0) return empty("No trial has a result yet.");
  const figure = model.keep("best", () => {
    const x = scale(1, sheet.trials.length, { whole: true });
    const y = resultScale(ranked.map(objective.value), [objective.value(ranked[0]), sheet.goal ?? NaN]);
    const marks = model.layered.filter(({ ended }) => ended).map((trial) =>
      model.mark(trial, trial.rank ? dotOf(trial) : "cross", [x.position(trial.number), trial.rank ? y.position(objective.value(trial)) : NO_RESULT]));
    /** @type {number[]} */
    const steps = [];
    let best = Infinity;
    for (const trial of ranked.toSorted((a, b) => a.number - b.number)) {
      if (trial.rank > best) continue;
      const [at, height] = [x.position(trial.number), y.position(objective.value(trial))];
      steps.push(at, steps.at(-1) ?? height, at, height);
      best = trial.rank;
    }
    if (sheet.trials.length > 1) marks.push({ trial: null, shape: "line", points: [...steps, 1, steps[steps.length - 1]], color: "best", bold: true });
    if (sheet.goal !== null) marks.unshift({ trial: null, shape: "dashes", points: [0, y.position(sheet.goal), 1, y.position(sheet.goal)], color: "faint", bold: true });
    const remarks = [
      marks.some(({ shape }) => shape === "ring") ? "A ring was stopped early." : "",
      marks.some(({ shape }) => shape === "cross") ? " A cross has no result." : "",
      sheet.goal === null ? "" : ` The dashes are the goal, ${number(sheet.goal)}.`,
    ];
    return { x, y, marks, remark: remarks.join("") + offScale(marks) };
  });
  return h("div", {}, plot(figure, "Trial, in the order suggested", objective.name, scene), figure.remark && note(figure.remark));
}

/** One parameter against the objective. @param {Model} model @param {Axis} axis @param {Scene} scene */
export function slice(model, axis, scene) {
  const { objective } = model;
  const figure = model.keep(`slice ${axis.id}`, () => ({
    x: axis.scale,
    y: objective.scale,
    marks: model.layered.filter(({ rank }) => rank > 0).map((trial) => {
      // The trials of one category are spread sideways, in a way that does not change when others arrive.
      const spread = axis.list ? 0.4 * (((trial.number * 0.618) % 1) - 0.5) : 0;
      return model.mark(trial, dotOf(trial), [axis.scale.position(axis.value(trial) + spread), objective.scale.position(objective.value(trial))]);
    }),
  }));
  return plot(figure, axis.name, objective.name, scene, true);
}
