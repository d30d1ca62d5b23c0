// The Profiler domain. docs/profiling.md says what a profile shows.
'use strict';

const natives = binding('profiler');
const { ProtocolError, expect, invalidParams } = require('internal/inspector/protocol');

let isEnabled = false;
let interval = 0; // in microseconds; 0 for the default
let running;

function disable() {
  if (running) natives.endProfile(running);
  running = undefined;
  isEnabled = false;
}

const methods = {
  enable() {
    isEnabled = true;
  },
  disable,
  setSamplingInterval(params) {
    if (expect(params, { interval: 'integer' }).interval < 1) throw invalidParams('interval: it must be positive');
    if (running) throw new ProtocolError('Cannot change sampling interval when profiling');
    interval = params.interval;
  },
  start() {
    if (!isEnabled) throw new ProtocolError('Profiler is not enabled');
    running ??= natives.startProfile(interval);
  },
  stop() {
    if (!running) throw new ProtocolError('No recording profiles found');
    const profile = running;
    running = undefined;
    let json = '';
    natives.endProfile(profile, (piece) => (json += piece));
    return { profile: JSON.parse(json) };
  },
};

module.exports = { methods, onClose: disable };
