// Blob and File. https://w3c.github.io/FileAPI/
// A blob's bytes are never written or handed to a script, so slices and bodies share them.
'use strict';
const { copyView, describeView, encodeUtf8, newView, viewBytes } = binding('streams');
const { PERMIT, invalidType, isObject, requireArguments, toDictionary, toEnum, toUsvString } = require('internal/web/idl');
const { joinPieces, streamOfBytes } = require('internal/web/http/bytes');
const { defineInterface } = require('internal/web/web_interface');

/** @typedef {{bytes: Uint8Array, type: string}} Contents */

/** @type {(value: unknown) => Contents | undefined} */
let blobOf;
/** @type {(value: unknown) => {name: string, lastModified: number} | undefined} */
let fileOf;

/** @param {string} type */
const normalizeType = (type) => (/^[ -~]*$/.test(type) ? type.toLowerCase() : '');

/** @param {any} parts @returns {(string | Uint8Array)[]} */
function readParts(parts) {
  if (!isObject(parts)) throw invalidType('sources', 'Iterable', parts);
  const list = [];
  // Only a shared buffer needs copying here.
  for (const part of /** @type {Iterable<unknown>} */ (parts)) list[list.length] = blobOf(part)?.bytes ?? viewBytes(part) ?? copyView(part) ?? `${part}`;
  return list;
}

/** @param {(string | Uint8Array)[]} parts @param {Record<string, unknown>} options @returns {Contents} */
function contentsOf(parts, options) {
  const isNative = toEnum(options.endings, 'options.endings', ['transparent', 'native']) === 'native';
  const { type = '' } = options;
  const normalized = normalizeType(`${type}`);
  const pieces = parts.map((part) => (typeof part !== 'string' ? part : encodeUtf8(isNative ? part.replace(/\r\n?/g, '\n') : part)));
  return { bytes: joinPieces(pieces), type: normalized };
}

/** A `[Clamp] long long`, from the end if it is negative. @param {any} value @param {number} size @param {number} fallback */
function toPosition(value, size, fallback) {
  if (value === undefined) return fallback;
  const number = +value || 0, isTie = Math.abs(number % 1) === 0.5;
  const whole = isTie ? 2 * Math.round(number / 2) : Math.round(number);
  return whole < 0 ? Math.max(size + whole, 0) : Math.min(whole + 0, size);
}

class Blob {
  /** @type {Contents} */
  #contents;

  /** @param {unknown} [parts] @param {any} [options] */
  constructor(parts = undefined, options = undefined) {
    this.#contents = parts === PERMIT ? options : contentsOf(parts === undefined ? [] : readParts(parts), toDictionary(options, 'options'));
  }

  static {
    blobOf = (value) => (isObject(value) && #contents in value ? value.#contents : undefined);
  }

  get size() {
    return this.#contents.bytes.length;
  }

  get type() {
    return this.#contents.type;
  }

  /** @param {number} [start] @param {number} [end] @param {string} [type] @returns {Blob} */
  slice(start = undefined, end = undefined, type = '') {
    const { buffer, offset, length } = describeView(this.#contents.bytes);
    const from = toPosition(start, length, 0), to = toPosition(end, length, length);
    return newBlob(newView(buffer, offset + from, Math.max(to - from, 0)), `${type}`);
  }

  stream() {
    return streamOfBytes(this.#contents.bytes);
  }

  /** @returns {Promise<string>} */
  async text() {
    const { bytes } = this.#contents, hasMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    return binding('buffer').decode(bytes, hasMark ? 3 : 0, bytes.length, require('internal/core/encodings').UTF8);
  }

  /** @returns {Promise<ArrayBuffer>} */
  async arrayBuffer() {
    return copyView(this.#contents.bytes).buffer;
  }

  /** @returns {Promise<Uint8Array>} */
  async bytes() {
    return copyView(this.#contents.bytes);
  }
}

/** @param {unknown} parts @param {unknown} givenName @param {unknown} given */
function readFileArguments(parts, givenName, given) {
  const list = readParts(parts), name = toUsvString(givenName), options = toDictionary(given, 'options');
  const contents = contentsOf(list, options);
  const { lastModified = Date.now() } = options, time = +lastModified;
  return { contents, name, lastModified: Number.isFinite(time) ? Math.trunc(time) + 0 : 0 };
}

class File extends Blob {
  #details;

  /** @param {unknown} parts @param {any} name @param {unknown} [options] */
  constructor(parts, name, options = undefined) {
    requireArguments(arguments.length, 2);
    const { contents, ...details } = parts === PERMIT ? name : readFileArguments(parts, name, options);
    super(PERMIT, contents);
    this.#details = /** @type {{name: string, lastModified: number}} */ (details);
  }

  static {
    fileOf = (value) => (isObject(value) && #details in value ? value.#details : undefined);
  }

  get name() {
    return this.#details.name;
  }

  get lastModified() {
    return this.#details.lastModified;
  }
}

/** @param {Uint8Array} bytes which nothing will write @param {string} type */
const newBlob = (bytes, type) => new Blob(PERMIT, { bytes, type: normalizeType(type) });
/** @param {Contents} contents @param {string} name */
const newFile = ({ bytes, type }, name, lastModified = Date.now()) => new File(PERMIT, { contents: { bytes, type: normalizeType(type) }, name, lastModified });

/** For cloning. @param {Blob} blob */
function describeBlob(blob) {
  const contents = blobOf(blob);
  if (contents === undefined) throw require('internal/web/dom_exception').dataCloneError('An object that only inherits from Blob could not be cloned.');
  // Cloning a view copies all of its buffer.
  const { buffer, length } = describeView(contents.bytes);
  return { bytes: length === buffer.byteLength ? contents.bytes : copyView(contents.bytes), type: contents.type, file: fileOf(blob) };
}

/** For cloning. @param {ReturnType<typeof describeBlob>} state */
function reviveBlob({ bytes, type, file }) {
  const contents = { bytes: viewBytes(bytes) ?? new Uint8Array(0), type: `${type}` };
  return file ? newFile(contents, `${file.name}`, +file.lastModified) : newBlob(contents.bytes, contents.type);
}

defineInterface(Blob, ['size', 'type']);
defineInterface(File, ['size', 'type', 'name', 'lastModified']);
for (const { prototype } of [Blob, File]) binding('cloning').describeClass(prototype, describeBlob, 'internal/web/http/blob', 'reviveBlob');

module.exports = { Blob, File, blobOf, fileOf, newBlob, newFile, reviveBlob };
