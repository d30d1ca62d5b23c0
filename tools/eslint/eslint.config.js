'use strict';
const js = require('@eslint/js');
const globals = require('globals');

const readOnly = (names) => Object.fromEntries(names.split(' ').map((name) => [name, 'readonly']));
const shell = readOnly(
  '$262 print read load gc quit scriptArgs Debugger newGlobal assertEq evaluate drainJobQueue makeFinalizeObserver finalizeCount inJit loadRelativeToScript',
);

module.exports = [
  { ignores: ['build*/', '**/node_modules/', '**/fixtures/'] },
  js.configs.recommended,
  { languageOptions: { ecmaVersion: 'latest', globals: { ...globals.node, ...readOnly('gc') } } },
  { files: ['**/*.js', '**/*.cjs'], languageOptions: { sourceType: 'commonjs' } },
  { files: ['lib/**'], languageOptions: { globals: readOnly('binding') } },
  { files: ['tests/js/**', 'bench/**'], languageOptions: { globals: shell } },
  {
    files: ['tests/js/debugger/**', 'tests/debugger/step-everything.js'],
    // The last four are from fixtures/collect.js.
    languageOptions: { globals: { ...shell, ...readOnly('loadRelativeToScript ignoreUnhandledRejections setAutomaticGC minorgc gcslice collectors later newDebuggee forEachCollector') } },
  },
  {
    // Tests of the language write on purpose what these rules warn of.
    files: ['tests/js/**', 'tests/node/**'],
    rules: { 'no-sparse-arrays': 'off', 'no-empty': 'off', 'no-debugger': 'off', 'no-unsafe-finally': 'off', 'no-with': 'off', 'require-yield': 'off', 'getter-return': 'off' },
  },
];
