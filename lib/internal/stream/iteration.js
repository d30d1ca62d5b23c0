// A Readable's async iterator.
'use strict';

const { ignore } = require('internal/stream/common');
const { finished } = require('internal/stream/finished');
const { destroyAny } = require('internal/stream/lifecycle');

/** @typedef {import('./common').AnyStream} AnyStream */

/** @param {AnyStream} stream @param {boolean} destroysOnReturn @returns {AsyncGenerator<any>} */
async function* chunksOf(stream, destroysOnReturn) {
  /** @type {(value?: unknown) => void} */
  let wake = ignore;
  /** @type {{error: unknown} | undefined} */
  let outcome;
  const onReadable = () => wake();
  stream.on('readable', onReadable);
  const stopWatching = finished(stream, { writable: false }, (/** @type {unknown} */ error) => {
    outcome = { error };
    wake();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (!outcome) await new Promise((resolve) => (wake = resolve));
      else if (outcome.error) throw outcome.error;
      else return;
    }
  } finally {
    const isHalfOpen = outcome && !outcome.error && stream.writable === true && stream.allowHalfOpen === true;
    const shouldDestroy = outcome ? (outcome.error || destroysOnReturn) && stream._readableState?.autoDestroy : destroysOnReturn;
    if (shouldDestroy && !isHalfOpen) {
      destroyAny(stream, null);
    } else {
      stream.removeListener('readable', onReadable);
      stopWatching();
    }
  }
}

/** @param {AnyStream} stream @param {{destroyOnReturn?: boolean}} [options] @returns {AsyncGenerator<any>} */
function iterate(stream, options) {
  if (typeof stream.read !== 'function') stream = /** @type {any} */ (require('internal/stream/readable').Readable).wrap(stream, { objectMode: true });
  return Object.assign(chunksOf(stream, options?.destroyOnReturn !== false), { stream });
}

module.exports = { iterate };
