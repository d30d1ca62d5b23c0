// node:stream/web: the classes that are globals too.
'use strict';
const { defineLazily } = require('internal/core/lazy');

const CLASSES = {
  readable: ['ReadableStream', 'ReadableStreamDefaultReader', 'ReadableStreamDefaultController'],
  byte_classes: ['ReadableStreamBYOBReader', 'ReadableStreamBYOBRequest', 'ReadableByteStreamController'],
  writable: ['WritableStream', 'WritableStreamDefaultWriter', 'WritableStreamDefaultController'],
  transform: ['TransformStream', 'TransformStreamDefaultController'],
  strategies: ['ByteLengthQueuingStrategy', 'CountQueuingStrategy'],
  text: ['TextEncoderStream', 'TextDecoderStream'],
  compression: ['CompressionStream', 'DecompressionStream'],
};

for (const [file, names] of Object.entries(CLASSES))
  for (const name of names) defineLazily(exports, { [name]: () => require(`internal/web/streams/${file}`)[name] });
