import * as prettier from 'prettier';
import input from '../input.js';

console.log(await prettier.format(input.read('semver/classes/comparator.js'), { parser: 'babel', printWidth: 60 }));
console.log(await prettier.format('a{color:RED;margin:0 0}', { filepath: 'a.css' }));
console.log(await prettier.format('a|b\n-|-\n茶|2\n\n* one', { filepath: 'a.md' }));
