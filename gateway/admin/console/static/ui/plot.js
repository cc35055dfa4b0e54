import { h, svg } from "./dom.js";
import { clock, compact } from "./format.js";

/** @typedef {{label: string, values: number[]}} Series */

/**
 * Draws series that share their times, from zero up.
 * @param {string} title
 * @param {number[]} times in epoch milliseconds
 * @param {Series[]} series
 */
export function plot(title, times, series) {
  const legend = series.map(({ label, values }, i) =>
    h("span", { class: `legend series-${i}` }, label, " ", h("b", {}, compact(values.at(-1) ?? 0))));
  return h("figure", { class: "card plot" },
    h("figcaption", {}, h("h2", {}, title), legend),
    times.length < 2 ? h("p", { class: "canvas empty" }, "Collecting samples…") : canvas(title, times, series));
}

/** @param {string} title @param {number[]} times @param {Series[]} series */
function canvas(title, times, series) {
  const peak = Math.max(...series.flatMap(({ values }) => values));
  const top = roundUp(peak);
  const [first, last] = [times[0], times[times.length - 1]];
  const lines = series.map(({ values }, i) => {
    const points = values.map((value, n) => `${(100 * (times[n] - first)) / (last - first)},${100 - (100 * value) / top}`);
    return svg("g", { class: `series-${i}` },
      svg("polygon", { points: `0,100 ${points.join(" ")} 100,100` }),
      svg("polyline", { points: points.join(" ") }));
  });
  return h("div", { class: "canvas", role: "img", "aria-label": `${title} since ${clock(first)}: at most ${compact(peak)}` },
    h("div", { class: "y-axis" }, [top, top / 2, 0].map((value) => h("span", {}, compact(value)))),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("path", { d: "M0 0H100M0 50H100M0 100H100" }), lines),
    h("div", { class: "x-axis" }, [first, last].map((time) => h("span", {}, clock(time)))));
}

/** Finds a round number for the top of the scale, whose half is round too. @param {number} peak */
function roundUp(peak) {
  const power = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  return power * ([2, 3, 4, 6, 8].find((step) => step * power >= peak) ?? 10);
}
