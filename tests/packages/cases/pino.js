'use strict';
const pino = require('pino');

const options = { base: { app: 'shop' }, timestamp: false, redact: ['user.password'] };
const log = pino(options, pino.destination({ sync: true }));
log.child({ request: 1 }).info({ user: { name: 'ada', password: 'x' } }, 'signed in after %d tries', 2);
log.debug('hidden');
// A transport runs in a worker.
pino(options, pino.transport({ target: 'pino/file', options: { destination: 1 } })).warn('from a thread');
