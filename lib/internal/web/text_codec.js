// TextEncoder and TextDecoder: https://encoding.spec.whatwg.org/. binding('decoders') has all but UTF-8.
'use strict';
const { decode, encode, encodeCounting, isUtf8, utf8Size } = binding('buffer');
const { codedError, invalidType, validateObject, validateString } = require('internal/core/errors');
const { UTF8, bytesOf, joinBytes, unfinishedUtf8 } = require('internal/core/encodings');
const { defineInterface } = require('internal/web/web_interface');

const NONE = new Uint8Array(0);

class TextEncoder {
  #encoding = 'utf-8';

  get encoding() {
    return this.#encoding;
  }

  /** @param {string} [input] @returns {Uint8Array} */
  encode(input = '') {
    const text = `${input}`,
      bytes = new Uint8Array(utf8Size(text));
    encode(bytes, 0, bytes.length, UTF8, text);
    return bytes;
  }

  /** @param {string} text @param {Uint8Array} bytes @returns {{read: number, written: number}} */
  encodeInto(text, bytes) {
    validateString(text, 'src');
    if (binding('util').typedArrayName(bytes) !== 'Uint8Array') throw invalidType('dest', 'Uint8Array', bytes);
    const [read, written] = encodeCounting(bytes, 0, Infinity, UTF8, text);
    return { read, written };
  }
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  #decoder;
  #held = NONE;
  #hasBegun = false;

  /** @param {string} [label] @param {{fatal?: boolean, ignoreBOM?: boolean}} [options] */
  constructor(label = 'utf-8', options = null) {
    if (options !== null) validateObject(options, 'options');
    const wanted = `${label}`;
    const name = wanted === 'utf-8' ? wanted : require('internal/web/encoding_labels').encodingNamed(wanted);
    this.#encoding = name;
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
    if (name === 'utf-8') return;
    this.#decoder = name && binding('decoders').open(name, this.#fatal);
    if (!this.#decoder)
      throw codedError(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', `The "${wanted}" encoding is not supported`);
  }

  get encoding() {
    return this.#encoding;
  }
  get fatal() {
    return this.#fatal;
  }
  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  /** @param {ArrayBuffer | ArrayBufferView} [input] @param {{stream?: boolean}} [options] @returns {string} */
  decode(input = NONE, options = null) {
    if (options !== null) validateObject(options, 'options');
    const isLast = !options?.stream,
      bytes = bytesOf(input);
    if (!bytes)
      throw codedError(
        TypeError,
        'ERR_INVALID_ARG_TYPE',
        'The "input" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.',
      );
    const text = this.#decoder
      ? binding('decoders').decode(this.#decoder, bytes, isLast)
      : this.#decodeUtf8(bytes, isLast);
    const hasMark = !this.#hasBegun && !this.#ignoreBOM && text?.[0] === '\ufeff' && this.#encoding.startsWith('utf-');
    this.#hasBegun = !isLast && (this.#hasBegun || Boolean(text));
    if (text === undefined)
      throw codedError(
        TypeError,
        'ERR_ENCODING_INVALID_ENCODED_DATA',
        `The encoded data was not valid for encoding ${this.#encoding}`,
      );
    return hasMark ? text.slice(1) : text;
  }

  /** @param {Uint8Array} piece @param {boolean} isLast @returns {string | undefined} */
  #decodeUtf8(piece, isLast) {
    const bytes = joinBytes(this.#held, piece),
      end = bytes.length - (isLast ? 0 : unfinishedUtf8(bytes));
    this.#held = end < bytes.length ? bytes.slice(end) : NONE;
    if (!this.#fatal || isUtf8(bytes.subarray(0, end))) return decode(bytes, 0, end, UTF8);
    this.#held = NONE;
    return undefined;
  }
}

defineInterface(TextEncoder, ['encoding']);
defineInterface(TextDecoder, ['encoding', 'fatal', 'ignoreBOM']);

module.exports = { TextDecoder, TextEncoder };
