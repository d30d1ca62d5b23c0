// Headers as they are on the wire: in order, and in their own case.
'use strict';

class HeaderList {
  /** @param {string[]} lines each name, followed by its value */
  constructor(lines) {
    this.lines = lines;
  }

  /** @param {string} name in lower case @returns {string | undefined} its values, joined */
  get(name) {
    let joined;
    for (let i = 0; i < this.lines.length; i += 2) {
      if (this.lines[i].toLowerCase() === name) joined = joined === undefined ? this.lines[i + 1] : `${joined}, ${this.lines[i + 1]}`;
    }
    return joined;
  }

  /** @param {string} name in lower case */
  delete(name) {
    this.lines = this.lines.filter((_, i, lines) => lines[i & ~1].toLowerCase() !== name);
  }

  /** @param {string} name in lower case @param {string} value */
  addDefault(name, value) {
    if (this.get(name) === undefined) this.lines.push(name, value);
  }

  /** @returns {string[][]} */
  toPairs() {
    return this.lines.flatMap((name, i, lines) => (i % 2 === 0 ? [[name, lines[i + 1]]] : []));
  }
}

/** @param {string} text */
function trim(text) {
  let start = 0, end = text.length;
  while (start < end && ' \t\r'.includes(text[start])) start++;
  while (end > start && ' \t\r'.includes(text[end - 1])) end--;
  return text.slice(start, end);
}

/** @param {string[]} texts each a line, perhaps with its CR @returns {HeaderList} */
function parseLines(texts) {
  /** @type {string[]} */
  const lines = [];
  for (const line of texts) {
    const colon = line.indexOf(':');
    if (lines.length > 0 && (line[0] === ' ' || line[0] === '\t')) lines[lines.length - 1] += ` ${trim(line)}`;
    else if (colon > 0) lines.push(line.slice(0, colon), trim(line.slice(colon + 1)));
  }
  return new HeaderList(lines);
}

/**
 * @param {string} head of a response, as binding('http_client') gives it
 * @returns {{version: string, status: number, statusText: string, headers: HeaderList}}
 */
function parseHead(head) {
  const [first, ...rest] = head.split('\n');
  const [, version, status, statusText] = /^HTTP\/([\d.]+) +(\d+) ?([^\r]*)/i.exec(first) ?? [];
  if (status === undefined) throw Object.assign(new Error('The response is not HTTP'), { code: 'ERR_HTTP_INVALID_RESPONSE' });
  return { version, status: Number(status), statusText, headers: parseLines(rest) };
}

module.exports = { HeaderList, parseHead, parseLines };
