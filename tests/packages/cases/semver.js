'use strict';
const input = require('../input');
const semver = require('semver');

const ranges = Object.values(JSON.parse(input.read('rxjs/package.json')).devDependencies).filter((range) => semver.validRange(range));
input.show(ranges.map((range) => [semver.validRange(range), semver.minVersion(range).version]));
input.show(semver.sort(['1.0.0', '1.0.0-rc.10', '1.0.0-rc.9', '0.9.12+build']));
