import { customAlphabet, customRandom, nanoid } from 'nanoid';

const ids = Array.from({ length: 1000 }, () => nanoid());
console.log(new Set(ids).size, ids.every((id) => /^[\w-]{21}$/.test(id)), /^[abc]{9}$/.test(customAlphabet('abc', 9)()));
console.log(customRandom('abcdef', 10, (size) => Uint8Array.from({ length: size }, (_, i) => i * 7))());
