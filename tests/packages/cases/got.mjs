import { text } from 'node:stream/consumers';
import got from 'got';

const client = got.extend({ prefixUrl: process.env.ORIGIN, timeout: { request: 20000 } });
console.log(await client.post('echo', { json: { a: 1 }, searchParams: { q: 'é' } }).json());
console.log(await client('redirect').json(), await text(client.stream('gzip')));
await client('absent').catch((error) => console.log(error.code, error.response.statusCode));
