// What a worker's parent has told it, beyond workerData.
'use strict';

const { setup } = binding('worker');

/** Each child gets a copy. */
const environmentData = setup?.environmentData ?? new Map();

module.exports = {
  environmentData,
  threadName: setup?.name ?? '',
  resourceLimits: setup?.resourceLimits ?? {},
  SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),

  /**
   * @param {unknown} key
   * @returns {unknown}
   */
  getEnvironmentData(key) {
    return environmentData.get(key);
  },

  /**
   * @param {unknown} key
   * @param {unknown} [value] undefined removes it
   */
  setEnvironmentData(key, value) {
    if (value === undefined) environmentData.delete(key);
    else environmentData.set(key, value);
  },
};
