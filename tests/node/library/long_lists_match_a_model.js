// Lists of search parameters and of listeners get an index when they are long. Seeded changes must not show the difference.
'use strict';
const assert = require('node:assert');
const EventEmitter = require('node:events');

let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const STEPS = process.env.MAYFLY_TEST_MODE === 'stress' ? 150 : 3000;
/** Lists grow for a while, and then drain. */
const shouldAdd = (step) => random(10) < (step % 300 < 100 ? 9 : 1);

{
  const url = new URL('https://example.test/?a=%30'), params = url.searchParams;
  let model = [['a', '0']], iterator = params.entries(), position = 0;
  for (let step = 0; step < STEPS; step++) {
    const name = `n${random(30)}`, value = `${random(3)}`, first = model.findIndex(([each]) => each === name);
    if (shouldAdd(step)) {
      params.append(name, value);
      model.push([name, value]);
    } else if (random(4) === 0) {
      params.set(name, value);
      model = model.filter(([each]) => each !== name).toSpliced(first < 0 ? model.length : first, 0, [name, value]);
    } else {
      const wanted = random(2) ? value : undefined;
      params.delete(name, wanted);
      model = model.filter((pair) => pair[0] !== name || (wanted ?? pair[1]) !== pair[1]);
    }
    const values = model.filter(([each]) => each === name).map((pair) => pair[1]);
    assert.strictEqual(`${params.getAll(name)} ${params.has(name, '1')} ${params.size}`, `${values} ${values.includes('1')} ${model.length}`);
    assert.strictEqual(`${iterator.next().value}`, `${model[position]}`);
    if (position++ >= model.length) [iterator, position] = [params.entries(), 0];
    if (random(20) === 0) assert.strictEqual(url.search.slice(1), model.map((pair) => pair.join('=')).join('&'));
  }
  params.append('dropped', '1');
  url.search = 'a=%30';
  assert.strictEqual(url.href, 'https://example.test/?a=%30');
}

let heard = [];
const listeners = Array.from({ length: 40 }, (_, id) => () => heard.push(id));
function hear(action) {
  heard = [];
  action();
  return heard.join();
}

{
  const emitter = new EventEmitter().setMaxListeners(0), model = [];
  for (let step = 0; step < STEPS; step++) {
    const id = random(listeners.length);
    if (shouldAdd(step)) model.push(id), emitter[random(2) ? 'on' : 'once']('a', listeners[id]);
    else if (emitter.off('a', listeners[id]) && model.includes(id)) model.splice(model.lastIndexOf(id), 1);
    assert.strictEqual(hear(() => emitter.listeners('a').forEach((listener) => listener())), model.join());
  }
}

{
  const target = new EventTarget();
  let model = [];
  for (let step = 0; step < STEPS; step++) {
    const entry = { type: `t${random(2)}`, id: random(6), capture: random(2) === 0, once: random(8) === 0 };
    const isSame = ({ type, id, capture }) => type === entry.type && id === entry.id && capture === entry.capture;
    const adds = shouldAdd(step);
    target[adds ? 'addEventListener' : 'removeEventListener'](entry.type, listeners[entry.id], entry);
    if (!adds) model = model.filter((each) => !isSame(each));
    else if (!model.some(isSame)) model.push(entry);
    const expected = model.filter(({ type }) => type === entry.type).map(({ id }) => id);
    assert.strictEqual(hear(() => target.dispatchEvent(new Event(entry.type))), expected.join());
    model = model.filter(({ type, once }) => type !== entry.type || !once);
  }
}
