// blob: URLs. Each realm has its own, so they need to be unique but not secret. https://w3c.github.io/FileAPI/#url
'use strict';
const { blobOf } = require('internal/web/http/blob');
const { invalidType, requireArguments } = require('internal/web/idl');

/** @type {Map<string, Blob>} */
const blobs = new Map();

/** @param {string} place in a UUID's pattern */
const randomDigit = (place) => Math.floor(place === 'y' ? 8 + Math.random() * 4 : Math.random() * 16).toString(16);

/** @param {Blob} blob */
function createObjectURL(blob) {
  if (blobOf(blob) === undefined) throw invalidType('obj', 'Blob', blob);
  const url = `blob:null/${'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, randomDigit)}`;
  blobs.set(url, blob);
  return url;
}

/** @param {string} url */
function revokeObjectURL(url) {
  requireArguments(arguments.length, 1);
  blobs.delete(`${url}`);
}

/** @param {string} url */
const resolveObjectURL = (url) => blobs.get(`${url}`.split('#', 1)[0]);

module.exports = { createObjectURL, resolveObjectURL, revokeObjectURL };
