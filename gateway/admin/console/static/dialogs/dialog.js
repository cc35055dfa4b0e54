import { refresh } from "../screen.js";
import { h } from "../ui/dom.js";
import { failure } from "../ui/failure.js";
import { patch } from "../ui/patch.js";
import { button, form } from "../ui/widgets.js";

/** @typedef {import("../ui/dom.js").Content} Content */
/** @typedef {{label: string, kind: string, run: (values: Record<string, string>) => Promise<unknown>}} Offer */

/** A modal form, with a status below its fields and at most one action on offer. Closing it refreshes the page. */
export class Dialog {
  #status = h("div", { role: "status", class: "stack" });
  #dismiss = button("Close", () => this.close());
  #submit = h("button", { hidden: true });
  #closed = new AbortController();
  #element;
  /** @type {Offer | undefined} */
  #offer;

  /** @param {string} title @param {Content} [fields] */
  constructor(title, fields) {
    this.#element = h("dialog", { "aria-label": title, onclose: () => this.#remove() },
      form((values) => this.#accept(values), { class: "stack" },
        h("h2", {}, title), fields, this.#status, h("div", { class: "buttons" }, this.#dismiss, this.#submit)));
    document.body.append(this.#element);
    this.#element.showModal();
    addEventListener("hashchange", () => this.close(), { signal: this.signal });
  }

  /** It is aborted when the dialog closes. */
  get signal() {
    return this.#closed.signal;
  }

  /** @param {Content} status */
  say(status) {
    patch(this.#status, status);
  }

  /** @param {Offer | undefined} offer @param {string} dismiss the label of the button that closes */
  offer(offer, dismiss = offer ? "Cancel" : "Close") {
    if (!offer && document.activeElement === this.#submit) this.#dismiss.focus();
    this.#offer = offer;
    Object.assign(this.#submit, { hidden: !offer, textContent: offer?.label, className: offer?.kind });
    this.#dismiss.textContent = dismiss;
  }

  /** Keeps the fields as they are from now on. */
  freeze() {
    for (const input of this.#element.querySelectorAll("input")) input.readOnly = true;
  }

  close() {
    this.#element.close();
  }

  /** @param {Record<string, string>} values */
  async #accept(values) {
    if (this.#submit.ariaDisabled) return; // a double click acts once
    this.#submit.ariaDisabled = "true";
    await this.#offer?.run(values).catch((error) => this.say(failure(error)));
    this.#submit.ariaDisabled = null;
  }

  #remove() {
    this.#closed.abort();
    this.#element.remove();
    refresh();
  }
}

/**
 * Asks before something that cannot be undone.
 * @param {string} title
 * @param {string} consequence
 * @param {string} label
 * @param {() => Promise<unknown>} act
 */
export function confirm(title, consequence, label, act) {
  const dialog = new Dialog(title, h("p", {}, consequence));
  dialog.offer({ label, kind: "danger", run: () => act().then(() => dialog.close()) });
}

/** Acts at once, and opens a dialog only to show an error. @param {string} title @param {Promise<unknown>} action */
export function attempt(title, action) {
  action.then(refresh, (error) => new Dialog(title).say(failure(error)));
}
