/* host.h: running a program as Node would. A process does so once. */
#pragma once

#include "node/inspector/address.h"
#include "vm/worker/runtime.h"

typedef struct CpuProfileOptions {
    bool is_on;
    const char *name, *folder; /* either may be NULL */
    uint64_t interval;         /* in nanoseconds; 0 for the default */
} CpuProfileOptions;

typedef struct NodeOptions {
    RuntimeOptions runtime;
    const char *file;   /* the main module, or NULL */
    const char *source; /* otherwise, the text to evaluate; NULL to read it from standard input */
    size_t memory_cap;  /* of the main worker, as in WorkerLimits */
    bool serves;        /* it is `mayfly serve`, whose flags and path are the arguments */
    bool prints_result;
    bool is_interactive; /* without a file: starts the REPL, after any `source` */
    bool checks_only;    /* compiles the program, and does not run it */
    bool has_preludes;   /* flags for lib/internal/node/startup.js */
    bool exposes_gc;
    const ListenAddress *inspector; /* NULL for none */
    bool breaks_at_start;
    CpuProfileOptions cpu_profile;
    /* Waits for every worker to end before returning, which a leak checker and their CPU profiles need. */
    bool waits_for_teardown;
    char **flags, **arguments; /* process.execArgv, and what follows the file in process.argv */
    int flag_count, argument_count;
} NodeOptions;

/* Returns the exit code. Other workers may still be running, so the process should then exit. */
int node_main(const NodeOptions *options);
/* For a command that has only tenants, in place of node_main(): makes node_process.runtime, and starts no thread.
 * Returns false, having said why, if it cannot. */
MUST_USE bool node_process_init(const NodeOptions *options);
