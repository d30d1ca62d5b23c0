// Compiles all of the input, as a script, a module and a function's body, and then runs it.
globalThis.print = (...values) => values.forEach(String);

({ compileAll, discardWorker, gc }) => (text) => {
  if (!compileAll(text)) return;
  discardWorker();
  globalThis.gc = gc;
  (0, eval)(text);
};
