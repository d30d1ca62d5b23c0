// The HeapProfiler domain. docs/profiling.md says what a snapshot shows.
'use strict';

const natives = binding('profiler');
const { ProtocolError, emit, expect } = require('internal/inspector/protocol');

/** What keeps an object's id the same from one snapshot to the next. */
let ids;

function disable() {
  if (ids) natives.dropIds(ids);
  ids = undefined;
}

const methods = {
  enable() {},
  disable,
  collectGarbage: () => natives.collectGarbage(),
  takeHeapSnapshot(params) {
    let owesProgress = expect(params, { reportProgress: 'boolean?' }).reportProgress;
    natives.takeSnapshot((ids ??= natives.makeIds()), (chunk) => {
      if (owesProgress) emit('HeapProfiler.reportHeapSnapshotProgress', { done: 1, total: 1, finished: true });
      owesProgress = false;
      emit('HeapProfiler.addHeapSnapshotChunk', { chunk });
    });
  },
  // Only these two load the modules that make the session's Debugger, which a snapshot would show.
  getHeapObjectId(params) {
    const { value } = require('internal/inspector/remote').lookUp(expect(params, { objectId: 'string' }).objectId);
    return { heapSnapshotObjectId: `${ids ? natives.idOf(ids, require('internal/inspector/contexts').rawOf(value)) : 0}` };
  },
  getObjectByHeapObjectId(params) {
    const { objectId, objectGroup } = expect(params, { objectId: 'string', objectGroup: 'string?' });
    if (!/^\d{1,9}$/.test(objectId)) throw new ProtocolError('Invalid heap snapshot object id');
    const object = ids && natives.objectOf(ids, Number(objectId));
    if (!object) throw new ProtocolError('Object is not available');
    const mirror = require('internal/inspector/contexts').mirrorOf(object);
    return { result: require('internal/inspector/remote').toRemote(mirror, { objectGroup }) };
  },
};

module.exports = { methods, onClose: disable };
