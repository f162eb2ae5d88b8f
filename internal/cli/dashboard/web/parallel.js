// Parallel coordinates. A brush is a range of one axis, kept in the URL as brush=LOW~HIGH~AXIS.

/** @import {SheetTrial} from "../api" */
/** @import {Scene} from "./canvas.js" */
/** @import {Axis, Model} from "./model.js" */
import { canvas } from "./canvas.js";
import { h } from "./dom.js";
import { number, shorten } from "./format.js";
import { NO_RESULT, isOffScale, percent } from "./plots.js";
import { view } from "./view.js";

const KEY_STEP = 0.05;

/** More axes than this may not fit the window. */
const MANY_AXES = 8;

/** The objective comes last, unless it would then be out of sight. @param {Model} model */
function axesOf({ parameters, objective }) {
  const shown = parameters.filter(({ id }) => !view.params.getAll("hide").includes(id));
  return shown.length < MANY_AXES ? [...shown, objective] : [objective, ...shown];
}

/** @param {string} brush @param {Axis} axis */
const isOn = (brush, axis) => brush.split("~").slice(2).join("~") === axis.id;

/** A brush holds values and not positions, so it keeps its meaning when new trials stretch its axis. @param {Axis} axis */
function rangeOf(axis) {
  const range = view.params.getAll("brush").find((brush) => isOn(brush, axis))?.split("~", 2).map(Number);
  return range?.some(Number.isNaN) ? undefined : range;
}

/** A brush that reaches an end of its axis is open there. @param {Axis} axis @param {number[] | null} positions @param {boolean} [passing] */
function setBrush(axis, positions, passing) {
  const others = view.params.getAll("brush").filter((brush) => !isOn(brush, axis));
  const [low, high] = positions?.toSorted((a, b) => a - b) ?? [];
  const valueAt = (/** @type {number} */ at) => Number(axis.scale.value(at).toPrecision(8));
  const brush = positions ? `${low <= 0.001 ? -Infinity : valueAt(low)}~${high >= 0.999 ? Infinity : valueAt(high)}~${axis.id}` : "";
  view.set({ brush: [...others, brush], page: "" }, passing);
}

/** Returns a test for the trials that pass through every brush. @param {Model} model */
export function brushed(model) {
  const brushes = axesOf(model).flatMap((axis) => {
    const range = rangeOf(axis);
    return range ? [{ value: axis.value, low: range[0], high: range[1] }] : [];
  });
  return (/** @type {SheetTrial} */ trial) => brushes.every(({ value, low, high }) => value(trial) >= low && value(trial) <= high);
}

/** @type {{from: number, moving?: number[], moved: boolean} | null} */
let drag = null;

/** @param {number} at */
const clamp = (at) => Math.min(Math.max(at, 0), 1);

/** @param {number[]} span @param {number} by */
const shift = ([low, high], by) => [low, high].map((at) => at + Math.min(Math.max(by, -low), 1 - high));

/** @param {Axis} axis @param {number[] | undefined} range */
function describe(axis, range) {
  if (!range) return "all values";
  if (axis.list) return axis.list.filter((_, i) => i >= range[0] && i <= range[1]).join(", ") || "no value";
  return range.map((value, i) => (Number.isFinite(value) ? number(value, 4) : ["the lowest", "the highest"][i])).join(" to ");
}

/** @param {Axis} axis */
function brush(axis) {
  const range = rangeOf(axis);
  const span = range?.map((value) => clamp(axis.scale.position(value)));
  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  const positionOf = ({ clientY, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    return clamp((box.bottom - clientY) / box.height);
  };
  return h("div.track", {
    attrs: {
      tabindex: 0, role: "slider", "aria-orientation": "vertical", "aria-label": `Filter by ${axis.name}`, "aria-describedby": "brush-help",
      "aria-valuenow": Math.round(100 * (span?.[0] ?? 0)), "aria-valuetext": describe(axis, range), title: range && describe(axis, range),
    },
    on: {
      pointerdown(event) {
        const from = positionOf(event);
        event.currentTarget.setPointerCapture(event.pointerId);
        drag = { from, moving: span && from > span[0] && from < span[1] ? span : undefined, moved: false };
      },
      pointermove(event) {
        const to = positionOf(event);
        if (!drag || (!drag.moved && Math.abs(to - drag.from) < 0.01)) return;
        drag.moved = true;
        setBrush(axis, drag.moving ? shift(drag.moving, to - drag.from) : [drag.from, to], true);
      },
      pointerup() {
        if (drag?.moved) view.set({});
        else setBrush(axis, null);
        drag = null;
      },
      pointercancel: () => (drag = null),
      keydown(event) {
        const step = KEY_STEP * (Number(event.key === "ArrowUp") - Number(event.key === "ArrowDown"));
        if (event.key === "Escape") setBrush(axis, null);
        if (!step) return;
        event.preventDefault();
        if (!span) setBrush(axis, step > 0 ? [0, 0.25] : [0.75, 1]);
        else setBrush(axis, event.shiftKey ? [span[0], Math.max(span[0] + KEY_STEP, clamp(span[1] + step))] : shift(span, step));
      },
    },
  }, span && h("i", { style: { bottom: percent(span[0]), height: percent(span[1] - span[0]) } }));
}

/** @param {Model} model @param {Scene} scene */
export function parallelCoordinates(model, scene) {
  const axes = axesOf(model);
  const placeOf = (/** @type {number} */ i) => (axes.length > 1 ? i / (axes.length - 1) : 0.5);
  const marks = model.keep(`parallel ${view.params.getAll("hide")}`, () => model.layered.map((trial) => model.mark(trial, "line", axes.flatMap((axis, i) => {
    const value = axis.value(trial);
    return [placeOf(i), Number.isNaN(value) ? (trial.ended ? NO_RESULT : NaN) : axis.scale.position(value)];
  }))));
  const lost = model.layered.some(({ ended, rank }) => ended && !rank) ? [{ at: NO_RESULT, label: "no result" }] : [];
  const far = model.keep("far", () => [...new Set(model.ranked.map((trial) => model.objective.scale.position(model.objective.value(trial))).filter(isOffScale))]);
  /** @param {Axis} axis */
  const ticksOf = (axis) => (axis !== model.objective ? axis.scale.ticks : [...(model.ranked.length ? axis.scale.ticks : []), ...far.map((at) => ({ at, label: "far off" })), ...lost]);
  return h("div.scroll", {}, h("div.parallel", { style: { "--axes": String(axes.length) } }, h("div.frame", {},
    canvas(marks, scene),
    axes.map((axis, i) => h("div.axis", { key: axis.id, style: { left: percent(placeOf(i)) } },
      h("b", { attrs: { title: axis.name } }, shorten(axis.name, axes.length > MANY_AXES ? 14 : 18), axis.scale.log && h("small", {}, " log")),
      h("div", {}, ticksOf(axis).map(({ at, label }) => h("span", { style: { bottom: percent(at) }, attrs: { title: label } }, shorten(label, 11)))),
      brush(axis))))));
}
