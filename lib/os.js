// node:os.
'use strict';
const { cpus, figures, names, userInfo } = binding('os');
const { errno, signals } = require('internal/core/system_constants');

module.exports = {
  EOL: '\n',
  devNull: '/dev/null',
  constants: { __proto__: null, errno, signals },
  cpus,
  userInfo,
  arch: () => process.arch,
  platform: () => process.platform,
  endianness: () => 'LE',
  type: () => names()[0],
  hostname: () => names()[1],
  release: () => names()[2],
  version: () => names()[3],
  machine: () => names()[4],
  uptime: () => figures()[0],
  totalmem: () => figures()[1],
  freemem: () => figures()[2],
  availableParallelism: () => figures()[3],
  loadavg: () => figures().slice(4),
  homedir: () => process.env.HOME ?? userInfo().homedir,
  tmpdir: () => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || '/tmp').replace(/(?<=.)\/$/, ''),
};
