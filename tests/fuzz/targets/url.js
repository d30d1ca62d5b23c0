// The input's lines are a URL, a base, and values for the setters. A parsed URL must read back as itself, and only a
// TypeError with Node's code may be thrown.
'use strict';
const PARTS = ['protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash', 'href'];

function exercise(fail, input, base, values) {
  const url = new URL(input, base || undefined);
  if (URL.parse(url.href)?.href !== url.href) fail(`${url.href} does not read back`);
  const pairs = JSON.stringify([...url.searchParams]);
  if (JSON.stringify([...new URLSearchParams(`${url.searchParams}`)]) !== pairs) fail(`${pairs} does not read back`);
  for (const value of values) url[PARTS[(value.charCodeAt(0) || 0) % PARTS.length]] = value.slice(1);
  url.searchParams.sort();
  return [url.origin, PARTS.map((part) => url[part])];
}

({ fail }) => (text) => {
  const [input, base, ...values] = text.split('\n');
  try {
    exercise(fail, input, base, values);
  } catch (error) {
    if (error.code !== 'ERR_INVALID_URL') fail(error.stack);
  }
};
