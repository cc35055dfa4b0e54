// The gateway gives counters, and no history. Rates and plots come from what this tab has seen.

/** @typedef {{time: number, depth: number, sent: number, acknowledged: number}} Sample */

const keptFor = 15 * 60_000;
const shortestStep = 1000;
const mostSeries = 500;

/** The one that was updated last comes last. @type {Map<string, Sample[]>} */
const series = new Map();

/**
 * Adds a sample, and returns the trend so far. Rates are for a second, and begin with the second sample.
 * @param {string} key
 * @param {number} time
 * @param {Counts} counts
 */
export function record(key, time, { depth, sent, acknowledged }) {
  const samples = (series.get(key) ?? []).filter((sample) => sample.time > time - keptFor);
  if (time >= (samples.at(-1)?.time ?? 0) + shortestStep) samples.push({ time, depth, sent, acknowledged });
  series.delete(key);
  series.set(key, samples);
  if (series.size > mostSeries) series.delete([...series.keys()][0]);
  return {
    times: samples.map((sample) => sample.time),
    depth: samples.map((sample) => sample.depth),
    in: rates(samples, "sent"),
    out: rates(samples, "acknowledged"),
  };
}

/** @typedef {ReturnType<typeof record>} Trend */

/** A counter falls when the gateway restarts. @param {Sample[]} samples @param {"sent" | "acknowledged"} counter */
function rates(samples, counter) {
  return samples.slice(1).map((sample, i) => Math.max(0, (1000 * (sample[counter] - samples[i][counter])) / (sample.time - samples[i].time)));
}
