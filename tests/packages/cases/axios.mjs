import { text } from 'node:stream/consumers';
import axios from 'axios';

const client = axios.create({ baseURL: process.env.ORIGIN, proxy: false, timeout: 20000 });
console.log((await client.post('/echo', { a: 1 }, { params: { q: 'é' } })).data);
console.log((await client.get('/redirect')).data, (await client.get('/gzip')).data);
console.log(await text((await client.get('/gzip', { responseType: 'stream' })).data));
await client.get('/absent').catch((error) => console.log(error.code, error.message));
