// What clients wrote stays text, users see only what they may, and other sites get nothing.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { at, dialog, follow, newPage, open, press, row, see } from "./support/browser.js";
import { Gateway } from "./support/gateway.js";

test("markup in names, headers and bodies stays text", async (t) => {
  const gateway = await Gateway.start(t);
  const markup = `"><img src=x onerror=alert(1)><i>&amp;#`;
  const destination = `/queue/a<i>b&amp;"#%2F+`;
  await gateway.fill(destination, [{ [markup]: markup, note: markup, type: markup, "content-type": "text/html", body: markup }, JSON.stringify({ [markup]: markup })]);
  await gateway.subscribe({ destination, selector: `note <> '${markup}'` }, { "client-id": markup });
  await gateway.subscribe({ destination: "/topic/news", durable: true, shared: true, "subscription-name": markup });
  const page = await open(t, gateway);
  async function expectAsText(scope, text) {
    await see(scope, text);
    assert.equal(await page.locator("i, img:not(.brand img)").count(), 0);
  }

  await expectAsText(page, destination);
  await follow(page, destination);
  await expectAsText(page.getByRole("table"), markup);
  await follow(page, "Messages");
  await page.locator("summary").first().click();
  await expectAsText(page.locator("dt"), markup);
  await expectAsText(page.locator("pre"), markup);
  await follow(page.locator("details[open]"), "Why waiting?");
  await expectAsText(page.getByRole("table"), `note: ${markup}`);
  await press(page, "Purge");
  await expectAsText(dialog(page), destination);
  await press(dialog(page), "Cancel");
  await follow(page, "Connections");
  await expectAsText(page.getByRole("table", { name: "connections" }), markup);
  await follow(page, "Subscriptions");
  await follow(page, markup);
  await expectAsText(page.getByRole("heading"), markup);
});

test("a user logs in, and has only their rights", async (t) => {
  const gateway = await Gateway.start(t, `
users:
  - {name: root, password: secret, admin: true}
  - {name: shop, password: "grüße: ✓", receive: [/queue/orders]}`, "root:secret");
  await gateway.fill("/queue/orders", ["an order"]);
  await gateway.fill("/queue/salaries", ["a salary"]);
  const page = await open(t, gateway, at("messages", { destination: "/queue/orders" }), { expected: /40[13]/ });
  async function logIn(password) {
    await page.getByLabel("User").fill("shop");
    await page.getByLabel("Password").fill(password);
    await page.keyboard.press("Enter");
  }

  await logIn("wrong");
  await see(page, "The user name or the password is wrong.");
  await logIn("grüße: ✓");
  await see(page, "an order");
  await press(page, "Send");
  await press(dialog(page), "Send");
  await see(dialog(page), "You do not have the right.");

  await page.goto(`${gateway.urls.http}/`);
  await row(page, "/queue/orders").waitFor();
  assert.equal(await row(page, "/queue/salaries").count(), 0);
  await page.goto(`${gateway.urls.http}/${at("messages", { destination: "/queue/salaries" })}`);
  await see(page, "You do not have the right.");

  await press(page, "Log out");
  await page.reload();
  await page.getByLabel("Password").waitFor();
});

test("a page from another site can neither read nor change anything", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.fill("/queue/orders", ["confidential"]);
  const site = createServer((_, response) => response.setHeader("Content-Type", "text/html").end("<body>another site")).listen(0, "127.0.0.1");
  await once(site, "listening");
  t.after(() => site.close());
  const page = await newPage(t);
  const url = (path) => `${gateway.urls.http}/api/${path}?destination=/queue/orders`;

  // The first differs from the gateway only in its port.
  for (const host of ["127.0.0.1", "foreign.test"]) {
    await page.goto(`http://${host}:${site.address().port}/`);
    await assert.rejects(page.evaluate((url) => fetch(url), url("messages")), /Failed to fetch/);
    await assert.rejects(page.evaluate((url) => fetch(url, { method: "DELETE" }), url("destination")), /Failed to fetch/);
    // These need no preflight, so they reach the gateway.
    for (const path of ["purge", "pause", "messages"]) {
      await page.evaluate((url) => fetch(url, { method: "POST", mode: "no-cors", body: "{}" }).catch(() => {}), url(path));
    }
    const framed = page.waitForEvent("framenavigated");
    await page.evaluate((src) => void document.body.append(Object.assign(document.createElement("iframe"), { src })), gateway.urls.http);
    assert.match((await framed).url(), /^chrome-error:/);

    const submitted = page.waitForResponse(url("purge"));
    await page.evaluate((action) => document.body.appendChild(Object.assign(document.createElement("form"), { action, method: "post" })).submit(), url("purge"));
    assert.equal((await submitted).status(), 403);
    await page.waitForURL(url("purge"));
  }

  // After DNS rebinding, the stranger's name is the gateway's address.
  const rebound = await page.goto(url("messages").replace("127.0.0.1", "foreign.test"));
  assert.equal(rebound.status(), 403);

  assert.deepEqual(await gateway.bodies("/queue/orders"), ["confidential"]);
  assert.equal((await gateway.call("GET", "destination", { destination: "/queue/orders" })).destination.paused, false);
});
