// node:child_process, which Mayfly lacks.
'use strict';
const { missing } = require('internal/core/missing');

module.exports = missing('child_process', 'ChildProcess exec execFile execFileSync execSync fork spawn spawnSync');
