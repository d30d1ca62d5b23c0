// The REPL of the mayfly command. docs/node.md describes it.
'use strict';

const natives = binding('repl');
const editor = binding('line_editor');
const { write, terminalSize } = binding('stdio');
const { isError } = binding('errors');
const { codedError } = require('internal/core/errors');
const { inspect } = require('util');
const process = require('process');

const STDIN = 0;
const STDOUT = 1;
const HELP = `.break  Drop an unfinished input
.exit   Leave the REPL
.help   Print this help

Ctrl-C drops or stops an input, and Ctrl-D leaves.
`;

/** @type {(text: string) => void} */
const print = (text) => write(STDOUT, text, true);
/** @type {(value: unknown) => string} */
const show = (value) => inspect(value, { colors: process.stdout.hasColors?.() ?? false, showProxy: true });

// ---- Where lines come from. Each reader gives what binding('line_editor').read() does. ----

/** What Ctrl-C does now, besides stopping any input that is running. */
let onInterrupt;

/** @returns {(prompt: string) => Promise<string | boolean | null>} */
function openTerminal() {
  const { MAYFLY_REPL_HISTORY: path, HOME: home } = process.env;
  editor.open(path ?? (home ? `${home}/.mayfly_repl_history` : ''));
  (async () => {
    for (let interrupt = natives.nextInterrupt(); ; onInterrupt?.()) {
      await interrupt;
      interrupt = natives.nextInterrupt();
    }
  })();
  return (prompt) => {
    onInterrupt = editor.cancel;
    return editor.read(prompt);
  };
}

/** @returns {(prompt: string) => Promise<string | null>} */
function openPipe() {
  const lines = (async function* () {
    let rest = '';
    for await (const chunk of process.stdin.setEncoding('utf8')) {
      const parts = (rest + chunk).split(/\r?\n/);
      rest = parts.pop();
      yield* parts;
    }
    if (rest !== '') yield rest;
  })();
  return async (prompt) => {
    print(prompt);
    return (await lines.next()).value ?? null;
  };
}

// ---- Running an input ----

/**
 * Defines a global that follows the REPL until a script assigns to it.
 * @type {(name: string) => (value: unknown) => void}
 */
function defineLatest(name) {
  let latest;
  const set = (value) =>
    Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
  if (!(name in globalThis)) Object.defineProperty(globalThis, name, { get: () => latest, set, configurable: true });
  return (value) => (latest = value);
}

const setLatestResult = defineLatest('_');
const setLatestError = defineLatest('_error');

/** @param {any} error */
function report(error) {
  setLatestError(error);
  let text;
  try {
    text = show(error);
    if (isError(error)) {
      // inspect() puts an error without frames in brackets. The frame of the input's own top level says nothing.
      text = text.replace(/^\[([^]*)\]( \{[^]*)?$/, '$1$2').replace(/\n +at (async )?REPL\d+:\d+:\d+(?=$| \{|\n)/, '');
    }
  } catch {
    text = 'exception that cannot be shown';
  }
  const excerpt = /^REPL\d+:\d+\n(.*\n[ \t]*\^+\n\n)/.exec(text);
  print(`${excerpt?.[1] ?? ''}Uncaught ${text.slice(excerpt?.[0].length ?? 0)}\n`);
}

let inputCount = 0;

/** @param {string} text */
async function run(text) {
  const interruption = () => {
    const error = codedError(Error, 'ERR_SCRIPT_EXECUTION_INTERRUPTED', 'Script execution was interrupted by `SIGINT`');
    error.stack = `${error}`;
    return error;
  };
  try {
    onInterrupt = undefined;
    const outcome = natives.run(text, `REPL${++inputCount}`);
    if (!outcome) {
      await new Promise((resolve) => (onInterrupt = resolve)); // or it would cancel the next line
      throw interruption();
    }
    let value = outcome[0];
    if (outcome[1]) {
      value = await new Promise((resolve, reject) => {
        onInterrupt = () => reject(interruption());
        outcome[0].then(resolve, reject);
      });
    }
    setLatestResult(value);
    print(`${show(value)}\n`);
  } catch (error) {
    report(error);
  }
}

/**
 * What to run, or undefined if more is needed. Text in braces is an object if it can be one.
 * @type {(text: string) => string | undefined}
 */
function interpret(text) {
  if (/^\s*\{/.test(text) && !/;\s*$/.test(text)) {
    if (natives.check(`(${text})`) === 'valid') return `(${text})`;
    if (natives.check(text) === 'invalid' && natives.check(`(${text}`) === 'unfinished') return undefined;
  }
  return natives.check(text) === 'unfinished' ? undefined : text;
}

async function converse() {
  const read = terminalSize(STDIN) && terminalSize(STDOUT) ? openTerminal() : openPipe();
  print(`Welcome to Mayfly ${natives.version}.\nType ".help" for more information.\n`);
  process.on('uncaughtException', report);
  let text = '';
  let wasWarned = false;
  for (let line; (line = await read(text === '' ? '> ' : '| ')) !== null; ) {
    const isBareInterrupt = line === false && text === '';
    if (isBareInterrupt && wasWarned) break;
    wasWarned = isBareInterrupt;
    if (typeof line === 'boolean') {
      print(isBareInterrupt ? '\n(To exit, press Ctrl-C again or Ctrl-D, or type .exit)\n' : '\n');
      text = '';
    } else if (line.trim() === '.exit') {
      return;
    } else if (line.trim() === '.break') {
      text = '';
    } else if (text === '' && /^\s*\.[a-z]/i.test(line)) {
      print(line.trim() === '.help' ? HELP : 'Invalid REPL keyword\n');
    } else if (text !== '' || line.trim() !== '') {
      const source = interpret((text += `${line}\n`));
      if (source === undefined) continue;
      text = '';
      await run(source);
    }
  }
  if (terminalSize(STDOUT)) print('\n');
}

function start() {
  converse().then(
    () => process.exit(),
    (error) => {
      process.off('uncaughtException', report);
      binding('loop').throwLater(error);
    },
  );
}

module.exports = { start };
