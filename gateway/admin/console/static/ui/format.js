// Numbers, sizes and times, as people read them.

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {[unit: string, seconds: number][]} */
const timeUnits = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];

/** @param {number} n */
export const count = (n) => whole.format(n);

/** @param {number} n */
export const compact = (n) => short.format(Math.round(n * 10) / 10);

/** @param {number} n @param {string} noun */
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

/** Gives the two largest units, such as "3 h 12 min". @param {number} seconds */
export function duration(seconds) {
  const first = timeUnits.findIndex(([, length]) => seconds >= length);
  if (first < 0) return "0 s";
  const parts = timeUnits.slice(first, first + 2).map(([unit, length]) => {
    const n = Math.floor(seconds / length);
    seconds -= n * length;
    return n > 0 ? `${n} ${unit}` : "";
  });
  return parts.join(" ").trim();
}

/** Gives local time as 2030-01-31 23:59:59, which is how Swedish writes it. @param {number} time */
export const moment = (time) => new Date(time).toLocaleString("sv");

/** @param {number} time */
export const clock = (time) => new Date(time).toLocaleTimeString("sv");

/** @param {number} time */
export function relative(time) {
  const seconds = (time - Date.now()) / 1000;
  return seconds >= 1 ? `in ${duration(seconds)}` : `${duration(-seconds)} ago`;
}
