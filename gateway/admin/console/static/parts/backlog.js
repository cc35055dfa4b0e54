// What destinations and subscriptions have in common: messages wait in both.

import { href } from "../route.js";
import { record } from "../samples.js";
import { h } from "../ui/dom.js";
import { compact, count, duration } from "../ui/format.js";
import { plot } from "../ui/plot.js";
import { badge, link, muted } from "../ui/widgets.js";

/** @param {Target} query @returns {Target} */
export function targetOf({ destination, subscription, client_id }) {
  return subscription ? { subscription, client_id } : { destination };
}

/** Its messages wait in its subscriptions. @param {Target} target */
export const isTopic = ({ destination = "" }) => /^\/(temp-)?topic\//.test(destination);

/** @param {Target} target */
export const keyOf = (target) => href("", target);

/** @param {string} name */
export const destinationLink = (name) => link(href("destination", { destination: name }), name);

/** @param {Backlog} backlog */
export function badges({ alert, paused, holds_dead_letters, depth }) {
  return [
    alert && badge("backlog alert", "bad"),
    paused && badge("paused", "warn"),
    holds_dead_letters && badge("dead letters", depth > 0 ? "warn" : "plain"),
  ];
}

/** @param {Counts & {estimated?: boolean}} counts */
export const depth = ({ depth, estimated }) => (estimated ? "≤ " : "") + count(depth);

/** @param {Counts} counts */
export const oldest = ({ oldest_age }) => (oldest_age > 0 ? duration(oldest_age / 1000) : muted("–"));

/** Lets the figures that are not zero stand out. @param {number | undefined} n */
export const figure = (n, format = count) => (n ? format(n) : muted(n ?? "–"));

/**
 * @template {Backlog} Row
 * @param {number} time when the rows were read
 * @param {(row: Row) => Target} target
 * @returns {Record<"depth" | "age" | "consumers" | "in" | "out", import("../ui/table.js").Column<Row>>}
 */
export function backlogColumns(time, target) {
  /** @param {Row} row @param {"in" | "out"} direction */
  const rate = (row, direction) => figure(record(keyOf(target(row)), time, row)[direction].at(-1), compact);
  return {
    depth: { title: "Depth", kind: "number", cell: (row) => (row.depth > 0 ? h("b", {}, depth(row)) : muted(0)) },
    age: { title: "Oldest", kind: "number", cell: oldest },
    consumers: { title: "Consumers", kind: "number", cell: (row) => figure(row.consumers) },
    in: { title: "In/s", kind: "number minor", cell: (row) => rate(row, "in") },
    out: { title: "Out/s", kind: "number minor", cell: (row) => rate(row, "out") },
  };
}

/** @param {Target} target */
export const whyLink = (target) => link(href("why", target), "Why waiting?", "button small");

/** @param {import("../samples.js").Trend} trend */
export function plots(trend) {
  return h("div", { class: "plots" },
    plot("Depth", trend.times, [{ label: "now", values: trend.depth }]),
    plot("Messages a second", trend.times.slice(1), [{ label: "in", values: trend.in }, { label: "out", values: trend.out }]));
}
