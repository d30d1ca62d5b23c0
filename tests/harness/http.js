// For the HTTP servers that tests start.
'use strict';

/** Closes it, and the connections that it has. */
function closeServer(server) {
  server.close();
  server.closeAllConnections();
}

module.exports = { closeServer };
