import ky from 'ky';

const { ORIGIN } = process.env;
console.log(await ky.post(`${ORIGIN}/echo`, { json: { a: 1 }, searchParams: { q: 'é' } }).json());
console.log(await ky(`${ORIGIN}/redirect`).json(), await ky(`${ORIGIN}/gzip`).text());
await ky(`${ORIGIN}/absent`).catch((error) => console.log(error.name, error.response.status));
