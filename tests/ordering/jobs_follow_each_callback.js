// Microtasks run after the script and after every timer and immediate, before the next one.
const log = (text) => () => console.log(text);
for (const name of ['a', 'b']) {
  setTimeout(() => {
    console.log(`timer ${name}`);
    Promise.resolve().then(log(`reaction ${name}`)).then(log(`second reaction ${name}`));
    queueMicrotask(log(`microtask ${name}`));
    setImmediate(() => queueMicrotask(log(`after immediate ${name}`)));
  }, 1);
}
queueMicrotask(log('first'));
console.log('script');
// Both timers are due before the loop begins.
for (const start = Date.now(); Date.now() - start < 3; );
// expect: script
// expect: first
// expect: timer a
// expect: reaction a
// expect: microtask a
// expect: second reaction a
// expect: timer b
// expect: reaction b
// expect: microtask b
// expect: second reaction b
// expect: after immediate a
// expect: after immediate b
