// What is piling up?

import { get } from "../api.js";
import { redrive } from "../dialogs/bulk.js";
import { send } from "../dialogs/send.js";
import { backlogColumns, badges, depth, destinationLink, figure, isTopic, oldest, plots, whyLink } from "../parts/backlog.js";
import { listParts } from "../parts/list.js";
import { hrefWith } from "../route.js";
import { record } from "../samples.js";
import { count } from "../ui/format.js";
import { button, heading, notice, tiles } from "../ui/widgets.js";

/** @param {import("../route.js").Route["query"]} query @returns {import("../screen.js").Page} */
export function destinationsPage(query) {
  const { sort = "depth" } = query;
  const list = listParts({
    path: "destinations", query, sort, key: (row) => row.name,
    columns: (/** @type {List<Destination>} */ { time }) => columns(time, sort),
    empty: "There are no destinations yet. One appears when a client first uses it.",
  });
  return { title: "Destinations", parts: [{ key: "summary", live: true, render: summary }, ...list] };
}

/** @param {AbortSignal} signal */
async function summary(signal) {
  /** @type {Summary} */
  const totals = await get("summary", {}, signal);
  return [
    heading("Destinations", button("Send", () => send())),
    totals.backends.map(({ name, up, error }) => !up && notice([`The backend ${name} is down. `, error], "bad")),
    tiles([
      ["Depth", depth(totals)],
      ["Oldest", oldest(totals)],
      ["Backlog alerts", count(totals.alerts), totals.alerts > 0],
      ["Delayed", count(totals.delayed)],
      ["Consumers", count(totals.consumers)],
      ["Connections", count(totals.connections)],
    ]),
    plots(record("summary", totals.time, totals)),
  ];
}

/** @param {number} time @param {string} sorted @returns {import("../ui/table.js").Column<Destination>[]} */
function columns(time, sorted) {
  const common = backlogColumns(time, (/** @type {Destination} */ row) => ({ destination: row.name }));
  /** @param {string} sort @param {"ascending" | "descending"} order */
  const by = (sort, order = "descending") => ({ href: hrefWith({ sort, offset: 0 }), order: sort === sorted ? order : undefined });
  return [
    { title: "Name", kind: "wide", sort: by("name", "ascending"), cell: (row) => [destinationLink(row.name), badges(row)] },
    { ...common.depth, sort: by("depth") },
    { ...common.age, sort: by("age") },
    { ...common.consumers, sort: by("consumers") },
    { title: "Delayed", kind: "number minor", sort: by("delayed"), cell: (row) => figure(row.delayed) },
    common.in,
    common.out,
    { title: "Actions", kind: "actions", cell: nextStep },
  ];
}

/** @param {Destination} row */
function nextStep({ name, depth, holds_dead_letters }) {
  const target = { destination: name };
  if (depth === 0 || isTopic(target)) return null;
  return holds_dead_letters ? button("Redrive", () => redrive(target), "small") : whyLink(target);
}
