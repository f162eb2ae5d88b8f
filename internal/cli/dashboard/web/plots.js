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
import { resultScale, scale } from "./scale.js";

/** Where a trial with no result is drawn. */
export const NO_RESULT = -0.11;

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

/** @param {number} position */
export const isOffScale = (position) => position > 1.001 || position < -0.001;

/** @param {Mark[]} marks */
function offScale(marks) {
  const count = marks.filter(({ shape }) => shape === "triangle").length;
  return count > 0 ? ` A triangle is far off the scale (${counted(count, "trial")}).` : "";
}

/** A value of a trial. One that is off the scale must not pass for an ordinary one. @param {Model} model @param {SheetTrial} trial @param {number} x @param {number} y @returns {Mark} */
function dot(model, trial, x, y) {
  if (isOffScale(y)) return { trial, shape: "triangle", points: [x, y], color: "warn", bold: true };
  return model.mark(trial, trial.state === "EarlyStopped" ? "ring" : "dot", [x, y]);
}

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
      const [broken, off] = [Number.isNaN, isOffScale].map((test) => line.findIndex((at, i) => i % 2 === 1 && test(at)));
      const [endX, endY] = line.slice(-2);
      const parts = [model.mark(trial, "line", line)];
      if (broken > 0) parts.push({ trial, shape: "cross", points: broken > 1 ? line.slice(broken - 3, broken - 1) : [line[0], NO_RESULT], color: "bad", bold: true });
      if (off > 0) parts.push(dot(model, trial, line[off - 1], line[off]));
      else if (!Number.isNaN(endY) && (broken > 0 || line.length === 2 || !trial.ended || trial.state === "EarlyStopped")) parts.push(dot(model, trial, endX, endY));
      return parts;
    });
    const diverged = marks.some(({ shape }) => shape === "cross") ? "A cross is where a trial went on to NaN or infinity." : "";
    return { x, y, marks, remark: diverged + offScale(marks) };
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
      (trial.rank ? dot(model, trial, x.position(trial.number), y.position(objective.value(trial))) : model.mark(trial, "cross", [x.position(trial.number), NO_RESULT])));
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
      return dot(model, trial, axis.scale.position(axis.value(trial) + spread), objective.scale.position(objective.value(trial)));
    }),
  }));
  return plot(figure, axis.name, objective.name, scene, true);
}
