// Keeps a page's parts on screen: loads them, polls the live ones, and shows what went wrong.

import { hasStatus, unreachable } from "./api.js";
import { byId, h } from "./ui/dom.js";
import { failure } from "./ui/failure.js";
import { patch } from "./ui/patch.js";

/** @typedef {import("./ui/dom.js").Content} Content */

/**
 * @typedef {object} Part
 * @property {string} key a part that the next page has too stays on screen, and is updated in place
 * @property {(signal: AbortSignal) => Content | Promise<Content>} render
 * @property {boolean} [live] renders it again every few seconds
 */

/** @typedef {{title: string, parts: Part[]}} Page */

const pollInterval = 2000;
const pollPatience = 10000;

const main = byId("main");
/** @type {Map<string, HTMLElement>} */
let boxes = new Map();
let visit = new AbortController();
let showAgain = async () => {};

/** Loads the current page again, after the user has changed something. */
export const refresh = () => showAgain();

/**
 * Resolves when each part has been drawn once.
 * @param {Page} page
 * @param {() => void} loginNeeded
 */
export async function show(page, loginNeeded) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  showAgain = () => show(page, loginNeeded);
  document.title = `${page.title} · jmsgate`;
  const placed = place(page.parts);

  /** @param {Part} part @param {HTMLElement} box */
  async function keep(part, box) {
    const began = performance.now();
    const error = await draw(part, box, signal);
    if (signal.aborted) return;
    if (hasStatus(error, 401)) return loginNeeded();
    if (!part.live && !hasStatus(error, unreachable)) return;
    // A gateway that is slow to answer is asked less often.
    const pause = Math.min(Math.max(pollInterval, 10 * (performance.now() - began)), pollPatience);
    setTimeout(() => whenVisible(() => keep(part, box), signal), pause);
  }
  await Promise.all(page.parts.map((part, i) => keep(part, placed[i])));
}

/** Gives each part its box. @param {Part[]} parts */
function place(parts) {
  const before = boxes;
  boxes = new Map(parts.map(({ key }) => [key, before.get(key) ?? h("div", { class: "part" }, h("p", { class: "loading" }, "Loading…"))]));
  const placed = [...boxes.values()];
  const hadFocus = main.contains(document.activeElement);
  for (const old of [...main.children]) if (!placed.some((box) => box === old)) old.remove();
  if (main.childElementCount === 0) scrollTo(0, 0);
  placed.forEach((box, i) => {
    box.ariaBusy = "true";
    if (main.children[i] !== box) main.insertBefore(box, main.children[i] ?? null);
  });
  if (hadFocus && !main.contains(document.activeElement)) main.focus({ preventScroll: true });
  return placed;
}

/**
 * Returns the error, if there was one. During an outage the box keeps what it has.
 * @param {Part} part
 * @param {HTMLElement} box
 * @param {AbortSignal} signal
 */
async function draw(part, box, signal) {
  let content, error;
  try {
    content = await part.render(part.live ? AbortSignal.any([signal, AbortSignal.timeout(pollPatience)]) : signal);
  } catch (caught) {
    error = caught;
  }
  if (signal.aborted) return;
  const isStale = hasStatus(error, unreachable);
  if (!isStale) patch(box, error ? failure(error) : content);
  box.ariaBusy = "false";
  box.className = isStale ? "part stale" : error ? "part failed" : "part";
  patch(byId("outage"), main.querySelector(".stale") &&
    h("p", { class: "notice bad" }, h("b", {}, "The gateway does not answer. "), "What you see may be out of date. The console keeps trying."));
  return error;
}

/** @param {() => void} run @param {AbortSignal} signal */
function whenVisible(run, signal) {
  if (document.hidden) document.addEventListener("visibilitychange", run, { once: true, signal });
  else if (!signal.aborted) run();
}
