import { ApiError, hasStatus } from "../api.js";
import { currentRoute, hrefWith } from "../route.js";
import { h } from "./dom.js";
import { link, sentence } from "./widgets.js";

/** Says what went wrong. @param {unknown} error */
export function failure(error) {
  return h("div", { class: "notice bad", role: "alert" },
    hasStatus(error, 403) && h("b", {}, "You do not have the right. "),
    sentence(error instanceof Error ? error.message : String(error)),
    error instanceof ApiError && advice(error));
}

/** @param {ApiError} error */
function advice({ position, suggestion }) {
  const { selector, destination } = currentRoute().query;
  if (position && selector) {
    const letters = [...selector, " "];
    return h("pre", {}, letters.slice(0, position - 1).join(""), h("mark", {}, letters[position - 1]), letters.slice(position).join(""));
  }
  return suggestion && destination && [" ", link(hrefWith({ destination: suggestion }), "Go there")];
}
