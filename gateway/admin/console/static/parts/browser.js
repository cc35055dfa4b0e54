// Pages through waiting or delayed messages. It is not polled: reading messages is real work for a backend.

import { get } from "../api.js";
import { href, hrefWith } from "../route.js";
import { refresh } from "../screen.js";
import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { button, link, pager } from "../ui/widgets.js";
import { keyOf, targetOf } from "./backlog.js";
import { download } from "./body.js";
import { messageCard } from "./message.js";

const pageSize = 25;
const bodyInList = 4 * 1024;
const bodyAlone = 256 * 1024;

/** A cursor leads only forward, so this has the link back from each page. @type {Map<string, string>} */
const previousPages = new Map();

/** @typedef {import("../dialogs/bulk.js").Scope} Scope */

/**
 * @typedef {object} BrowserSpec
 * @property {"messages" | "delayed"} path both the page's and the API's
 * @property {import("../route.js").Route["query"]} query
 * @property {(scope: Scope, messages: Message[]) => import("../ui/dom.js").Leaf[]} actions for one message, or for all that match
 * @property {string} empty
 */

/** @param {BrowserSpec} spec @returns {import("../screen.js").Part} */
export function browserPart(spec) {
  return { key: `${spec.path} ${keyOf(targetOf(spec.query))}`, render: (signal) => render(spec, signal) };
}

/** @param {BrowserSpec} spec @param {AbortSignal} signal */
async function render(spec, signal) {
  const { selector, id, after } = spec.query;
  const target = targetOf(spec.query);
  const wanted = id ? { limit: 1, max_body: bodyAlone } : { limit: pageSize, max_body: bodyInList };
  const { messages, next } = await firstWithMessages(spec.path, { ...target, ...wanted, selector, id, after }, signal);
  const nothing = id ? "This message is not here any more." : after ? "There are no more messages." : selector ? "No message matches this selector." : spec.empty;
  const list = messages.length > 0
    ? h("div", { class: "card messages" }, messages.map((message) => card(spec, message)))
    : h("p", { class: "card empty" }, nothing);
  if (id) return [h("p", {}, link(href(spec.path, target), "← All messages")), list];

  const previous = previousPages.get(hrefWith({}));
  const nextPage = next && hrefWith({ after: next });
  if (nextPage) previousPages.set(nextPage, hrefWith({}));
  return [
    h("div", { class: "toolbar" },
      h("div", { class: "buttons" }, button("Refresh", refresh, "small"), messages.length > 0 && spec.actions({ ...target, selector }, messages)),
      pager(after || next ? `${messages.length} shown` : plural(messages.length, "message"), [
        previous || !after ? ["Previous", previous] : ["First", hrefWith({ after: "" })],
        ["Next", nextPage],
      ])),
    list,
  ];
}

/**
 * The gateway bounds the work of one request, so a page may be empty though more follows.
 * @param {string} path
 * @param {import("../route.js").Query} query
 * @param {AbortSignal} [signal]
 */
async function firstWithMessages(path, query, signal) {
  /** @type {Messages} */
  let page = await get(path, query, signal);
  while (page.messages.length === 0 && page.next) page = await get(path, { ...query, after: page.next }, signal);
  return page;
}

/** @param {BrowserSpec} spec @param {Message} message */
function card({ path, query, actions }, message) {
  // Without an id in the query, an action would take all messages.
  const id = typeof message.id === "string" && message.id;
  if (!id) return messageCard(message);
  const scope = { ...targetOf(query), id };
  const place = { ...scope, after: query.after };
  const loadWhole = async () => (await firstWithMessages(path, { ...place, limit: 1 })).messages[0];
  return messageCard(message, {
    isOpen: Boolean(query.id),
    actions: [
      path === "messages" && link(href("why", scope), "Why waiting?", "button small"),
      !query.id && link(href(path, place), "Open alone", "button small"),
      button("Download body", () => download(message.truncated ? loadWhole() : Promise.resolve(message)), "small"),
      ...actions(scope, [message]),
    ],
  });
}
