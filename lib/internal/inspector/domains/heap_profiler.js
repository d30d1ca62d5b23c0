// The HeapProfiler domain. docs/profiling.md says what a snapshot shows.
'use strict';

const natives = binding('profiler');
const { emit, expect } = require('internal/inspector/protocol');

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
};

module.exports = { methods, onClose: disable };
