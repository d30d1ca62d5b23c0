// node:readline, on streams that stand in for a terminal. All of this passes on Node 26 too.
// Skip-if: stress
'use strict';
const assert = require('node:assert');
const { once } = require('node:events');
const readline = require('node:readline');
const { PassThrough, Readable, Writable } = require('node:stream');
const { setImmediate: turn } = require('node:timers/promises');
const { runCases } = require('./fixtures/cases');

function terminal(options, { createInterface } = readline) {
  const screen = { text: '', lines: [] };
  const output = new Writable({ write: (chunk, encoding, done) => done(null, (screen.text += chunk)) });
  const input = new PassThrough();
  const rl = createInterface({ input, output, terminal: true, ...options }).on('line', (line) => screen.lines.push(line));
  return { rl, screen, output, type: (...keys) => keys.forEach((key) => input.emit('data', key)) };
}

runCases({
  async 'lines are the same however the input is cut'() {
    const bytes = Buffer.from('é\r\n\nb\rc\u2028d');
    for (let cut = 1; cut < bytes.length; cut++) {
      const input = Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)]);
      assert.deepStrictEqual(await Array.fromAsync(readline.createInterface({ input, crlfDelay: Infinity })), ['é', '', 'b', 'c', 'd']);
    }
  },

  async 'a slow loop holds the input back, and gets its error'() {
    let made = 0;
    const input = new Readable({ highWaterMark: 100, read: () => input.push(`${made++}\n`.repeat(50)) });
    const lines = readline.createInterface({ input })[Symbol.asyncIterator]();
    await lines.next();
    await turn();
    assert(made < 100);
    input.destroy(new Error('boom'));
    await assert.rejects(Array.fromAsync(lines), /boom/);
  },

  async 'questions are answered or aborted'() {
    const { rl, screen, type } = terminal({ terminal: false }, readline.promises);
    const answer = rl.question('Name? ');
    type('Ada\nrest\n');
    assert.deepStrictEqual([await answer, screen.text, screen.lines, rl.getPrompt()], ['Ada', 'Name? ', ['rest'], '> ']);
    const controller = new AbortController();
    const aborted = rl.question('', { signal: controller.signal });
    controller.abort();
    await assert.rejects(aborted, { name: 'AbortError' });
    rl.close();
    await assert.rejects(rl.question(''), { code: 'ERR_USE_AFTER_CLOSE' });
  },

  async 'keys edit the line and recall earlier ones'() {
    const { rl, screen, type } = terminal();
    type('bc', '\x01', 'a', '\x05', '😀', '\x7f', '\r', '\n');
    type('one two', '\x17', '\x1b[D', '\x1b[D', '\x0b', '\x01', '\x19', '\r');
    type('\x1b[A', '\x1b', '[A', '!', '\r', 'e', '\x1b[A', '\r');
    assert.deepStrictEqual(screen.lines, ['abc', 'e on', 'abc!', 'e on']);
    type('日本');
    assert.deepStrictEqual(rl.getCursorPos(), { cols: 6, rows: 0 });
    await Promise.all([once(rl, 'close'), type('\x03')]);
  },

  async 'tab completes, and then lists'() {
    const { rl, screen, type } = terminal({ completer: (line) => [['apple', 'apply'].filter((word) => word.startsWith(line)), line] });
    type('a', '\t');
    await turn();
    assert.strictEqual(rl.line, 'appl');
    type('\t');
    await turn();
    assert.match(screen.text, /apple\s+apply/);
  },

  async 'escape sequences become keys'() {
    const input = new PassThrough();
    const keys = [];
    readline.emitKeypressEvents(input);
    input.on('keypress', (text, key) => keys.push(['ctrl', 'meta', 'shift'].filter((name) => key[name]).concat(key.name).join('-')));
    input.write('A\x02\x1bf\x1b[1;5C\x1b[3~\x1bOP\x1b[Z\x1b[15;2~ ');
    await turn();
    assert.strictEqual(keys.join(), 'shift-a,ctrl-b,meta-f,ctrl-right,delete,f1,shift-tab,shift-f5,space');
  },

  async 'the cursor is moved with control sequences'() {
    const { screen, output } = terminal();
    readline.cursorTo(output, 1, 2);
    readline.moveCursor(output, -1, 3);
    await new readline.promises.Readline(output).clearLine(1).clearScreenDown().commit();
    assert.strictEqual(screen.text, '\x1b[3;2H\x1b[1D\x1b[3B\x1b[0K\x1b[0J');
  },
});
