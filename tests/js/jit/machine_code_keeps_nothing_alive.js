// Link tables hold shapes, prototypes and functions, but a collection still frees them.
/* global warm */
loadRelativeToScript('fixtures/warm.js');

function use(subject) { return subject.method() && inJit(); }
function train() {
  const observer = makeFinalizeObserver();
  const subject = Object.create({ method: () => observer });
  warm(() => use(subject));
}
train();
setTimeout(() => {
  gc();
  print(finalizeCount()); // expect: 1
  print(use({ method: () => true }) !== undefined); // expect: true
});
