// What the plots and the table derive from a Sheet, once for each.

/** @import {Sheet, SheetParameter, SheetTrial} from "../api" */
/** @import {Mark} from "./canvas.js" */
/** @import {Scale} from "./scale.js" */
import { number, once } from "./format.js";
import { listScale, resultScale, scale } from "./scale.js";

/**
 * @typedef {object} Axis A parameter or the objective.
 * @property {string} id
 * @property {string} name
 * @property {Scale} scale
 * @property {(trial: SheetTrial) => number} value Is a number, a place in list, or NaN.
 * @property {(trial: SheetTrial) => string} label
 * @property {string[]} [list]
 */

/** @param {string} text */
const parse = (text) => (text.trim() === "" ? NaN : Number(text));

/** @param {SheetParameter} parameter @param {number} i @param {SheetTrial[]} trials @returns {Axis} */
function parameterAxis({ name, range, list = [], log, whole }, i, trials) {
  const id = `p.${name}`;
  const values = trials.map((trial) => parse(trial.parameters[i]));
  if (range && values.every(Number.isFinite)) {
    // Hyperband gives its resource values outside the range.
    const [low, high] = [values.reduce((a, b) => Math.min(a, b), range[0]), values.reduce((a, b) => Math.max(a, b), range[1])];
    const digits = 4 + Math.floor(Math.min(Math.max(Math.log10(Math.max(-low, high) / (high - low)) || 0, 0), 11));
    const value = (/** @type {SheetTrial} */ trial) => Number(trial.parameters[i]);
    return { id, name, scale: scale(low, high, { log, whole }), value, label: (trial) => number(value(trial), digits) };
  }
  const all = [...new Set([...list, ...trials.map((trial) => trial.parameters[i])])];
  const places = new Map(all.map((text, place) => [text, place]));
  const labels = all.map((text) => text || '""');
  const value = (/** @type {SheetTrial} */ trial) => places.get(trial.parameters[i]) ?? NaN;
  return { id, name, list: labels, scale: listScale(labels), value, label: (trial) => labels[value(trial)] };
}

export const modelOf = once((/** @type {Sheet} */ sheet) => {
  const ranked = sheet.trials.filter((trial) => trial.rank > 0);
  const value = (/** @type {SheetTrial} */ trial) => (trial.rank > 0 ? (trial.metrics[0] ?? NaN) : NaN);
  /** @type {Axis} */
  const objective = {
    id: "objective",
    name: sheet.metrics[0].name,
    scale: resultScale(ranked.map(value), ranked.slice(0, 1).map(value)),
    value,
    label: (trial) => number(trial.metrics[0]),
  };
  /** @param {SheetTrial} trial */
  const colorOf = (trial) => {
    if (trial.rank === 0) return trial.ended ? "lost" : "running";
    return trial.rank === 1 ? "best" : `rank${1 + [0.1, 0.3, 0.6].filter((share) => trial.rank - 2 > share * ranked.length).length}`;
  };
  /** @type {Map<string, unknown>} */
  const kept = new Map();
  return {
    sheet,
    ranked,
    objective,
    parameters: sheet.parameters.map((parameter, i) => parameterAxis(parameter, i, sheet.trials)),
    /** The order of drawing: the better a trial, the later, and then those that run and the best. */
    layered: [sheet.trials.filter((t) => t.ended && !t.rank), ranked.slice(1).reverse(), sheet.trials.filter((t) => !t.ended), ranked.slice(0, 1)].flat(),
    /** @param {SheetTrial} trial @param {Mark["shape"]} shape @param {ArrayLike<number>} points @returns {Mark} */
    mark: (trial, shape, points) => ({ trial, shape, points, color: colorOf(trial), bold: trial.rank === 1 }),
    /** Computes a part of a plot once. @template T @param {string} name @param {() => T} compute */
    keep(name, compute) {
      if (!kept.has(name)) kept.set(name, compute());
      return /** @type {T} */ (kept.get(name));
    },
  };
});

/** @typedef {ReturnType<typeof modelOf>} Model */

/** Returns the steps and values of a curve, in turn. A value that is not finite is NaN. @param {string} curve */
export function pointsOf(curve) {
  const fields = curve ? curve.split(/[ ,]/) : [];
  const points = new Float64Array(2 * Math.floor(fields.length / 3));
  for (let i = 0; i < points.length / 2; i++) {
    points[2 * i] = Number(fields[3 * i]);
    points[2 * i + 1] = Number(fields[3 * i + 2]);
  }
  return points;
}
