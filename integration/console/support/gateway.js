// Runs the binary that $JMSGATE names, and prepares it through its API and STOMP.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export class Gateway {
  urls = { http: "http://127.0.0.1:0", stomp: "stomp://127.0.0.1:0" };
  // The test has ended, though its page may poll once more.
  over = false;
  #child;

  // login is "user:password", for what the test itself does.
  static async start(t, config = "", login = "") {
    const gateway = Object.assign(new Gateway(), { login, dir: await mkdtemp(join(tmpdir(), "console-")) });
    t.after(async () => {
      gateway.over = true;
      await gateway.kill();
      await rm(gateway.dir, { recursive: true });
    });
    await writeFile(join(gateway.dir, "bridge.yaml"), config);
    await gateway.launch();
    return gateway;
  }

  // A second launch has the ports and the data of the first.
  async launch() {
    const listeners = Object.values(this.urls).flatMap((url) => ["--listen", url]);
    this.#child = spawn(process.env.JMSGATE, ["serve", ...listeners], { cwd: this.dir, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    for await (const line of createInterface(this.#child.stderr)) {
      log += line + "\n";
      const [, url, scheme] = /msg=listening url=((\w+):\S+)/.exec(line) ?? [];
      if (url) this.urls[scheme] = url;
      if (line.includes("msg=ready")) break;
    }
    this.#child.stderr.resume();
    assert.match(log, /msg=ready/);
  }

  async kill() {
    if (this.#child?.kill("SIGKILL")) await once(this.#child, "close");
  }

  async call(method, path, query = {}, body = undefined) {
    const headers = { "Content-Type": "application/json", ...(this.login && { Authorization: `Basic ${Buffer.from(this.login).toString("base64")}` }) };
    const answer = await fetch(`${this.urls.http}/api/${path}?${new URLSearchParams(query)}`, { method, headers, body: JSON.stringify(body) });
    const text = await answer.text();
    assert.ok(answer.ok, text);
    return text && JSON.parse(text);
  }

  async messages(destination) {
    return (await this.call("GET", "messages", { destination, limit: 1000 })).messages;
  }

  async bodies(destination) {
    return (await this.messages(destination)).map(({ body }) => body);
  }

  // Each message is a body, or its headers with a body among them.
  async fill(destination, messages) {
    const client = await this.connect();
    for (const message of messages) {
      const { body, ...headers } = typeof message === "string" ? { body: message } : message;
      client.write("SEND", { destination, ...headers }, body);
    }
    await client.request("DISCONNECT");
  }

  // Sends the bodies, and rejects them as a consumer.
  async deadLetter(destination, bodies) {
    await this.fill(destination, bodies);
    const client = await this.connect();
    client.write("SUBSCRIBE", { id: 1, destination, ack: "client-individual" });
    for (const _ of bodies) client.write("NACK", { id: (await client.next("MESSAGE")).ack, requeue: false });
    await client.request("DISCONNECT");
  }

  async connect(headers = {}) {
    const client = new StompClient(new URL(this.urls.stomp));
    const [login, passcode = ""] = this.login.split(":");
    client.write("CONNECT", { "accept-version": "1.2", login, passcode, ...headers });
    await client.next("CONNECTED");
    return client;
  }

  // The consumer stays until the gateway ends, and acknowledges nothing.
  async subscribe(headers, connectHeaders) {
    const client = await this.connect(connectHeaders);
    await client.request("SUBSCRIBE", { id: 1, ack: "client-individual", ...headers });
    return client;
  }
}

// It reads bodies that have no NUL, and leaves the escapes in headers as they are.
class StompClient {
  #socket;
  #chunks;
  #unread = "";

  constructor({ hostname, port }) {
    this.#socket = connect(port, hostname).setEncoding("utf8").on("error", () => {}); // next reports it
    this.#chunks = this.#socket[Symbol.asyncIterator]();
  }

  write(command, headers, body = "") {
    const lines = Object.entries(headers).map(([name, value]) => `${name}:${value}\n`);
    this.#socket.write(`${command}\n${lines.join("")}\n${body}\0`);
  }

  request(command, headers = {}) {
    this.write(command, { ...headers, receipt: "done" });
    return this.next("RECEIPT");
  }

  // Returns the headers and body of the next frame of that kind.
  async next(wanted) {
    for (;;) {
      const [frame, command, headers, body] = /^\n*(\w+)\n(.*?)\n\n([^\0]*)\0/s.exec(this.#unread) ?? [];
      if (!frame) {
        const { value, done } = await this.#chunks.next();
        assert.ok(!done, "the connection was closed");
        this.#unread += value;
        continue;
      }
      this.#unread = this.#unread.slice(frame.length);
      assert.notEqual(command, "ERROR", frame);
      if (command === wanted) return { ...Object.fromEntries(headers.split("\n").map((line) => line.split(/:(.*)/, 2))), body };
    }
  }
}
