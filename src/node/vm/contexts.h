/* contexts.h: what the files behind node:vm share. lib/ has checked the types of the natives' arguments. */
#pragma once

#include "node/worker.h"
#include "vm/exec/script.h"
#include "vm/heap/wrapper.h"

/* For a HostExotic global whose data[0] is its sandbox. */
extern const ExoticMethods sandbox_global_methods;

/* Its data is one reference to a Unit. */
extern const WrapperClass vm_script_class;

/* The realm of a context's wrapper, or for anything else, the current one. */
Realm *vm_context_realm(Context *cx, Value context);
/* Four arguments from `index`: the source text, a name, and the line and column offsets. */
Unit *vm_compile(Context *cx, Args args, uint32_t index, const CompileOptions *options, SourceOrigin *origin);

typedef Value VmWork(Context *cx, Args args);
/* Where each native that calls vm_run() has these arguments. The timeout is in milliseconds, or undefined. */
enum { VM_TIMEOUT = 1, VM_BREAKS_ON_SIGINT };
/* Does `work` in `realm`, and then runs the realm's own microtasks if it has any, until either of those stops it. */
Value vm_run(Context *cx, Realm *realm, VmWork *work, Args args);
