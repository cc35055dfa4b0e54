// One message: a line that opens to its headers, properties and body.

import { h } from "../ui/dom.js";
import { moment, relative, size } from "../ui/format.js";
import { badge, muted } from "../ui/widgets.js";
import { bodyViewer, readable } from "./body.js";

const previewLength = 200;

/** @param {Message} message */
export function deadLetterReason({ properties = [] }) {
  return properties.find(({ name }) => name === "dead-letter-reason")?.value;
}

/**
 * @param {Message} message
 * @param {{isOpen?: boolean, actions?: import("../ui/dom.js").Content}} options
 */
export function messageCard(message, { isOpen, actions } = {}) {
  const { id, timestamp, delivery_time, state = "waiting", properties = [] } = message;
  const isDelayed = state === "delayed" || state === "repeating";
  const reason = deadLetterReason(message);
  return h("details", { "data-key": readable(id), open: isOpen },
    h("summary", {},
      muted(isDelayed && delivery_time ? `due ${relative(delivery_time)}` : timestamp ? moment(timestamp) : "no timestamp"),
      h("span", { class: "preview mono" }, preview(message)),
      state !== "waiting" && state !== "delayed" && badge(state.replaceAll("-", " ")),
      reason && badge(readable(reason), "warn"),
      muted(size(message.body_size ?? 0))),
    h("div", { class: "message" },
      h("div", { class: "stack" },
        pairs("Headers", headers(message)),
        properties.length > 0 && pairs("Properties", properties.map(({ name, type = "untyped", value }) =>
          [readable(name), [readable(value), type !== "untyped" && muted(` (${type})`)]]))),
      bodyViewer(message),
      h("div", { class: "buttons" }, actions)));
}

/** @param {Message} message */
function preview({ body }) {
  if (!body) return muted("no body");
  return typeof body === "string" ? body.slice(0, previewLength) : muted("binary");
}

/** @typedef {[name: string, value: import("../ui/dom.js").Content]} Pair */

/** @param {Message} m @returns {Pair[]} */
function headers(m) {
  /** @param {number | undefined} time */
  const when = (time) => time ? `${moment(time)} (${relative(time)})` : "";
  return /** @type {Pair[]} */ ([
    ["ID", readable(m.id)],
    ["Destination", m.destination],
    ["Sent", when(m.timestamp)],
    ["Due", m.delivery_time !== m.timestamp && when(m.delivery_time)],
    ["Expires", when(m.expiration)],
    ["Type", readable(m.type)],
    ["Correlation ID", readable(m.correlation_id)],
    ["Reply to", readable(m.reply_to)],
    ["Content type", readable(m.content_type)],
    ["Body kind", m.body_kind],
    ["Priority", String(m.priority)],
    ["Persistent", m.persistent ? "yes" : "no"],
    ["Deliveries", m.deliveries],
    ["Failures", m.failures],
    ["Next delivery", when(m.retry_at)],
  ]).filter(([, value]) => value);
}

/** @param {string} title @param {Pair[]} rows */
function pairs(title, rows) {
  return h("section", {}, h("h2", {}, title), h("dl", { class: "pairs" }, rows.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])));
}
