// TextEncoder and TextDecoder: https://encoding.spec.whatwg.org/. ICU decodes everything but UTF-8.
'use strict';
const { decode, encode, encodeCounting, isUtf8, utf8Size } = binding('buffer');
const { codedError, invalidType, validateObject, validateString } = require('internal/core/errors');
const { UTF8, bytesOf, joinBytes, unfinishedUtf8 } = require('internal/core/encodings');
const { defineInterface } = require('internal/web/web_interface');

const NONE = new Uint8Array(0);

/** Each encoding's name, a pattern for its other labels, and ICU's name for it if that differs. */
const ENCODINGS = [
  ['utf-8', 'utf8|unicode-1-1-utf-8|unicode(11|20)utf8|x-unicode20utf8'],
  ['utf-16le', 'utf-16|ucs-2|unicode(feff)?|csunicode|iso-10646-ucs-2'],
  ['utf-16be', 'unicodefffe'],
  [
    'windows-1252',
    '(us-)?ascii|ansi_x3.4-1968|l1|(csiso)?latin1|iso(-?8859-|8859|_8859-)1(:1987)?|iso-ir-100|(cp|ibm)819|(x-)?cp1252',
  ],
  ['windows-1254', 'l5|(csiso)?latin5|iso(-?8859-|8859|_8859-)9(:1989)?|iso-ir-148|(x-)?cp1254'],
  ['windows-874', 'dos-874|tis-620|iso(-?8859-|8859)11'],
  ...[1250, 1251, 1253, 1255, 1256, 1257, 1258].map((page) => [`windows-${page}`, `(x-)?cp${page}`]),
  ...Object.entries({
    2: 'l2|(csiso)?latin2',
    3: 'l3|(csiso)?latin3',
    4: 'l4|(csiso)?latin4',
    5: '(csisolatin)?cyrillic',
    6: '(csisolatin)?arabic|asmo-708|ecma-114',
    7: '(csisolatin)?greek|greek8|ecma-118|elot_928',
    8: '(csisolatin)?hebrew|visual',
    10: 'l6|(csiso)?latin6',
    13: 'iso-8859-13',
    14: 'iso-8859-14',
    15: 'l9|csisolatin9',
    16: 'iso-8859-16',
  }).map(([part, names]) => [`iso-8859-${part}`, `iso(8859-?|_8859-)${part}(:19\\d\\d)?|${names}`]),
  ['iso-8859-8-i', 'csiso88598i|logical', 'iso-8859-8'],
  ['ibm866', '(cp|csibm)?866'],
  ['koi8-r', 'koi8?|koi8_r|cskoi8r'],
  ['koi8-u', 'koi8-ru'],
  ['macintosh', 'mac|csmacintosh|x-mac-roman'],
  ['x-mac-cyrillic', 'x-mac-ukrainian'],
  ['gbk', 'chinese|(cs)?gb2312|gb_2312(-80)?|x-gbk|iso-ir-58|csiso58gb231280', 'gb18030'],
  ['gb18030', 'gb18030'],
  ['big5', 'big5-hkscs|(cn-|cs|x-x-)big5'],
  ['euc-jp', 'x-euc-jp|cseucpkdfmtjapanese'],
  ['iso-2022-jp', 'csiso2022jp'],
  ['shift_jis', 'shift-jis|(x-)?sjis|csshiftjis|ms932|ms_kanji|windows-31j'],
  ['euc-kr', 'korean|windows-949|cseuckr|csksc56011987|iso-ir-149|ks_c_5601-198[79]|ksc_?5601', 'windows-949'],
];

class TextEncoder {
  get encoding() {
    return 'utf-8';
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
  #converter;
  #held = NONE;
  #hasBegun = false;

  /** @param {string} [label] @param {{fatal?: boolean, ignoreBOM?: boolean}} [options] */
  constructor(label = 'utf-8', options = null) {
    if (options !== null) validateObject(options, 'options');
    const wanted = `${label}`.trim().toLowerCase();
    const [name, , icuName = name] =
      ENCODINGS.find(([name, others]) => name === wanted || new RegExp(`^(?:${others})$`).test(wanted)) ?? [];
    this.#encoding = name;
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
    if (name === 'utf-8') return;
    this.#converter = name && binding('icu').openConverter(icuName, this.#fatal);
    if (!this.#converter)
      throw codedError(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', `The "${label}" encoding is not supported`);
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
    const text = this.#converter
      ? binding('icu').convert(this.#converter, bytes, isLast)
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
    return this.#fatal && !isUtf8(bytes.subarray(0, end)) ? undefined : decode(bytes, 0, end, UTF8);
  }
}

defineInterface(TextEncoder, ['encoding']);
defineInterface(TextDecoder, ['encoding', 'fatal', 'ignoreBOM']);

module.exports = { TextDecoder, TextEncoder };
