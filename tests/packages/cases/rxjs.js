'use strict';
const input = require('../input');
const { bufferCount, concatMap, filter, from, groupBy, lastValueFrom, mergeMap, reduce, toArray } = require('rxjs');

const lines = from(input.read('rxjs/README.md').split('\n')).pipe(
  filter(Boolean),
  concatMap(async (line) => line.trim()),
  groupBy((line) => line[0]),
  mergeMap((group) => group.pipe(reduce((total, line) => total + line.length, 0))),
  bufferCount(3),
  toArray(),
);
lastValueFrom(lines).then(input.show);
