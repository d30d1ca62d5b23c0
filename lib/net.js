// node:net, of which Mayfly has only the tests for addresses.
'use strict';
const { missing } = require('internal/core/missing');

const V4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
const V6_GROUPS = 8;

/** @param {unknown} text */
const isIPv4 = (text) => V4.test(`${text}`);

/** @param {unknown} text */
function isIPv6(text) {
  const [, head, last] = /^([\da-f:]{0,40}:)([\da-f.]{0,15})(?:%[\da-z.:-]+)?$/i.exec(`${text}`) ?? [];
  if (head === undefined) return false;
  const halves = (head + (isIPv4(last) ? '0:0' : last)).split('::');
  const groups = halves.flatMap((half) => (half === '' ? [] : half.split(':')));
  const hasRightCount = halves.length === 1 ? groups.length === V6_GROUPS : halves.length === 2 && groups.length < V6_GROUPS;
  return hasRightCount && groups.every((group) => /^[\da-f]{1,4}$/i.test(group));
}

module.exports = {
  ...missing('net', 'BlockList Server Socket SocketAddress Stream connect createConnection createServer'),
  isIPv4,
  isIPv6,
  /** @param {unknown} text */
  isIP: (text) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0),
};
