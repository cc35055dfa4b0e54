// Indents JSON token by token. Parsing and printing it would round big numbers, reorder keys and drop repeated ones.

import { h } from "./dom.js";

const token = /"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:)?|\{\s*\}|\[\s*\]|[{}[\],]|[^\s{}[\],]+/g;
const deepestIndent = 32;

/** @param {string} text */
export function isJSON(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} text valid JSON */
export function formatJSON(text) {
  let depth = 0;
  const newline = () => "\n" + "  ".repeat(Math.min(depth, deepestIndent));
  return Array.from(text.matchAll(token), ([word]) => {
    if (word === "{" || word === "[") {
      depth++;
      return word + newline();
    }
    if (word === "}" || word === "]") {
      depth--;
      return newline() + word;
    }
    if (word === ",") return word + newline();
    if (word.endsWith(":")) return `${word.slice(0, -1).trimEnd()}: `;
    return h("span", { class: word.startsWith('"') ? "json-string" : "json-literal" }, word);
  });
}
