// A worker of the demo's job: loads marked, renders one page and ends.
import { parentPort } from 'node:worker_threads';
import { marked } from 'marked';

parentPort.once('message', (page) => parentPort.postMessage(marked.parse(page)));
