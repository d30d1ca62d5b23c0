// A chain of Debugger.Environments as the protocol's scopes.
'use strict';

const { ProtocolError } = require('internal/inspector/protocol');
const { isMirror, makeObject, quietly } = require('internal/inspector/contexts');
const { notes } = require('internal/inspector/describe');

/** Not a value, but a note such as `{uninitialized: true}`. */
const isAbsent = (value) => typeof value === 'object' && value !== null && !isMirror(value);

class Scope {
  /**
   * @param {string} type
   * @param {object[]} environments innermost first; a function's lets, vars and parameters may have one each
   * @param {object} global
   */
  constructor(type, environments, global) {
    this.type = type;
    this.environments = environments;
    this.global = global;
    this.script = environments.at(-1).calleeScript;
    this.object = environments[0].type === 'declarative' ? undefined : environments[0].object;
  }

  /** @returns {Map<string, unknown>} */
  variables() {
    const variables = new Map();
    for (const environment of this.environments.toReversed()) {
      for (const name of environment.names()) {
        const value = environment.getVariable(name);
        const isLost = isAbsent(value) && !value.uninitialized;
        if (!isLost && name !== 'arguments') variables.set(name, value);
      }
    }
    return variables;
  }

  /** Its own object, or else one that has the variables' present values. */
  toObject() {
    if (this.object) return this.object.unwrap();
    const variables = [...this.variables()];
    const copy = makeObject(
      this.global,
      variables.map(([name, value]) => [name, isAbsent(value) ? undefined : value]),
    );
    notes.set(copy, { unavailable: new Set(variables.filter(([, value]) => isAbsent(value)).map(([name]) => name)) });
    return copy;
  }

  /** @type {(name: string, value: unknown) => void} */
  assign(name, value) {
    if (this.object) {
      if (quietly(() => this.object.setProperty(name, value))?.return !== true)
        throw new ProtocolError(`Cannot set '${name}'`);
      return;
    }
    const environment = this.environments.find((candidate) => candidate.names().includes(name));
    if (!environment) throw new ProtocolError(`There is no variable '${name}' in that scope`);
    try {
      environment.setVariable(name, value);
    } catch (error) {
      throw new ProtocolError(error.message);
    }
  }
}

const types = { lexical: 'block', module: 'module', 'strict eval': 'eval' };

/** @type {(environment: object) => string | undefined} Undefined for a function's. */
function typeOf(environment) {
  if (environment.type !== 'declarative') return environment.parent ? 'with' : 'global';
  return environment.scopeKind === null ? 'script' : types[environment.scopeKind];
}

/**
 * Leaves out those that have nothing to show.
 * @param {object | null} innermost
 * @param {object} global
 * @param {boolean} hasLocals whether the first function on the chain is the frame's own
 * @returns {Scope[]}
 */
function scopesOf(innermost, global, hasLocals) {
  const scopes = [];
  for (let environment = innermost; environment; environment = environment.parent) {
    const environments = [environment];
    if (environment.scopeKind === 'function lexical') environments.push((environment = environment.parent));
    if (environment.scopeKind === 'function body var' && environment.parent?.scopeKind === 'function')
      environments.push((environment = environment.parent));
    let type = typeOf(environment);
    if (!type) [type, hasLocals] = [hasLocals ? 'local' : 'closure', false];
    const scope = new Scope(type, environments, global);
    if (type === 'local' || scope.object || scope.variables().size > 0) scopes.push(scope);
  }
  return scopes;
}

module.exports = { isAbsent, scopesOf };
