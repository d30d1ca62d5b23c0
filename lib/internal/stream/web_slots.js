// What node:stream needs of a web stream's record, which it may watch without locking the stream.
'use strict';

const { readableOf } = require('internal/web/streams/readable');
const { writableOf } = require('internal/web/streams/writable');

/** @param {unknown} stream @returns {any} undefined for an imitation */
const recordOf = (stream) => readableOf(stream) ?? writableOf(stream);

/** @param {unknown} stream @param {import('./common').Callback} callback is told once it has closed or errored */
function whenOver(stream, callback) {
  const record = recordOf(stream);
  if (!record) throw require('internal/core/errors').invalidType('stream', ['ReadableStream', 'WritableStream', 'Stream'], stream);
  const report = () => (record.state === 'errored' ? callback(record.storedError) : callback());
  if (record.state === 'closed' || record.state === 'errored') report();
  else (record.watchers ??= []).push(report);
}

/** @param {any} stream @param {unknown} error */
function failWebStream(stream, error) {
  for (const record of [stream, stream.readable, stream.writable].map(recordOf)) (record?.source ?? record)?.error(error);
}

module.exports = { failWebStream, recordOf, whenOver };
