// The decoders give the Encoding Standard's tables, however their input is cut. Each digest is of the code points in
// one of the standard's indexes, in order, as UTF-8.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { hash } = require('node:crypto');

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const pairs = (leads, trails, prefix = []) => leads.flatMap((lead) => trails.map((trail) => [...prefix, lead, trail]));

function charactersOf(label, sequences) {
  const decoder = new TextDecoder(label);
  const texts = sequences.map((bytes) => decoder.decode(Uint8Array.from(bytes)));
  return texts.filter((text) => [...text].length === 1 && text !== '\ufffd').join('');
}
const check = (text, digest, label) => assert.strictEqual(hash('sha1', text).slice(0, 12), digest, label);

const SINGLE = `ibm866 iso-8859-2 iso-8859-3 iso-8859-4 iso-8859-5 iso-8859-6 iso-8859-7 iso-8859-8 iso-8859-10
  iso-8859-13 iso-8859-14 iso-8859-15 iso-8859-16 koi8-r koi8-u macintosh windows-874 windows-1250
  windows-1251 windows-1252 windows-1253 windows-1254 windows-1255 windows-1256 windows-1257 windows-1258 x-mac-cyrillic`.split(/\s+/);
const highBytes = range(0x80, 0xff).map((byte) => [byte]);
check(SINGLE.map((label) => charactersOf(label, highBytes)).join(''), '5cd156e505b9', 'single bytes');

const leads = range(0x81, 0xfe), graphic = range(0xa1, 0xfe), low = range(0x40, 0x7e);
for (const [label, sequences, digest] of [
  ['big5', pairs(leads, [...low, ...graphic]), 'f8f7fa3cd23f'],
  ['euc-kr', pairs(leads, range(0x41, 0xfe)), '35333c91294e'],
  ['gbk', pairs(leads, [...low, ...range(0x80, 0xfe)]), '2501a1f2c69b'],
  ['euc-jp', pairs(graphic, graphic), 'dab09a7cbb86'],
  ['euc-jp', pairs(graphic, graphic, [0x8f]), '7ec267a53dc8'],
  ['shift_jis', pairs([...range(0x81, 0x9f), ...range(0xe0, 0xef), ...range(0xfa, 0xfc)], [...low, ...range(0x80, 0xfc)]), 'b8bcb14d632e'],
]) check(charactersOf(label, sequences), digest, label);

for (const label of ['gbk', 'gb18030']) {
  assert.strictEqual(new TextDecoder(label).decode(Uint8Array.of(0x81, 0x30, 0x81, 0x30)), '\x80');
  assert.strictEqual(new TextDecoder(label).decode(Uint8Array.of(0x35, 0x80)), '5€');
}
assert.strictEqual(new TextDecoder('big5').decode(Uint8Array.of(0x88, 0x62, 0x81, 0x22)), '\xca\u0304\ufffd"');
assert.throws(() => new TextDecoder('shift_jis', { fatal: true }).decode(Uint8Array.of(0x81)), { code: 'ERR_ENCODING_INVALID_ENCODED_DATA' });
assert.throws(() => new TextDecoder('\xa0utf-8'), { code: 'ERR_ENCODING_NOT_SUPPORTED' });

const TELLING = [0x1b, 0x24, 0x28, 0x42, 0x49, 0x30, 0x81, 0x8e, 0x8f, 0xa1, 0xb0, 0xd8, 0xdc, 0xe2, 0xff];
let seed = 1;
const noise = Uint8Array.from({ length: 3000 }, () => TELLING[(seed = (seed * 48271) % 0x7fffffff) % TELLING.length]);
for (const label of ['utf-8', 'utf-16le', 'utf-16be', 'big5', 'euc-jp', 'euc-kr', 'gb18030', 'iso-2022-jp', 'shift_jis']) {
  const decoder = new TextDecoder(label);
  const byByte = Array.from(noise, (byte) => decoder.decode(Uint8Array.of(byte), { stream: true })).join('') + decoder.decode();
  assert.strictEqual(byByte, decoder.decode(noise), label);
}
