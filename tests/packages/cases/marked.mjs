import { marked } from 'marked';
import input from '../input.js';

for (const page of input.readmes()) input.show(marked.parse(page));
input.show(marked.lexer(input.read('marked/README.md')));
