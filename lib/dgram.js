// node:dgram, which Mayfly lacks.
'use strict';
const { missing } = require('internal/core/missing');

module.exports = missing('dgram', 'Socket createSocket');
