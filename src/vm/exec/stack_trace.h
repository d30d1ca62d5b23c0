/* stack_trace.h: V8-style `stack` properties. The frames are recorded at once, and turned into text on first use. */
#pragma once

#include "vm/exec/script.h"
#include "vm/object/native.h"

/* Gives the extensible object `o` a `stack`. `skip_until` is as for error_new(). */
MUST_USE bool stack_trace_capture(Context *cx, Object *o, Object *skip_until);
/* The same for a new error. */
MUST_USE bool stack_trace_capture_new(Context *cx, Object *error, Object *skip_until);
/* Puts an excerpt of source text, and a blank line, before the text of `stack`. */
MUST_USE bool stack_trace_prepend(Context *cx, Object *o, String *excerpt);
/* Where the latest exception was thrown, as source_excerpt() shows it; the empty string if that is unknown. */
String *throw_site_excerpt(Context *cx);
String *script_excerpt(Context *cx, const Script *script, uint32_t pc);

/* What Error.prepareStackTrace starts as. */
NativeCall stack_trace_prepare;

/* One recorded frame. */
typedef struct CallSite {
    Value callee, receiver; /* the callee is undefined in top-level code */
    Script *script;         /* NULL in a native */
    uint32_t pc;
    bool is_construct, is_async;
} CallSite;

/* For the methods of INTRINSIC_CALL_SITE_PROTOTYPE: what `v`, an object that Error.prepareStackTrace got, stands for.
 */
MUST_USE bool call_site_from_value(Context *cx, Value v, CallSite *out);
/* Whether it has no receiver worth naming. */
bool call_site_is_top_level(const CallSite *site);
/* These may give the empty string. */
String *call_site_function_name(Context *cx, const CallSite *site);
String *call_site_type_name(Context *cx, const CallSite *site);
/* For a site that has a script. */
SourceLocation call_site_location(const CallSite *site);
/* As a line of a trace shows it, after "at ". */
bool builder_append_call_site(StringBuilder *builder, const CallSite *site);
/* The newest recorded frame of an error that runs a script. Returns false if there is none. */
bool stack_trace_top(Context *cx, Object *error, CallSite *out);
