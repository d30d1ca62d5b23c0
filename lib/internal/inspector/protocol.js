// What every domain needs: sending events, checking parameters, and failing.
'use strict';

const natives = binding('inspector');

const Code = { PARSE: -32700, REQUEST: -32600, METHOD: -32601, PARAMS: -32602, INTERNAL: -32603, SERVER: -32000 };

/** A method throws this to answer with an error. */
class ProtocolError extends Error {
  /** @type {(message: string, code?: number, data?: string) => ProtocolError} */
  constructor(message, code = Code.SERVER, data = undefined) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** A method returns this if it will answer later, through the `reply` that is its second argument. */
const LATER = Symbol('later');

/** @type {(method: string, params?: object) => void} */
function emit(method, params = {}) {
  natives.send(JSON.stringify({ method, params }));
}

/** @type {(value: unknown) => boolean} */
const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

const tests = {
  array: Array.isArray,
  boolean: (value) => typeof value === 'boolean',
  integer: (value) => Number.isInteger(value) && Math.abs(value) < 2 ** 31,
  number: (value) => typeof value === 'number',
  object: isRecord,
  string: (value) => typeof value === 'string',
};

/** @type {(problem: string) => ProtocolError} */
const invalidParams = (problem) => new ProtocolError('Invalid parameters', Code.PARAMS, problem);

/**
 * Checks the members that `types` names, and ignores any others.
 * @param {any} params
 * @param {Record<string, string>} types such as 'integer', or 'string?' for one that may be left out
 * @returns {any} `params`
 */
function expect(params, types) {
  if (!isRecord(params)) throw invalidParams('an object was expected');
  for (const [name, type] of Object.entries(types)) {
    const isOptional = type.endsWith('?');
    const wanted = isOptional ? type.slice(0, -1) : type;
    if (isOptional && params[name] === undefined) continue;
    if (!tests[wanted](params[name])) throw invalidParams(`${name}: ${wanted} value expected`);
  }
  return params;
}

/** Natives of the program that carries the session. A C host has none. */
const host = natives.makeHost();

/** What one domain sets and another reads. */
const shared = { awaitsFarewell: false };

module.exports = { Code, LATER, ProtocolError, emit, expect, host, invalidParams, isRecord, shared };
