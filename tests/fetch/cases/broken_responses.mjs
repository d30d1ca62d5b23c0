import assert from 'node:assert';
import { PLAIN, rejectsWithCause } from '../common.mjs';

const causes = {
  hangUp: /^(UND_ERR_SOCKET|ECONNRESET)$/,
  notHttp: /^ERR_HTTP_INVALID_RESPONSE$/,
  cutHead: /^UND_ERR_SOCKET$/,
  cutBody: /^UND_ERR_SOCKET$/,
  badChunk: /^UND_ERR_SOCKET$/,
  endlessHeaders: /^UND_ERR_HEADERS_OVERFLOW$/,
  endlessHints: /^UND_ERR_HEADERS_OVERFLOW$/,
  cutGzip: /^Z_BUF_ERROR$/,
  notGzip: /^Z_DATA_ERROR$/,
};
for (const [route, code] of Object.entries(causes)) await rejectsWithCause(fetch(`${PLAIN}/${route}`).then((response) => response.text()), code);

for (const length of ['1', '3'])
  await rejectsWithCause(fetch(`${PLAIN}/echo`, { method: 'POST', body: 'ab', headers: { 'content-length': length } }), /LENGTH_MISMATCH$/);
const failing = new ReadableStream({ pull: (controller) => controller.error(Object.assign(new Error(), { code: 'OURS' })) });
await rejectsWithCause(fetch(`${PLAIN}/echo`, { method: 'POST', body: failing, duplex: 'half' }), /^OURS$/);
await rejectsWithCause(fetch(`${PLAIN}/echo`, { headers: { a: 'x'.repeat(2 ** 20) } }), /^UND_ERR_INVALID_ARG$/);
assert.ok((await fetch(`${PLAIN}/echo`)).ok);
