// The loop of an agent that acts by writing code. turns.json stands in for the model: it has what one might write in
// answer to "how much has each customer paid?", mistakes included. What is printed is what the model would be told.
// Usage: node agent.js. To run it on mayfly itself, require 'mayfly:sandbox' instead.
'use strict';
const { Sandbox, SandboxError } = require('mayfly-sandbox');
const turns = require('./turns.json');

const orders = [
  { id: 1, customer: 'Ada', cents: 1200, status: 'paid' },
  { id: 2, customer: 'Grace', cents: 800, status: 'paid' },
  { id: 3, customer: 'Ada', cents: 300, status: 'paid' },
  { id: 4, customer: 'Alan', cents: 950, status: 'open' },
];

// These are all that the code can do to the world. Their arguments are the model's, so they get no more trust than it.
const tools = {
  /** @param {{status?: unknown}} [filter] */
  async listOrders(filter) {
    return orders.filter((order) => order.status === filter?.status);
  },
  /** @param {unknown} id */
  async refund(id) {
    throw new Error(`A person must approve the refund of order ${id}`);
  },
};

async function main() {
  const sandbox = await Sandbox.create({ modules: ['lodash'], cwd: __dirname, tools, limits: { memoryMb: 32, cpuMs: 300 } });
  const session = await sandbox.session(); // so that each turn has the variables of those before it
  for (const source of turns) {
    try {
      const { value, output } = await session.run(source);
      console.log(`ok: ${output}${value === undefined ? '' : JSON.stringify(value)}`.trim());
    } catch (error) {
      if (!(error instanceof SandboxError)) throw error;
      console.log(`${error.code}: ${error.output}${error.message}`);
    }
  }
  await sandbox.close();
}

main();
