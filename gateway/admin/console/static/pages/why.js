// Why is this message not consumed? The gateway's reasons come first, and then what each consumer's selector makes of it.

import { get } from "../api.js";
import { keyOf, targetOf } from "../parts/backlog.js";
import { explanationView } from "../parts/explanation.js";
import { loadSubject, pageAbout } from "../parts/header.js";
import { selectorPart } from "../parts/selector.js";
import { href } from "../route.js";
import { h } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { code, link, muted, notice, warnings } from "../ui/widgets.js";

const mostSelectors = 5;

/** @param {import("../route.js").Route["query"]} query */
export function whyPage(query) {
  const target = targetOf(query);
  return pageAbout(target, [
    selectorPart([["why", "Explain"], ["messages", "Show matches"]]),
    { key: `why ${keyOf(target)}`, render: (signal) => reasons(target, query, signal) },
  ]);
}

/** @param {Target} target @param {{id?: string, selector?: string}} query @param {AbortSignal} signal */
async function reasons(target, { id, selector }, signal) {
  const selectors = selector ? [selector] : await consumersSelectors(target, signal);
  /** @type {Explanation[]} */
  const explanations = [];
  for (const selector of selectors.length > 0 ? selectors.slice(0, mostSelectors) : [""]) {
    explanations.push(await get("explain", { ...target, id, selector }, signal));
  }
  const [{ notes = [], examined }] = explanations;
  const isUnexplained = notes.length === 0 && selectors.length === 0;
  return [
    id && h("p", {}, "About the message ", link(href("messages", { ...target, id }), code(id))),
    warnings(notes),
    isUnexplained && notice(examined > 0 ? "No pause or selector is in the way. The consumers have not got this far yet." : "No message is waiting.", "plain"),
    explanations.map((each) => each.selector && explanationView(selector ? "The selector" : "A consumer selects", each)),
    selectors.length > mostSelectors && muted(`Consumers have ${plural(selectors.length - mostSelectors, "more selector")}. Enter one above to explain it.`),
  ];
}

/** @param {Target} target @param {AbortSignal} signal */
async function consumersSelectors(target, signal) {
  const { detail } = await loadSubject(target, signal);
  return [...new Set(detail?.consumers.flatMap(({ selector }) => selector || []))];
}
