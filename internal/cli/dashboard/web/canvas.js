// Draws trials as lines and dots, on canvases because thousands of elements would be too slow to brush.

/** @import {SheetTrial} from "../api" */
import { h } from "./dom.js";

/**
 * @typedef {object} Mark
 * @property {SheetTrial | null} trial Is null for a guide, which no filter hides.
 * @property {"line" | "dot" | "ring" | "cross" | "dashes"} shape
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
const MARGIN = 28;
const REACH = 10;

/** @type {WeakMap<Element, Layers>} */
const layersOf = new WeakMap();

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
  for (const element of document.querySelectorAll(".layers")) layersOf.get(element)?.resize(element.getBoundingClientRect());
});

/** The lowest layer has all marks, and only fades under a filter. So a brush draws just the marks that match. */
class Layers {
  /** @type {Mark[]} */ marks = [];
  /** @type {Scene | undefined} */ scene;
  /** @type {Mark[][]} What each canvas holds. */ drawn = [];
  /** @type {SheetTrial | null} */ pointed = null;
  size = { width: 0, height: 0 };
  visible = false;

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
    this.draw(0, this.marks);
    this.draw(1, matching ? this.marks.filter(({ trial }) => !trial || matching.has(trial)) : []);
    this.draw(2, this.marks.flatMap((mark) => {
      const color = mark.trial && (chosen.get(mark.trial) ?? (mark.trial.name === this.pointed?.name && "ink"));
      return color ? [{ ...mark, color, bold: true }] : [];
    }));
  }

  /** @param {number} layer @param {Mark[]} marks */
  draw(layer, marks) {
    const before = this.drawn[layer];
    if (before?.length === marks.length && marks.every((mark, i) => mark.points === before[i].points && mark.color === before[i].color)) return;
    this.drawn[layer] = marks;
    const [{ width, height }, target] = [this.size, this.canvases[layer]];
    target.width = marks.length && Math.round((width + 2 * MARGIN) * devicePixelRatio);
    target.height = marks.length && Math.round((height + 2 * MARGIN) * devicePixelRatio);
    const pen = target.getContext("2d");
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(MARGIN, MARGIN);
    const style = getComputedStyle(this.element);
    const colors = new Map([...new Set(marks.map(({ color }) => color))].map((name) => [name, style.getPropertyValue(`--${name}`)]));
    const crowded = marks.length > 300;
    for (const mark of marks) {
      pen.strokeStyle = pen.fillStyle = colors.get(mark.color) ?? "";
      pen.globalAlpha = mark.bold ? 1 : crowded ? 0.45 : 0.8;
      // A line of one device pixel is drawn several times faster than a wider one.
      pen.lineWidth = mark.bold ? 2.25 : marks.length > 100 ? 1 / devicePixelRatio : 1.25;
      trace(pen, mark, width, height, mark.bold ? 4.5 : crowded ? 2 : 3);
    }
  }

  /** Highlights and names the trial nearest to the pointer. @param {PointerEvent} [event] */
  point(event) {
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
  if (shape === "dot") pen.fill();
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
