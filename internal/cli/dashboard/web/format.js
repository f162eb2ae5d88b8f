export const DASH = "–";

/** Rounds a number, but not the whole part of one of an everyday size. @param {number | null | undefined} value */
export function number(value, digits = 5) {
  if (value === null || value === undefined) return DASH;
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) return Number(value.toPrecision(digits)).toExponential().replace("e+", "e");
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The seconds from one time to another, or to now. @param {string | undefined} start @param {string} [end] */
export function elapsed(start, end) {
  return start ? Math.max(0, ((end ? Date.parse(end) : Date.now()) - Date.parse(start)) / 1000) : null;
}

/** @param {number | null} seconds */
export function duration(seconds) {
  if (seconds === null) return DASH;
  const [s, m, h] = [1, 60, 3600].map((unit) => Math.floor(seconds / unit));
  if (m < 1) return `${s}s`;
  if (h < 1) return `${m}m ${s % 60}s`;
  return h < 48 ? `${h}h ${m % 60}m` : `${Math.floor(h / 24)}d ${h % 24}h`;
}

/** @param {string} time */
export function ago(time) {
  return `${duration(elapsed(time)).split(" ")[0]} ago`;
}

/** Writes SUBMISSION_FAILED and EarlyStopped as people would. @param {string} state */
export function words(state) {
  const text = state.replace(/([a-z])([A-Z])|_/g, "$1 $2").toLowerCase();
  return /^OOM/.test(state) ? state : text.charAt(0).toUpperCase() + text.slice(1);
}

/** Shortens a text in its middle, since names and paths often differ only at their end. @param {string} text @param {number} width */
export function shorten(text, width) {
  const letters = [...text];
  const head = Math.floor((width - 1) / 2);
  return letters.length > width ? `${letters.slice(0, head).join("")}…${letters.slice(head + 1 - width).join("")}` : text;
}

/** Makes a function remember its result for each object. @template {object} K @template V @param {(key: K) => V} compute */
export function once(compute) {
  /** @type {WeakMap<K, V>} */
  const results = new WeakMap();
  return (/** @type {K} */ key) => {
    const result = results.get(key) ?? compute(key);
    results.set(key, result);
    return result;
  };
}
