// Node's NodeWorker domain. The main worker's client gets a session with every other; src/node/inspector/relay.c
// sends the events.
'use strict';

const { ProtocolError, expect, host } = require('internal/inspector/protocol');

let watch;

/** @type {(sessionId: string, message?: string) => void} */
function tell(sessionId, message) {
  if (!watch || !host.tellWorker(watch, Number(sessionId), message))
    throw new ProtocolError('No session with given id');
}

const methods = {
  enable(params) {
    const holds = expect(params, { waitForDebuggerOnStart: 'boolean' }).waitForDebuggerOnStart;
    if (watch) host.holdNewWorkers(watch, holds);
    else watch = host.watchWorkers?.(holds);
  },

  disable() {
    if (watch) host.unwatchWorkers(watch);
    watch = undefined;
  },

  sendMessageToWorker(params) {
    tell(expect(params, { sessionId: 'string', message: 'string' }).sessionId, params.message);
  },

  detach(params) {
    tell(expect(params, { sessionId: 'string' }).sessionId);
  },
};

module.exports = { methods };
