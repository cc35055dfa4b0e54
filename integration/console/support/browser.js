// Drives the Chromium that $CHROMIUM names. Elements are found by role and label, as a screen reader finds them.

import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";

// foreign.test stands for a name that a stranger has pointed at loopback. No other name resolves.
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP foreign.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
after(() => browser.close());

export async function newPage(t, options) {
  const page = await browser.newPage(options);
  t.after(() => page.close());
  return page;
}

// Opens the console. The test fails on a script error, a breach of the content security policy,
// a request to anywhere else, and a failed request unless options.expected matches Chromium's report of it.
export async function open(t, gateway, fragment = "", { expected, ...options } = {}) {
  const page = await newPage(t, options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`a script ran: ${dialog.message()}`));
  page.on("console", (line) => line.type() === "error" && !gateway.over && !expected?.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => new URL(request.url()).origin !== gateway.urls.http && faults.push(request.url()));
  t.after(() => assert.deepEqual(faults, []));
  await page.goto(`${gateway.urls.http}/${fragment}`);
  return page;
}

export const at = (page, query) => `#/${page}?${new URLSearchParams(query)}`;

export const see = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const follow = (scope, name) => scope.getByRole("link", { name, exact: true }).click();
export const row = (scope, hasText) => scope.getByRole("row").filter({ hasText });
export const dialog = (page) => page.getByRole("dialog");

export const numbered = (n, name = (i) => `message ${i}`) => Array.from({ length: n }, (_, i) => name(i));
