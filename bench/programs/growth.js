// One kind of work at a given size. Usage: mayfly-shell growth.js -- KIND SIZE
const range = (size) => Array.from({ length: size }, (_, i) => i);
const kinds = {
  parsing: (size) => Function(range(size / 4).map((i) => `function f${i % 1000}(a) { return [a, ${i}]; }`).join('\n')),
  strings(size) {
    let text = '';
    for (let i = 0; i < size; i++) if ((text += `item ${i},`).endsWith('00,')) text += '\n';
    return text.split('\n').map((line) => line.toUpperCase()).join('');
  },
  arrays(size) {
    const queue = range(2 * size).map((i) => [i]);
    for (let i = 0; i < 2 * size; i++) queue.push(queue.shift());
    return queue.flat().filter((i) => i % 3).reverse();
  },
  maps(size) {
    const map = new Map();
    for (let i = 0; i < size; i++) map.set(`key${i}`, i).delete(`key${i >> 1}x`);
    for (const key of map.keys()) map.delete(key);
    return map;
  },
  json: (size) => JSON.parse(JSON.stringify(range(size).map((id) => ({ id, name: `n${id}`, tags: [id / 3] })))),
};

const start = performance.now();
kinds[scriptArgs[0]](Number(scriptArgs[1]));
print(`ms ${performance.now() - start}`);
