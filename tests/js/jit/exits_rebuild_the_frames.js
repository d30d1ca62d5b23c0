// What the compiler has inlined, or has never made, is all there when it is wanted.
/* global warm */
loadRelativeToScript('fixtures/warm.js');
const names = (error) => error.stack.match(/at \S+/g).slice(0, 3).join();

function inner(box) { return box.value.length; }
function outer(value) {
  const box = { value }, alias = box, later = () => alias;
  try {
    [box].map(inner);
  } catch (error) {
    print(names(error), later() === box);
  }
  return inJit();
}
warm(() => outer('text'));
outer(null); // expect: at inner,at Array.map,at outer true

// An array method that is left half way goes on from where it was.
function sum(list) { return list.reduce((total, item) => total + item, 0); }
warm(() => sum([1, 2, 3]) === 6 && inJit());
print(sum([1, 2.5, 'a', 4])); // expect: 3.5a4

function* count(limit) {
  let wasNative = false;
  for (let i = 0, total = 0; i < limit; i++) {
    for (let j = 0; j < 20; j++) total += i * 1e5;
    wasNative ||= inJit();
    yield `${wasNative} ${total}`;
  }
}
print([...count(2000)].at(-1)); // expect: true 3998000000000

function down(n) { return n === 0 ? inJit() : down(n - 1); }
warm(() => down(3));
try {
  down(-1);
} catch (error) {
  print(error.name); // expect: RangeError
}
