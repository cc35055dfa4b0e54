// The top of each page about one destination or subscription: its name, actions, figures and tabs.

import { ApiError, get, request } from "../api.js";
import { purge, redrive } from "../dialogs/bulk.js";
import { attempt } from "../dialogs/dialog.js";
import { send } from "../dialogs/send.js";
import { currentRoute, href } from "../route.js";
import { record } from "../samples.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { button, heading, tabLink, tiles, warnings } from "../ui/widgets.js";
import { badges, depth, isTopic, keyOf, oldest } from "./backlog.js";

/** @typedef {{backlog: Backlog, time: number, warnings?: string[], detail?: Detail, subscription?: Subscription}} Subject */

/**
 * @param {Target} target
 * @param {import("../screen.js").Part[]} parts what follows the header
 * @param {(subject: Subject, trend: import("../samples.js").Trend) => import("../ui/dom.js").Content} [more] is drawn with the header, from its data
 * @returns {import("../screen.js").Page}
 */
export function pageAbout(target, parts, more) {
  /** @param {AbortSignal} signal */
  async function render(signal) {
    const subject = await loadSubject(target, signal);
    const { backlog } = subject;
    const trend = record(keyOf(target), subject.time, backlog);
    return [
      heading([backlog.name, badges(backlog)], actions(target, backlog)),
      warnings(subject.warnings),
      tiles([
        ["Depth", depth(backlog), backlog.alert],
        ["Oldest", oldest(backlog)],
        ["Consumers", count(backlog.consumers)],
        ["In flight", count(backlog.in_flight)],
        ["Delayed", count(backlog.delayed)],
        ["Dead-lettered", count(backlog.dead_lettered)],
      ]),
      tabs(target),
      more && h("div", { class: "stack" }, more(subject, trend)),
    ];
  }
  return { title: target.destination ?? target.subscription ?? "", parts: [{ key: keyOf(target), live: true, render }, ...parts] };
}

/** @param {Target} target @param {AbortSignal} signal @returns {Promise<Subject>} */
export async function loadSubject(target, signal) {
  if (!target.subscription) {
    /** @type {Detail} */
    const detail = await get("destination", target, signal);
    return { backlog: detail.destination, time: detail.time, warnings: detail.warnings, detail };
  }
  /** @type {List<Subscription>} */
  const { items, time, warnings } = await get("subscriptions", { search: target.subscription }, signal);
  const subscription = items.find(({ name, client_id }) => name === target.subscription && client_id === target.client_id);
  if (!subscription) throw new ApiError(404, { error: `there is no subscription "${target.subscription}"` });
  return { backlog: subscription, time, warnings, subscription };
}

/** @param {Target} target @param {Backlog} backlog */
function actions(target, { paused, holds_dead_letters }) {
  const toggle = paused ? "Resume" : "Pause";
  const sendButton = target.destination && button("Send", () => send(target.destination));
  if (isTopic(target)) return sendButton;
  return [
    holds_dead_letters && button("Redrive", () => redrive(target), "primary"),
    sendButton,
    button(toggle, () => attempt(toggle, request("POST", toggle.toLowerCase(), target))),
    button("Purge", () => purge(target)),
  ];
}

/** @param {Target} target */
function tabs(target) {
  /** @param {string} page @param {string} label */
  const tab = (page, label) => tabLink(href(page, target), label, page === currentRoute().page);
  return h("nav", { class: "tabs", "aria-label": "Views" },
    tab("destination", "Overview"),
    !isTopic(target) && [tab("messages", "Messages"), tab("why", "Why waiting?")],
    target.destination && tab("delayed", "Delayed"));
}
