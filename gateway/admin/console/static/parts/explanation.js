// What a selector makes of the waiting messages, term by term.

import { h } from "../ui/dom.js";
import { count, plural } from "../ui/format.js";
import { table } from "../ui/table.js";
import { badge, code, muted, sentence } from "../ui/widgets.js";

/** @type {[result: string, tone: "good" | "bad" | "warn"][]} */
const results = [["true", "good"], ["false", "bad"], ["unknown", "warn"]];
const mostExamples = 3;

/** @param {string} whose @param {Explanation} explanation */
export function explanationView(whose, { selector, examined, matched, messages }) {
  // Each message has the same terms in the same order. A row is one term, as each message answered it.
  const rows = (messages[0]?.terms ?? []).map((_, i) => messages.map(({ terms }) => terms[i]));
  return h("section", { class: "stack", "data-key": selector },
    h("h2", {}, whose, " ", code(selector), " ", examined > 0 && badge(`matches ${count(matched)} of ${plural(examined, "message")} examined`, matched > 0 ? "good" : "bad")),
    table({
      label: "Terms", rows, key: ([term]) => term.text, empty: "There is no waiting message to try it on.",
      columns: [
        { title: "Term", kind: "wide", cell: ([term]) => [muted("↳ ".repeat(term.depth)), code(term.text)] },
        { title: "Result", cell: tally },
        { title: "Messages have", kind: "wide", cell: values },
        { title: "Likely cause", kind: "wide", cell: (terms) => examples(terms.map(({ hint }) => hint && sentence(hint)), (hint) => hint) },
      ],
    }));
}

/** @param {Term[]} terms */
function tally(terms) {
  return results.map(([result, tone]) => {
    const n = terms.filter((term) => term.result === result).length;
    return n > 0 && badge(terms.length > 1 ? `${count(n)} ${result}` : result, tone);
  });
}

/** @param {Term[]} terms */
function values(terms) {
  const seen = terms.flatMap((term) => term.seen ?? []);
  return examples(seen.map(({ name, type, value }) => (type === "null" ? `no ${name}` : `${name}: ${value}${type === "untyped" ? "" : ` (${type})`}`)), code);
}

/** Lists the first few that differ. @param {(string | undefined)[]} texts @param {(text: string) => import("../ui/dom.js").Content} draw */
function examples(texts, draw) {
  const distinct = [...new Set(texts.flatMap((text) => text || []))];
  return [
    distinct.slice(0, mostExamples).map((text) => h("div", {}, draw(text))),
    distinct.length > mostExamples && muted(`and ${count(distinct.length - mostExamples)} more`),
  ];
}
