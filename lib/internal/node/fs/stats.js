// fs.Stats and fs.Dirent.
'use strict';
const { constants } = require('internal/node/fs/arguments');

const COUNTS = ['dev', 'mode', 'nlink', 'uid', 'gid', 'rdev', 'blksize', 'ino', 'size', 'blocks'];
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'];
/** The tests of a file's type, in the order of uv_dirent_type_t from 1, with the bits that each has in a mode. */
const TYPES = [
  ['isFile', constants.S_IFREG],
  ['isDirectory', constants.S_IFDIR],
  ['isSymbolicLink', constants.S_IFLNK],
  ['isFIFO', constants.S_IFIFO],
  ['isSocket', constants.S_IFSOCK],
  ['isCharacterDevice', constants.S_IFCHR],
  ['isBlockDevice', constants.S_IFBLK],
];
const TYPE = Symbol('type');

class Stats {
  /** @param {number[]} list The counts, and then seconds and nanoseconds for each time. @param {boolean} [isBigInt] */
  constructor(list, isBigInt) {
    COUNTS.forEach((name, i) => (this[name] = isBigInt ? BigInt(list[i]) : Number(list[i])));
    const exact = {};
    TIMES.forEach((name, i) => {
      const seconds = list[COUNTS.length + 2 * i],
        nanoseconds = list[COUNTS.length + 2 * i + 1];
      if (isBigInt) exact[`${name}Ns`] = BigInt(seconds) * 1000000000n + BigInt(nanoseconds);
      this[`${name}Ms`] = isBigInt ? exact[`${name}Ns`] / 1000000n : seconds * 1e3 + nanoseconds / 1e6;
    });
    Object.assign(this, exact);
  }
}
for (const name of TIMES) {
  const set = function (value) {
    Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
  };
  const get = function () {
    return (this[name] = new Date(Math.round(Number(this[`${name}Ms`]))));
  };
  Object.defineProperty(Stats.prototype, name, { get, set, enumerable: true, configurable: true });
}

class Dirent {
  /** @param {string | Uint8Array} name @param {number} type @param {string | Uint8Array} parentPath */
  constructor(name, type, parentPath) {
    Object.assign(this, { name, parentPath, [TYPE]: type });
  }
}

/** @param {number | bigint} mode @returns {number} A uv_dirent_type_t. */
const typeOfMode = (mode) => TYPES.findIndex(([, bits]) => bits === (Number(mode) & constants.S_IFMT)) + 1;

TYPES.forEach(([test], i) => {
  Stats.prototype[test] = function () {
    return typeOfMode(this.mode) === i + 1;
  };
  Dirent.prototype[test] = function () {
    return this[TYPE] === i + 1;
  };
});

/** @param {number[]} list As Stats takes it. @returns {{size: number, type: number, isFile: boolean, isFolder: boolean}} */
function summarize(list) {
  const mode = list[COUNTS.indexOf('mode')];
  return {
    size: Number(list[COUNTS.indexOf('size')]),
    type: typeOfMode(mode),
    isFile: (mode & constants.S_IFMT) === constants.S_IFREG,
    isFolder: (mode & constants.S_IFMT) === constants.S_IFDIR,
  };
}

module.exports = { Dirent, Stats, summarize };
