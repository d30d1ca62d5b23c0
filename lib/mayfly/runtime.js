// mayfly:runtime. docs/node.md lists the figures.
'use strict';

const natives = binding('process');

/** @returns {object} */
function statistics() {
  const figures = natives.statistics();
  const status = require('fs').readFileSync('/proc/self/status', 'utf8');
  return { threads: Number(/^Threads:\s*(\d+)/m.exec(status)[1]), ...figures };
}

module.exports = { statistics };
