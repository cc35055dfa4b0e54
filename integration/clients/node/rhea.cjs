// The cases for rhea, which has no transactions.
const assert = require('node:assert/strict');
const { on, once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const rhea = require('rhea');
const run = require('./run.cjs');

const { GATEWAY_URL, NAME } = process.env;
const url = new URL(GATEWAY_URL);
const server = { host: url.hostname, port: url.port, transport: url.protocol === 'amqps:' ? 'tls' : 'tcp' };
const queue = NAME, topic = `/topic/${NAME}`, cue = `${NAME}.cue`;
const owner = { container_id: NAME };
const durably = { name: 'prices', source: { address: topic, durable: 2, expiry_policy: 'never' } };

// rhea throws on an error that has no listener, but would quietly reconnect.
async function connect(settings = {}) {
  const connection = rhea.connect({ ...server, ...settings });
  connection.on('disconnected', ({ error }) => assert.fail(`lost the connection: ${error}`));
  await once(connection, 'connection_open');
  return connection;
}

async function close(endpoint, event = 'connection_close') {
  endpoint.close();
  await once(endpoint, event);
}

async function openSender(connection, address) {
  const sender = connection.open_sender(address);
  sender.on('rejected', ({ delivery }) => assert.fail(`rejected: ${delivery.remote_state.error}`));
  await once(sender, 'sendable');
  return async (message) => {
    sender.send(message);
    await once(sender, 'accepted');
  };
}

async function openReceiver(connection, settings) {
  const receiver = connection.open_receiver(settings), arrivals = on(receiver, 'message');
  await once(receiver, 'receiver_open');
  return {
    receiver,
    async expect(body) {
      const [arrival] = (await arrivals.next()).value;
      assert.deepEqual(arrival.message.body, body);
      return arrival;
    },
  };
}

async function send_and_receive(settings) {
  const connection = await connect(settings), send = await openSender(connection, queue);
  const { receiver, expect } = await openReceiver(connection, queue);
  for (const body of [Buffer.alloc(400_000, '00ff', 'hex'), { sizes: [1, 2.5, null] }, 'naïve ☃']) {
    await send({ body });
    await expect(body);
  }
  await close(receiver, 'receiver_close');
  await send({ body: 'naïve ☃', application_properties: { note: 'a:b' } });
  await close(connection);
}

run({
  send_and_receive,

  async backlog() {
    const connection = await connect(), { expect } = await openReceiver(connection, queue);
    for (let n = 1; n <= 500; n++) await expect(`${n}`.repeat(n));
    await close(connection);
  },

  async login() {
    const refused = rhea.connect({ ...server, username: 'shop', password: 'wrong', reconnect: false });
    refused.on('disconnected', () => {});
    const [{ error }] = await once(refused, 'connection_error');
    assert.equal(error.condition, 'amqp:unauthorized-access');
    await send_and_receive({ username: 'shop', password: 'secret' });
  },

  async outcomes() {
    const connection = await connect(), send = await openSender(connection, queue);
    const settings = { source: queue, autoaccept: false }, first = await openReceiver(connection, settings);
    await send({ body: 'awkward' });
    (await first.expect('awkward')).delivery.release();
    const released = await first.expect('awkward');
    assert.equal(released.message.delivery_count ?? 0, 0);
    released.delivery.modified({ delivery_failed: true });
    const failed = await first.expect('awkward');
    assert.equal(failed.message.delivery_count, 1);

    failed.delivery.modified({ undeliverable_here: true });
    await send({ body: 'plain' });
    (await first.expect('plain')).delivery.accept();
    const second = await openReceiver(connection, settings);
    (await second.expect('awkward')).delivery.reject({ condition: 'amqp:decode-error', description: 'no use' });
    await (await openReceiver(connection, `DLQ.${queue}`)).expect('awkward');
    await close(connection);
  },

  async typed_properties() {
    const connection = await connect(), send = await openSender(connection, queue);
    const application_properties = { flag: true, negative: -2, large: 2 ** 40, double: 0.1, text: '12', time: new Date(1.7e12) };
    const fields = { application_properties, message_id: 9, correlation_id: 'c', subject: 'order', priority: 7, durable: true };
    await send({ body: 'typed', ...fields });
    const { message } = await (await openReceiver(connection, queue)).expect('typed');
    for (const [name, value] of Object.entries(fields)) assert.deepEqual(message[name], value);
    await close(connection);
  },

  async selector() {
    const connection = await connect(), send = await openSender(connection, queue);
    // rhea writes 12 as an unsigned number, which JMS does not have.
    for (const [body, amount] of [['small', 3], ['text', '12'], ['large', 12]]) await send({ body, application_properties: { amount } });
    const selecting = (selector) => ({ source: { address: queue, filter: rhea.filter.selector(selector) } });
    await (await openReceiver(connection, selecting('amount > 5'))).expect('large');
    const [{ receiver }] = await once(connection.open_receiver(selecting('amount >')), 'receiver_error');
    assert.equal(receiver.error.condition, 'amqp:invalid-field');
    await close(connection);
  },

  async durable() {
    const first = await connect(owner);
    (await openReceiver(first, durably)).receiver.detach();
    await close(first);

    const connection = await connect(owner), send = await openSender(connection, topic);
    await send({ body: 'kept' });
    const { receiver, expect } = await openReceiver(connection, durably);
    await expect('kept');
    await close(receiver, 'receiver_close');
    await send({ body: 'not kept' });
    const renewed = await openReceiver(connection, durably);
    await send({ body: 'new' });
    await renewed.expect('new');
    await close(connection);
  },

  async reconnect() {
    const connection = rhea.connect({ ...server, ...owner });
    const { expect } = await openReceiver(connection, durably);
    connection.open_sender({ target: cue, snd_settle_mode: 1 }).once('sendable', ({ sender }) => sender.send({ body: 'ready' }));
    await expect('missed');
    await (await openSender(connection, queue))({ body: 'resumed' });
    await close(connection);
  },

  async request() {
    const connection = await connect(), send = await openSender(connection, cue);
    const { receiver, expect } = await openReceiver(connection, { source: { dynamic: true } });
    await send({ body: 'ping', reply_to: receiver.source.address, correlation_id: '42' });
    assert.equal((await expect('pong')).message.correlation_id, '42');
    await close(connection);
  },

  async heart_beats() {
    const connection = await connect({ idle_time_out: 2000 });
    await sleep(7000);
    await (await openSender(connection, queue))({ body: 'alive' });
    await close(connection);
  },
});
