/* grants.h: the state behind mf_grant(), and the C API as a host of host/library.h. */
#pragma once

#include "api/api.h"
#include "host/timers.h"

/* Made by a worker's first grant, and freed when it closes. The worker's alone. */
struct Grants {
    unsigned granted; /* a set of mf_grants */
    uint64_t start_time;
    LoopState loop;
    bool has_custom_console; /* console's output has to go through lib/ */
};

static inline Grants *api_grants(const Context *cx) { return api_worker(cx)->grants; }

extern const WebHost api_host;
extern const NodeBinding api_loop_binding, api_stdio_binding;
extern const NodeObjectSpec api_process_spec;

/* Any thread, before a runtime is made. */
void grants_init(void);
void grants_free(mf_worker *worker);

/* Runs the timers that are due and the immediates, and has the worker woken for the next. Fails if it is to end. */
MUST_USE bool timers_run_round(Context *cx);

bool output_prints_plainly(Context *cx, OutputStream stream, bool has_numbers);
Value output_print(Context *cx, OutputStream stream, String *text);

NativeCall message_post;
