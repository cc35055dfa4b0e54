// The three questions of the person on call, and what they do next.

import assert from "node:assert/strict";
import { test } from "node:test";
import { at, dialog, follow, numbered, open, press, row, see } from "./support/browser.js";
import { Gateway } from "./support/gateway.js";

test("what is piling up is at the top of the first page", async (t) => {
  const gateway = await Gateway.start(t, "destinations: [{match: /queue/deep, alert_backlog: 10}]");
  await gateway.fill("/queue/a-shallow", numbered(2));
  await gateway.fill("/queue/deep", numbered(1200));
  await gateway.call("POST", "pause", { destination: "/queue/a-shallow" });
  const page = await open(t, gateway);

  await see(row(page, "/queue/deep"), "backlog alert");
  await see(row(page, "/queue/deep"), "1,200");
  await see(row(page, "/queue/a-shallow"), "paused");
  assert.deepEqual(await page.locator("tbody td:first-child a").allTextContents(), ["/queue/deep", "/queue/a-shallow"]);
  await page.getByRole("img", { name: /^Depth since .* at most 1.2K/ }).waitFor();
});

test("one click says why a message is not consumed", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.fill("/queue/orders", [{ kind: "order", amount: 250, body: "stuck" }]);
  await gateway.subscribe({ destination: "/queue/orders", selector: "kind = 'ORDER' AND amount > 100" });
  const page = await open(t, gateway);

  await follow(row(page, "/queue/orders"), "Why waiting?");
  await see(page, "matches 0 of 1 message");
  assert.match(await row(page, "kind = 'ORDER'").innerText(), /false.*kind: order.*letter case/s);
  assert.match(await row(page, "amount > 100").innerText(), /true.*amount: 250/s);

  await page.getByLabel("Selector").fill("kind = 'order'");
  await page.keyboard.press("Enter");
  await see(page, "matches 1 of 1 message");
  await page.goBack();
  await see(page, "matches 0 of 1 message");
  assert.equal(await page.getByLabel("Selector").inputValue(), "");
});

test("one click and a confirmation bring the dead letters back", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.deadLetter("/queue/orders", numbered(3));
  const page = await open(t, gateway);

  await press(row(page, "/queue/DLQ.orders"), "Redrive");
  await see(dialog(page), "3 messages will be moved.");
  assert.deepEqual(await gateway.bodies("/queue/orders"), []);
  await press(dialog(page), "Redrive 3 messages");
  await see(dialog(page), /^3 messages moved/);
  assert.deepEqual(await gateway.bodies("/queue/orders"), numbered(3));
  assert.deepEqual(await gateway.bodies("/queue/DLQ.orders"), []);
});

test("one dead letter goes to another queue", async (t) => {
  const gateway = await Gateway.start(t);
  await gateway.deadLetter("/queue/orders", numbered(2));
  const page = await open(t, gateway, at("messages", { destination: "/queue/DLQ.orders" }));

  await page.getByText("message 1").first().click();
  await press(page, "Redrive this message");
  await dialog(page).getByLabel("To").fill("/queue/repairs");
  await press(dialog(page), "Count");
  await press(dialog(page), "Redrive 1 message");
  await see(dialog(page), /^1 message moved/);
  assert.deepEqual(await gateway.bodies("/queue/repairs"), ["message 1"]);
  assert.deepEqual(await gateway.bodies("/queue/DLQ.orders"), ["message 0"]);
});

test("a purge asks, and takes no more than it said", async (t) => {
  const gateway = await Gateway.start(t);
  const destination = "/queue/orders";
  await gateway.fill(destination, numbered(4, (i) => ({ n: i, body: `message ${i}` })));
  const page = await open(t, gateway, at("messages", { destination, selector: "n >= 2" }));

  await press(page, "Purge");
  await see(dialog(page), "4 messages will be removed.");
  await page.keyboard.press("Enter"); // the focus is on Cancel
  await dialog(page).waitFor({ state: "detached" });

  await press(page, "Purge all that match");
  await see(dialog(page), "2 messages will be removed.");
  await gateway.fill(destination, [{ n: 9, body: "late" }]);
  await press(dialog(page), "Purge 2 messages");
  await see(dialog(page), /^2 messages removed/);
  assert.deepEqual(await gateway.bodies(destination), ["message 0", "message 1", "late"]);
});

test("a message is sent to a paused queue, and delivered when it resumes", async (t) => {
  const gateway = await Gateway.start(t);
  const consumer = await gateway.subscribe({ destination: "/queue/orders" });
  const page = await open(t, gateway, at("why", { destination: "/queue/orders" }));

  await press(page, "Pause");
  await see(page.getByRole("heading"), "paused");
  await press(page, "Send");
  await dialog(page).getByLabel("Body").fill("grüße");
  await dialog(page).getByLabel("Properties").fill("region EU");
  await press(dialog(page), "Send");
  await see(dialog(page), "must be written as name:value");
  await dialog(page).getByLabel("Properties").fill("region: EU");
  await dialog(page).getByLabel("Priority").fill("7");
  await press(dialog(page), "Send");
  await see(dialog(page), "Sent as");
  await page.keyboard.press("Escape");
  await see(page.locator(".notice"), /paused/);

  await press(page, "Resume");
  const { body, region, priority } = await consumer.next("MESSAGE");
  assert.deepEqual({ body, region, priority }, { body: "grüße", region: "EU", priority: "7" });
});

test("a delayed message is cancelled", async (t) => {
  const gateway = await Gateway.start(t);
  const destination = "/queue/reminders";
  await gateway.fill(destination, ["keep", "drop"].map((body) => ({ body, "delivery-delay": 3_600_000 })));
  const page = await open(t, gateway, at("delayed", { destination }));

  await see(page, /due in (59 min|1 h)/);
  await page.getByText("drop").first().click();
  await press(page, "Cancel this message");
  await press(dialog(page), "Remove 1 message");
  await see(dialog(page), /^1 message removed/);
  assert.deepEqual((await gateway.call("GET", "delayed", { destination })).messages.map(({ body }) => body), ["keep"]);
});

test("subscriptions, connections and bridges are shown and managed", async (t) => {
  const gateway = await Gateway.start(t, `
declare: [{topic: /topic/prices, subscription: billing}]
bridges: [{name: audit, from: /queue/done, to: /queue/audit}]`);
  await gateway.fill("/topic/prices", ["a price"]);
  const client = await gateway.connect({ "client-id": "till-7" });
  const page = await open(t, gateway);

  await follow(page, "Bridges");
  await see(row(page, "/queue/done"), "running");
  await follow(page, "Connections");
  await press(row(page, "till-7"), "Disconnect");
  await press(dialog(page), "Disconnect");
  await assert.rejects(client.next("MESSAGE"));
  await follow(page, "Subscriptions");
  await follow(page, "billing");
  await follow(page, "Messages");
  await see(page, "a price");
});
