// node:stream/promises.
'use strict';

module.exports = {
  finished: require('internal/stream/finished').whenFinished,
  pipeline: require('internal/stream/pipeline').whenPiped,
};
