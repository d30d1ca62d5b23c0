// node:v8: V8's serialization format, and the heap figures that have a meaning here.
'use strict';
const { validateString } = require('internal/core/errors');
const { missing } = require('internal/core/missing');
const { DefaultDeserializer, Deserializer } = require('internal/core/v8/deserializer');
const { DefaultSerializer, Serializer } = require('internal/core/v8/serializer');

/** @param {unknown} value */
function serialize(value) {
  const serializer = new DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

/** @param {ArrayBufferView} bytes */
function deserialize(bytes) {
  const deserializer = new DefaultDeserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue();
}

function getHeapStatistics() {
  const { heapTotal, heapUsed, external } = require('process').memoryUsage(), limit = binding('util').memoryCap();
  return {
    total_heap_size: heapTotal,
    total_heap_size_executable: 0,
    total_physical_size: heapTotal,
    total_available_size: Math.max(limit - heapUsed - external, 0),
    used_heap_size: heapUsed,
    heap_size_limit: limit,
    external_memory: external,
  };
}

/**
 * Most flags tune V8. Packages set those in passing, so they get a warning rather than an error.
 * @param {string} flags
 */
function setFlagsFromString(flags) {
  validateString(flags, 'flags');
  for (const flag of flags.match(/\S+/g) ?? []) {
    if (/^--(no[-_]?)?expose[-_]gc$/.test(flag)) binding('vm').exposeGc(!flag.startsWith('--no'));
    else require('process').emitWarning(`The V8 flag ${flag} has no effect in Mayfly`, 'UnsupportedWarning');
  }
}

module.exports = {
  ...missing('v8', `GCProfiler cachedDataVersionTag getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics queryObjects
    setHeapSnapshotNearHeapLimit stopCoverage takeCoverage writeHeapSnapshot`),
  DefaultDeserializer,
  DefaultSerializer,
  Deserializer,
  Serializer,
  deserialize,
  getHeapStatistics,
  serialize,
  setFlagsFromString,
  startupSnapshot: { isBuildingSnapshot: () => false },
};
