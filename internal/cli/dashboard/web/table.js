// A table that sorts and pages by the URL.

/** @import {Child} from "./dom.js" */
import { h } from "./dom.js";
import { DASH } from "./format.js";
import { empty } from "./parts.js";
import { view } from "./view.js";

const PAGE_SIZE = 25;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} id
 * @property {string} title
 * @property {(row: Row) => string | number | null | undefined} value Is what the column sorts by.
 * @property {(row: Row) => Child} [show]
 * @property {(row: Row) => string} [exact] Is what the column exports, if that is not its value.
 * @property {"number" | "prose" | "name"} [type]
 */

const collator = new Intl.Collator("en", { numeric: true });

/** Rows without a value come last in both directions. @template Row @param {Row[]} rows @param {Column<Row>[]} columns */
export function sorted(rows, columns, prefix = "") {
  const order = view.get(`${prefix}sort`);
  const column = columns.find(({ id }) => id === order.replace(/^-/, ""));
  if (!column) return rows;
  const direction = order.startsWith("-") ? -1 : 1;
  return rows
    .map((row) => ({ row, value: column.value(row) ?? null }))
    .sort(({ value: a }, { value: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return direction * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
    })
    .map(({ row }) => row);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {{label: string, key: (row: Row) => string, none: string, prefix?: string}} options A prefix keeps two tables' parameters apart.
 */
export function table(rows, columns, { label, key, none, prefix = "" }) {
  if (rows.length === 0) return empty(none);
  const [sort, pageParam] = [`${prefix}sort`, `${prefix}page`];
  const pages = Math.ceil(rows.length / PAGE_SIZE);
  const page = Math.min(Math.max(Math.trunc(Number(view.get(pageParam))) || 1, 1), pages);
  const first = (page - 1) * PAGE_SIZE;
  const shown = sorted(rows, columns, prefix).slice(first, first + PAGE_SIZE);

  /** @param {Column<Row>} column */
  const header = ({ id, title, type }) => {
    const at = [id, `-${id}`].indexOf(view.get(sort));
    return h(`th.${type ?? "plain"}`, { key: id, attrs: { scope: "col", "aria-sort": ["ascending", "descending"][at] } },
      h("button", { attrs: { title }, on: { click: () => view.set({ [sort]: [id, `-${id}`, ""][at + 1], [pageParam]: "" }) } }, title));
  };
  /** @param {Row} row @param {Column<Row>} column */
  const cell = (row, { value, show, exact, type }) =>
    h(`td.${type ?? "plain"}`, { attrs: { title: type === "prose" ? undefined : exact?.(row) } }, show ? show(row) : (value(row) ?? DASH));
  /** @param {string} text @param {number} to */
  const turn = (text, to) => h("button", {
    attrs: { "aria-disabled": String(to < 1 || to > pages) },
    on: { click: () => to >= 1 && to <= pages && view.set({ [pageParam]: String(to) }) },
  }, text);

  return h("div", {},
    h("div.scroll", { attrs: { tabindex: 0, role: "group", "aria-label": label } }, h("table", {},
      h("thead", {}, h("tr", {}, columns.map(header))),
      h("tbody", {}, shown.map((row) => h("tr", { key: key(row) }, columns.map((column) => cell(row, column))))))),
    pages > 1 && h("footer.pager", {}, `${first + 1} to ${first + shown.length} of ${rows.length.toLocaleString("en")}`, turn("Previous", page - 1), turn("Next", page + 1)));
}

/** Saves exact values. As in `usher trials -o csv`, a formula gets an apostrophe. @template Row @param {string} file @param {Row[]} rows @param {Column<Row>[]} columns */
export function saveCSV(file, rows, columns) {
  /** @param {string} text */
  const field = (text) => {
    const safe = /^[\s\p{Z}\p{C}]*[-+=@－＋＝＠]/u.test(text) && !/^[-+]?[\d.]+(e[-+]?\d+)?$/i.test(text) ? `'${text}` : text;
    return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  const records = [columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ exact, value }) => exact?.(row) ?? String(value(row) ?? "")))];
  const anchor = document.createElement("a");
  anchor.download = file;
  anchor.href = URL.createObjectURL(new Blob(records.map((record) => `${record.map(field).join(",")}\n`), { type: "text/csv" }));
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}
