// AbortController, performance, node:os and node:querystring. The expected values are Node 26's.
'use strict';
const { gives } = require('./fixtures/gives');
const os = require('node:os');
const querystring = require('node:querystring');
const { inspect } = require('node:util');
function abortLog() {
  const controller = new AbortController(), both = AbortSignal.any([new AbortController().signal, controller.signal]), log = [];
  controller.signal.onabort = (event) => log.push([event.type, both.aborted]);
  AbortSignal.any([both]).addEventListener('abort', (event) => log.push(event.target.reason));
  controller.abort('why');
  controller.abort('again');
  return log;
}
gives(() => abortLog(), "[ [ 'abort', true ], 'why' ]");
gives(() => inspect(new AbortController()), 'AbortController { signal: AbortSignal { aborted: false } }');
gives(() => AbortSignal.abort().throwIfAborted(), 'AbortError 20: This operation was aborted');
gives(() => new AbortSignal(), 'TypeError ERR_ILLEGAL_CONSTRUCTOR: Illegal constructor');
gives(() => [performance.mark('a', { startTime: 2 }).toJSON(), performance.measure('m', { start: 'a', end: 5 }).duration, performance.getEntriesByType('mark').length],
  "[ { name: 'a', entryType: 'mark', startTime: 2, duration: 0, detail: null }, 3, 1 ]");
gives(() => [performance.clearMarks(), performance.measure('m', 'a')],
  'SyntaxError 12: The "a" performance mark has not been set');
gives(() => [performance.now() <= performance.now(), Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000],
  '[ true, true ]');
gives(() => [os.type(), os.EOL, os.constants.signals.SIGTERM, os.availableParallelism() > 0, os.totalmem() > os.freemem(), os.loadavg().length, Object.keys(os.cpus()[0])],
  "[ 'Linux', '\\n', 15, true, true, 3, [ 'model', 'speed', 'times' ] ]");
gives(() => [querystring.parse('a=1&a=%C3%A9+&b&c=%zz='), querystring.stringify({ a: [1, 'é '], b: null })],
  "[ [Object: null prototype] { a: [ '1', 'é ' ], b: '', c: '%zz=' }, 'a=1&a=%C3%A9%20&b=' ]");
