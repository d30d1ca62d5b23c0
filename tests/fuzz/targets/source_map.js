// The input is a source map, or else the mappings of one. If it is accepted, then each place that it is asked about gives
// an entry that is not after that place, and whose numbers are whole.
'use strict';
const SIMPLE = { version: 3, sources: ['a.ts', 'b.ts'], names: ['x', 'y'] };

({ fail, requireLibrary }) => {
  const { SourceMap } = requireLibrary('internal/node/source_map');

  function check(map, line, column) {
    const entry = map.findEntry(line, column), { generatedLine, generatedColumn, originalLine = 0, originalColumn = 0 } = entry;
    if (generatedLine === undefined) return;
    const isBefore = generatedLine < line || (generatedLine === line && generatedColumn <= column);
    if (!isBefore || ![generatedLine, generatedColumn, originalLine, originalColumn].every(Number.isSafeInteger))
      fail(`${line}:${column} gives ${JSON.stringify(entry)}`);
    const again = map.findEntry(generatedLine, generatedColumn);
    if (JSON.stringify(again) !== JSON.stringify(entry)) fail(`${JSON.stringify(entry)} is not found at its own place`);
    map.findOrigin(line + 1, column + 1);
  }

  return (text) => {
    const payload = text[0] === '{' ? JSON.parse(text) : { ...SIMPLE, mappings: text };
    let map;
    try {
      map = new SourceMap(payload);
    } catch (error) {
      if (!/^A source map/.test(error.message) && !(error instanceof RangeError)) fail(error.stack);
      return;
    }
    for (const line of [0, 1, 3, 1e6]) for (const column of [0, 9, 1e6]) check(map, line, column);
  };
};
