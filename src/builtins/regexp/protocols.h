/* protocols.h: the five symbol methods through which String's methods use a RegExp. */
#pragma once

#include "builtins/regexp/regexp_object.h"

/* Each is the variant of its method, and of the String method that calls it. */
typedef enum { PROTOCOL_MATCH, PROTOCOL_MATCH_ALL, PROTOCOL_REPLACE, PROTOCOL_SEARCH, PROTOCOL_SPLIT } Protocol;

/* Calls `pattern`'s method with the subject and, for replace and split, `extra`. Gives a hole if it has none. */
Value protocol_delegate(Context *cx, Protocol protocol, Value pattern, Value subject, Value extra);

NativeCall regexp_builtin_protocol;
