'use strict';
process.env.DEBUG_HIDE_DATE = 'true';
process.env.DEBUG_COLORS = 'false';
const debug = require('debug');

debug.log = console.log;
debug.enable('app:*,-app:quiet');
debug('app:db')('found %o in %d ms\nand %O', { rows: [1, 2] }, 3, new Map([[1, 2]]));
debug('app:quiet')('hidden');
debug('app').extend('web')('shown');
