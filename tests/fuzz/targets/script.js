// Compiles all of the input, as a script, a module and a function's body, and then runs it.
globalThis.print = (...values) => values.forEach(String);

(text) => {
  compileAll(text);
  // The input must not reach the natives, which trust their caller.
  for (const name of ['compileAll', 'fail', 'inspect']) delete globalThis[name];
  (0, eval)(text);
};
