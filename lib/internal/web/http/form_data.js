// FormData. https://xhr.spec.whatwg.org/#interface-formdata
'use strict';
const { blobOf, fileOf, newFile } = require('internal/web/http/blob');
const { invalidType, isObject, requireArguments, toUsvString } = require('internal/web/idl');
const { defineInterface } = require('internal/web/web_interface');

/** @typedef {{name: string, value: any}} Entry Its value is a string or a File. */

/** @type {(value: unknown) => Entry[] | undefined} */
let entriesOf;
/** @type {(entries: Entry[]) => FormData} */
let formOf;

/** @param {number} count of the arguments @param {unknown} givenName @param {unknown} value @param {unknown} filename @returns {Entry} */
function toEntry(count, givenName, value, filename) {
  requireArguments(count, 2);
  const name = toUsvString(givenName), contents = blobOf(value), file = fileOf(value);
  if (contents === undefined && count > 2) throw invalidType('value', 'Blob', value);
  if (contents === undefined) return { name, value: toUsvString(value) };
  if (filename === undefined) return { name, value: file ? value : newFile(contents, 'blob') };
  return { name, value: newFile(contents, toUsvString(filename), file?.lastModified) };
}

class FormDataIterator {
  #read;
  #index = 0;

  /** @param {(index: number) => unknown} read which gives undefined past the end */
  constructor(read) {
    this.#read = read;
  }

  next() {
    const value = this.#read(this.#index);
    if (value !== undefined) this.#index++;
    return { value, done: value === undefined };
  }
}

Reflect.deleteProperty(FormDataIterator.prototype, 'constructor');
Object.setPrototypeOf(FormDataIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));
Object.defineProperties(FormDataIterator.prototype, { next: { enumerable: true }, [Symbol.toStringTag]: { value: 'FormData Iterator', configurable: true } });

class FormData {
  /** @type {Entry[]} In order. */
  #list = [];
  /** @type {Set<Entry>} Those of the list that have been removed. It is swept when it is next read, or is half dead. */
  #removed = new Set();
  /** @type {Map<string, Entry[]>} */
  #byName = new Map();

  /** @param {undefined} [form] There are no form elements here. */
  constructor(form = undefined) {
    if (form !== undefined) throw invalidType('form', 'undefined', form);
  }

  static {
    entriesOf = (value) => (isObject(value) && #list in value ? value.#entries() : undefined);
    formOf = (entries) => {
      const form = new FormData();
      for (const entry of entries) form.#add(entry);
      return form;
    };
  }

  #entries() {
    if (this.#removed.size > 0) this.#list = this.#list.filter((entry) => !this.#removed.has(entry));
    this.#removed.clear();
    return this.#list;
  }

  /** @param {Entry} entry */
  #add(entry) {
    this.#list.push(entry);
    if (!this.#byName.get(entry.name)?.push(entry)) this.#byName.set(entry.name, [entry]);
  }

  /** @param {Entry[]} entries */
  #remove(entries) {
    for (const entry of entries) this.#removed.add(entry);
    if (this.#removed.size * 2 > this.#list.length) this.#entries();
  }

  /** @param {number} count of the arguments @param {unknown} name */
  #named(count, name) {
    requireArguments(count, 1);
    return this.#byName.get(toUsvString(name)) ?? [];
  }

  /** @param {(entry: Entry) => unknown} pick */
  #iterate(pick) {
    return new FormDataIterator((index) => (index < this.#entries().length ? pick(this.#list[index]) : undefined));
  }

  /** @param {string} name @param {unknown} value @param {string} [filename] */
  append(name, value, filename = undefined) {
    this.#add(toEntry(arguments.length, name, value, filename));
  }

  /** @param {string} name */
  delete(name) {
    const entries = this.#named(arguments.length, name);
    if (entries.length > 0) this.#byName.delete(entries[0].name);
    this.#remove(entries);
  }

  /** @param {string} name */
  get(name) {
    return this.#named(arguments.length, name)[0]?.value ?? null;
  }

  /** @param {string} name */
  getAll(name) {
    return this.#named(arguments.length, name).map(({ value }) => value);
  }

  /** @param {string} name */
  has(name) {
    return this.#named(arguments.length, name).length > 0;
  }

  /** @param {string} name @param {unknown} value @param {string} [filename] */
  set(name, value, filename = undefined) {
    const entry = toEntry(arguments.length, name, value, filename), old = this.#byName.get(entry.name);
    if (old === undefined) return this.#add(entry);
    old[0].value = entry.value;
    this.#remove(old.splice(1));
  }

  entries() {
    return this.#iterate(({ name, value }) => [name, value]);
  }

  keys() {
    return this.#iterate(({ name }) => name);
  }

  values() {
    return this.#iterate(({ value }) => value);
  }

  /** @param {Function} callback @param {unknown} [receiver] */
  forEach(callback, receiver = undefined) {
    if (typeof callback !== 'function') throw invalidType('callback', 'function', callback);
    for (let i = 0; i < this.#entries().length; i++) Reflect.apply(callback, receiver, [this.#list[i].value, this.#list[i].name, this]);
  }
}

defineInterface(FormData);
Object.defineProperties(FormData.prototype, {
  [Symbol.iterator]: { value: FormData.prototype.entries, writable: true, configurable: true },
  [Symbol.for('nodejs.util.inspect.custom')]: { value: require('internal/web/http/inspect').inspectMessage, writable: true, configurable: true },
});

module.exports = { FormData, entriesOf, formOf };
