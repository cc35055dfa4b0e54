import { h } from "./dom.js";

/** @typedef {import("./dom.js").Content} Content */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Content} cell
 * @property {string} [kind] its classes: number, wide (a line of its own on a phone), minor (hidden there) or actions
 * @property {{href: string, order?: "ascending" | "descending"}} [sort] order is set on the column that is sorted by
 */

/**
 * @template Row
 * @param {object} spec
 * @param {string} spec.label
 * @param {Row[]} spec.rows
 * @param {(row: Row) => string} spec.key
 * @param {Column<Row>[]} spec.columns
 * @param {Content} spec.empty
 */
export function table({ label, rows, key, columns, empty }) {
  if (rows.length === 0) return h("p", { class: "card empty" }, empty);
  const headings = columns.map(({ title, kind, sort }) =>
    h("th", { scope: "col", class: kind, "aria-sort": sort?.order }, sort ? h("a", { href: sort.href }, title) : h("span", {}, title)));
  const lines = rows.map((row) =>
    h("tr", { "data-key": key(row) }, columns.map(({ title, kind, cell }) => h("td", { class: kind, "data-title": title }, cell(row)))));
  return h("div", { class: "card scroller" },
    h("table", { "aria-label": label }, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, lines)));
}
