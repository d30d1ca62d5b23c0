// node:inspector, which Mayfly lacks: its inspector is reached with --inspect.
'use strict';
const { missing } = require('internal/core/missing');

// Packages call url() to see whether this module has a session open.
module.exports = { ...missing('inspector', 'Session close open waitForDebugger'), url: () => undefined };
