// The Runtime domain.
'use strict';

const natives = binding('inspector');

const methods = {
  runIfWaitingForDebugger() {
    natives.endWait();
  },
};

module.exports = { methods };
