// The `network` option of a Worker. With `network.fetch`, its requests go to a function of its parent's, over a port.
'use strict';
const { Request, Response, describe, takeBody } = binding('http');
const { HeaderList } = require('internal/web/fetch/header_list');
const { MessageChannel } = require('worker_threads');

/** @param {MessagePort} port @param {unknown} message a Request or a Response @param {MessagePort[]} ports @returns {boolean} whether its body is a stream */
function post(port, message, ports) {
  const { url, method, status, statusText, headers } = describe(message), content = takeBody(message);
  const isStream = content !== null && !ArrayBuffer.isView(content);
  // A view may be of a larger buffer, which the other side must not see.
  const init = { method, status, statusText, headers: new HeaderList(headers).toPairs(), body: content === null || isStream ? content : binding('streams').copyView(content), duplex: 'half' };
  port.postMessage({ url, init, reply: ports[0] }, isStream ? [...ports, content] : ports);
  return isStream;
}

/** For the parent. The child is not trusted to send what it should. @param {(request: Request) => unknown} answerer @returns {MessagePort} */
function serveChild(answerer) {
  const { port1, port2 } = new MessageChannel();
  port1.on('message', async (/** @type {any} */ message) => {
    try {
      const controller = new (require('internal/web/abort').AbortController)();
      const { method, headers, body } = message.init;
      message.reply.on('close', () => controller.abort());
      const answer = await answerer(new Request(message.url, { method, headers, body, duplex: 'half', signal: controller.signal }));
      if (answer === undefined) message.reply.postMessage({});
      const mayReadLater = answer !== undefined && post(message.reply, answer, []);
      message.reply.removeAllListeners();
      // A stream that nothing will read would keep the child alive.
      if (body?.locked === false && !mayReadLater) body.cancel().catch(() => {});
    } catch {
      // What went wrong is the parent's business, and may be secret.
      if (binding('messaging').isActive(message?.reply)) message.reply.close();
    }
  });
  port1.unref();
  return port2;
}

/** For the child. @param {Request} request @returns {Promise<Response | undefined>} */
function askParent(request) {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve, reject) => {
    request.signal.addEventListener('abort', () => port1.close());
    port1.on('close', () => reject(Object.assign(new Error("The host's function for requests has failed"), { code: 'ERR_ACCESS_DENIED' })));
    port1.once('message', (/** @type {any} */ { init }) => {
      resolve(init && new Response(init.body, init));
      port1.close();
    });
    post(binding('worker').setup.fetchPort, request, [port2]);
  });
}

/**
 * @param {{sandbox?: boolean, network: {origins?: string[], public?: boolean, fetch?: (request: Request) => unknown}}} options
 * @returns {{origins: string[], isPublic: boolean, port: MessagePort | undefined}}
 */
function readNetwork({ sandbox, network }) {
  const { codes, validateArray, validateBoolean, validateFunction, validateObject } = require('internal/core/errors');
  if (!sandbox) throw new codes.ERR_INVALID_ARG_VALUE('options.network', network, 'can limit only a worker with `sandbox: true`');
  validateObject(network, 'options.network');
  const { origins = [], public: isPublic = false, fetch } = network;
  validateArray(origins, 'options.network.origins');
  validateBoolean(isPublic, 'options.network.public');
  if (fetch !== undefined) validateFunction(fetch, 'options.network.fetch');
  // A path, which would limit nothing, is kept so that it is refused.
  return { origins: origins.map((origin) => new (require('internal/web/url').URL)(origin).href), isPublic, port: fetch && serveChild(fetch) };
}

module.exports = { askParent, readNetwork };
