// The Debugger's costs, from programs/debugger.js.
'use strict';
const path = require('node:path');
const { format, heading, measure, row } = require('./measure');

function debuggerCosts() {
  const figures = measure([path.join(__dirname, '../build/mayfly-shell'), path.join(__dirname, 'programs/debugger.js')]);
  heading('A full collection with a chain of suspended, hooked frames', 'Links', 'ms', 'ns per link');
  for (const links of [1e3, 1e4, 1e5]) row(links, figures[`mark_${links}_ms`], (figures[`mark_${links}_ms`] * 1e6) / links);

  heading('A hot loop with calls, in a debuggee', 'Debugger', 'ms', 'Against none');
  const cases = [['none', 'plain_ms'], ['without hooks', 'no_hooks_ms'], ['a breakpoint in the loop, never hit', 'breakpoint_ms']];
  for (const [label, name] of cases) row(label, figures[name], `${format(figures[name] / figures.plain_ms)}x`);
}

module.exports = { debugger: debuggerCosts };
