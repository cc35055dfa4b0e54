// The small things that pages are made of.

import { h } from "./dom.js";

/** @typedef {import("./dom.js").Content} Content */

/** @param {string} label @param {(event: MouseEvent) => unknown} onclick @param {string} [kind] its classes: primary, danger, small */
export const button = (label, onclick, kind) => h("button", { type: "button", class: kind, onclick }, label);

/** @param {string} href @param {Content} label @param {string} [kind] its classes */
export const link = (href, label, kind) => h("a", { href, class: kind }, label);

/** @param {string} href @param {Content} label @param {boolean} isCurrent */
export const tabLink = (href, label, isCurrent) => h("a", { href, "aria-current": isCurrent && "page" }, label);

/** @param {Content} label @param {"good" | "warn" | "bad" | "plain"} tone */
export const badge = (label, tone = "plain") => h("span", { class: `badge ${tone}` }, label);

/** @param {Content} text @param {"good" | "warn" | "bad" | "plain"} tone */
export const notice = (text, tone = "warn") => h("p", { class: `notice ${tone}` }, text);

/** @param {string[]} [texts] */
export const warnings = (texts = []) => texts.map((text) => notice(sentence(text)));

/** Gives the gateway's messages a capital and a full stop. @param {string} text */
export const sentence = (text) => text.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");

/** @param {Content} text */
export const muted = (text) => h("span", { class: "muted" }, text);

/** @param {string | undefined} text */
export const code = (text) => text && h("code", {}, text);

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @param {Content} title @param {Content} [actions] */
export const heading = (title, actions) => h("div", { class: "heading" }, h("h1", {}, title), h("div", { class: "buttons" }, actions));

/** @param {[label: string, value: Content, isAlarming?: boolean][]} figures */
export function tiles(figures) {
  return h("dl", { class: "card tiles" }, figures.map(([label, value, isAlarming]) =>
    h("div", { class: isAlarming && "alarming" }, h("dt", {}, label), h("dd", {}, value))));
}

/**
 * @param {Content} position
 * @param {[label: string, href: string | false | undefined][]} steps those without a link are shown as disabled
 */
export function pager(position, steps) {
  /** The next page is read from its top. @param {{target: Element}} event */
  function onclick({ target }) {
    const part = target.closest(".part");
    if (part && part.getBoundingClientRect().top < 0) part.scrollIntoView();
  }
  return h("nav", { class: "pager", "aria-label": "Pages" }, muted(position), steps.some(([, href]) => href) &&
    steps.map(([label, href]) => h("a", { class: "button small", role: "link", href: href || false, "aria-disabled": !href && "true", onclick }, label)));
}

/**
 * @param {(values: Record<string, string>) => unknown} submit gets the values of the named controls
 * @param {import("./dom.js").Attributes} attributes
 * @param {...Content} content
 */
export function form(submit, attributes, ...content) {
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const values = new FormData(/** @type {HTMLFormElement} */ (event.target), event.submitter);
    submit(/** @type {Record<string, string>} */ (Object.fromEntries(values)));
  }
  return h("form", { ...attributes, onsubmit }, content.flat(2));
}
