// Percent-encoding: https://url.spec.whatwg.org/#percent-encoded-bytes
'use strict';

/** In the order of EscapeSet in src/features/url/text.h. */
const EscapeSet = { CONTROL: 0, FRAGMENT: 1, QUERY: 2, SPECIAL_QUERY: 3, PATH: 4, USERINFO: 5, FORM: 6 };

/** @type {(text: string, set: number) => string} */
const escape = binding('url').escape;

/** For sets that are not the standard's. @param {string} text @param {RegExp} runs Global, and within the form's set. */
const percentEncode = (text, runs) => text.replace(runs, (run) => escape(run, EscapeSet.FORM).replaceAll('+', '%20'));

module.exports = { EscapeSet, escape, percentEncode };
