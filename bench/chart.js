// Draws docs/octane.svg from the Octane table of docs/performance.md. Usage: node bench/chart.js
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const docs = path.join(__dirname, '../docs');
const section = fs.readFileSync(path.join(docs, 'performance.md'), 'utf8').split(/^#+ /m).find((text) => text.startsWith('Octane'));
const [header, , ...rows] = section.match(/^\|.*\|$/gm).map((line) => line.slice(1, -1).split('|').map((cell) => cell.replace(/[*`,]/g, '').trim()));

const LEFT = 120, TOP = 62, UNIT = 170, LONGEST = 3.5, BAND = 32, BAR = 6;
const colours = ['#0072b2', '#e69f00', '#009e73', '#999999'];
const engines = header.slice(1);
const baseline = engines.indexOf('node --jitless');
const width = LEFT + UNIT * LONGEST + 20;
const bottom = TOP + BAND * rows.length;
const text = (x, y, anchor, words) => `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;
const box = (x, y, w, h, colour) => `<rect x="${x}" y="${y}" width="${w}" height="${h}" fill="${colour}"/>`;

const shapes = [box(0, 0, width, bottom + 26, '#fff'), text(LEFT, 20, 'start', 'Octane: speed against node --jitless (longer is faster)')];
engines.forEach((name, i) => shapes.push(box(LEFT + 145 * i, 34, 10, 10, colours[i]), text(LEFT + 145 * i + 15, 44, 'start', name)));
for (let ratio = 0; ratio <= LONGEST; ratio++) {
  shapes.push(box(LEFT + UNIT * ratio, TOP - 4, 1, bottom - TOP + 4, '#ccc'), text(LEFT + UNIT * ratio, bottom + 16, 'middle', `${ratio}x`));
}
rows.forEach(([program, ...cells], row) => {
  const times = cells.map(parseFloat);
  const y = TOP + BAND * row;
  shapes.push(text(LEFT - 8, y + 16, 'end', program));
  times.forEach((ms, i) => shapes.push(box(LEFT, y + BAR * i, Math.round((UNIT * times[baseline]) / ms), BAR - 1, colours[i])));
});
fs.writeFileSync(path.join(docs, 'octane.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${bottom + 26}" font-family="sans-serif" font-size="13">\n${shapes.join('\n')}\n</svg>\n`);
