// Updates what is on screen in place, so that focus, selected text, typing and scrolling outlast a refresh.

import { h } from "./dom.js";

const handlers = ["onclick", "oninput", "onchange", "onsubmit"];

/**
 * Makes the children of parent look like content. Elements that have a data-key are matched by it, others by position.
 * A handler may end up on an older element, so it must find its element through the event.
 * @param {Element} parent
 * @param {import("./dom.js").Content} content
 */
export function patch(parent, content) {
  patchChildren(parent, h("div", {}, content));
}

/** @param {Element} shown @param {Element} wanted */
function patchChildren(shown, wanted) {
  const spare = Map.groupBy([...shown.childNodes], identity);
  const children = [...wanted.childNodes].map((child) => {
    const match = spare.get(identity(child))?.shift();
    if (match) patchNode(match, child);
    return match ?? child;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  arrange(shown, children);
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.nodeName} ${node.getAttribute("data-key")}` : node.nodeName;
}

/** @param {Node} shown @param {Node} wanted */
function patchNode(shown, wanted) {
  if (shown instanceof Element && wanted instanceof Element) {
    patchAttributes(shown, wanted);
    patchChildren(shown, wanted);
  } else if (shown.nodeValue !== wanted.nodeValue) {
    shown.nodeValue = wanted.nodeValue;
  }
}

/** What the user has opened stays open. @param {Element} shown @param {Element} wanted */
function patchAttributes(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) === value) continue;
    shown.setAttribute(name, value);
    if (name === "value" && shown instanceof HTMLInputElement) shown.value = value;
  }
  for (const name of handlers) Reflect.set(shown, name, Reflect.get(wanted, name));
}

/**
 * A node that is moved loses focus and selection, so the others move around it.
 * @param {Element} parent
 * @param {ChildNode[]} children
 */
function arrange(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || isInUse(child)) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {Node} node */
function isInUse(node) {
  return node.contains(document.activeElement) || node.contains(getSelection()?.anchorNode ?? null);
}
