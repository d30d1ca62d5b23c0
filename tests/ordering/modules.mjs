// A module is evaluated once, after what it imports, and one that awaits holds up only its importers.
import './fixtures/slow.mjs';
import { count } from './fixtures/quick.mjs';

console.log('main');
const [first, second] = await Promise.all([import('./fixtures/quick.mjs'), import('./fixtures/quick.mjs')]);
console.log(`${first === second} ${first.count === count}`);
const errors = await Promise.all([1, 2].map(() => import('./fixtures/throws.mjs').catch((error) => error)));
console.log(`${errors[0] === errors[1]} ${errors[0].message}`);
// expect: slow begins
// expect: quick
// expect: slow ends
// expect: main
// expect: true true
// expect: throws
// expect: true on purpose
