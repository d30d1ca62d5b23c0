// Node's NodeRuntime domain, which tells a client when the program waits for it.
'use strict';

const natives = binding('inspector');
const { emit, expect, shared } = require('internal/inspector/protocol');

const methods = {
  enable() {
    if (natives.isWaiting()) emit('NodeRuntime.waitingForDebugger');
  },

  // A worker waits only before its first script, so there is no later event to stop.
  disable() {},

  notifyWhenWaitingForDisconnect(params) {
    shared.awaitsFarewell = expect(params, { enabled: 'boolean' }).enabled;
  },
};

module.exports = { methods, onFinish: () => shared.awaitsFarewell && emit('NodeRuntime.waitingForDisconnect') };
