/* shell.h: mayfly-shell, which runs conformance suites and engine benchmarks. It is not installed. */
#pragma once

#include "host/library.h"

#include <stdio.h>

/* One run of a list of files, in a worker of its own. */
/* What one worker does of a command. With --fork, each of the last three is a fork of the one before. */
typedef enum { STAGE_ALL, STAGE_PRELUDES, STAGE_FILE, STAGE_LEFTOVERS } ShellStage;

typedef struct Shell {
    union {
        HostWorker base;
        Worker worker;
    };
    char **arguments; /* ends with NULL */
    FILE *errors;

    Root evaluation; /* the promise of its main module, or undefined */
    Root rejections; /* an array of those that have been reported, or undefined */
    bool ignores_rejections;
    int status;
    uint32_t finalized_count; /* of makeFinalizeObserver()'s objects */
    bool awaits_mail;         /* its event loop goes on when there is nothing to do */
    struct Agent *agents;
    atomic_uint unread_broadcasts;
    Mutex reports_lock;
    Link reports; /* from its agents, oldest first; under `reports_lock` */
    ShellStage stage;
    struct HostTemplate *left; /* of its state at the end, for the next stage */
} Shell;

enum { SHELL_STATUS_USAGE = 2, SHELL_STATUS_THREW = 3 };

static inline Shell *context_shell(const Context *cx) { return (Shell *)context_worker(cx); }

extern const Feature shell_feature;
/* For the runs that a command line asks for, and for their agents. */
extern Host shell_host, agent_host;
/* A realm with the shell's functions. */
Realm *shell_realm_new(Context *cx);

/* Begins a run, in its new realm. */
void shell_begin(Context *cx);
/* As in Host: a run goes on until nothing is left to wait for, or something is thrown. */
LoopStep shell_next_step(Context *cx, bool has_work);
bool shell_uncaught(Context *cx, Value error, Promise *promise);
/* A small object with the properties of a table. */
Value shell_make_object(Context *cx, const PropertySpec *specs, size_t count);
NativeCall shell_now, shell_detach_array_buffer;

/* Straight under a timeout the machine stack holds no reference, only stale words, so this leaves it out of the scan: a
 * test that collects there knows exactly what is reachable. Returns the Heap.stack_base to put back afterwards. */
const char *shell_begin_collection(Context *cx);
/* $262.agent */
Value shell_make_agent(Context *cx, const PropertySpec *spec);
/* Stops its agents, and waits for them to end. */
void shell_end_agents(Shell *shell);

/* The file as UTF-8 text, without any byte-order mark. */
String *shell_read_file(Context *cx, String *path);
/* Runs `text` as a global script of the current realm. */
Value shell_run_text(Context *cx, String *text, String *name);
/* Writes the pending exception, if there is one, and makes the run fail. */
void shell_report_failure(Context *cx);

/* Loads, links and starts to evaluate. Returns a promise. */
Value shell_run_module(Context *cx, String *path);
Value shell_find_module(Context *cx, const ModuleQuery *query);

/* testing.c */
NativeCall shell_new_global, shell_assert_eq, shell_load_relative, shell_evaluate, shell_drain_jobs, shell_terminate,
    shell_ignore_rejections, shell_settle_promise, shell_parse_module, shell_make_finalize_observer,
    shell_finalize_count, shell_weak_map_keys, shell_minor_gc, shell_in_jit, shell_set_automatic_gc;
/* gcslice(bytes): one step of an incremental collection, which it starts if need be. Returns whether that has ended. */
NativeCall shell_gc_slice;
Value shell_make_debugger(Context *cx, const PropertySpec *spec);
/* Gives a new realm's errors a `lineNumber` and a `fileName`. */
void shell_extend_realm(Context *cx, Realm *realm);
/* `scriptdir`, and `libdir` unless there is one. */
MUST_USE bool shell_define_folders(Context *cx, String *script_path);
