// Each line of the input is a message. So that most mutations reach a method, a line may also be short for one: the method,
// and then names and values, all parted by tabs. They are served once the program below has been loaded.
'use strict';
const PROGRAM = `var data = { list: [1, 'é', 2n], map: new Map([[{}, Symbol('s')]]), get trap() { throw 1; }, proxy: new Proxy({}, {}) };
class Point { #x = 1; *items() { yield this.#x; } }
async function work(n) {
  let total = [...new Point().items()][0];
  for (let i = 0; i < n; i++) total += i;
  debugger;
  try { await Promise.reject(new Error('late')); } catch { return total; }
}
//# sourceURL=program.js`;

function valueOf(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function expand(line, id) {
  const [method, ...words] = line.split('\t');
  const params = {};
  for (let i = 0; i < words.length; i += 2) params[words[i]] = valueOf(words[i + 1]);
  return JSON.stringify({ id, method, params });
}

({ discardWorker, inspect }) => (text) => {
  discardWorker();
  (0, eval)(PROGRAM);
  text.split('\n', 20).forEach((line, id) => inspect(/^\w+\./.test(line) ? expand(line, id) : line));
  globalThis.work(2);
};
