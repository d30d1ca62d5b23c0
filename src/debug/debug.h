/* debug.h: the Debugger API, for hosts. docs/debugger.md describes what scripts see. */
#pragma once

#include "vm/exec/script.h"

/* A new `Debugger` constructor, with its classes, in the current realm. Whoever holds it can debug every other
 * compartment of the worker. */
Object *debug_constructor_new(Context *cx);
/* Makes `alias` name `realm` wherever a Debugger takes a global, as a node:vm context's object does. */
MUST_USE bool debug_alias_global(Context *cx, Object *alias, const Realm *realm);
/* For a realm that its host frees: it stops being a debuggee, and its own Debuggers let go of theirs. */
void debug_forget_realm(Context *cx, Realm *realm);

/* Sets what Debugger.Source gives as displayURL and sourceMapURL if the text has no comments for them. Either may be
 * NULL. */
void debug_describe_source(Context *cx, Source *source, String *display_url, String *source_map_url);
/* Whether it is an object that a script could hold, and not one that the VM uses for itself. */
bool debug_is_script_object(const Cell *cell);

/* For heap snapshots: why cells keep Debuggers alive, by the rules of lifetime.c. */
typedef struct RetentionVisitor {
    void (*visit)(struct RetentionVisitor *self, Cell *kept, const char *reason);
} RetentionVisitor;
/* Reports the Debuggers, frames and handlers that `owner` keeps; or if it is NULL, that the worker does. */
void debug_visit_retentions(Context *cx, const Cell *owner, RetentionVisitor *visitor);

/* What a Debugger.Source stands for; NULL for any other value. */
Source *debug_source_referent(Value mirror);
/* All of the text to which its positions refer. For the Function constructor, Debugger.Source gives only the body. */
Value debug_source_whole_text(Context *cx, const Source *source);
/* The name of the file that `source`, or the code that passed it to eval or Function, came from. Perhaps empty. */
String *debug_source_file(const Source *source);
