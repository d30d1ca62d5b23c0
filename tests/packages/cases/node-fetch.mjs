import fetch from 'node-fetch';

const { ORIGIN } = process.env;
console.log(await (await fetch(`${ORIGIN}/echo`, { method: 'PUT', body: new URLSearchParams({ q: 'é' }) })).json());
const moved = await fetch(`${ORIGIN}/redirect`);
console.log(moved.redirected, moved.headers.get('content-type'), await moved.json());
console.log(await (await fetch(`${ORIGIN}/gzip`)).text(), (await fetch(`${ORIGIN}/absent`)).statusText);
await fetch(ORIGIN, { signal: AbortSignal.abort() }).catch((error) => console.log(error.name));
