// The only road to the gateway.

import { queryString } from "./route.js";

/** @typedef {import("./route.js").Query} Query */

/** The status of an ApiError for a request that the gateway did not answer. */
export const unreachable = 0;

export class ApiError extends Error {
  /** @param {number} status @param {Failure} failure */
  constructor(status, { error, suggestion, position }) {
    super(error);
    this.status = status;
    this.suggestion = suggestion;
    this.position = position;
  }
}

/** @param {unknown} error @param {number} status */
export const hasStatus = (error, status) => error instanceof ApiError && error.status === status;

// The login is kept by this tab alone. Unlike a cookie, it never goes with a request that another site makes.
const loginKey = "jmsgate.login";

/** @param {string} user @param {string} password */
export function keepLogin(user, password) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  sessionStorage.setItem(loginKey, `Basic ${btoa(String.fromCharCode(...bytes))}`);
}

export const hasLogin = () => sessionStorage.getItem(loginKey) !== null;
export const forgetLogin = () => sessionStorage.removeItem(loginKey);

/** @returns {never} */
function noAnswer() {
  throw new ApiError(unreachable, { error: "the gateway does not answer" });
}

/**
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path below /api/
 * @param {Query} query
 * @param {{signal?: AbortSignal, body?: object}} options
 */
export async function request(method, path, query, { signal, body } = {}) {
  const headers = new Headers({ "X-Requested-With": "console" }); // so that a 401 does not open the browser's own prompt
  const login = sessionStorage.getItem(loginKey);
  if (login) headers.set("Authorization", login);
  if (body) headers.set("Content-Type", "application/json");
  const answer = await fetch(`api/${path}${queryString(query)}`, { method, headers, signal, body: JSON.stringify(body), cache: "no-store" }).catch(noAnswer);
  if (answer.ok) return answer;
  // What is not JSON comes from a proxy on the way.
  throw new ApiError(answer.status, await answer.json().catch(noAnswer));
}

/** @param {string} path @param {Query} query @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function get(path, query, signal) {
  const answer = await request("GET", path, query, { signal });
  return answer.json().catch(noAnswer);
}

/**
 * Runs long work, such as a purge, and returns its last line.
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {(progress: Progress) => void} report
 */
export async function work(path, query, signal, report) {
  const answer = await request("POST", path, query, { signal });
  const reader = /** @type {ReadableStream} */ (answer.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(noAnswer);
    if (done) noAnswer();
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const progress = /** @type {Progress} */ (JSON.parse(line));
      report(progress);
      if (progress.error) throw new Error(progress.error);
      if (progress.done) return progress;
    }
  }
}
