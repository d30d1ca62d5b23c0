// Running one command several times, and printing tables.
'use strict';
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'mayfly-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

/** Writes a file that lasts as long as this run, and returns its path. */
function scratchFile(name, text) {
  fs.writeFileSync(path.join(scratch, name), text);
  return path.join(scratch, name);
}

/** A program in $MAYFLY_PEERS/bin or on the PATH, or undefined. */
function findProgram(name) {
  const folders = [...(process.env.MAYFLY_PEERS ? [path.join(process.env.MAYFLY_PEERS, 'bin')] : []), ...process.env.PATH.split(':')];
  return folders.map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
}

/** Returns `wall_ms`, `user_s`, `peak_mib`, and each "name value" line that the command prints. */
function measureOnce(command, env) {
  const report = path.join(scratch, 'peak');
  const start = performance.now();
  const options = { encoding: 'utf8', env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] };
  const { status, stdout } = spawnSync('time', ['-o', report, '-f', '%M %U', ...command], options);
  const wall_ms = performance.now() - start;
  if (status !== 0) throw new Error(`${command.join(' ')} failed:\n${stdout}`);
  const [peakKib, user_s] = fs.readFileSync(report, 'utf8').split(' ').map(Number);
  const figures = { wall_ms, user_s, peak_mib: peakKib / 1024 };
  for (const [, name, value] of stdout.matchAll(/^(\w+) ([-+.\de]+)$/gm)) figures[name] = Number(value);
  return figures;
}

/** The median of each figure. */
function measure(command, { runs = Number(process.env.RUNS ?? 3), env } = {}) {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${command.map((word) => path.basename(word)).join(' ').slice(0, 100)}`);
  const samples = Array.from({ length: runs }, () => measureOnce(command, env));
  if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  return Object.fromEntries(Object.keys(samples[0]).map((name) => [name, median(samples.map((sample) => sample[name]))]));
}

function format(value) {
  return typeof value === 'number' ? value.toLocaleString('en-US', { maximumSignificantDigits: 3 }) : (value ?? 'not installed');
}

function row(...cells) {
  console.log(`| ${cells.map(format).join(' | ')} |`);
}

function heading(title, ...columns) {
  console.log(`\n## ${title}\n`);
  row(...columns);
  row(...columns.map(() => '---'));
}

module.exports = { findProgram, format, heading, measure, median, row, scratchFile };
