// Drives a command on a pseudo-terminal, which util-linux's `script` supplies.
// Usage: node terminal.js COMMAND STEPS_FILE. Each step is [keys to type, a pattern to wait for in what follows].
// Prints the command's exit status.
'use strict';
const { spawn } = require('node:child_process');
const fs = require('node:fs');

const [command, file] = process.argv.slice(2);
const steps = JSON.parse(fs.readFileSync(file, 'utf8'));
const env = { ...process.env, HOME: process.cwd(), TERM: 'xterm', NO_COLOR: '1', LC_ALL: 'C', SHELL: '/bin/sh' };
const child = spawn('script', ['-qec', `stty cols 80 rows 24; ${command}`, '/dev/null'], { env });
const deadline = setTimeout(() => child.kill('SIGKILL'), 40_000);
let unread = '';

child.stdin.write(steps[0][0]);
child.stdout.setEncoding('utf8').on('data', (text) => {
  unread += text.replaceAll('\r', '');
  for (let match; steps.length > 0 && (match = new RegExp(steps[0][1]).exec(unread)); ) {
    unread = unread.slice(match.index + match[0].length);
    steps.shift();
    if (steps.length > 0) child.stdin.write(steps[0][0]);
  }
});
child.on('close', (status) => {
  clearTimeout(deadline);
  console.log(steps.length === 0 ? status : `${JSON.stringify(steps[0])} is not met by ${JSON.stringify(unread)}`);
});
