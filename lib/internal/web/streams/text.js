// TextEncoderStream and TextDecoderStream. https://encoding.spec.whatwg.org/#interface-textdecoderstream
'use strict';
const { encodeUtf8 } = binding('streams');
const { invalidType } = require('internal/web/idl');
const { createTransform } = require('internal/web/streams/transform');
const { TextDecoder } = require('internal/web/text_codec');
const { defineInterface } = require('internal/web/web_interface');

const { decode } = TextDecoder.prototype;
const STREAMING = { stream: true };

class TextEncoderStream {
  #pair;

  constructor() {
    /** The first half of a surrogate pair, if the last chunk ended with one. */
    let held = '';
    this.#pair = createTransform({
      transform(chunk, output) {
        const text = held + `${chunk}`;
        const end = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800 ? text.length - 1 : text.length;
        held = text.slice(end);
        if (end > 0) output.enqueue(encodeUtf8(text.slice(0, end)));
      },
      flush(output) {
        if (held !== '') output.enqueue(encodeUtf8(held));
      },
      cancel: undefined,
    });
  }

  get encoding() {
    return this.#pair && 'utf-8';
  }

  get readable() {
    return this.#pair.readable;
  }

  get writable() {
    return this.#pair.writable;
  }
}

class TextDecoderStream {
  #decoder;
  #pair;

  /** @param {string} [label] @param {{fatal?: boolean, ignoreBOM?: boolean}} [options] */
  constructor(label = 'utf-8', options = undefined) {
    const decoder = (this.#decoder = new TextDecoder(label, options));
    /** @param {{enqueue(text: string): void}} output @param {unknown[]} args */
    const pass = (output, args) => {
      const text = Reflect.apply(decode, decoder, args);
      if (text !== '') output.enqueue(text);
    };
    this.#pair = createTransform({
      transform(chunk, output) {
        if (chunk === undefined) throw invalidType('chunk', ['ArrayBuffer', 'ArrayBufferView'], chunk);
        pass(output, [chunk, STREAMING]);
      },
      flush: (output) => pass(output, []),
      cancel: undefined,
    });
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }

  get readable() {
    return this.#pair.readable;
  }

  get writable() {
    return this.#pair.writable;
  }
}

defineInterface(TextEncoderStream, ['encoding', 'readable', 'writable']);
defineInterface(TextDecoderStream, ['encoding', 'fatal', 'ignoreBOM', 'readable', 'writable']);

module.exports = { TextDecoderStream, TextEncoderStream };
