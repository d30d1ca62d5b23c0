/* bytes.h: Web IDL's BufferSource, and the making of Uint8Arrays. */
#pragma once

#include "features/encoding/encodings.h"
#include "vm/object/buffer.h"

/* Whether `v` is an ArrayBuffer or a view, even a shared or detached one. */
static inline bool value_is_buffer_source(Value v) { return value_is_view(v) || value_is_buffer(v); }
/* Empty if it is detached. They are stale once script has run, and do not keep `source` alive. */
Bytes buffer_source_bytes(Value source);
/* After the last use of such bytes, if a collection may have come before it. */
static inline void buffer_source_keep(Value source) { __asm__ volatile("" : : "r"(source.bits) : "memory"); }
/* Each gives a new Uint8Array with a buffer of its own. */
Value buffer_source_copy(Context *cx, Value source);
Value bytes_from_memory(Context *cx, Bytes bytes);
Value bytes_from_string(Context *cx, String *text); /* as UTF-8 */
