// node:os.
'use strict';
const { cpus, figures, names, userInfo } = binding('os');

const SIGNALS =
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS';

module.exports = {
  EOL: '\n',
  devNull: '/dev/null',
  constants: {
    __proto__: null,
    signals: Object.fromEntries(SIGNALS.split(' ').map((name, i) => [`SIG${name}`, i + 1])),
  },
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
