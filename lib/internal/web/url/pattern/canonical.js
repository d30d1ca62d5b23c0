// The canonical form of each component of a URL: https://urlpattern.spec.whatwg.org/#canon-encoding-callbacks
// Each function throws a TypeError for text that is invalid there.
'use strict';
const { URL } = binding('url');
const { EscapeSet, escape } = require('internal/web/url/percent');

/** @type {Record<string, string | null>} */
const DEFAULT_PORTS = { __proto__: null, ftp: '21', file: '', http: '80', https: '443', ws: '80', wss: '443' };

/** @param {string} text */
const withoutBreaks = (text) => text.replace(/[\t\n\r]/g, '');

/** @param {string} component @param {string} text @returns {never} */
function refuse(component, text) {
  throw new TypeError(`Invalid pattern: "${text}" is no ${component}`);
}

/** @type {Record<string, (text: string, protocol?: string) => string>} */
const canonical = {
  protocol: (text) => (URL.parse(`${text}://dummy.invalid/`) ?? refuse('protocol', text)).protocol.slice(0, -1),
  username: (text) => escape(text, EscapeSet.USERINFO),
  password: (text) => escape(text, EscapeSet.USERINFO),
  hostname: (text) => binding('url').domainToASCII(withoutBreaks(text).split(/[/\\?#]/, 1)[0]) || refuse('hostname', text),
  ipv6Hostname: (text) => (/^[\da-f[\]:]*$/i.test(text) ? text.toLowerCase() : refuse('IPv6 address', text)),
  port(text, protocol = '') {
    const port = Number(/^\d+/.exec(withoutBreaks(text))?.[0]);
    if (!(port <= 65535)) refuse('port', text);
    return `${port}` === DEFAULT_PORTS[protocol] ? '' : `${port}`;
  },
  pathname(text) {
    // A piece that starts in the middle of a segment must not gain a slash, nor be taken for "." or "..".
    const lead = text[0] === '/' ? '' : '/-';
    return Object.assign(new URL('https://dummy.invalid/'), { pathname: lead + text }).pathname.slice(lead.length);
  },
  opaquePathname: (text) => escape(withoutBreaks(text).split(/[?#]/, 1)[0], EscapeSet.CONTROL),
  search: (text) => escape(withoutBreaks(text), EscapeSet.QUERY),
  hash: (text) => escape(withoutBreaks(text), EscapeSet.FRAGMENT),
};

/** @param {import('./component').Component} protocol */
const matchesSpecialScheme = ({ regexp }) => Object.keys(DEFAULT_PORTS).some((scheme) => regexp.test(scheme));

module.exports = { DEFAULT_PORTS, canonical, matchesSpecialScheme };
