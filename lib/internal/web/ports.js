// The part of MessagePort that is not in C.
'use strict';

const { isActive } = binding('messaging');

/**
 * Every EventTarget inherits it, so it leaves any other to the usual formatting.
 * @this {{hasRef(): boolean}}
 * @param {number} depth
 * @param {object} options
 * @param {(value: unknown, options: object) => string} inspect
 * @returns {unknown}
 */
function inspectPort(depth, options, inspect) {
  const active = isActive(this);
  if (active === undefined) return this;
  return `MessagePort [EventTarget] ${inspect({ active, refed: this.hasRef(), ...this }, options)}`;
}

module.exports = { inspectPort };
