// Purge, redrive and cancel. Each counts first, then asks, then shows its progress.

import { work } from "../api.js";
import { h } from "../ui/dom.js";
import { failure } from "../ui/failure.js";
import { count, plural } from "../ui/format.js";
import { code, field, notice, sentence } from "../ui/widgets.js";
import { Dialog } from "./dialog.js";

/** @typedef {Target & {selector?: string, id?: string, to?: string}} Scope */

/**
 * @typedef {object} Job
 * @property {string} path
 * @property {string} verb
 * @property {string} outcome what happens to the messages
 * @property {boolean} destroys
 * @property {boolean} takesLimit
 */

/** @param {Scope} scope */
export function purge(scope) {
  const job = { path: "purge", verb: "Purge", outcome: "removed", destroys: true, takesLimit: true };
  propose(new Dialog(`Purge ${scope.destination ?? scope.subscription}`, narrowing(scope)), job, scope);
}

/** @param {Scope} scope */
export function cancelDelayed(scope) {
  const job = { path: "delayed/cancel", verb: "Remove", outcome: "removed", destroys: true, takesLimit: false };
  propose(new Dialog(`Cancel delayed messages for ${scope.destination}`, narrowing(scope)), job, scope);
}

/** @param {Scope} scope */
export function redrive(scope) {
  const job = { path: "redrive", verb: "Redrive", outcome: "moved", destroys: false, takesLimit: true };
  const target = h("input", { name: "to", placeholder: "Back to where each came from", spellcheck: "false", autocapitalize: "off" });
  const dialog = new Dialog(`Redrive ${scope.destination}`, [narrowing(scope), field("To (optional)", target)]);
  let counting = new AbortController();
  target.oninput = () => {
    counting.abort();
    counting = new AbortController();
    dialog.say(null);
    dialog.offer({ label: "Count", kind: "primary", run: ({ to }) => propose(dialog, job, { ...scope, to }, counting.signal) });
  };
  propose(dialog, job, scope, counting.signal);
}

/** @param {Scope} scope */
function narrowing({ selector, id }) {
  if (id) return h("p", {}, "Only the message ", code(id));
  return h("p", {}, selector ? ["Only those that match ", code(selector)] : "All of them, with no selector.");
}

/** @param {Dialog} dialog @param {Job} job @param {Scope} scope @param {AbortSignal} outdated */
async function propose(dialog, job, scope, outdated = dialog.signal) {
  const signal = AbortSignal.any([dialog.signal, outdated]);
  dialog.say(h("p", {}, "Counting…"));
  try {
    const counted = await work(job.path, { ...scope, dry_run: "true" }, signal, ({ total }) => dialog.say(h("p", {}, `Counting… ${count(total)}`)));
    const messages = plural(counted.total, "message");
    dialog.say([h("p", {}, h("b", {}, messages), ` will be ${job.outcome}.`, job.destroys && counted.total > 0 && " This cannot be undone."), leftOver(counted)]);
    const run = () => carryOut(dialog, job, scope, counted.total);
    dialog.offer(counted.total > 0 ? { label: `${job.verb} ${messages}`, kind: job.destroys ? "danger" : "primary", run } : undefined);
  } catch (error) {
    if (!signal.aborted) dialog.say(failure(error));
  }
}

/** Messages that came after the count are left alone. @param {Dialog} dialog @param {Job} job @param {Scope} scope @param {number} agreed */
async function carryOut(dialog, job, scope, agreed) {
  let done = 0;
  const progress = () => [
    h("progress", { max: agreed, value: done, "aria-label": "Progress" }),
    h("p", {}, `${count(done)} of ${plural(agreed, "message")} ${job.outcome}.`),
  ];
  dialog.offer(undefined, "Stop");
  dialog.say(progress());
  dialog.freeze();
  try {
    const last = await work(job.path, { ...scope, limit: job.takesLimit ? agreed : 0 }, dialog.signal, ({ total }) => {
      done = total;
      dialog.say(progress());
    });
    dialog.say([notice(`${plural(done, "message")} ${job.outcome}.`, "good"), leftOver(last)]);
  } catch (error) {
    dialog.say([progress(), failure(error)]);
  }
  dialog.offer(undefined);
}

/** @param {Progress} progress */
function leftOver({ skipped = 0, skip_reason }) {
  return skipped > 0 && notice([`${plural(skipped, "message")} left in place. `, skip_reason && sentence(skip_reason)]);
}
