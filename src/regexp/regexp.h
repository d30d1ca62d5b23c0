/* regexp.h: ECMAScript regular expressions: syntax checks, compilation, a cache of programs, and the matcher.
 * Nothing here knows of JavaScript values. Every function that takes a Safepoint polls it, and charges it for working
 * memory. */
#pragma once

#include "base/chars.h"
#include "base/safepoint.h"

/* In the order of the letters "dgimsuvy". */
enum {
    REGEXP_HAS_INDICES = 1 << 0,
    REGEXP_GLOBAL = 1 << 1,
    REGEXP_IGNORE_CASE = 1 << 2,
    REGEXP_MULTILINE = 1 << 3,
    REGEXP_DOT_ALL = 1 << 4,
    REGEXP_UNICODE = 1 << 5,
    REGEXP_UNICODE_SETS = 1 << 6,
    REGEXP_STICKY = 1 << 7,
    REGEXP_ANY_UNICODE = REGEXP_UNICODE | REGEXP_UNICODE_SETS,
};
#define REGEXP_FLAG_LETTERS "dgimsuvy"
typedef uint8_t RegExpFlags;

typedef enum {
    REGEXP_OK,           /* valid, compiled or matched */
    REGEXP_NO_MATCH,     /* only from regexp_match() */
    REGEXP_SYNTAX_ERROR, /* `*message` is static text such as "Nothing to repeat" */
    REGEXP_TOO_COMPLEX,  /* the machine stack or the backtrack stack ran out; compiling also sets `*message` */
    REGEXP_NO_MEMORY,
    REGEXP_STOPPED, /* a poll failed */
} RegExpStatus;

/* False for an unknown or repeated letter, and for u together with v. */
bool regexp_parse_flags(Chars text, RegExpFlags *flags);
/* Finds syntax errors without building character sets or code. */
RegExpStatus regexp_check(Chars pattern, RegExpFlags flags, Safepoint *sp, const char **message);

/* Immutable and reference-counted, so any number of threads may match with one at a time. */
typedef struct RegExpProgram RegExpProgram;

/* On REGEXP_OK the caller owns one reference. The flags d, g and y do not affect the program. */
RegExpStatus regexp_compile(Chars pattern, RegExpFlags flags, Safepoint *sp, RegExpProgram **program,
                            const char **message);
void regexp_program_retain(RegExpProgram *program);
void regexp_program_release(RegExpProgram *program);
size_t regexp_program_size(const RegExpProgram *program);

/* Every program starts with this, which each search reads. */
typedef struct RegExpCounts {
    uint32_t groups;    /* with the whole match as group 0 */
    uint32_t registers; /* the length of the array that regexp_match() needs: two for each group, then working space */
} RegExpCounts;

static inline uint32_t regexp_group_count(const RegExpProgram *program) {
    return ((const RegExpCounts *)program)->groups;
}
static inline uint32_t regexp_register_count(const RegExpProgram *program) {
    return ((const RegExpCounts *)program)->registers;
}
bool regexp_has_named_groups(const RegExpProgram *program);
/* Empty for a group without a name. Groups in different alternatives may share a name. */
Chars regexp_group_name(const RegExpProgram *program, uint32_t group);

/* How programs get machine code once they are hot. Any thread may use it. */
typedef struct RegExpTier RegExpTier;

/* `code_limit` is in bytes, for all programs together. An eager tier is for tests: it takes every program to be hot. */
MUST_USE RegExpTier *regexp_tier_new(size_t code_limit, bool is_eager);
/* Programs that have code from it outlive it. */
void regexp_tier_release(RegExpTier *tier);
bool regexp_is_native(const RegExpProgram *program, bool is_wide);

/* Finds the first match at or after `start` (only at `start` if `sticky`), which is at most the subject's length.
 * On REGEXP_OK, group n spans registers[2n] to registers[2n + 1], which are both -1 if it took no part.
 * Without a `tier` it only interprets. */
RegExpStatus regexp_match(const RegExpProgram *program, Chars subject, uint32_t start, bool sticky, int32_t *registers,
                          Safepoint *sp, RegExpTier *tier);

/* Recently used programs by pattern and flags, bounded in number and bytes. Any thread may use it. */
typedef struct RegExpCache RegExpCache;

MUST_USE RegExpCache *regexp_cache_new(void);
/* Programs that are still referenced outlive the cache. */
void regexp_cache_free(RegExpCache *cache);
/* As regexp_compile(). */
RegExpStatus regexp_cache_compile(RegExpCache *cache, Chars pattern, RegExpFlags flags, Safepoint *sp,
                                  RegExpProgram **program, const char **message);
