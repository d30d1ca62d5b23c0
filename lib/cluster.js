// node:cluster. Packages ask it whether they are in the primary process, which is the only one here.
'use strict';
const EventEmitter = require('events');
const { missing } = require('internal/core/missing');

module.exports = Object.assign(new EventEmitter(), missing('cluster', 'Worker disconnect fork setupMaster setupPrimary'), {
  isMaster: true,
  isPrimary: true,
  isWorker: false,
  settings: {},
  workers: {},
});
