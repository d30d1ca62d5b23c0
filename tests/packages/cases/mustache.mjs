import Mustache from 'mustache';
import input from '../input.js';

const manifest = JSON.parse(input.read('rxjs/package.json'));
input.show(Mustache.render('{{name}} <{{&license}}> {{#keywords}}[{{.}}]{{/keywords}}{{^none}}{{author}}{{/none}}', manifest));
