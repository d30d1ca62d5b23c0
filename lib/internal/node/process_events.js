// The methods that `process` has as an EventEmitter. It gets them from here, so that only their first use loads events.
'use strict';

module.exports = require('events').prototype;
