// The cases for @stomp/stompjs, in Node and in a browser, with the habits of RabbitMQ.

export function cases(Client, brokerURL, name) {
  const queue = `/queue/${name}`, topic = `/topic/${name}`, cue = `/queue/${name}.cue`;
  const durably = { id: 'prices', ack: 'client', durable: 'true', 'auto-delete': 'false' };

  function check(fact, complaint) {
    if (!fact) throw new Error(complaint);
  }

  // Connects, and turns callbacks into frames that a case can await.
  async function connect(settings = {}) {
    const { readable, writable } = new TransformStream();
    const reader = readable.getReader(), writer = writable.getWriter();
    const deliver = (frame) => void writer.write(frame);
    const client = new Client({
      brokerURL,
      onConnect: deliver,
      onUnhandledMessage: deliver,
      onStompError: deliver,
      onWebSocketClose: (event) => deliver({ command: 'closed', headers: { code: event.code } }),
      ...settings,
    });
    const next = async () => (await reader.read()).value;
    async function expect(command, body = '') {
      const frame = await next();
      check(frame.command === command && (frame.body ?? '') === body,
        `wanted ${command} ${body}, got ${frame.command} ${JSON.stringify(frame.headers)} ${frame.body}`);
      return frame;
    }
    client.activate();
    await expect('CONNECTED');
    return {
      client,
      next,
      subscribe: (destination, headers) => client.subscribe(destination, deliver, headers),
      expect: (body) => expect('MESSAGE', body),
      async close() {
        await client.deactivate();
        await expect('closed');
      },
    };
  }

  return {
    async send_and_receive() {
      const { client, subscribe, next, expect, close } = await connect();
      // They hold NULs, and are not UTF-8.
      const bytes = Uint8Array.from({ length: 5000 }, (_, i) => i);
      client.publish({ destination: queue, binaryBody: bytes, headers: { 'content-type': 'application/octet-stream' } });
      client.publish({ destination: queue, body: 'naïve ☃', headers: { note: 'a:b' } });
      subscribe(queue, { ack: 'client' });
      const binary = await next();
      check(binary.binaryBody?.join() === bytes.join(), `the bytes changed: ${JSON.stringify(binary.headers)}`);
      binary.ack();
      const { note } = (await expect('naïve ☃')).headers;
      check(note === 'a:b', `the header became ${note}`);
      await close();
    },

    async backlog() {
      const { subscribe, expect, close } = await connect();
      subscribe(queue, { ack: 'client-individual' });
      for (let n = 1; n <= 500; n++) (await expect(`${n}`.repeat(n))).ack();
      await close();
    },

    async durable() {
      const first = await connect();
      first.subscribe(topic, durably);
      await first.close();

      const { client, subscribe, expect, close } = await connect();
      client.publish({ destination: topic, body: 'kept' });
      const subscription = subscribe(topic, durably);
      (await expect('kept')).ack();
      subscription.unsubscribe({ durable: 'true', 'auto-delete': 'false' });
      client.publish({ destination: topic, body: 'not kept' });
      subscribe(topic, durably);
      client.publish({ destination: topic, body: 'new' });
      await expect('new');
      await close();
    },

    async reconnect() {
      const { client, subscribe, next, expect, close } = await connect();
      subscribe(topic, durably);
      client.publish({ destination: cue, body: 'ready' });
      while ((await next()).command !== 'CONNECTED');
      subscribe(topic, durably);
      (await expect('missed')).ack();
      client.publish({ destination: queue, body: 'resumed' });
      await close();
    },

    async heart_beats() {
      const { client, close } = await connect({ heartbeatIncoming: 2000, heartbeatOutgoing: 2000 });
      await new Promise((wake) => setTimeout(wake, 7000));
      client.publish({ destination: queue, body: 'alive' });
      await close();
    },

    async transaction() {
      const { client, subscribe, expect, close } = await connect();
      subscribe(queue, { ack: 'client' });
      for (const [body, end] of [['aborted', 'abort'], ['committed', 'commit']]) {
        const work = client.begin();
        client.publish({ destination: queue, body, headers: { transaction: work.id } });
        work[end]();
      }
      const work = client.begin();
      (await expect('committed')).ack({ transaction: work.id });
      work.commit();
      await close();
    },

    async nack() {
      const { client, subscribe, expect, close } = await connect();
      subscribe(queue, { ack: 'client-individual' });
      client.publish({ destination: queue, body: 'again' });
      (await expect('again')).nack();
      const second = await expect('again');
      check(second.headers.redelivered === 'true', 'it is not marked as redelivered');
      second.ack();
      await close();
    },

    async request() {
      const { client, expect, close } = await connect();
      client.publish({ destination: cue, body: 'ping', headers: { 'reply-to': '/temp-queue/replies', 'correlation-id': '42' } });
      check((await expect('pong')).headers['correlation-id'] === '42', 'the reply lacks its correlation-id');
      await close();
    },

    // Spring's controller answers by the relay's own connection, on a queue for this session.
    async controller() {
      const { client, subscribe, expect, close } = await connect();
      subscribe('/user/queue/greetings');
      client.publish({ destination: '/app/greet', body: 'Zoë' });
      await expect('Hello, Zoë');
      await close();
    },
  };
}
