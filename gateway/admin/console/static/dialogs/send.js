import { request } from "../api.js";
import { h } from "../ui/dom.js";
import { code, field, notice } from "../ui/widgets.js";
import { Dialog } from "./dialog.js";

/** The dialog stays open after a send, for the next one. @param {string} [destination] */
export function send(destination) {
  const plain = { spellcheck: "false", autocapitalize: "off" };
  const dialog = new Dialog("Send a message", [
    field("Destination", h("input", { ...plain, name: "destination", value: destination, placeholder: "/queue/orders", required: true })),
    field("Body", h("textarea", { ...plain, name: "body", rows: 6, autofocus: Boolean(destination) })),
    field("Properties, one on each line", h("textarea", { ...plain, name: "properties", rows: 2, placeholder: "region:EU" })),
    h("div", { class: "fields" },
      field("Content type", h("input", { ...plain, name: "content_type", placeholder: "text/plain" })),
      field("Type", h("input", { ...plain, name: "type" })),
      field("Correlation ID", h("input", { ...plain, name: "correlation_id" })),
      field("Reply to", h("input", { ...plain, name: "reply_to" })),
      field("Priority", h("input", { name: "priority", type: "number", min: 0, max: 9, value: 4, required: true })),
      field("Delay in seconds", h("input", { name: "delay", type: "number", min: 0, placeholder: "0" }))),
  ]);

  /** @param {Record<string, string>} values */
  async function run({ destination, delay, body, properties, priority, ...headers }) {
    dialog.say(h("p", {}, "Sending…"));
    const given = Object.fromEntries(Object.entries(headers).filter(([, value]) => value));
    const message = { ...given, body, priority: Number(priority), properties: parseProperties(properties) };
    const answer = await request("POST", "messages", { destination, delay: 1000 * Number(delay) }, { body: message });
    dialog.say(notice(["Sent as ", code((await answer.json()).id)], "good"));
  }
  dialog.offer({ label: "Send", kind: "primary", run }, "Close");
}

/** @param {string} text */
function parseProperties(text) {
  return text.split("\n").filter((line) => line.trim()).map((line) => {
    const [, name, value] = /^([^:]+):(.*)$/.exec(line) ?? [];
    if (!name) throw new Error(`the property "${line}" must be written as name:value`);
    return { name: name.trim(), value: value.trim() };
  });
}
