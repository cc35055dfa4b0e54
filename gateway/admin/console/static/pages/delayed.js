import { cancelDelayed } from "../dialogs/bulk.js";
import { targetOf } from "../parts/backlog.js";
import { browserPart } from "../parts/browser.js";
import { pageAbout } from "../parts/header.js";
import { selectorPart } from "../parts/selector.js";
import { button } from "../ui/widgets.js";

/** @param {import("../route.js").Route["query"]} query */
export function delayedPage(query) {
  return pageAbout(targetOf(query), [
    selectorPart([["delayed", "Filter"]]),
    browserPart({
      path: "delayed", query, empty: "No message is delayed.",
      actions: (scope) => [button(scope.id ? "Cancel this message" : scope.selector ? "Cancel all that match" : "Cancel all", () => cancelDelayed(scope), "small")],
    }),
  ]);
}
