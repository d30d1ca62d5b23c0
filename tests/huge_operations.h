/* huge_operations.h: single operations on huge inputs, none of which calls back into a script. A test shows that each
 * can be preempted and terminated, and a benchmark measures how long each goes without a poll. */
#pragma once

/* Run first, with `N` set to the size of the inputs. Each input is made when it is first used. */
#define HUGE_INPUTS                                                                                                    \
    "const lazy = (name, make) => Object.defineProperty(globalThis, name, { configurable: true, get() {"               \
    "  const value = make(); Object.defineProperty(globalThis, name, { value }); return value; } });"                  \
    "const flat = (s) => (s.charCodeAt(0), s), M = N / 16;"                                                            \
    "lazy('text', () => flat('ab '.repeat(N / 3))); lazy('twin', () => flat('ab '.repeat(N / 3)));"                    \
    "lazy('wide', () => flat('\\u00c9\\u0416e\\u0301'.repeat(N / 4))); lazy('spaces', () => flat(' '.repeat(N)));"     \
    "lazy('marks', () => flat('\\u0301\\u0316'.repeat(M)));"                                                           \
    "lazy('utf8', () => new TextEncoder().encode(wide));"                                                              \
    "lazy('sparse', () => Object.fromEntries(shuffled.map((i) => [i * 1000, i])));"                                    \
    "lazy('digits', () => flat('1'.repeat(N))); lazy('escaped', () => flat('%41'.repeat(N / 3)));"                     \
    "lazy('rope', () => { let s = ''; for (let i = 0; i < M; i++) s += 'abcdefghijklmnopqrstuvwxyz0123456789'; "       \
    "return s; });"                                                                                                    \
    "lazy('list', () => Array(N / 4).fill(1)); lazy('shuffled', () => Array.from({ length: M }, (_, i) => i * 7919 % " \
    "M));"                                                                                                             \
    "lazy('pairs', () => shuffled.map((i) => ['k' + i, i])); lazy('table', () => Object.fromEntries(pairs));"          \
    "lazy('set', () => new Set(shuffled)); lazy('map', () => new Map(pairs));"                                         \
    "lazy('bytes', () => new Uint8Array(N * 4)); lazy('floats', () => Float64Array.from(shuffled));"                   \
    "lazy('json', () => JSON.stringify(pairs)); lazy('source', () => flat('x = [1, 2];'.repeat(M)));"                  \
    "lazy('quoted', () => flat(`\"${text}\"`)); lazy('hex', () => flat('ab'.repeat(N / 2)));"

typedef struct HugeOperation {
    const char *inputs, *operation;
} HugeOperation;

static const HugeOperation huge_operations[] = {
    {"0", "for (let i = 0; i < N; i++);"},
    {"0", "'ab'.repeat(N).charCodeAt(0)"},
    {"0", "''.padStart(N * 2, 'ab').charCodeAt(0)"},
    {"rope", "rope.charCodeAt(0)"},
    {"text", "text.indexOf('ab  ')"},
    {"text", "text.lastIndexOf('c')"},
    {"text", "text.split(' ')"},
    {"text", "text.split('')"},
    {"text", "text.replaceAll('b', 'cc')"},
    {"text", "text.toUpperCase()"},
    {"wide", "wide.toLowerCase()"},
    {"wide", "wide.normalize()"},
    {"marks", "marks.normalize()"},
    {"marks", "marks.toLowerCase()"},
    {"marks", "marks.localeCompare('a')"},
    {"wide", "new Intl.Segmenter('en', { granularity: 'word' }).segment(wide).containing(N - 9)"},
    {"digits", "new Intl.NumberFormat().format(`0.${digits}`)"},
    {"wide", "wide.toWellFormed()"},
    {"spaces", "spaces.trim()"},
    {"text, twin", "text.localeCompare(twin)"},
    {"text", "[...text]"},
    {"text", "encodeURIComponent(text)"},
    {"escaped", "decodeURIComponent(escaped)"},
    {"text", "escape(text)"},
    {"escaped", "unescape(escaped)"},
    {"text", "RegExp.escape(text)"},
    {"text", "RegExp(`[${text}]`)"},
    {"digits", "parseInt(digits)"},
    {"digits", "parseFloat(digits)"},
    {"digits", "+digits"},
    {"digits", "JSON.parse(digits)"},
    {"spaces", "+spaces"},
    {"text", "({})[text]"},
    {"text, twin", "text === twin"},
    {"text, twin", "text < twin"},
    {"0", "/(a+)+b/.test('a'.repeat(23))"},
    {"text", "/[c-z]/.test(text)"},
    {"text", "/^[ab ]*c/.test(text)"},
    {"text", "text.replace(/b/g, 'c')"},
    {"text", "text.match(/a/g)"},
    {"text", "text.split(/ /)"},
    {"0", "new RegExp('(?:a|b)'.repeat(M / 16)).test('')"},
    {"pairs", "structuredClone(pairs)"},
    {"table", "structuredClone(table)"},
    {"bytes", "structuredClone(bytes)"},
    {"json", "JSON.parse(json)"},
    {"quoted", "JSON.parse(quoted)"},
    {"pairs", "JSON.stringify(pairs)"},
    {"text", "JSON.stringify(text)"},
    {"table", "JSON.stringify(table)"},
    {"source", "Function(source)"},
    {"0", "Array(N / 2).fill()"},
    {"list", "list.fill(2)"},
    {"list", "list.indexOf(2)"},
    {"list", "list.lastIndexOf(2)"},
    {"list", "list.includes(2)"},
    {"list", "list.join()"},
    {"list", "list.slice()"},
    {"list", "list.concat(list)"},
    {"list", "list.reverse()"},
    {"list", "list.toReversed()"},
    {"list", "list.copyWithin(1, 0)"},
    {"list", "list.flat()"},
    {"list", "list.with(0, 2)"},
    {"list", "list.toSpliced(0, 1)"},
    {"list", "list.unshift(0)"},
    {"list", "list.splice(N / 8, 1)"},
    {"list", "Array.from(list)"},
    {"list", "[...list]"},
    {"list", "list.values().toArray()"},
    {"list", "Math.sumPrecise(list)"},
    {"list", "list.map(Math.abs)"},
    {"shuffled", "shuffled.sort()"},
    {"shuffled", "Object.keys(shuffled)"},
    {"0", "[].indexOf.call({ length: M }, 1)"},
    {"0", "[].forEach.call({ length: M }, Math.abs)"},
    {"0", "[].shift.call({ length: M })"},
    {"pairs", "Object.fromEntries(pairs)"},
    {"table", "Object.entries(table)"},
    {"sparse", "Object.keys(sparse)"},
    {"table", "Object.assign({}, table)"},
    {"table", "({ ...table })"},
    {"var fill = Function('o', [...Array(3e4).keys()].map((i) => `o.k${i} = 0`).join(';')); fill({})", "fill({})"},
    {"table", "Object.getOwnPropertyDescriptors(table)"},
    {"table", "for (const key in table) break;"},
    {"table", "Reflect.ownKeys(new Proxy(table, {}))"},
    {"shuffled", "new Set(shuffled)"},
    {"pairs", "new Map(pairs)"},
    {"set", "set.union(set)"},
    {"set", "set.isSubsetOf(set)"},
    {"map", "[...map]"},
    {"shuffled", "Object.groupBy(shuffled, Math.abs)"},
    {"shuffled", "Promise.all(shuffled)"},
    {"bytes", "bytes.fill(1)"},
    {"bytes", "bytes.slice()"},
    {"bytes", "bytes.buffer.slice()"},
    {"bytes", "bytes.copyWithin(1, 0)"},
    {"bytes", "bytes.indexOf(1)"},
    {"bytes", "bytes.reverse()"},
    {"bytes", "new Int16Array(bytes)"},
    {"bytes", "bytes.sort()"},
    {"floats", "floats.sort()"},
    {"floats", "floats.join()"},
    {"bytes", "bytes.toBase64()"},
    {"utf8", "new TextDecoder().decode(utf8)"},
    {"hex", "Uint8Array.fromHex(hex)"},
};
