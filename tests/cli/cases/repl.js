// The REPL, through a pipe and through a terminal.
'use strict';

const piped = (input, output, flags = '') => ({
  files: { input },
  command: `mayfly -i ${flags} < input | tail -n +3`,
  stdout: output,
});

const UP = '\x1b[A';
const LEFT = '\x1b[D';
const [CTRL_A, CTRL_C, CTRL_D] = ['\x01', '\x03', '\x04'];
const START = ['', 'information.\n> '];

const onTerminal = (steps, { command = 'exec mayfly', status = 0, after = '' } = {}) => ({
  files: { 'steps.json': [START, ...steps] },
  command: `node '${require.resolve('../../harness/terminal')}' '${command}' steps.json ${after}`,
  stdout: `${status}\n`,
  skipIf: ['stress'],
});

module.exports = {
  'the REPL keeps declarations and the latest value': piped(
    'let a = 6\r\n\na * 7\n_ + 1\n{ b: path.sep }\n{ let c = 1; c }\n_ = 0\n5\n_',
    "> undefined\n> > 42\n> 43\n> { b: '/' }\n> 1\n> 0\n> 5\n> 0\n> ",
  ),
  'the REPL waits for the rest of an input': piped(
    "[1,\n2]\n{ a: 1,\nb: 2 }\n`a\n${1 +\n2}`\n/* a\n*/ 4\n'a\\\nb'\nf(\n.break\n([0]\n.length)\n.exit\n1",
    "> | [ 1, 2 ]\n> | { a: 1, b: 2 }\n> | | 'a\\n3'\n> | 4\n> | 'ab'\n> | > | 1\n> ",
  ),
  'the REPL awaits': piped(
    `const a = await new Promise((resolve) => setTimeout(resolve, 5, 1))
     class B { static c = 2 }; function d() { return 3 }; await 0; a + B.c
     for await (const x of [d()]) console.log(x)
     (await import('node:path')).sep
     (async () => await 1)() instanceof Promise
     await Promise.reject(new RangeError('no'))
     var await = 4; await`,
    "> undefined\n> 3\n> 3\nundefined\n> '/'\n> true\n> Uncaught RangeError: no\n> 4\n> ",
  ),
  'the REPL outlives errors': piped(
    `throw 1\n_error\nlet b = = 1\n'a\nfunction f() { throw new Error('x') }; f()\n.nope
     process.nextTick(() => { throw 2 }); await new Promise((resolve) => setImmediate(resolve))`,
    "> Uncaught 1\n> 1\n> let b = = 1\n        ^\n\nUncaught SyntaxError: Unexpected token '='\n" +
      "> 'a\n^^\n\nUncaught SyntaxError: Invalid or unexpected token\n" +
      '> Uncaught Error: x\n    at f (REPL5:1:22)\n> Invalid REPL keyword\n> Uncaught 2\nundefined\n> ',
  ),
  'the REPL follows -e, and ends with its input': piped('a', '> 1\n> ', `-e 'var a = 1; setInterval(() => {}, 9)'`),

  'the REPL edits lines, and recalls them in a later session': onTerminal(
    [
      [`'aé'.length${LEFT.repeat(8)}\x7f😀${CTRL_A}10 + \r`, '\n13\n> '],
      ['[1,\r', '\n\\| '],
      ['2]\r', '\\[ 1, 2 \\]\n> '],
      [`${UP}${UP}${UP} + 1\r`, '\n14\n> '],
      [CTRL_D, 'information.\n> '],
      [`${UP} + 1\r`, '\n15\n> '],
      ['process.exit(3)\r', ''],
    ],
    { command: 'mayfly && mayfly', status: 3, after: '&& test "$(stat -c %a .mayfly_repl_history)" = 600' },
  ),
  'the REPL runs timers and workers while it waits, on one carrier': onTerminal(
    [
      ["void setTimeout(() => console.log('ti' + 'ck'), 50)\r", 'tick'],
      ["void new worker_threads.Worker('console.log(6 * 7)', { eval: true })\r", '42'],
      ['.exit\r', ''],
    ],
    { command: 'exec mayfly --carriers=1' },
  ),
  'the REPL stops an input at Ctrl-C, and leaves at two': onTerminal([
    ["let a = 1; console.log('g' + 'o'); try { for (;;); } finally { a = 2 }\r", 'go\n'],
    [CTRL_C, 'interrupted[^]*\n> '],
    ["setTimeout(console.log, 1, 'g' + 'o'); await new Promise(() => {})\r", 'go\n'],
    [CTRL_C, 'interrupted[^]*\n> '],
    ['a = [\r', '\n\\| '],
    [CTRL_C, '\n> '],
    ['a + 10\r', '\n11\n> '],
    [CTRL_C, 'To exit.*\n> '],
    [CTRL_C, ''],
  ]),
  'the REPL restores the terminal if the process exits in a line': onTerminal(
    [['void setTimeout(process.exit, 100)\r', ' icanon .* echo ']],
    { command: 'MAYFLY_REPL_HISTORY= mayfly; stty -a', after: '&& test ! -e .mayfly_repl_history' },
  ),
  'libedit is not loaded outside the REPL': {
    command: `mayfly -p '/libedit|libtinfo/.test(fs.readFileSync("/proc/self/maps", "utf8"))'`,
    stdout: 'false\n',
  },
};
