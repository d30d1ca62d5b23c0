// An immediate that an immediate sets waits for the next round, and so for any timer that is due.
let isDone = false;
setImmediate(function again() {
  if (isDone) console.log('last immediate');
  else setImmediate(again);
});
setImmediate(() => {
  clearImmediate(setImmediate(() => console.log('cleared')));
  setTimeout(() => {
    console.log('timer');
    isDone = true;
  }, 2);
});
// expect: timer
// expect: last immediate
