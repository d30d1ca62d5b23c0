// A line for `mayfly sandbox`. Its reader must agree with JSON.parse, and a value must survive the trip out and back.
'use strict';

({ fail, readRpcLine, readRpcValue, writeRpcValue }) => (text, bytes) => {
  const { code, id, kind, isRead, quoted, input } = readRpcLine(bytes);
  const isUtf8 = new TextEncoder().encode(text).join() === bytes.join();
  if (isUtf8 ? JSON.parse(quoted) !== text : !JSON.parse(quoted).includes('\ufffd')) fail(`quoted as ${quoted}`);

  let message, isJson = isUtf8;
  try {
    message = JSON.parse(text);
  } catch (error) {
    if (error instanceof RangeError) return;
    isJson = false;
  }
  if (isJson === (code === -32700)) fail(`the code is ${code}`);
  if (id !== undefined && id !== 'null' && !Object.is(JSON.parse(id), message.id)) fail(`the id is ${id}`);
  if (code !== 0) return;
  if (message.jsonrpc !== '2.0' || (kind !== 'answer' && kind !== message.method)) fail(`it is taken for ${kind}`);
  if (kind === 'run' && isRead && typeof message.params.source !== 'string') fail('a run has no source');
  if (input === undefined) return;

  // An input that no client would write may be refused.
  const written = writeRpcValue(readRpcValue(input));
  const again = writeRpcValue(readRpcValue(written));
  if (again !== written) fail(`${written} has become ${again}`);
};
