import { purge, redrive } from "../dialogs/bulk.js";
import { targetOf } from "../parts/backlog.js";
import { browserPart } from "../parts/browser.js";
import { pageAbout } from "../parts/header.js";
import { deadLetterReason } from "../parts/message.js";
import { selectorPart } from "../parts/selector.js";
import { button } from "../ui/widgets.js";

/** @param {import("../route.js").Route["query"]} query */
export function messagesPage(query) {
  return pageAbout(targetOf(query), [
    selectorPart([["messages", "Filter"], ["why", "Explain"]]),
    browserPart({ path: "messages", query, actions, empty: "No message is waiting." }),
  ]);
}

/** @param {import("../dialogs/bulk.js").Scope} scope @param {Message[]} messages */
function actions(scope, messages) {
  if (!scope.id && !scope.selector) return []; // the header has those for all
  const which = scope.id ? "this message" : "all that match";
  return [
    scope.destination && messages.some(deadLetterReason) && button(`Redrive ${which}`, () => redrive(scope), "small"),
    button(`Purge ${which}`, () => purge(scope), "small"),
  ];
}
