import { request } from "../api.js";
import { confirm } from "../dialogs/dialog.js";
import { backlogColumns, badges, destinationLink, keyOf } from "../parts/backlog.js";
import { listPage } from "../parts/list.js";
import { href } from "../route.js";
import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { badge, button, code, link, muted } from "../ui/widgets.js";

/** @param {import("../route.js").Route["query"]} query */
export function subscriptionsPage(query) {
  return listPage("Subscriptions", {
    path: "subscriptions", query, key: subscriptionKey, columns: ({ time }) => subscriptionColumns(time),
    empty: "There are no durable or shared subscriptions.",
  });
}

/** @param {Subscription} row */
const targetOf = ({ name, client_id }) => ({ subscription: name, client_id });

/** @param {Subscription} row */
export const subscriptionKey = (row) => keyOf(targetOf(row));

/** @param {number} time @returns {import("../ui/table.js").Column<Subscription>[]} */
export function subscriptionColumns(time) {
  const common = backlogColumns(time, targetOf);
  return [
    { title: "Name", kind: "wide", cell: name },
    { title: "Takes", kind: "wide", cell: (row) => [row.topic, row.selector && h("div", {}, code(row.selector))] },
    common.depth, common.age, common.consumers, common.in, common.out,
    { title: "Actions", kind: "actions", cell: (row) => row.durable && button("Delete", () => remove(row), "small") },
  ];
}

/** @param {Subscription} row */
function name(row) {
  return [
    row.durable && !row.queue ? link(href("destination", targetOf(row)), row.name) : row.name,
    row.shared && badge("shared"),
    !row.durable && badge("not durable"),
    ...badges(row),
    row.client_id && h("div", {}, muted(`client ${row.client_id}`)),
    row.queue && h("div", {}, muted("into "), destinationLink(row.queue)),
  ];
}

/** @param {Subscription} row */
function remove(row) {
  const loss = row.queue ? `${row.queue} gets no more of the topic's messages.` : `Its backlog of ${plural(row.depth, "message")} goes with it.`;
  confirm(`Delete the subscription ${row.name}`, `${loss} This cannot be undone.`, "Delete", () => request("DELETE", "subscription", targetOf(row)));
}
