// node:constants, which older packages use for what is now in `os` and `fs`.
'use strict';
const { errno, signals } = require('internal/core/system_constants');

module.exports = Object.freeze({ ...errno, ...signals, .../** @type {any} */ (require('fs')).constants });
