// Writes a target's first corpus, which is cut from the project's tests. Usage: node tests/fuzz/seed.js TARGET FOLDER
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const vm = require('node:vm');
const { generate } = require('../differential/generate');
const { seededChoices } = require('../differential/random');

const [target, folder] = process.argv.slice(2);

function* textsUnder(name) {
  const place = path.join(__dirname, '..', name);
  if (!fs.statSync(place).isDirectory()) yield fs.readFileSync(place, 'utf8');
  else for (const entry of fs.readdirSync(place)) if (entry !== 'node_modules') yield* textsUnder(path.join(name, entry));
}
const texts = (...names) => names.flatMap((name) => [...textsUnder(name)]);
const matches = (pattern, ...names) => texts(...names).flatMap((text) => [...text.matchAll(pattern)]);
const quoted = (...names) => matches(/'((?:[^'\\\n]|\\.)+)'/g, ...names).map((match) => match[1].replace(/\\(.)/g, '$1'));
const fromC = (text) => text.replaceAll('\\\\', '\\');

/** The calls that the inspector's tests make, in the target's short form. Every variable in them stands for an id. */
function inspectorCalls(id) {
  const scope = vm.createContext(new Proxy({}, { get: (_, name) => (name === 'callFrameId' ? '1.0' : id), has: () => true }));
  return matches(/\b((?:Runtime|Debugger|\w*Profiler)\.\w+)(?:\(|', )(\{[^;]*?\}(?=\)))?/g, 'inspector/cases').flatMap(([, method, params]) => {
    try {
      const members = Object.entries(vm.runInContext(`(${params ?? '{}'})`, scope));
      return [method, ...members.flatMap(([name, value]) => [name, JSON.stringify(value)])].join('\t');
    } catch {
      return method;
    }
  });
}
const PAUSE = 'Debugger.enable\nRuntime.evaluate\texpression\tdata\nRuntime.evaluate\texpression\twork(2)';

const seeds = {
  inspector: () => [
    ...matches(/\{"(\{.*?)", "/g, 'unit/api/test_inspector.c').map((match) => match[1].replaceAll('\\"', '"')),
    ...['1', '2'].map(inspectorCalls).flatMap((calls) => calls.map((_, i) => [...(i % 3 ? [PAUSE] : []), ...calls.slice(i, i + 3)].join('\n'))),
  ],
  typescript: () => [...texts('fuzz/inputs/typescript'), ...require('../node/library/fixtures/typescript/cases').map(([source]) => source)],
  script: () => [
    ...texts('js').flatMap((text) => [text, ...text.split(/\n(?=[a-z])/)]),
    ...matches(/"((?:[^"\\\n]|\\.){8,})"/g, 'unit/bytecode', 'huge_operations.h').map((match) => fromC(match[1])),
    ...quoted('cli/cases/modules.js').filter((text) => /^(im|ex)port /.test(text)),
    ...Array.from({ length: 200 }, (_, seed) => generate(seed).replace(/^[^]*?(?=function main)|\(async.*\n$/g, 'var log = print;')),
  ],
  regexp: () => [
    ...matches(/\{u"(.*?)", "(\w*)", u"(.*?)"/g, 'unit/regexp').map((match) => fromC(match.slice(1).join('\n'))),
    ...matches(/[(,:=] ?\/((?:[^/\\\n]|\\.)+)\/(\w*)(.*)/g, 'js', 'node', 'cli').map((match) => match.slice(1).join('\n')),
  ],
  regexp_native: () => seeds.regexp(),
  json: () => [
    ...texts('packages/package.json'),
    ...quoted('js/json'),
    ...Object.values(require('../cli/cases/modules')).map((example) => JSON.stringify(example)),
    '[-0, 1e400, 0.1E-7, 12345678901234567890, true, false, null, "\\u00e9\\ud800\\n", {"1": {}, "0": [], "1": 2}]',
  ],
  request: () =>
    matches(/[`']((?:[A-Z]+ \S+ HTTP|[A-Z][\w-]+: ).*?)[`']/g, 'serve/cases').flatMap(([, source]) => {
      const text = source.replaceAll('${HOST}', 'Host: a\r\n').replaceAll('\\r', '\r').replaceAll('\\n', '\n');
      return [text, `POST / HTTP/1.1\r\nHost: a\r\n${text}\r\n\r\n1\r\nx\r\n0\r\n\r\n`];
    }),
  config: () => {
    const whole = JSON.parse(texts('fuzz/inputs/config/accepted')[0]), values = [null, -1, 1.5, 1e99, 'a', ['http://[::1]:0'], { a: {} }];
    return Object.keys(whole).flatMap((key) => [whole[key], ...values].flatMap((value) => [{ [key]: value }, { tenants: { a: { [key]: value } } }].map((each) => JSON.stringify(each))));
  },
  json_rpc: () => [
    ...texts('fuzz/inputs/json_rpc'),
    ...['session', 'closeSession', 'abort', 'probe'].map((method) => JSON.stringify({ jsonrpc: '2.0', id: 1.5, method, params: { run: 1 } })),
    ...[undefined, -0, 1n, new Date(1), /a/g, new Set([[]]), new Error('e'), new Int16Array(2), { $mayfly: 1 }].map((value) =>
      JSON.stringify({ jsonrpc: '2.0', id: '1-1', result: require('../../clients/node/wire').encode({ value }) })),
  ],
  multipart: () => {
    const heads = ['name=a', 'name="é%22"; filename="b.txt"\r\nContent-Type: a/b', "name=c; filename*=utf-8''%C3%A9", 'name=d\r\nContent-Transfer-Encoding: base64'];
    const part = (head) => `--b\r\nContent-Disposition: form-data; ${head}\r\n\r\nYQ==\r\n`;
    return heads.flatMap((head) => [`b\n${part(head)}--b--`, `b\nbefore\r\n${part(head)}${part(heads[0])}--b--\r\nafter`]);
  },
  url_pattern: () => {
    const paths = ['/books/:id', '/:a(\\d+)/:b?', '/{a/:b}*', '/*.:ext', '/:é+', '/a\\:b/(.*)', '/([[a-z]--[b]])'];
    const hosts = ['http{s}?://*.a.example:8*', 'https://u\\::p@[\\:\\:1]', 'data\\:', '*://:sub.b'];
    return paths.flatMap((each) => [
      `${each}\nhttps://a.example/b/\nhttps://a.example/books/1`,
      `=${each}\t*.b\tq=:v\thttp\t80\t*\n\n=/1/a.b\ta.b\tq=1\thttp`,
      ...hosts.map((host) => `${host}${each}\\?q=*#:h\n\nhttps://w.a.example:81/1/a.b?q=1#x`),
    ]);
  },
  source_map: () => {
    const map = { version: 3, sources: ['a.ts'], names: ['n'], mappings: 'AASAA,QAAI;;gBACDA,E' };
    return [map.mappings, JSON.stringify(map), JSON.stringify({ sections: [0, 2].map((line) => ({ offset: { line, column: 4 }, map })) })];
  },
  native: () => Array.from({ length: 100 }, (_, seed) => {
    const { below } = seededChoices(seed);
    return Buffer.from(Array.from({ length: 50 + below(400) }, () => below(256)));
  }),
  clone: () => texts('node/workers').flatMap((text) => text.split('\n')),
  url: () =>
    quoted('node/library/url.js').flatMap((text, i) => [text, `${text}\n${['http://u@a:1/b?c', 'file:///C:/a', 'a://b/c'][i % 3]}\n${i % 10}${text}`]),
};

fs.mkdirSync(folder, { recursive: true });
[...new Set(seeds[target]())].forEach((seed, index) => fs.writeFileSync(path.join(folder, `seed-${index}`), seed));
