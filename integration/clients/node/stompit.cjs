// The cases for stompit, with the habits of Artemis.
const assert = require('node:assert/strict');
const { on, EventEmitter } = require('node:events');
const { buffer } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const stompit = require('stompit');
const run = require('./run.cjs');

const { GATEWAY_URL, NAME } = process.env;
const url = new URL(GATEWAY_URL);
const server = { host: url.hostname, port: url.port, ssl: url.protocol === 'stomp+tls:' };
const queue = `/queue/${NAME}`, topic = `/topic/${NAME}`, cue = `/queue/${NAME}.cue`;
const clientId = { 'client-id': NAME };
const durableName = { 'durable-subscription-name': 'prices' };
const durably = () => ({ destination: topic, ack: 'client', ...durableName });

// A client that has no 'error' listener ends the script on any trouble.
const connect = (connectHeaders = {}) => promisify(stompit.connect)({ ...server, connectHeaders });
const close = (client) => promisify(client.disconnect).call(client);

// Gives a listener for subscribe, and a way to await what it gets.
function inbox() {
  const arrivals = new EventEmitter(), messages = on(arrivals, 'message');
  return {
    async listener(error, message) {
      assert.ifError(error);
      arrivals.emit('message', message, await buffer(message));
    },
    async expect(wanted) {
      const [message, body] = (await messages.next()).value;
      assert.equal(body.toString('latin1'), Buffer.from(wanted).toString('latin1'));
      return message;
    },
  };
}

run({
  async send_and_receive() {
    const client = await connect(), { listener, expect } = inbox();
    const bytes = Buffer.from([0, 255, 0]);
    client.send({ destination: queue, 'content-length': bytes.length }).end(bytes);
    client.send({ destination: queue, note: 'a:b' }).end('naïve ☃');
    client.subscribe({ destination: queue, ack: 'client' }, listener);
    client.ack(await expect(bytes));
    assert.equal((await expect('naïve ☃')).headers.note, 'a:b');
    await close(client);
  },

  async backlog() {
    const client = await connect(), { listener, expect } = inbox();
    client.subscribe({ destination: queue, ack: 'client-individual' }, listener);
    for (let n = 1; n <= 500; n++) client.ack(await expect(`${n}`.repeat(n)));
    await close(client);
  },

  async durable() {
    const first = await connect(clientId), { listener, expect } = inbox();
    first.subscribe(durably(), listener);
    await close(first);

    const client = await connect(clientId);
    client.send(topic).end('kept');
    const subscription = client.subscribe(durably(), listener);
    client.ack(await expect('kept'));
    subscription.unsubscribe(durableName);
    client.send(topic).end('not kept');
    client.subscribe(durably(), listener);
    client.send(topic).end('new');
    await expect('new');
    await close(client);
  },

  async reconnect() {
    const channel = new stompit.Channel(new stompit.ConnectFailover([{ ...server, connectHeaders: clientId }]));
    const send = promisify(channel.send).bind(channel), { listener, expect } = inbox();
    channel.subscribe(durably(), listener);
    await send(cue, 'ready');
    channel.ack(await expect('missed'));
    await send(queue, 'resumed');
    channel.close();
  },

  async heart_beats() {
    const client = await connect({ 'heart-beat': '2000,2000' });
    await sleep(7000);
    client.send(queue).end('alive');
    await close(client);
  },

  async transaction() {
    const client = await connect(), { listener, expect } = inbox();
    client.subscribe({ destination: queue, ack: 'client' }, listener);
    for (const [body, end] of [['aborted', 'abort'], ['committed', 'commit']]) {
      const work = client.begin();
      work.send(queue).end(body);
      work[end]();
    }
    const work = client.begin();
    client.ack(await expect('committed'), { transaction: work.id });
    work.commit();
    await close(client);
  },

  async nack() {
    const client = await connect(), { listener, expect } = inbox();
    client.subscribe({ destination: queue, ack: 'client-individual' }, listener);
    client.send(queue).end('again');
    client.nack(await expect('again'));
    const second = await expect('again');
    assert.equal(second.headers.redelivered, 'true');
    client.ack(second);
    await close(client);
  },

  async request() {
    const client = await connect(), { listener, expect } = inbox();
    client.setImplicitSubscription('/temp-queue/replies', 'auto', listener);
    client.send({ destination: cue, 'reply-to': '/temp-queue/replies', 'correlation-id': '42' }).end('ping');
    assert.equal((await expect('pong')).headers['correlation-id'], '42');
    await close(client);
  },
});
