// One tenant: loads an unmodified npm library, and renders each page that it is sent.
import { parentPort } from 'node:worker_threads';
import { marked } from 'marked';

parentPort.on('message', (page) => parentPort.postMessage(marked.parse(page)));
