// mayfly:runtime. docs/node.md lists the figures.
'use strict';

module.exports = { statistics: binding('process').statistics };
