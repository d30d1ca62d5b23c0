// Calls of a console's methods, and uncaught exceptions, as events. The values of the latest thousand are kept.
'use strict';

const { emit } = require('internal/inspector/protocol');
const { contextIdOf, firstGlobal, globalOf, isMirror, mirrorOf } = require('internal/inspector/contexts');
const { summarize } = require('internal/inspector/describe');
const { releaseGroup, toRemote } = require('internal/inspector/remote');
const { currentStackTrace, exceptionDetails } = require('internal/inspector/stacks');

const KEPT_MESSAGES = 1000;
const FRAME_LIMITS = { usual: 10, trace: 200 };

const types = {
  warn: 'warning',
  group: 'startGroup',
  groupCollapsed: 'startGroupCollapsed',
  groupEnd: 'endGroup',
  timeLog: 'log',
};
const counts = new Map();
const timers = new Map();
let messageCount = 0;

const groupOf = (index) => `console message ${index}`;

function nextGroup() {
  releaseGroup(groupOf(messageCount - KEPT_MESSAGES));
  return groupOf(messageCount++);
}

function discardMessages() {
  for (let i = 1; i <= KEPT_MESSAGES; i++) releaseGroup(groupOf(messageCount - i));
}

/** What a method shows, or undefined if it shows nothing. */
function shownValues(method, values) {
  const label = () => (values[0] === undefined ? 'default' : summarize(values[0]).description);
  switch (method) {
    case 'assert':
      return values[0] ? undefined : values.length > 1 ? values.slice(1) : ['console.assert'];
    case 'count':
      counts.set(label(), (counts.get(label()) ?? 0) + 1);
      return [`${label()}: ${counts.get(label())}`];
    case 'countReset':
      return void counts.delete(label());
    case 'time':
      return void timers.set(label(), timers.get(label()) ?? Date.now());
    case 'timeLog':
    case 'timeEnd': {
      const start = timers.get(label());
      if (method === 'timeEnd') timers.delete(label());
      return start === undefined ? undefined : [`${label()}: ${Date.now() - start} ms`, ...values.slice(1)];
    }
    default:
      if (values.length > 0) return values;
      return /^(clear|group|trace)/.test(method) ? [`console.${method}`] : undefined;
  }
}

/** @type {(global: object, method: string, args: unknown[]) => void} */
function reportCall(global, method, args) {
  const values = shownValues(method, args.map(mirrorOf));
  if (!values) return;
  const options = { objectGroup: nextGroup(), generatePreview: true };
  emit('Runtime.consoleAPICalled', {
    type: types[method] ?? method,
    args: values.map((value) => toRemote(value, options, method === 'table' ? 1 : 0)),
    executionContextId: contextIdOf(mirrorOf(global)),
    timestamp: Date.now(),
    stackTrace: currentStackTrace(FRAME_LIMITS[method] ?? FRAME_LIMITS.usual),
  });
}

/** @type {(error: unknown, isRejection: boolean) => void} */
function reportUncaught(error, isRejection) {
  const value = mirrorOf(error);
  const details = exceptionDetails(value, nextGroup(), isRejection ? 'Uncaught (in promise)' : 'Uncaught');
  details.executionContextId = contextIdOf(isMirror(value) ? globalOf(value) : firstGlobal);
  emit('Runtime.exceptionThrown', { timestamp: Date.now(), exceptionDetails: details });
}

module.exports = { discardMessages, reportCall, reportUncaught };
