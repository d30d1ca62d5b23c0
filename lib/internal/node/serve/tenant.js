// The part of `mayfly serve` that runs in a tenant. An ordinary request needs none of it.
'use strict';

/** @param {unknown} error @returns {string} */
const describeError = (error) => (typeof error === 'string' ? error : require('internal/core/inspect').inspect(error));

/**
 * Built-ins are made when they are first touched. This touches those that nearly every request does, so that a template
 * has them and its forks need not each make them. It asks only for descriptors, and so runs nothing of the app's.
 */
function warmUp() {
  const { Headers, Request, Response } = binding('http');
  const classes = [Headers, Request, Response, Array, Function, Map, Object, Promise, RegExp, Set, String];
  for (const owner of [JSON, ...classes, ...classes.map((each) => each.prototype)]) Object.getOwnPropertyDescriptors(owner);
}

module.exports = { describeError, warmUp };
