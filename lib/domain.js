// node:domain, which Mayfly lacks.
'use strict';
const { missing } = require('internal/core/missing');

module.exports = { ...missing('domain', 'Domain create createDomain'), active: null };
