/* stop.h: what the process's main thread needs of the server. */
#pragma once

/* Once the main worker has ended. If that was not after a drain, as when a function of the config file calls
 * process.exit(), it cuts off the requests that are left and lets the log name them. */
void serve_stop(void);
