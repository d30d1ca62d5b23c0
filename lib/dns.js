// node:dns, which Mayfly lacks.
'use strict';
const promises = require('dns/promises');

module.exports = { ...promises, promises, ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8 };
