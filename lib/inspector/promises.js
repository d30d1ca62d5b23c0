// node:inspector/promises, which Mayfly lacks.
'use strict';
module.exports = require('inspector');
