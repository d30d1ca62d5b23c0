/* json_text.h: reading and writing JSON as UTF-8 bytes, for code that has no worker. Reading builds no tree: a value is
 * the stretch of text that spells it, which can be handed on as it is. */
#pragma once

#include "base/vec.h"

/* One whole value, with no space around it. `bytes` is NULL for one that is absent. */
typedef struct JsonText {
    const char *bytes;
    size_t size;
} JsonText;

typedef enum { JSON_ABSENT, JSON_NULL, JSON_BOOLEAN, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT } JsonType;

/* The value that these bytes spell, or an absent one if they are not JSON. It does not recurse. Sets `*depth`, unless
 * that is NULL, to the most arrays and objects that are open at once. */
JsonText json_text_check(const char *bytes, size_t size, size_t *depth);

/* ---- The rest of reading takes only what has been checked, or a part of that ---- */

JsonType json_type(JsonText value);
/* Each takes the next part off an array or an object, and returns false at its end. `*rest` is the whole at first. */
bool json_next_item(JsonText *rest, JsonText *item);
bool json_next_member(JsonText *rest, JsonText *key, JsonText *value);
/* The last of that name. Absent if there is none, or `object` is not one. */
JsonText json_member(JsonText object, const char *name);
/* Unescapes a string. Returns false if it is not one, does not fit, or holds a NUL or a lone surrogate. */
MUST_USE bool json_read_string(JsonText value, char *out, size_t capacity);
/* Whether it is that string, which is short. */
bool json_is(JsonText value, const char *text);
/* NaN if it is not a number. */
double json_read_number(JsonText value);

/* ---- Writing. A zeroed buffer is empty. Once memory has run out, nothing more is added. ---- */

typedef struct JsonBuffer {
    VEC(char) bytes;
    bool has_failed;
} JsonBuffer;

/* As they are. */
void json_add_bytes(JsonBuffer *buffer, const char *bytes, size_t size);
void json_add(JsonBuffer *buffer, const char *text);
/* As a string, with U+FFFD for what is not UTF-8. */
void json_add_string(JsonBuffer *buffer, const char *bytes, size_t size);
