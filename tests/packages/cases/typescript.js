'use strict';
const input = require('../input');
const ts = require('typescript');

const files = ['v3/types.ts', 'v4/core/schemas.ts'];
for (const target of [ts.ScriptTarget.ES5, ts.ScriptTarget.ES2022]) {
  const compilerOptions = { target, module: ts.ModuleKind.CommonJS, sourceMap: true, downlevelIteration: true };
  const output = ts.transpileModule(files.map((file) => input.read(`zod/src/${file}`)).join('\n'), { compilerOptions });
  input.show(output.outputText);
  input.show(output.sourceMapText);
}
