// node:https's client. Certificates are always verified.
'use strict';

const http = require('http');
const { openSocket } = require('internal/http/agent');
const { readArguments } = require('internal/http/request');
const { defineMembers, inherit } = require('internal/stream/common');

/** @this {unknown} @param {object} [options] @returns {any} */
function Agent(options) {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  http.Agent.call(this, { defaultPort: 443, protocol: 'https:', ...options });
}
inherit(Agent, http.Agent);
defineMembers(Agent.prototype, { createConnection: (/** @type {object} */ options) => openSocket(options, true) });

/** @param {unknown[]} args */
function request(...args) {
  const [options, callback] = readArguments(args);
  return new http.ClientRequest({ ...options, _defaultAgent: module.exports.globalAgent }, callback);
}

/** @param {unknown[]} args */
const get = (...args) => request(...args).end();

module.exports = {
  Agent,
  Server: http.Server,
  createServer: http.createServer,
  get,
  request,
  globalAgent: Reflect.construct(Agent, [{ keepAlive: true }]),
};
