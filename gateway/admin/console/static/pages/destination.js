// The overview of one destination or subscription.

import { destinationLink, figure, isTopic, plots, targetOf } from "../parts/backlog.js";
import { pageAbout } from "../parts/header.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { table } from "../ui/table.js";
import { badge, code, muted } from "../ui/widgets.js";
import { subscriptionColumns, subscriptionKey } from "./subscriptions.js";

const mostRows = 200;

/** @param {Target} query */
export function destinationPage(query) {
  const target = targetOf(query);
  return pageAbout(target, [], ({ backlog, detail, subscription }, trend) => [
    plots(trend),
    detail && isTopic(target) && section("Subscriptions", detail.subscriptions, subscriptionKey, subscriptionColumns(detail.time), "This topic has no named subscription."),
    detail && section("Consumers", detail.consumers, (row) => row.connection, consumerColumns, "No consumer is attached."),
    h("dl", { class: "facts" },
      subscription && [fact("Topic", code(subscription.topic)), fact("Selector", code(subscription.selector)), fact("Client ID", subscription.client_id)],
      detail && [fact("Backend", detail.destination.backend), fact("Dead letters go to", detail.dead_letter && destinationLink(detail.dead_letter))],
      fact("Sent", count(backlog.sent)),
      fact("Acknowledged", count(backlog.acknowledged)),
      fact("Redelivered", count(backlog.redelivered)),
      fact("Expired", count(backlog.expired))),
  ]);
}

/** @param {string} name @param {import("../ui/dom.js").Content} value */
const fact = (name, value) => value ? h("div", {}, h("dt", {}, name), h("dd", {}, value)) : null;

/**
 * @template Row
 * @param {string} label
 * @param {Row[]} rows
 * @param {(row: Row) => string} key
 * @param {import("../ui/table.js").Column<Row>[]} columns
 * @param {string} empty
 */
function section(label, rows, key, columns, empty) {
  return h("section", { class: "stack" },
    h("h2", {}, label, rows.length > mostRows && muted(` (the first ${mostRows} of ${count(rows.length)})`)),
    table({ label, rows: rows.slice(0, mostRows), key, columns, empty }));
}

/** @type {import("../ui/table.js").Column<Consumer>[]} */
const consumerColumns = [
  { title: "Client", kind: "wide", cell: client },
  { title: "User", cell: (row) => row.user },
  { title: "Selector", kind: "wide", cell: (row) => code(row.selector) },
  { title: "In flight", kind: "number", cell: (row) => figure(row.in_flight) },
  { title: "Prefetch", kind: "number", cell: (row) => (row.prefetch > 0 ? count(row.prefetch) : muted("any")) },
];

/** @param {Consumer} consumer */
function client({ client_id, address, exclusive, stands_by }) {
  return [
    client_id ?? address ?? muted("the gateway"),
    exclusive && badge("exclusive"),
    stands_by && h("div", {}, muted(`gets nothing now: ${stands_by}`)),
  ];
}
