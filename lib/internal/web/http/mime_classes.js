// util.MIMEType and util.MIMEParams.
'use strict';
const { codedError } = require('internal/core/errors');
const { QUOTABLE, TOKEN, parseMimeType, serializeMimeType } = require('internal/web/http/mime');

/** @param {string} part @param {string} text */
const invalid = (part, text) => codedError(TypeError, 'ERR_INVALID_MIME_SYNTAX', `The MIME syntax for a ${part} in "${text}" is invalid`);

/** @param {unknown} value @param {string} part */
function toToken(value, part) {
  const text = `${value}`;
  if (!TOKEN.test(text)) throw invalid(part, text);
  return text.toLowerCase();
}

class MIMEParams {
  /** @type {Map<string, string>} */
  #values = new Map();

  /** @param {string} name */
  delete(name) {
    this.#values.delete(`${name}`.toLowerCase());
  }
  /** @param {string} name */
  get(name) {
    return this.#values.get(`${name}`.toLowerCase()) ?? null;
  }
  /** @param {string} name */
  has(name) {
    return this.get(name) !== null;
  }
  /** @param {string} name @param {string} value */
  set(name, value) {
    const key = toToken(name, 'parameter name'), text = `${value}`;
    if (!QUOTABLE.test(text)) throw invalid('parameter value', text);
    this.#values.set(key, text);
  }
  entries() {
    return this.#values.entries();
  }
  keys() {
    return this.#values.keys();
  }
  values() {
    return this.#values.values();
  }
  [Symbol.iterator]() {
    return this.entries();
  }
  toString() {
    return serializeMimeType({ essence: '', parameters: this.#values }).slice(1);
  }
  toJSON() {
    return this.toString();
  }
}

class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  /** @param {string} input */
  constructor(input) {
    const text = `${input}`, parsed = parseMimeType(text);
    if (!parsed) throw invalid(text.includes('/') && TOKEN.test(text.split('/', 1)[0].trimStart()) ? 'subtype' : 'type', text);
    [this.#type, this.#subtype] = parsed.essence.split('/');
    for (const [name, value] of parsed.parameters) this.#params.set(name, value);
  }

  get type() {
    return this.#type;
  }
  set type(value) {
    this.#type = toToken(value, 'type');
  }
  get subtype() {
    return this.#subtype;
  }
  set subtype(value) {
    this.#subtype = toToken(value, 'subtype');
  }
  get essence() {
    return `${this.#type}/${this.#subtype}`;
  }
  get params() {
    return this.#params;
  }
  toString() {
    return serializeMimeType({ essence: this.essence, parameters: new Map(this.#params) });
  }
  toJSON() {
    return this.toString();
  }
}

module.exports = { MIMEParams, MIMEType };
