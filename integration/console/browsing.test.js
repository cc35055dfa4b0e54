// Lists, messages and links, and how a page behaves while it is kept up to date.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { at, follow, numbered, open, press, row, see } from "./support/browser.js";
import { Gateway } from "./support/gateway.js";

const destination = "/queue/orders";

test("destinations are paged, sorted and searched", async (t) => {
  const names = numbered(120, (i) => `/queue/q${100 + i}`);
  const gateway = await Gateway.start(t, `declare: [${names}]`);
  const page = await open(t, gateway);
  const shown = () => page.locator("tbody td:first-child a").allTextContents();

  await follow(page, "Name");
  await follow(page, "Next");
  await see(page, "51–100 of 120");
  assert.deepEqual(await shown(), names.slice(50, 100));

  await page.getByLabel("Search destinations").pressSequentially("Q21");
  await see(page, "1–10 of 10");
  await page.reload();
  await see(page, "1–10 of 10");
  assert.deepEqual(await shown(), names.slice(110));
  await page.getByLabel("Search destinations").fill("nothing");
  await see(page, "No destinations match “nothing”.");
  await page.goBack();
  await see(page, "1–50 of 120");
});

test("messages are paged and filtered, and a bad selector is pointed at", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.fill(destination, numbered(60, (n) => ({ n, body: `message ${n}` })));
  const page = await open(t, gateway, at("messages", { destination }), { expected: /400/ });
  async function expectMessages(from, to) {
    await see(page, new RegExp(`^message ${from}$`));
    assert.deepEqual(await page.locator(".preview").allTextContents(), numbered(to).slice(from));
  }

  await expectMessages(0, 25);
  await follow(page, "Next");
  await expectMessages(25, 50);
  await follow(page, "Next");
  await expectMessages(50, 60);
  await follow(page, "Previous");
  await expectMessages(25, 50);

  await page.getByLabel("Selector").fill("n > 56");
  await press(page, "Filter");
  await expectMessages(57, 60);
  await page.getByLabel("Selector").fill("x = '😀' AND # > 1");
  await press(page, "Filter");
  await see(page.getByRole("alert"), "position 13");
  assert.equal(await page.locator("mark").textContent(), "#");
});

test("a body is shown as it is, in each form", async (t) => {
  const gateway = await Gateway.start(t);
  const json = '{"id":9007199254740993,"2":1.10,"s":"a\\",{:","e":[ ],"l":[{"k" : null}]}';
  const long = "long ".repeat(100_000);
  for (const body of [json, { base64: "AP9B" }, long]) await gateway.call("POST", "messages", { destination }, { body });
  const page = await open(t, gateway, at("messages", { destination }));
  const [first, second, third] = [0, 1, 2].map((i) => page.locator("details").nth(i));

  await first.locator("summary").click();
  assert.equal(await first.locator("pre").textContent(),
    '{\n  "id": 9007199254740993,\n  "2": 1.10,\n  "s": "a\\",{:",\n  "e": [ ],\n  "l": [\n    {\n      "k": null\n    }\n  ]\n}');
  await press(first, "Text");
  assert.equal(await first.locator("pre").textContent(), json);
  assert.match(await second.locator("pre").textContent(), /^00000000 {2}00 ff 41 +\.\.A$/);

  await third.locator("summary").click();
  await see(third, "the first 4.0 KiB of 488.3 KiB");
  await follow(third, "Open alone");
  await see(page, "the first 256.0 KiB of 488.3 KiB");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download body")]);
  assert.equal(await text(await download.createReadStream()), long);
});

test("a mistyped name leads to the right one", async (t) => {
  const gateway = await Gateway.start(t, `declare: [${destination}]`);
  const page = await open(t, gateway, at("messages", { destination: "/queue/ordres" }), { expected: /404/ });
  await page.getByRole("link", { name: "Go there" }).first().click();
  await see(page, "No message is waiting.");
});

test("an update that reorders the rows keeps focus, selection and scroll", async (t) => {
  const gateway = await Gateway.start(t, `declare: [${numbered(40, (i) => `/queue/q${10 + i}`)}]`);
  const page = await open(t, gateway);
  const link = page.getByRole("link", { name: "/queue/q30" });
  await link.focus();
  await link.evaluate((element) => getSelection().selectAllChildren(element));
  const state = () => page.evaluate(() => [document.activeElement.textContent, String(getSelection()), scrollY]);
  const before = await state();
  assert.ok(before[2] > 0);

  await gateway.fill("/queue/q30", ["up"]);
  await see(page.locator("tbody tr").first(), "/queue/q30");
  assert.deepEqual(await state(), before);
});

test("a hidden tab asks nothing", async (t) => {
  const gateway = await Gateway.start(t);
  const page = await open(t, gateway, "#/connections");
  await page.clock.install();
  await page.reload();
  await see(page, "No client is connected.");
  const hide = (value) => page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
  await hide(true);
  await page.evaluate(() => {
    const fetch = window.fetch;
    window.requests = 0;
    window.fetch = (...args) => (window.requests++, fetch(...args));
  });

  await page.clock.runFor(60_000);
  assert.equal(await page.evaluate("requests"), 0);
  await gateway.connect({ "client-id": "newcomer" });
  await hide(false);
  await see(page, "newcomer");
});

test("an outage is announced, and the page recovers by itself", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.fill(destination, ["kept"]);
  const page = await open(t, gateway, "", { expected: /net::ERR_/ });
  await row(page, destination).waitFor();

  await gateway.kill();
  await follow(page, "Name");
  await see(page.getByRole("alert"), "The gateway does not answer.");
  assert.ok(await row(page, destination).isVisible());
  await gateway.launch();
  await page.getByText("The gateway does not answer.").waitFor({ state: "detached" });
});

test("no page is wider than a phone", async (t) => {
  const gateway = await Gateway.start(t);
  const long = "x".repeat(150);
  const target = { destination: `/queue/${long}` };
  await gateway.fill(target.destination, [{ [long]: long, body: long }]);
  await gateway.subscribe({ ...target, selector: `${long} = 1` }, { "client-id": long });
  const page = await open(t, gateway, "", { viewport: { width: 360, height: 700 } });
  const [{ id }] = await gateway.messages(target.destination);
  for (const fragment of ["#/", at("destination", target), at("messages", { ...target, id }), "#/connections", at("why", target)]) {
    await page.goto(`${gateway.urls.http}/${fragment}`);
    await see(page, long);
    await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360, fragment);
  }
});
