/* server.h: `mayfly sandbox`: one sandbox, served over JSON-RPC on the standard streams. */
#pragma once

#include "node/host.h"

/* Returns the exit code. Other threads may still be running, so the process should then exit. */
int sandbox_main(const NodeOptions *options, bool allows_unconfined);
