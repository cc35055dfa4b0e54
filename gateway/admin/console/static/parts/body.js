// A message's body, as JSON, text or hex.

import { attempt } from "../dialogs/dialog.js";
import { h } from "../ui/dom.js";
import { size } from "../ui/format.js";
import { hexDump } from "../ui/hex.js";
import { formatJSON, isJSON } from "../ui/json.js";
import { patch } from "../ui/patch.js";
import { muted } from "../ui/widgets.js";

/** @param {ApiText} text */
function bytesOf(text = "") {
  return typeof text === "string" ? new TextEncoder().encode(text) : Uint8Array.from(atob(text.base64), (letter) => letter.charCodeAt(0));
}

/** Bytes that are not UTF-8 become replacement characters. @param {ApiText} [text] */
export const readable = (text = "") => (typeof text === "string" ? text : new TextDecoder().decode(bytesOf(text)));

/** @param {Message} message */
export function bodyViewer(message) {
  const { body } = message;
  if (!body) return h("section", {}, h("h2", {}, "Body"), muted("This message has an empty body."));
  const forms = typeof body !== "string" ? ["Hex", "Text"] : isJSON(body) ? ["JSON", "Text", "Hex"] : ["Text", "Hex"];

  /** @param {string} shown @returns {import("../ui/dom.js").Content} */
  const view = (shown) => [
    h("div", { class: "toolbar" }, h("h2", {}, "Body"),
      h("div", { class: "switch", role: "group", "aria-label": "Show the body as" }, forms.map((form) =>
        h("button", { type: "button", "aria-pressed": String(form === shown), onclick: ({ target }) => patch(target.closest("section"), view(form)) }, form)))),
    h("pre", { class: shown === "Hex" ? "body hex" : "body", tabindex: 0 },
      shown === "Hex" ? hexDump(bytesOf(body)) : shown === "JSON" ? formatJSON(readable(body)) : readable(body)),
    message.truncated && muted(`These are the first ${size(bytesOf(body).length)} of ${size(message.body_size ?? 0)}.`),
  ];
  return h("section", {}, view(forms[0]));
}

/** Saves the body as a file of no particular type, so that no browser runs it. @param {Promise<Message | undefined>} loading */
export function download(loading) {
  attempt("Download body", loading.then((message) => {
    if (!message) throw new Error("this message is not here any more");
    const url = URL.createObjectURL(new Blob([bytesOf(message.body)], { type: "application/octet-stream" }));
    h("a", { href: url, download: "body.bin" }).click();
    URL.revokeObjectURL(url);
  }));
}
