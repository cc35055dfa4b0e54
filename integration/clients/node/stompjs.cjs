// Runs a case of stompjs-cases.js in Node.
const { Client } = require('@stomp/stompjs');
const run = require('./run.cjs');

globalThis.WebSocket = require('ws');

import('./stompjs-cases.js').then(({ cases }) => run(cases(Client, process.env.GATEWAY_URL, process.env.NAME)));
