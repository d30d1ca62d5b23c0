import MarkdownIt from 'markdown-it';
import input from '../input.js';

const markdown = new MarkdownIt({ html: true, linkify: true, typographer: true });
for (const page of input.readmes()) input.show(markdown.render(page));
