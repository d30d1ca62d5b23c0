// node:http's client.
'use strict';

const { Agent } = require('internal/http/agent');
const { IncomingMessage, OutgoingMessage, unsupported, validateHeaderName, validateHeaderValue } = require('internal/http/messages');
const { METHODS, STATUS_CODES } = require('internal/http/names');
const { ClientRequest } = require('internal/http/request');

/** Frameworks extend these as they load. @param {string} name */
function missing(name) {
  const refuse = function () {
    throw unsupported(`http.${name}`, 'node:http and node:https have only their clients');
  };
  return Object.defineProperty(refuse, 'name', { value: name });
}

/** @param {unknown[]} args */
const request = (...args) => new ClientRequest(...args);
/** @param {unknown[]} args */
const get = (...args) => request(...args).end();

module.exports = {
  METHODS,
  STATUS_CODES,
  Agent,
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  Server: missing('Server'),
  ServerResponse: missing('ServerResponse'),
  createServer: missing('createServer'),
  get,
  request,
  validateHeaderName,
  validateHeaderValue,
  globalAgent: Reflect.construct(Agent, [{ keepAlive: true }]),
  maxHeaderSize: 64 * 1024,
};
