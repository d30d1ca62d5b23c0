/* json.h: reading and writing JSON, for the built-in and for the layers above it. */
#pragma once

#include "builtins/builtin.h"

/* What the parser saw, for a reviver: a list of a value and either its source text or, for an object or array, an
 * object without a prototype that has the record of each member. */
enum { RECORD_VALUE, RECORD_DETAIL, RECORD_SIZE };

/* `text` is flat. `record` may be NULL. */
Value json_parse(Context *cx, String *text, Array **record);
/* As JSON.stringify(). */
Value json_stringify(Context *cx, Value value, Value replacer, Value space);

/* The first index from `start` to `end` that holds a quote, a backslash, a control character or a surrogate. */
static inline uint32_t json_skip_plain(Chars text, uint32_t start, uint32_t end) {
    typedef uint8_t NarrowLanes __attribute__((vector_size(16)));
    typedef uint16_t WideLanes __attribute__((vector_size(16)));
    for (uint32_t lanes = 16 >> text.is_wide; start + lanes <= end; start += lanes) {
        WideLanes wide, hits;
        memcpy(&wide, text.latin1 + ((size_t)start << text.is_wide), sizeof wide);
        NarrowLanes narrow = (NarrowLanes)wide;
        if (text.is_wide)
            hits = (WideLanes)((wide == '"') | (wide == '\\') | (wide < ' ') | ((wide & 0xF800) == 0xD800));
        else
            hits = (WideLanes)((narrow == '"') | (narrow == '\\') | (narrow < ' '));
        uint64_t halves[2];
        memcpy(halves, &hits, sizeof halves);
        if (halves[0] | halves[1])
            return start +
                   ((halves[0] ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) >> (3 + text.is_wide));
    }
    for (; start < end; start++) {
        uint16_t unit = chars_at(text, start);
        if (unit == '"' || unit == '\\' || unit < ' ' || is_surrogate(unit)) break;
    }
    return start;
}

enum { JSON_SCAN_CHUNK = 1 << 16 }; /* units between polls */
