// Linux's numbers for signals and errors.
'use strict';
const { describeErrno } = binding('errors');

const SIGNALS =
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS';
const LAST_ERRNO = 133;

/** @type {Record<string, number>} */
const signals = Object.assign(Object.create(null), Object.fromEntries(SIGNALS.split(' ').map((name, i) => [`SIG${name}`, i + 1])));

/** By negative number, a name and a message. @returns {Map<number, string[]>} */
function errorMap() {
  const map = new Map();
  for (let number = 1; number <= LAST_ERRNO; number++) {
    const [name, message] = describeErrno(number) ?? [];
    if (name) map.set(-number, [name, message[0].toLowerCase() + message.slice(1)]);
  }
  return map;
}

/** @type {Record<string, number>} */
const errno = Object.assign(Object.create(null), Object.fromEntries([...errorMap()].map(([number, [name]]) => [name, -number])));

module.exports = { errno, errorMap, signals };
