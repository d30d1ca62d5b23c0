/* library_workloads.h: more scripts for test_faults.c, which use the web platform, Node's modules and Intl. Each is the
 * body of an async function. They are too long for `make test` to try every fault, so it takes a sample. */
#pragma once

#include "fault_workloads.h"

#define LIBRARY_WORKLOAD(name, body, expected) \
    { name, MF_GRANT_WEB | MF_GRANT_TIMERS | MF_GRANT_NODE_MODULES, "(async () => {" body "})()", expected }

static const Workload library_workloads[] = {
    LIBRARY_WORKLOAD("web streams",
                     "const upper = new TransformStream({ transform: (text, out) => out.enqueue(text.toUpperCase()) });"
                     "const [left, right] = ReadableStream.from(['a', 'b']).pipeThrough(upper).tee(), seen = [];"
                     "await left.pipeTo(new WritableStream({ write: (text) => { seen.push(text); } }));"
                     "for await (const text of right) seen.push(text);"
                     "return seen.join();",
                     "A,B,A,B"),
    LIBRARY_WORKLOAD(
        "byte streams",
        "const [left, right] = new ReadableStream({ type: 'bytes', autoAllocateChunkSize: 8, start(out) {"
        "  out.enqueue(new Uint8Array([1, 2, 3])); out.enqueue(new Uint8Array([4, 5])); out.close(); } }).tee();"
        "const { value } = await left.getReader({ mode: 'byob' }).read(new Uint16Array(2), { min: 2 });"
        "return [value, await new Response(right).bytes()].join(' ');",
        "513,1027 1,2,3,4,5"),
    LIBRARY_WORKLOAD("transferred streams",
                     "const source = ReadableStream.from([new Uint8Array(3), 'text']);"
                     "return (await Array.fromAsync(structuredClone(source, { transfer: [source] }))).join(' ');",
                     "0,0,0 text"),
    LIBRARY_WORKLOAD("Node's streams",
                     "const { Readable, Transform, Writable, promises } = await import('node:stream'), seen = [];"
                     "await promises.pipeline(Readable.from(['a\\xe9', 'b'], { objectMode: false }),"
                     "  new Transform({ transform: (bytes, _, done) => done(null, Buffer.concat([bytes, bytes])) }),"
                     "  new Writable({ write: (bytes, _, done) => done(null, seen.push(bytes.toString('hex'))) }));"
                     "return seen.join('');",
                     "61c3a961c3a96262"),
#ifndef MAYFLY_WITHOUT_COMPRESSION
    LIBRARY_WORKLOAD("compression streams",
                     "const packed = new Blob(['ab'.repeat(500)]).stream().pipeThrough(new CompressionStream('gzip'));"
                     "return (await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).text()).length;",
                     "1000"),
    LIBRARY_WORKLOAD("zlib",
                     "const zlib = await import('node:zlib'), text = 'ab'.repeat(500), dictionary = Buffer.from('ab');"
                     "const packed = await new Promise((resolve, reject) =>"
                     "  zlib.gzip(text, (error, bytes) => (error ? reject(error) : resolve(bytes))));"
                     "return [zlib.unzipSync(packed), zlib.brotliDecompressSync(zlib.brotliCompressSync(text)),"
                     "  zlib.inflateSync(zlib.deflateSync(text, { dictionary }), { dictionary })]"
                     "  .map((bytes) => String(bytes) === text).join();",
                     "true,true,true"),
#endif
#ifndef MAYFLY_WITHOUT_OPENSSL
    LIBRARY_WORKLOAD(
        "WebCrypto's secret keys",
        "const { subtle } = crypto, data = crypto.getRandomValues(new Uint8Array(20)), iv = new Uint8Array(12);"
        "const password = await subtle.importKey('raw', data, 'PBKDF2', false, ['deriveKey']);"
        "const key = await subtle.deriveKey({ name: 'PBKDF2', hash: 'SHA-256', salt: iv, iterations: 2 }, password,"
        "  { name: 'AES-GCM', length: 128 }, false, ['encrypt', 'decrypt']), gcm = { name: 'AES-GCM', iv };"
        "const plain = await subtle.decrypt(gcm, structuredClone(key), await subtle.encrypt(gcm, key, data));"
        "const mac = await subtle.generateKey({ name: 'HMAC', hash: 'SHA-1' }, true, ['sign', 'verify']);"
        "return subtle.verify('HMAC', mac, await subtle.sign('HMAC', mac, plain), data);",
        "true"),
    LIBRARY_WORKLOAD(
        "WebCrypto's key pairs",
        "const { subtle } = crypto, data = new Uint8Array(20), verdicts = [];"
        "for (const kind of [{ name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' }, { name: 'Ed25519' }]) {"
        "  const { privateKey, publicKey } = await subtle.generateKey(kind, true, ['sign', 'verify']);"
        "  const copy = async (form, key) => subtle.importKey(form, await subtle.exportKey(form, key), kind, true, "
        "key.usages);"
        "  const signature = await subtle.sign(kind, await copy('jwk', privateKey), data);"
        "  verdicts.push(await subtle.verify(kind, await copy('raw', publicKey), signature, data)); }"
        "return verdicts.join();",
        "true,true"),
    LIBRARY_WORKLOAD(
        "node:crypto's secret keys",
        "const crypto = await import('node:crypto'), key = crypto.scryptSync('a', 'b', 16, { N: 2, r: 1 });"
        "const cipher = crypto.createCipheriv('aes-128-cbc', key, key), hash = crypto.createHash('sha256');"
        "const secret = Buffer.concat([cipher.update('some text'), cipher.final()]);"
        "const decipher = crypto.createDecipheriv('aes-128-cbc', key, key);"
        "return [decipher.update(secret, null, 'utf8') + decipher.final('utf8'),"
        "  hash.update('a').copy().digest('hex').slice(0, 8), crypto.hkdfSync('sha1', key, '', '', 30).byteLength,"
        "  crypto.createHmac('md5', 'key').update('').digest('hex').slice(0, 8)].join();",
        "some text,ca978112,30,63530468"),
    LIBRARY_WORKLOAD(
        "node:crypto's key pairs",
        "const crypto = await import('node:crypto'), data = Buffer.from('text');"
        "const key = crypto.createPrivateKey({ format: 'jwk', key: { kty: 'RSA', n: "
        "'08OWrjASyFkFEd-PB_62gTD6at2K2-5bw3gATkGtv8IqqK_NcowKAPPUDFzOh3aBHiIKT-gaaW3UDxG9HXdXow',"
        "  e: 'AQAB',"
        "  d: 'cLlezl5cwTVR04_TjYfzEpZF1vkTX7tkMYsBbqbbnIUBDKFDl8gXChUULj1J4QEa4rRVyWww6U16d0hOwnbFsQ',"
        "  p: '9KFIIiM9FM1pmiw7S10HAz1dY8O8wQHhTHyAR7nawf8',"
        "  q: '3ZtAoN4CV1OImFZw6SKTkSoGD0AlWBodEHBWU77FIl0',"
        "  dp: '4VT6S6-n4NSBNGkPyRCMmBhbQL0YzbP8omaABxGUBmM',"
        "  dq: '0v-_yWuZTwx6QpILb-88EjuxCVRKOlii08Qibhp2GQE',"
        "  qi: 'CyWdVZeprv7MkPBYhU_zuNJ2iJ_qjh6uI8Jjpd1_J68' } });"
        "const open = crypto.createPublicKey(crypto.createPublicKey(key).export({ type: 'spki', format: 'pem' }));"
        "const ecdh = crypto.createECDH('prime256v1'); ecdh.setPrivateKey(data);"
        "return [crypto.verify('sha256', data, open, crypto.sign('sha256', data, key)),"
        "  crypto.privateDecrypt(key, crypto.publicEncrypt(open, data)), open.asymmetricKeyDetails.modulusLength,"
        "  key.equals(crypto.createPrivateKey(key.export({ type: 'pkcs8', format: 'pem' }))),"
        "  ecdh.computeSecret(ecdh.getPublicKey()).length, crypto.checkPrimeSync(65537n)].join();",
        "true,text,512,true,32,true"),
#endif
    LIBRARY_WORKLOAD(
        "Intl's numbers",
        "const euros = new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR' });"
        "return [euros.formatToParts('1234.5').length, euros.formatRange(1, 2).length, 1234n.toLocaleString('de'),"
        "  new Intl.PluralRules('en', { type: 'ordinal' }).select(2), new Intl.PluralRules('en').selectRange(1, 2),"
        "  new Intl.RelativeTimeFormat('en').format(-2, 'day'),"
        "  new Intl.DurationFormat('en').format({ hours: 1, minutes: 2 })].join('|');",
        "6|13|1.234|two|other|2 days ago|1 hr, 2 min"),
    LIBRARY_WORKLOAD(
        "Intl's dates",
        "const format = new Intl.DateTimeFormat('de', { dateStyle: 'long', timeZone: 'Asia/Tokyo' });"
        "return [format.format(0), format.formatRangeToParts(0, 1e9).length > 3, format.resolvedOptions().calendar,"
        "  new Date(0).toLocaleTimeString('en-GB', { timeZone: 'Europe/Paris', timeZoneName: 'short' })].join('|');",
        "1. Januar 1970|true|gregory|1:00:00 CET"),
    LIBRARY_WORKLOAD(
        "Intl's text",
        "const locale = new Intl.Locale('iw-u-co-phonebk').maximize();"
        "return [locale.baseName, locale.getWeekInfo().firstDay, locale.getCalendars()[0],"
        "  ['b', '\\xe4', 'a10', 'a9'].sort(new Intl.Collator('de', { numeric: true }).compare).indexOf('a9'),"
        "  [...new Intl.Segmenter('en', { granularity: 'word' }).segment('one two')].length,"
        "  new Intl.ListFormat('en').format(['a', 'b']), new Intl.DisplayNames('en', { type: 'region' }).of('CH'),"
        "  'I'.toLocaleLowerCase('tr').charCodeAt(0), Intl.supportedValuesOf('calendar')[0]].join('|');",
        "he-Hebr-IL|7|gregory|1|3|a and b|Switzerland|305|buddhist"),
    LIBRARY_WORKLOAD(
        "URLs",
        "const url = new URL('../a b/./c?x=1&y=%C3%A9#f', 'https://u:p@b\\xfccher.example:443/d/e');"
        "url.searchParams.append('a', '\\u20ac'); url.searchParams.sort(); url.port = 8;"
        "return [url, new URL('http://[::ffff:1.2.3.4]/').host, URL.canParse('//'),"
        "  (await import('node:url')).domainToUnicode(url.hostname).length].join(' ');",
        "https://u:p@xn--bcher-kva.example:8/a%20b/c?a=%E2%82%AC&x=1&y=%C3%A9#f [::ffff:102:304] false 14"),
    LIBRARY_WORKLOAD("URLPattern",
                     "const { hostname, pathname } = new URLPattern('https://:shop.example/books/:id(\\\\d+)')"
                     "  .exec('https://a.example/books/12');"
                     "return hostname.groups.shop + pathname.groups.id;",
                     "a12"),
    LIBRARY_WORKLOAD("FormData",
                     "const body = new FormData(); body.append('a', '\\xe9'); body.append('f', new File(['xy'], 'n'));"
                     "const form = await new Request('http://a/', { method: 'POST', body }).formData();"
                     "const query = await new Response(new URLSearchParams('q=1')).formData();"
                     "return [form.get('a').length, form.get('f').name, await form.get('f').text(), ...query].join();",
                     "1,n,xy,q,1"),
    LIBRARY_WORKLOAD(
        "text codecs",
        "const decode = (label, ...bytes) => { const decoder = new TextDecoder(label);"
        "  return bytes.map((byte) => decoder.decode(new Uint8Array([byte]), { stream: true })).join(''); };"
        "const piped = ReadableStream.from(['\\ud83d', '\\ude00']).pipeThrough(new TextEncoderStream())"
        "  .pipeThrough(new TextDecoderStream());"
        "return escape([decode('shift_jis', 0x82, 0xa0), decode('gb18030', 0x81, 0x30, 0x81, 0x30), decode('koi8-r', "
        "0xc1),"
        "  decode('utf-16be', 1, 2), Buffer.from(btoa('a'), 'base64'), ...await Array.fromAsync(piped)].join(''));",
        "%u3042%80%u0430%u0102a%uD83D%uDE00"),
    LIBRARY_WORKLOAD(
        "TypeScript",
        "return eval(stripTypes(`interface A<T> { a: T[] } type B = A<\\`x\\${string}\\`> | [n?: 1];"
        "  abstract class C<T> implements A<T> { declare a: T[]; private n?: number = 6; abstract m(): void }"
        "  const f = <T,>(x: T, ...y: number[]): T => x; f<number>((new C() as any).n!) * (7 satisfies number)`));",
        "42"),
    LIBRARY_WORKLOAD(
        "source maps",
        "const part = { version: 3, sources: ['a.ts'], names: ['f'], mappings: 'AAAA,SAQAA;gBACC' };"
        "const map = new (sourceMapModule().SourceMap)({ sections: [{ offset: { line: 1, column: 0 }, map: part }] });"
        "return Object.values(map.findOrigin(2, 10)).join();",
        "f,a.ts,9,1"),
};
