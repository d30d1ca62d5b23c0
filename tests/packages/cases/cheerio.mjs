import * as cheerio from 'cheerio';
import { marked } from 'marked';
import input from '../input.js';

const $ = cheerio.load(marked(input.read('semver/README.md')));
input.show($('h2, h3').map((index, heading) => $(heading).text()).get());
console.log($('ul:first > li:nth-child(odd) code').addClass('odd').parent().html());
console.log(cheerio.loadBuffer(Buffer.from('<meta charset=latin1><p>caf\xe9', 'latin1'))('p').text());
