// Octane's programs and the libraries' jobs, which the benchmarks of the interpreter and of native code share.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { scratchFile } = require('./measure');

/** @param {string} name */
const library = (name) => fs.readFileSync(path.join(__dirname, 'node_modules', name), 'utf8');

/**
 * Each program does a fixed share of the iterations of Octane's deterministic mode.
 * @param {number} scale at 1, that is a fraction of a second's worth for an interpreter
 * @returns {[string, string][]} each name, and a file that prints its time
 */
function octanePrograms(scale) {
  const programs = {
    richards: [20], deltablue: [20], crypto: [30], raytrace: [20], 'earley-boyer': [30], regexp: [5], splay: [5],
    'navier-stokes': [15], pdfjs: [5], mandreel: [80], gbemu: [10, 'gbemu-part1', 'gbemu-part2'], 'code-load': [4],
    box2d: [10], zlib: [10, 'zlib', 'zlib-data'], typescript: [5, 'typescript', 'typescript-input', 'typescript-compiler'],
  };
  return Object.entries(programs).map(([name, [divisor, ...files]]) => {
    const sources = ['base', ...(files.length > 0 ? files : [name])].map((file) => library(`benchmark-octane/lib/octane/${file}.js`));
    const file = scratchFile(`${name}.js`, `if (typeof read === 'undefined') var read = function () {};\n${sources.join('\n')}
      BenchmarkSuite.ResetRNG();
      var elapsedTime = 0;
      BenchmarkSuite.suites.forEach((suite) => suite.benchmarks.forEach((benchmark) => {
        benchmark.Setup();
        const start = Date.now();
        for (let i = 0; i < benchmark.deterministicIterations / ${Math.max(Number(divisor) / scale, 1)}; i++) benchmark.run();
        elapsedTime += Date.now() - start;
        benchmark.TearDown();
      }));
      print('ms ' + elapsedTime);`);
    return [name, file];
  });
}

/** @returns {{name: string, file: string, input: string, use: string}[]} `use` is code that works on `input` */
function libraryCases() {
  const markdown = ['acorn', 'js-yaml', 'lodash', 'marked', 'mustache'].map((name) => library(`${name}/README.md`)).join('\n');
  const manifests = `[${['acorn', 'js-yaml', 'marked', 'typescript'].map((name) => library(`${name}/package.json`))}]`;
  const cases = [
    ['typescript', 'lib/typescript.js', library('acorn/dist/acorn.js') + library('mustache/mustache.js'), 'ts.transpileModule(input, { compilerOptions: { target: 1 } })'],
    ['marked', 'lib/marked.umd.js', markdown, 'for (let i = 0; i < 20; i++) marked.parse(input)'],
    ['acorn', 'dist/acorn.js', library('lodash/lodash.js'), 'acorn.parse(input, { ecmaVersion: 2020, locations: true })'],
    ['lodash', 'lodash.js', markdown, 'for (let i = 0; i < 20; i++) _.cloneDeep(_(_.words(input)).map(_.camelCase).countBy().toPairs().sortBy(1).value())'],
    ['js-yaml', 'dist/browser/js-yaml.umd.min.js', manifests, 'for (let i = 0; i < 40; i++) jsyaml.load(jsyaml.dump(JSON.parse(input)))'],
  ];
  return cases.map(([name, main, input, use]) => ({ name, file: scratchFile(`${name}-source.js`, library(`${name}/${main}`)), input, use }));
}

module.exports = { libraryCases, octanePrograms };
