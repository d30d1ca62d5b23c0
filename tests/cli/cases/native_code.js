// The flags for machine code, and what happens where there can be none.
'use strict';

const files = {
  'hot.js': `function add(a, b) { return a + b; }
    let sum = 0;
    for (let i = 0; i < 5000; i++) sum = Reflect.apply(add, null, [sum, i < 4000 ? 1 : 0.5]);
    console.log(sum);`,
};
const stdout = '4500\n';
const ownTrace = '2>&1 | grep -e " add:" -e "^[0-9]"';

module.exports = {
  '--trace-jit says what was compiled and why it was left': {
    files,
    command: `mayfly --trace-jit hot.js ${ownTrace}`,
    stdout: /^jit: compiled add:1, version 1: \d+ bytes[^]*jit: exit from add:1, version 1, since a check failed: ADD in add:1, on line 1\n[^]*4500\n$/,
  },
  '--jitless compiles nothing': { files, command: 'mayfly --jitless --trace-jit hot.js', stdout },
  'a full budget means interpreting': { files, command: 'MAYFLY_JIT=budget=0 mayfly --trace-jit hot.js', stdout },
  'a system that refuses executable memory means interpreting': {
    files,
    command: `(ulimit -f 0; mayfly --trace-jit hot.js) ${ownTrace}`,
    // A refusal may pass, so there are a few more tries.
    stdout: /^(jit: left add:1 to the interpreter, since the system refuses executable memory\n){1,20}4500\n$/,
  },
  'a huge function is left to the interpreter': {
    files: {
      'huge.js': `const names = Array.from({ length: 2000 }, (_, i) => 'v' + i);
        const add = new Function('a', \`return function add(a) { let \${names.map((name) => name + ' = a')}; return v0 + v1999; }\`)();
        let sum = 0;
        for (let i = 0; i < 1000; i++) sum += add(1);
        console.log(sum);`,
    },
    command: `mayfly --trace-jit huge.js ${ownTrace}`,
    stdout: /^jit: left add:\d to the interpreter, since it is too large\n2000\n$/,
  },
  '--perf-basic-prof names machine code, in memory that perf looks up': {
    files: {
      'hot.js': `${files['hot.js']}
        const fs = require('fs'), path = \`/tmp/perf-\${process.pid}.map\`;
        const address = BigInt('0x' + /^(\\w+) \\w+ add:1$/m.exec(fs.readFileSync(path, 'utf8'))[1]);
        fs.rmSync(path);
        for (const [, from, to, mode, name] of fs.readFileSync('/proc/self/maps', 'utf8').matchAll(/^(\\w+)-(\\w+) (...)\\S+ \\S+ \\S+ \\S+ *(.*)$/gm))
          if (BigInt('0x' + from) <= address && address < BigInt('0x' + to)) console.log(mode, name || 'anonymous');`,
    },
    command: 'mayfly --perf-basic-prof hot.js',
    stdout: `${stdout}r-x anonymous\n`,
    skipIf: ['qemu'],
  },
};
