// URL, URLSearchParams, node:url and node:path. The expected values are Node 26's.
'use strict';
const { gives } = require('./fixtures/gives');
const path = require('node:path');
const url = require('node:url');
const hrefs = (base, ...inputs) => inputs.map((input) => URL.parse(input, base)?.href).join(' ');
const edits = (href, key, ...values) => values.map((value) => Object.assign(new URL(href), { [key]: value }).href).join(' ');
const PATHS = ['', '/', '//', 'a', '/a/', '//a', 'a//b.c.d/', '../a/../..', '/../.x', './a.', '..'];
gives(() => require('node:util').inspect(new URL('HTTPS://u:p@Example.test:8443/a/./b/../c d?q=1&r=é#h h')),
  "URL {\n  href: 'https://u:p@example.test:8443/a/c%20d?q=1&r=%C3%A9#h%20h',\n  origin: 'https://example.test:8443',\n  protocol: 'https:',\n  username: 'u',\n  password: 'p',\n  host: 'example.test:8443',\n  hostname: 'example.test',\n  port: '8443',\n  pathname: '/a/c%20d',\n  search: '?q=1&r=%C3%A9',\n  searchParams: URLSearchParams { 'q' => '1', 'r' => 'é' },\n  hash: '#h%20h'\n}");
gives(() => hrefs(undefined, ' http:a\t.test:80 ', 'http:\\\\a\\b\\%2E%2e\\c', 'a:b c ?d', 'a://', 'a:/.//b', 'a://H:1/^|', 'http://a@b@c:/', 'ws://a:65536', 'http://', 'b', 'a://@', "http://a/?'`#'`"),
  "http://a.test/ http://a/c a:b c%20?d a:// a:/.//b a://H:1/%5E| http://a%40b@c/     http://a/?%27`#'%60");
gives(() => hrefs(undefined, 'http://0x7f.1', 'http://1.2.3.256', 'http://09', 'http://4294967295.', 'http://a.1', 'http://%41', 'http://a b', 'http://Bücher.test', 'http://faß.test', 'http://xn--a'),
  'http://127.0.0.1/   http://255.255.255.255/  http://a/  http://xn--bcher-kva.test/ http://xn--fa-hia.test/ http://xn--a/');
gives(() => hrefs(undefined, 'http://[0:0:1:0:0:0:A:0]', 'http://[::1.2.3.4]:1', 'http://[::]', 'http://[1::]', 'http://[1:0:2:3:4:5:6:7]', 'http://[1::2::3]', 'http://[1]', 'http://[10:0:0:1:0:0:1:0]'),
  'http://[0:0:1::a:0]/ http://[::102:304]:1/ http://[::]/ http://[1::]/ http://[1:0:2:3:4:5:6:7]/   http://[10::1:0:0:1:0]/');
gives(() => hrefs('http://u@a:1/b/c?d#e', '', '#f', '?g', 'h', '../../i', '/j', '//k', '\\/l', 'http:m', 'https:n', '.', 'o/..'),
  'http://u@a:1/b/c?d http://u@a:1/b/c?d#f http://u@a:1/b/c?g http://u@a:1/b/h http://u@a:1/i http://u@a:1/j http://k/ http://l/ http://u@a:1/b/m https://n/ http://u@a:1/b/ http://u@a:1/b/');
gives(() => hrefs('file:///C:/a/b', '..\\..\\..', '/x', 'D|/y', '//h/z', '//localhost', '//E|', 'file:', 'file:q', '?r'),
  'file:///C:/ file:///C:/x file:///D:/y file://h/z file:/// file:///E: file:///C:/a/b file:///C:/a/q file:///C:/a/b?r');
gives(() => hrefs('a:opaque?q', '#f', '', 'b'), 'a:opaque?q#f  ');
gives(() => ['blob:https://a.test/x', 'file:///a', 'ws://a:81', 'a://b'].map((href) => new URL(href).origin),
  "[ 'https://a.test', 'null', 'ws://a:81', 'null' ]");
gives(() => edits('http://a:443/', 'protocol', 'https', 'WS:x', 'other', 'file', '1'),
  'https://a/ ws://a:443/ http://a:443/ http://a:443/ http://a:443/');
gives(() => edits('http://a:1/', 'host', 'b', 'b:2x', 'b:80/c', '', '[::1]:3', 'b:', 'b c'),
  'http://b:1/ http://b:2/ http://b/ http://a:1/ http://[::1]:3/ http://b:1/ http://a:1/');
gives(() => edits('http://a:1/', 'hostname', 'b', 'b:2', 'é'), 'http://b:1/ http://a:1/ http://xn--9ca:1/');
gives(() => edits('http://a:1/', 'port', '', '80', '2x', 'x', '99999'),
  'http://a/ http://a/ http://a:2/ http://a:1/ http://a:1/');
gives(() => edits('a://h/p', 'pathname', '', 'b?#', '//c', '..'), 'a://h a://h/b%3F%23 a://h//c a://h/');
gives(() => [edits('http://a/?q#h', 'search', '', '?', 'a b#'), edits('http://a/#h', 'hash', '', '#', 'a b'), edits('http://a/', 'password', 'p:@')],
  "[ 'http://a/#h http://a/?#h http://a/?a%20b%23#h', 'http://a/ http://a/# http://a/#a%20b', 'http://:p%3A%40@a/' ]");
gives(() => new URL('nope'), 'TypeError ERR_INVALID_URL: Invalid URL');
gives(() => ((u) => [u.searchParams.append('b', '~ !'), u.href, (u.search = 'c=1'), u.searchParams, u.searchParams.delete('c'), JSON.stringify(u)])(new URL('http://a/?a=%zz')),
  `[ undefined, 'http://a/?a=%25zz&b=%7E+%21', 'c=1', URLSearchParams {}, undefined, '"http://a/"' ]`);
gives(() => ((p) => [p.size, p.getAll('a'), p.has('a', '3'), p.get('x'), p.set('a', 0), p.sort(), `${p}`, [...p.keys()], p.values()])(new URLSearchParams('?z&a=1&&%C3=+%2B&a=2')),
  "[ 4, [ '1', '2' ], false, null, undefined, undefined, 'a=0&z=&%EF%BF%BD=+%2B', [ 'a', 'z', '�' ], URLSearchParams Iterator { '0', '', ' +' } ]");
gives(() => [`${new URLSearchParams({ a: [1, 2] })}`, `${new URLSearchParams(new Map([[1, '\ud800']]))}`, new URLSearchParams()],
  "[ 'a=1%2C2', '1=%EF%BF%BD', URLSearchParams {} ]");
gives(() => new URLSearchParams([[1]]),
  'TypeError ERR_INVALID_TUPLE: Each query pair must be an iterable [name, value] tuple');
gives(() => [url.pathToFileURL('/a b/%?#\\\n~[é]/').href, url.fileURLToPath('file:///a%20b'), url.domainToASCII('é.test'), url.domainToUnicode('xn--9ca.test')],
  "[ 'file:///a%20b/%25%3F%23%5C%0A%7E%5B%C3%A9%5D/', '/a b', 'xn--9ca.test', 'é.test' ]");
gives(() => url.fileURLToPath('file:///a%2Fb'),
  'TypeError ERR_INVALID_FILE_URL_PATH: File URL path must not include encoded / characters');
gives(() => url.fileURLToPath('a:b'), 'TypeError ERR_INVALID_URL_SCHEME: The URL must be of scheme file');
gives(() => url.parse('HTTP://u%20:p@Host.test:80/a b\\c?d=1&d=2#e', true),
  "Url { protocol: 'http:', slashes: true, auth: 'u :p', host: 'host.test:80', port: '80', hostname: 'host.test', hash: '#e', search: '?d=1&d=2', query: [Object: null prototype] { d: [ '1', '2' ] }, pathname: '/a%20b/c', path: '/a%20b/c?d=1&d=2', href: 'http://u%20:p@host.test:80/a%20b/c?d=1&d=2#e' }");
gives(() => ['/a?b', '//a/b', 'mailto:a@b', 'http://[::1]:1', 'a:b/c', 'http://a?b', 'file:///a'].map((text) => Object.values(url.parse(text)).join()),
  "[ ',,,,,,,?b,b,/a,/a?b,/a?b', ',,,,,,,,,//a/b,//a/b,//a/b', 'mailto:,,a,b,,b,,,,,,mailto:a@b', 'http:,true,,[::1]:1,1,::1,,,,/,/,http://[::1]:1/', 'a:,,,b,,b,,,,/c,/c,a:b/c', 'http:,true,,a,,a,,?b,b,/,/?b,http://a/?b', 'file:,true,,,,,,,,/a,/a,file:///a' ]");
gives(() => [url.format({ protocol: 'http', hostname: '::1', port: 1, pathname: 'a#', query: { b: [1, ' '] }, hash: 'c' }), url.format(new URL('http://u@é/?a#b'), { auth: false, unicode: true, search: false })],
  "[ 'http://[::1]:1/a%23?b=1&b=%20#c', 'http://é/#b' ]");
gives(() => [['/a/b', 'c'], ['a/b', '../../c'], ['http://a/b?q', ''], ['http://a/b/c', '../../d/.'], ['http://a/b', '//c'], ['http://a/b', '?q'], ['http://a', 'ftp://b']].map(([a, b]) => url.resolve(a, b)),
  "[ '/a/c', '../c', 'http://a/b?q', 'http://a/d/', 'http://c/', 'http://a/b?q', 'ftp://b/' ]");
gives(() => ['normalize', 'dirname', 'basename', 'extname'].map((name) => PATHS.map((p) => path[name](p)).join(' ')),
  "[ '. / / a /a/ /a a/b.c.d/ ../.. /.x a. ..', '. / / . / // a/ ../a/.. /.. . .', '   a a a b.c.d .. .x a. ..', '      .d   . ' ]");
gives(() => PATHS.map((p) => Object.values(path.parse(p)).join()),
  "[ ',,,,', '/,/,,,', '/,/,,,', ',,a,,a', '/,/,a,,a', '/,/,a,,a', ',a/,b.c.d,.d,b.c', ',../a/..,..,,..', '/,/..,.x,,.x', ',.,a.,.,a', ',,..,,..' ]");
gives(() => [path.join('a', '', '../..', 'b/'), path.join(), path.resolve('/a', 'b', '/c', '../d/'), path.relative('/a/b', '/a/c/d'), path.basename('a/b.c', '.c'), path.format({ root: '/', name: 'a', ext: 'b' })],
  "[ '../b/', '.', '/d', '../c/d', 'b', '/a.b' ]");
gives(() => path.join('a', 1),
  'TypeError ERR_INVALID_ARG_TYPE: The "path" argument must be of type string. Received type number (1)');
