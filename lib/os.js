// node:os.
'use strict';
const { cpus, figures, interfaces, names, userInfo } = binding('os');
const { errno, signals } = require('internal/core/system_constants');
const { missing } = require('internal/core/missing');

/** @param {string} netmask */
function prefixLength(netmask) {
  const groups = netmask.split(/[.:]/).map((group) => parseInt(group || '0', netmask.includes(':') ? 16 : 10));
  return groups.map((group) => group.toString(2)).join('').replaceAll('0', '').length;
}

function networkInterfaces() {
  /** @type {Record<string, object[]>} */
  const byName = {};
  for (const { name, scopeid, ...entry } of interfaces()) {
    const cidr = `${entry.address}/${prefixLength(entry.netmask)}`;
    (byName[name] ??= []).push(scopeid === undefined ? { ...entry, cidr } : { ...entry, cidr, scopeid });
  }
  return byName;
}

/** @param {{encoding?: string}} [options] */
function describeUser(options) {
  const encoding = options?.encoding ?? 'utf8', { encodeName } = require('internal/node/fs/names');
  const entries = Object.entries(userInfo()).map(([key, value]) => [key, typeof value === 'string' ? encodeName(value, encoding) : value]);
  return Object.fromEntries(entries);
}

module.exports = {
  ...missing('os', 'getPriority setPriority'),
  EOL: '\n',
  devNull: '/dev/null',
  constants: { __proto__: null, errno, signals },
  cpus,
  networkInterfaces,
  userInfo: describeUser,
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
