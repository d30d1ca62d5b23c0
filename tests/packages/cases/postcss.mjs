import postcss from 'postcss';
import input from '../input.js';

const rem = { postcssPlugin: 'rem', Declaration: async (declaration) => void (declaration.value = declaration.value.replace(/(\d+)px/g, (_, n) => `${n / 16}rem`)) };
console.log((await postcss([rem]).process('@media print { a { margin: 8px 32px } }', { from: 'a.css', to: 'b.css', map: true })).css);
input.showFailure(() => postcss.parse('a { color: red'));
