import { currentRoute, href, hrefWith } from "../route.js";
import { refresh } from "../screen.js";
import { h } from "../ui/dom.js";
import { form } from "../ui/widgets.js";
import { keyOf, targetOf } from "./backlog.js";

/**
 * A box for a selector. Each button takes it to a page, and the first is the default.
 * @param {[page: string, label: string][]} buttons
 * @returns {import("../screen.js").Part}
 */
export function selectorPart(buttons) {
  const { page: here, query } = currentRoute();
  const target = targetOf(query);

  /** @param {Record<string, string>} values */
  function submit({ page, selector }) {
    // A message that is being explained stays the subject.
    const next = page === "why" ? href(page, { ...query, selector: selector.trim() }) : href(page, { ...target, selector: selector.trim() });
    if (next === hrefWith({})) refresh();
    else location.hash = next;
  }
  const render = () => form(submit, { class: "toolbar" },
    h("input", {
      name: "selector", value: query.selector ?? "", class: "mono", "aria-label": "Selector",
      placeholder: "Selector, such as amount > 100", spellcheck: "false", autocapitalize: "off",
    }),
    buttons.map(([page, label]) => h("button", { name: "page", value: page }, label)));
  return { key: `selector ${here} ${keyOf(target)}`, render };
}
