// Draws trials as lines and dots, on canvases because thousands of elements would be too slow to brush.

/** @import {SheetTrial} from "../api" */
import { h } from "./dom.js";

/**
 * @typedef {object} Mark
 * @property {SheetTrial | null} trial Is null for a guide, which no filter hides.
 * @property {"line" | "dot" | "ring" | "cross" | "triangle" | "dashes"} shape
 * @property {ArrayLike<number>} points Holds x and y in turn, each from 0 to 1. A y of NaN breaks a line.
 * @property {string} color Names a CSS variable.
 * @property {boolean} [bold]
 */
/**
 * @typedef {object} Scene What all the plots of a page share.
 * @property {Set<SheetTrial> | null} matching Is null while nothing is filtered.
 * @property {Map<SheetTrial, string>} chosen Has the color of each.
 * @property {(trial: SheetTrial) => string} describe
 * @property {(trial: SheetTrial) => void} [choose]
 */

/** The canvas reaches this many pixels past its frame, for marks on the edge and off the scale. */
const MARGIN = 32;
const REACH = 10;
/** While a filter changes, only about this many of its marks are drawn. The rest follow when it has rested for SKETCH_TIME. */
const SKETCH = 400;
const SKETCH_TIME = 200;

/** @type {WeakMap<Element, Layers>} */
const layersOf = new WeakMap();

/** @type {Map<string, string>} Reading a style in the middle of a render would make the browser work them all out again. */
const colors = new Map();

/** @param {string} name */
function colorOf(name) {
  const color = colors.get(name) || getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  colors.set(name, color);
  return color;
}

/** Marks must be the same array for as long as they are the same, which saves drawing them again. @param {Mark[]} marks @param {Scene} scene */
export function canvas(marks, scene) {
  return h("div.layers", {
    manage(element) {
      const layers = layersOf.get(element) ?? new Layers(element);
      layersOf.set(element, layers);
      layers.show(marks, scene);
    },
  });
}

const sizes = new ResizeObserver((entries) => entries.forEach(({ target, contentRect }) => layersOf.get(target)?.resize(contentRect)));
const sight = new IntersectionObserver((entries) => entries.forEach(({ target, isIntersecting }) => layersOf.get(target)?.reveal(isIntersecting)));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  colors.clear();
  for (const element of document.querySelectorAll(".layers")) layersOf.get(element)?.resize(element.getBoundingClientRect());
});

/** @param {Mark[] | undefined} a @param {Mark[]} b */
const alike = (a, b) => a === b || (a?.length === b.length && b.every((mark, i) => mark.points === a[i].points && mark.color === a[i].color));

/** The lowest layer has all marks, and only fades under a filter. So a brush draws just the marks that match. */
class Layers {
  /** @type {Mark[]} */ marks = [];
  /** @type {Scene | undefined} */ scene;
  /** @type {Mark[][]} What each canvas holds. */ drawn = [];
  /** @type {SheetTrial | null} */ pointed = null;
  size = { width: 0, height: 0 };
  visible = false;
  finishing = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    this.canvases = [0, 1, 2].map(() => element.appendChild(document.createElement("canvas")));
    this.tip = element.appendChild(Object.assign(document.createElement("div"), { className: "tip", hidden: true }));
    element.addEventListener("pointermove", (event) => this.point(event));
    element.addEventListener("pointerleave", () => this.point());
    element.addEventListener("click", () => this.pointed && this.scene?.choose?.(this.pointed));
    sizes.observe(element);
    sight.observe(element);
  }

  /** @param {Mark[]} marks @param {Scene} scene */
  show(marks, scene) {
    [this.marks, this.scene] = [marks, scene];
    this.paint();
  }

  /** @param {{width: number, height: number}} size */
  resize({ width, height }) {
    if (!this.element.isConnected) [sizes, sight].forEach((observer) => observer.unobserve(this.element));
    [this.size, this.drawn] = [{ width, height }, []];
    this.paint();
  }

  /** @param {boolean} visible */
  reveal(visible) {
    this.visible = visible;
    this.paint();
  }

  paint() {
    if (!this.scene || !this.visible || !this.size.width) return;
    const { matching, chosen } = this.scene;
    this.canvases[0].className = matching ? "faded" : "";
    const passing = matching ? this.marks.filter(({ trial }) => !trial || matching.has(trial)) : [];
    clearTimeout(this.finishing);
    if (passing.length > SKETCH && this.drawn[0] === this.marks && !alike(this.drawn[1], passing)) {
      this.draw(1, passing.filter(({ trial, bold }) => !trial || bold || trial.number % Math.ceil(passing.length / SKETCH) === 0));
      this.finishing = setTimeout(() => this.draw(1, passing), SKETCH_TIME);
    } else {
      this.draw(1, passing);
    }
    this.draw(0, this.marks);
    this.draw(2, (chosen.size > 0 || this.pointed ? this.marks : []).flatMap((mark) => {
      const color = mark.trial && (chosen.get(mark.trial) ?? (mark.trial.name === this.pointed?.name && "ink"));
      return color ? [{ ...mark, color, bold: true }] : [];
    }));
  }

  /** @param {number} layer @param {Mark[]} marks */
  draw(layer, marks) {
    const unchanged = alike(this.drawn[layer], marks);
    this.drawn[layer] = marks;
    if (unchanged) return;
    const [{ width, height }, target] = [this.size, this.canvases[layer]];
    const [columns, rows] = [width, height].map((size) => marks.length && Math.round((size + 2 * MARGIN) * devicePixelRatio));
    if (target.width !== columns || target.height !== rows) Object.assign(target, { width: columns, height: rows });
    const pen = target.getContext("2d");
    if (!pen || marks.length === 0) return;
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(MARGIN, MARGIN);
    const crowded = marks.length > 200;
    marks.forEach((mark, i) => {
      if (mark.color !== marks[i - 1]?.color || mark.bold !== marks[i - 1].bold) {
        pen.strokeStyle = pen.fillStyle = colorOf(mark.color);
        pen.globalAlpha = mark.bold ? 1 : crowded ? 0.45 : 0.8;
        // A line of one device pixel is drawn several times faster than a wider one.
        pen.lineWidth = mark.bold ? 2.25 : marks.length > 100 ? 1 / devicePixelRatio : 1.25;
      }
      // So is a square, which at this size looks the same as a dot.
      if (crowded && mark.shape === "dot" && !mark.bold) pen.fillRect(Math.round(mark.points[0] * width - 1.5), Math.round((1 - mark.points[1]) * height - 1.5), 3, 3);
      else trace(pen, mark, width, height, mark.bold ? 4.5 : crowded ? 2 : 3);
    });
  }

  /** Highlights and names the trial nearest to the pointer. @param {PointerEvent} [event] */
  point(event) {
    if (!event && !this.pointed) return;
    const box = this.element.getBoundingClientRect();
    let [nearest, least] = [/** @type {SheetTrial | null} */ (null), REACH];
    for (const mark of event ? this.marks : []) {
      if (!event || !mark.trial || this.scene?.matching?.has(mark.trial) === false) continue;
      const gap = distance(mark.points, event.clientX - box.left, box.bottom - event.clientY, box.width, box.height);
      if (gap <= least) [nearest, least] = [mark.trial, gap];
    }
    this.pointed = nearest;
    this.tip.hidden = !nearest;
    if (event && nearest && this.scene) {
      this.tip.textContent = this.scene.describe(nearest);
      this.tip.style.left = `${Math.max(4, Math.min(event.clientX + 14, innerWidth - this.tip.offsetWidth - 20))}px`;
      this.tip.style.top = `${Math.min(event.clientY + 14, innerHeight - this.tip.offsetHeight - 4)}px`;
    }
    this.paint();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Mark} mark @param {number} width @param {number} height @param {number} radius */
function trace(pen, { shape, points }, width, height, radius) {
  const [x, y] = [points[0] * width, (1 - points[1]) * height];
  pen.beginPath();
  if (shape === "dot" || shape === "ring") {
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  } else if (shape === "triangle") {
    const outward = points[1] > 0 ? -radius : radius;
    [[0, outward], [radius, -outward], [-radius, -outward]].forEach(([dx, dy]) => pen.lineTo(x + dx, y + dy));
  } else if (shape === "cross") {
    for (const slope of [-radius, radius]) {
      pen.moveTo(x - radius, y - slope);
      pen.lineTo(x + radius, y + slope);
    }
  } else {
    for (let i = 0; i < points.length; i += 2) {
      if (i === 0 || Number.isNaN(points[i - 1])) pen.moveTo(points[i] * width, (1 - points[i + 1]) * height);
      else pen.lineTo(points[i] * width, (1 - points[i + 1]) * height);
    }
  }
  if (shape === "dashes") pen.setLineDash([5, 4]);
  if (shape === "dot" || shape === "triangle") pen.fill();
  else pen.stroke();
  if (shape === "dashes") pen.setLineDash([]);
}

/** The pixels from x, y to the nearest segment. @param {ArrayLike<number>} points @param {number} x @param {number} y @param {number} width @param {number} height */
function distance(points, x, y, width, height) {
  let least = Infinity;
  for (let i = 0; i < points.length; i += 2) {
    const from = Math.max(0, i - 2);
    const [ax, ay] = [points[from] * width - x, points[from + 1] * height - y];
    const [dx, dy] = [points[i] * width - x - ax, points[i + 1] * height - y - ay];
    const along = Math.min(Math.max(-(ax * dx + ay * dy) / (dx * dx + dy * dy) || 0, 0), 1);
    const square = (ax + along * dx) ** 2 + (ay + along * dy) ** 2;
    if (square < least) least = square;
  }
  return Math.sqrt(least);
}
