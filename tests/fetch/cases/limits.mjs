// The limits of docs/limits.md: just under each, a request works, and past it the refusal names the cause.
import assert from 'node:assert';
import { PLAIN, rejectsWithCause } from '../common.mjs';

const KIB = 1024;
const redirects = (count) => (count === 0 ? '/sized?size=2' : `/redirect?to=${encodeURIComponent(redirects(count - 1))}`);
const limits = [
  [256 * KIB - 200, 256 * KIB, /^UND_ERR_INVALID_ARG$/, (size) => fetch(`${PLAIN}/sized?size=2`, { headers: { x: 'x'.repeat(size) } })],
  [256 * KIB, 256 * KIB + 1, /^UND_ERR_INVALID_ARG$/, (size) => fetch(PLAIN + '/sized?size=2&'.padEnd(size, 'x'))],
  [64 * KIB - 200, 64 * KIB, /^UND_ERR_HEADERS_OVERFLOW$/, (size) => fetch(`${PLAIN}/largeHead?size=${size}`)],
  [20, 21, /^ERR_TOO_MANY_REDIRECTS$/, (count) => fetch(PLAIN + redirects(count))],
  [5, 6, /^ERR_HTTP_INVALID_RESPONSE$/, (count) => fetch(`${PLAIN}/layered?count=${count}`)],
];
for (const [under, over, code, attempt] of limits) {
  await rejectsWithCause(attempt(over), code);
  const response = await attempt(under);
  assert.match(`${response.status} ${await response.text()}`, /^200 (xx|ok|)$/);
}
