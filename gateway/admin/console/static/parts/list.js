// A list that the gateway searches and pages, so that its length does not matter here.

import { get } from "../api.js";
import { hrefWith } from "../route.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { table } from "../ui/table.js";
import { heading, link, pager, warnings } from "../ui/widgets.js";

const pageSize = 50;
const typingPause = 200;

/**
 * @template Row
 * @typedef {object} ListSpec
 * @property {string} path in the API, which is also the rows' name
 * @property {import("../route.js").Route["query"]} query
 * @property {(row: Row) => string} key
 * @property {(list: List<Row>) => import("../ui/table.js").Column<Row>[]} columns
 * @property {string} empty
 * @property {string} [sort]
 */

/** @template Row @param {string} title @param {ListSpec<Row>} spec @returns {import("../screen.js").Page} */
export function listPage(title, spec) {
  return { title, parts: [{ key: title, render: () => heading(title) }, ...listParts(spec)] };
}

/** @template Row @param {ListSpec<Row>} spec @returns {import("../screen.js").Part[]} */
export function listParts(spec) {
  return [
    { key: `search ${spec.path}`, render: () => searchBox(spec.path, spec.query.search) },
    { key: `list ${spec.path}`, live: true, render: (signal) => rows(spec, signal) },
  ];
}

/** @param {string} what @param {string} value */
function searchBox(what, value = "") {
  let timer = 0;
  /** @param {{target: HTMLInputElement}} event */
  function oninput({ target }) {
    clearTimeout(timer);
    // One entry in the history serves for the whole search.
    timer = setTimeout(() => target.isConnected && location.replace(hrefWith({ search: target.value, offset: 0 })), typingPause);
  }
  const label = `Search ${what}`;
  return h("input", { type: "search", name: "search", value, placeholder: label, "aria-label": label, spellcheck: "false", autocomplete: "off", oninput });
}

/** @template Row @param {ListSpec<Row>} spec @param {AbortSignal} signal */
async function rows({ path, query: { search, ...query }, sort, key, columns, empty }, signal) {
  const offset = Number(query.offset ?? 0);
  /** @type {List<Row>} */
  const list = await get(path, { search, sort, offset, limit: pageSize }, signal);
  const end = offset + list.items.length;
  const pastTheEnd = ["The list is shorter now. ", link(hrefWith({ offset: 0 }), "Go to its start")];
  const nothing = list.total > 0 ? pastTheEnd : search ? `No ${path} match “${search}”.` : empty;
  return [
    warnings(list.warnings),
    table({ label: path, rows: list.items, key, columns: columns(list), empty: nothing }),
    end > offset && pager(`${count(offset + 1)}–${count(end)} of ${count(list.total)}`, [
      ["Previous", offset > 0 && hrefWith({ offset: Math.max(0, offset - pageSize) })],
      ["Next", end < list.total && hrefWith({ offset: end })],
    ]),
  ];
}
