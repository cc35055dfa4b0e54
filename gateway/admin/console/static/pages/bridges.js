import { figure } from "../parts/backlog.js";
import { listPage } from "../parts/list.js";
import { h } from "../ui/dom.js";
import { duration, relative } from "../ui/format.js";
import { badge, muted } from "../ui/widgets.js";

/** @param {import("../route.js").Route["query"]} query */
export function bridgesPage(query) {
  return listPage("Bridges", {
    path: "bridges", query, key: (row) => row.name, columns: () => columns,
    empty: "There are no bridges. They are set up under bridges in bridge.yaml.",
  });
}

/** @type {Record<string, "good" | "warn" | "bad" | undefined>} */
const tones = { running: "good", connecting: "warn", waiting: "warn", interrupted: "bad" };

/** @type {import("../ui/table.js").Column<Bridge>[]} */
const columns = [
  { title: "Name", kind: "wide", cell: (row) => [row.name, badge(row.state, tones[row.state]), h("div", {}, muted([`for ${duration((Date.now() - row.since) / 1000)}`, row.member && ` at ${row.member}`]))] },
  { title: "Route", kind: "wide", cell: (row) => [row.from, h("div", {}, muted("to "), row.to)] },
  { title: "Moved", kind: "number", cell: (row) => figure(row.moved) },
  { title: "Dead-lettered", kind: "number", cell: (row) => figure(row.dead_lettered) },
  { title: "Last error", kind: "wide", cell: (row) => [row.error, row.error_time && h("div", {}, muted(relative(row.error_time)))] },
];
