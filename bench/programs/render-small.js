// A worker of the main job: loads a 25 KB library, answers one request and ends.
'use strict';
const { parentPort } = require('node:worker_threads');
const Mustache = require('mustache');

parentPort.once('message', (id) => {
  parentPort.postMessage(Mustache.render('<h1>Tenant {{id}}</h1>{{#items}}<li>{{.}}</li>{{/items}}', { id, items: ['a', 'b & c'] }));
});
