// The standard streams as streams, through pipes and on a terminal.
'use strict';

const ASK = `const rl = require('readline/promises').createInterface({ input: process.stdin, output: process.stdout });
rl.question('Name? ').then((name) => {
  const wasRaw = process.stdin.isRaw;
  rl.close();
  console.log([name, wasRaw, process.stdout.columns, process.stdout instanceof require('tty').WriteStream].join());
  process.stdin.setRawMode(true);
});`;

module.exports = {
  'standard input can be piped through transforms to standard output': {
    files: { 'main.js': "require('stream').pipeline(process.stdin, require('zlib').createGzip(), process.stdout, () => console.error('done'));" },
    command: 'seq 50000 | mayfly main.js 2> log | gunzip | tail -n 1; cat log',
    stdout: '50000\ndone\n',
    skipIf: ['stress'],
  },
  'a loop over lines that leaves early lets the process end': {
    files: { 'main.mjs': "import { createInterface } from 'readline';\nconst rl = createInterface({ input: process.stdin });\nfor await (const line of rl) { console.log(line); break; }\nrl.close();" },
    command: 'mkfifo pipe; exec 3<> pipe; echo first >&3; mayfly main.mjs < pipe',
    stdout: 'first\n',
  },
  'a line is edited on a terminal, which is left as it was found': {
    files: { 'main.js': ASK, 'steps.json': [['', 'Name\\? '], ['Aa\x1b[Dd\r', 'Ada,true,80,true\n[^]* icanon']] },
    command: `node '${require.resolve('../../harness/terminal')}' 'mayfly main.js; stty -a' steps.json`,
    stdout: '0\n',
    skipIf: ['stress'],
  },
};
