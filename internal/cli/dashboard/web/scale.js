// A scale maps values to positions from 0 to 1.

import { number } from "./format.js";

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} position Puts a value that is off the scale just past its end.
 * @property {(position: number) => number} value
 * @property {{at: number, label: string}[]} ticks
 * @property {boolean} log
 */

const PAST_END = 0.06;
const MAX_TICKS = 6;

/** @param {number} low @param {number} high @param {{log?: boolean, whole?: boolean}} [options] @returns {Scale} */
export function scale(low, high, { log = false, whole = false } = {}) {
  log &&= low > 0;
  // Halved, so that no difference overflows.
  const warp = log ? Math.log : (/** @type {number} */ value) => value / 2;
  const [start, width] = [warp(low), warp(high) - warp(low)];
  /** @param {number} value */
  const position = (value) => {
    if (value < low) return -PAST_END;
    if (value > high) return 1 + PAST_END;
    return width > 0 ? (warp(value) - start) / width : 0.5;
  };
  /** @param {number} at */
  const value = (at) => (log ? Math.exp(start + at * width) : 2 * (start + at * width));
  let values = log && high >= 30 * low ? powersOfTen(low, high) : multiples(low, high, whole);
  if (values.length < 2) values = [...new Set([low, high])];
  // Enough digits to tell the ticks apart, even from 0.9990 to 0.9999.
  const digits = [3, 6, 10].find((d) => new Set(values.map((v) => number(v, d))).size === values.length && values.every((v) => Math.abs(Number(number(v, d)) - v) <= (high - low) / 100));
  return { position, value, log, ticks: values.map((v) => ({ at: position(v), label: number(v, digits ?? 6) })) };
}

/** @param {number} low @param {number} high @param {boolean} whole */
function multiples(low, high, whole) {
  const least = Math.max(high / MAX_TICKS - low / MAX_TICKS, whole ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= least) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  const counts = Array.from({ length: MAX_TICKS + 1 }, (_, i) => first + i).filter((n) => step > 0 && n <= high / step + 1e-9);
  return [...new Set(counts.map((n) => Math.min(Math.max(n * step, low), high)))];
}

/** @param {number} low @param {number} high */
function powersOfTen(low, high) {
  const [first, last] = [Math.ceil(Math.log10(low) - 1e-9), Math.floor(Math.log10(high) + 1e-9)];
  const values = [];
  for (let exponent = first; exponent <= last; exponent += 1 + Math.floor((last - first) / MAX_TICKS)) {
    for (const factor of last - first < 2 ? [1, 3] : [1]) values.push(factor * Number(`1e${exponent}`));
  }
  return values.filter((value) => value >= low && value <= high);
}

/**
 * A scale for results. It leaves off the few that would crowd the rest together, and is logarithmic if they span a hundredfold.
 * @param {ArrayLike<number>} results
 * @param {number[]} [kept] Are on the scale in any case.
 * @param {boolean} [log]
 */
export function resultScale(results, kept = [], log) {
  const values = Float64Array.from(results).filter(Number.isFinite).sort();
  const trim = values.length < 6 ? 0 : Math.ceil(values.length / 20);
  const [bottom, top] = [values[trim], values[values.length - 1 - trim]];
  log = (log ?? top > 100 * bottom) && bottom > 0;
  const [floor, ceiling] = log ? [bottom / Math.max(top / bottom, 100), top * Math.max(top / bottom, 100)] : [bottom - 4 * (top - bottom), top + 4 * (top - bottom)];
  const inside = top > bottom ? values.filter((value) => value >= floor && value <= ceiling) : values;
  const ends = [inside[0], inside[inside.length - 1], ...kept].filter(Number.isFinite);
  return ends.length ? scale(Math.min(...ends), Math.max(...ends), { log }) : scale(0, 1);
}

/** Spaces a list evenly, and labels as much of it as fits. @param {string[]} labels @returns {Scale} */
export function listScale(labels) {
  const every = Math.ceil(labels.length / 10);
  const { position, value } = scale(-0.5, labels.length - 0.5);
  return { position, value, log: false, ticks: labels.map((label, i) => ({ at: position(i), label })).filter((_, i) => i % every === 0) };
}
