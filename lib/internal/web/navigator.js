// `navigator`. https://html.spec.whatwg.org/#the-navigator-object
'use strict';
const { cpuCount, version } = binding('scope');
const { PERMIT, requirePermit } = require('internal/web/idl');
const { defineInterface } = require('internal/web/web_interface');

class Navigator {
  #languages = Object.freeze(['en-US']);
  #userAgent = `Mayfly/${version}`;
  #cpuCount = cpuCount;

  /** @param {symbol} [permit] */
  constructor(permit = undefined) {
    requirePermit(permit);
  }

  get userAgent() {
    return this.#userAgent;
  }

  get hardwareConcurrency() {
    return this.#cpuCount;
  }

  get language() {
    return this.#languages[0];
  }

  get languages() {
    return this.#languages;
  }

  get platform() {
    return 'Linux';
  }
}

defineInterface(Navigator, []);

module.exports = { Navigator, navigator: new Navigator(PERMIT) };
