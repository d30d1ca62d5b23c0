// mayfly serve --config=serve.config.mjs tenants
// This file is trusted. Its functions stand in for a database, which two processes would have to share.
/** @type {Map<string, string[]>} */
const notes = new Map();

export default {
  limits: { memoryMb: 64, cpuMs: 500, timeoutMs: 10_000 },
  env: {
    /** @this {{tenant: string}} @param {unknown} text */
    addNote(text) {
      notes.set(this.tenant, [...(notes.get(this.tenant) ?? []), String(text).slice(0, 1000)].slice(-100));
      return notes.get(this.tenant)?.length;
    },
    /** @this {{tenant: string}} */
    listNotes() {
      return notes.get(this.tenant) ?? [];
    },
  },
  // Whose X-Forwarded-Proto is believed. Add nginx's address if it is on another machine.
  server: { proxies: ['127.0.0.1'] },
  tenants: {
    hello: { env: { GREETING: 'Good day' } },
  },
};
