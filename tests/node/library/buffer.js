// Buffer, the text codecs, atob() and btoa(). The expected values are Node 26's.
'use strict';
const { gives } = require('./fixtures/gives');
const { isAscii, isUtf8, transcode } = require('node:buffer');
const { StringDecoder } = require('node:string_decoder');
const ENCODINGS = ['utf8', 'UTF-16LE', 'latin1', 'ascii', 'hex', 'base64', 'base64url'];
const hex = (text) => Buffer.from(text, 'hex');
const after = (size, action, buffer = Buffer.alloc(size)) => [action(buffer), buffer];
const byByte = (bytes, write, end) => [...[...bytes].map((byte) => write(Uint8Array.of(byte))), end()];
gives(() => ENCODINGS.map((e) => Buffer.from('aé€😀\ud800', e)),
  '[ <Buffer 61 c3 a9 e2 82 ac f0 9f 98 80 ef bf bd>, <Buffer 61 00 e9 00 ac 20 3d d8 00 de 00 d8>, <Buffer 61 e9 ac 3d 00 00>, <Buffer 61 e9 ac 3d 00 00>, <Buffer >, <Buffer >, <Buffer > ]');
gives(() => ENCODINGS.map((e) => hex('61c3a9fbffe282').toString(e)),
  "[ 'aé���', '썡ﮩ', 'aÃ©ûÿâ\\x82', 'aC){\\x7Fb\\x02', '61c3a9fbffe282', 'YcOp+//igg==', 'YcOp-__igg' ]");
gives(() => ENCODINGS.map((e) => Buffer.byteLength('abcé==', e)), '[ 7, 12, 6, 6, 3, 3, 3 ]');
gives(() => ENCODINGS.map((e, i, all, big = Buffer.alloc(200004, 'a😀b')) => Buffer.from(big.toString(e), e).equals(big)),
  '[ true, true, true, false, true, true, true ]');
gives(() => ['YQ', 'Y Q=\n=', 'YQ==YQ==', '-_+/', 'Y'].map((text) => Buffer.from(text, 'base64')),
  '[ <Buffer 61>, <Buffer 61>, <Buffer 61>, <Buffer fb ff bf>, <Buffer > ]');
gives(() => [hex('abzcd'), Buffer.from([257, -1, 'x']), Buffer.from(Uint16Array.of(258)), Buffer.from(new ArrayBuffer(4), 1, 2), Buffer.from(hex('01').toJSON())],
  '[ <Buffer ab>, <Buffer 01 ff 00>, <Buffer 02>, <Buffer 00 00>, <Buffer 01> ]');
gives(() => Buffer.from(1),
  'TypeError ERR_INVALID_ARG_TYPE: The first argument must be of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object. Received type number (1)');
gives(() => Buffer.from('a', 'nope'), 'TypeError ERR_UNKNOWN_ENCODING: Unknown encoding: nope');
gives(() => Buffer.from(new ArrayBuffer(1), 2),
  'RangeError ERR_BUFFER_OUT_OF_BOUNDS: "offset" is outside of buffer bounds');
gives(() => Buffer.alloc(-1),
  'RangeError ERR_OUT_OF_RANGE: The value of "size" is out of range. It must be >= 0 && <= 9007199254740991. Received -1');
gives(() => [Buffer.alloc(5, 'ab'), Buffer.alloc(3, 'YQ', 'base64'), Buffer.alloc(6).fill(hex('010203'), 1, 5), Buffer.alloc(2, 257), Buffer.alloc(52)],
  '[ <Buffer 61 62 61 62 61>, <Buffer 61 61 61>, <Buffer 00 01 02 03 01 00>, <Buffer 01 01>, <Buffer 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 ... 2 more bytes> ]');
gives(() => Buffer.alloc(2, 'zz', 'hex'),
  "TypeError ERR_INVALID_ARG_VALUE: The argument 'value' is invalid. Received 'zz'");
gives(() => [Buffer.concat([hex('01'), Uint8Array.of(2)]), Buffer.concat([hex('0102')], 1), Buffer.concat([hex('01')], 3), Buffer.copyBytesFrom(Uint16Array.of(1, 2), 1)],
  '[ <Buffer 01 02>, <Buffer 01>, <Buffer 01 00 00>, <Buffer 02 00> ]');
gives(() => Buffer.concat([1]),
  'TypeError ERR_INVALID_ARG_TYPE: The "list[0]" argument must be an instance of Buffer or Uint8Array. Received type number (1)');
gives(() => [after(4, (b) => b.write('a€€')), after(4, (b) => b.write('ffee', 1, 'hex')), after(3, (b) => b.write('ab', 'ucs2')), after(3, (b) => hex('010203').copy(b, 1, 1))],
  '[ [ 4, <Buffer 61 e2 82 ac> ], [ 2, <Buffer 00 ff ee 00> ], [ 2, <Buffer 61 00 00> ], [ 2, <Buffer 00 02 03> ] ]');
gives(() => Buffer.alloc(1).write('a', 2),
  'RangeError ERR_OUT_OF_RANGE: The value of "offset" is out of range. It must be >= 0 && <= 1. Received 2');
gives(() => [hex('0102').compare(hex('0103')), hex('0102').compare(hex('02'), 0, 1, 1), Buffer.compare(hex('01'), hex('')), hex('61626364').toString('utf8', 1, 3)],
  "[ -1, 0, 1, 'bc' ]");
gives(() => ((b) => [b.indexOf('bc'), b.indexOf('bc', 2), b.lastIndexOf('bc'), b.lastIndexOf('bc', -3), b.indexOf(99), b.indexOf(''), b.indexOf('', 9), b.includes('x'), b.lastIndexOf('a', -9)])(Buffer.from('abcabc')),
  '[ 1, 4, 4, 1, 2, 0, 6, false, -1 ]');
gives(() => ((b) => [b.slice(-2), b.subarray(1, 2), b.map((x) => x + 1), b.swap16(), b.swap32(), b instanceof Uint8Array, Object.assign(b, { tag: 1 })])(hex('01020304')),
  '[ <Buffer 01 02>, <Buffer 04>, <Buffer 02 03 04 05>, <Buffer 03 04 01 02, tag: 1>, <Buffer 03 04 01 02, tag: 1>, true, <Buffer 03 04 01 02, tag: 1> ]');
gives(() => ((b) => [b.readInt8(), b.readUInt16LE(1), b.readInt32BE(), b.readUintBE(0, 6), b.readIntLE(2, 5), b.readFloatLE(), b.readDoubleBE(), b.readBigInt64LE()])(hex('fffe030405068788')),
  '[ -1, 1022, -130300, 281466437371142, -519590050813, 1.551606445971137e-36, NaN, -8608905544083439873n ]');
gives(() => [after(4, (b) => b.writeInt32LE(-2)), after(6, (b) => b.writeIntBE(-(2 ** 40) - 1, 0, 6)), after(8, (b) => b.writeBigUInt64BE(2n ** 64n - 1n)), after(5, (b) => b.writeFloatBE(1.5, 1))],
  '[ [ 4, <Buffer fe ff ff ff> ], [ 6, <Buffer fe ff ff ff ff ff> ], [ 8, <Buffer ff ff ff ff ff ff ff ff> ], [ 5, <Buffer 00 3f c0 00 00> ] ]');
gives(() => Buffer.alloc(4).readUInt32LE(1),
  'RangeError ERR_OUT_OF_RANGE: The value of "offset" is out of range. It must be >= 0 and <= 0. Received 1');
gives(() => Buffer.alloc(1).readUInt16LE(),
  'RangeError ERR_BUFFER_OUT_OF_BOUNDS: Attempt to access memory outside buffer bounds');
gives(() => Buffer.alloc(4).writeInt16LE(32768),
  'RangeError ERR_OUT_OF_RANGE: The value of "value" is out of range. It must be >= -32768 and <= 32767. Received 32768');
gives(() => Buffer.alloc(8).writeBigInt64LE(2n ** 63n),
  'RangeError ERR_OUT_OF_RANGE: The value of "value" is out of range. It must be >= -(2n ** 63n) and < 2n ** 63n. Received 9_223_372_036_854_775_808n');
gives(() => Buffer.alloc(8).writeUIntLE(2 ** 48, 0, 6),
  'RangeError ERR_OUT_OF_RANGE: The value of "value" is out of range. It must be >= 0 and < 2 ** 48. Received 281_474_976_710_656');
gives(() => [isUtf8(hex('c3a9')), isUtf8(hex('eda080')), isAscii(hex('7f')), isAscii(hex('c3a9')), transcode(Buffer.from('é€'), 'utf8', 'latin1')],
  '[ true, false, true, false, <Buffer e9 3f> ]');
gives(() => [btoa('é\0'), atob(' 6Q A= '), atob('YQ')], "[ '6QA=', 'é\\x00', 'a' ]");
gives(() => btoa('€'), 'InvalidCharacterError 5: Invalid character');
gives(() => atob('Y'), 'InvalidCharacterError 5: The string to be decoded is not correctly encoded.');
gives(() => ((d) => [d.write(hex('61003dd8')), d.write(hex('00de62')), d.end(hex('00'))])(new StringDecoder('utf16le')),
  "[ 'a', '😀', 'b' ]");
gives(() => atob('Y=Q='), 'InvalidCharacterError 5: Invalid character');
gives(() => ['utf8', 'base64'].map((e, i, all, d = new StringDecoder(e)) => byByte(Buffer.from('é😀'), (b) => d.write(b), () => d.end(hex('e2')))),
  "[ [ '', 'é', '', '', '', '😀', '�' ], [ '', '', 'w6nw', '', '', 'n5iA', '4g==' ] ]");
gives(() => ((d) => byByte(hex('efbbbfe282ace0808ff0'), (b) => d.decode(b, { stream: true }), () => d.decode()))(new TextDecoder()),
  "[ '', '', '', '', '', '€', '', '��', '�', '', '�' ]");
gives(() => [['latin1', '80e9'], ['utf-16', 'fffe6100'], ['utf-16be', '0061d8'], ['sjis', '82a0'], ['koi8-r', 'c1'], ['gbk', 'c4e3']].map(([e, bytes]) => [new TextDecoder(e).encoding, new TextDecoder(e).decode(hex(bytes))]),
  "[ [ 'windows-1252', '€é' ], [ 'utf-16le', 'a' ], [ 'utf-16be', 'a�' ], [ 'shift_jis', 'あ' ], [ 'koi8-r', 'а' ], [ 'gbk', '你' ] ]");
gives(() => new TextDecoder('utf8', { fatal: true }).decode(hex('ff')),
  'TypeError ERR_ENCODING_INVALID_ENCODED_DATA: The encoded data was not valid for encoding utf-8');
gives(() => new TextDecoder('utf-16le', { fatal: true }).decode(hex('00d8')),
  'TypeError ERR_ENCODING_INVALID_ENCODED_DATA: The encoded data was not valid for encoding utf-16le');
gives(() => new TextDecoder('nope'), 'RangeError ERR_ENCODING_NOT_SUPPORTED: The "nope" encoding is not supported');
gives(() => [new TextEncoder().encode('é\ud800'), after(4, (b) => new TextEncoder().encodeInto('a😀', b)), `${new TextEncoder()}`],
  "[ Uint8Array(5) [ 195, 169, 239, 191, 189 ], [ { read: 1, written: 1 }, <Buffer 61 00 00 00> ], '[object TextEncoder]' ]");
