// The part of `mayfly serve` that runs in a tenant, and only once something has gone wrong there.
'use strict';

/** @param {unknown} error @returns {string} */
const describeError = (error) => (typeof error === 'string' ? error : require('internal/core/inspect').inspect(error));

module.exports = { describeError };
