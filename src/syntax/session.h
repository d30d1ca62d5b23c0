/* session.h: what one run of the parser and compiler shares: memory, interned names and the way out on failure.
 *
 * Every failure leaves by longjmp to `escape`, so whatever a run allocates must be reachable from its session or from
 * a structure that the catcher frees. */
#pragma once

#include "base/arena.h"
#include "base/chars.h"
#include "base/safepoint.h"
#include "syntax/options.h"
#include "syntax/token.h"

#include <setjmp.h>

#define NORETURN __attribute__((noreturn))

/* An identifier or the value of a string literal. Within a session, equal text means the same Word. */
typedef struct Word {
    Chars text; /* in the source, or in the session */
    uint32_t hash;
    TokenKind keyword;           /* TOKEN_IDENTIFIER, or the contextual or reserved word that it spells */
    bool is_exported;            /* the module being parsed has an export of this name */
    uint32_t visit, visit_index; /* scratch, for finding repeats in a list: see session_new_visit() */
    struct Variable *variable;   /* its innermost declaration in the scopes that are open */
    struct WordUse *use;         /* the compiler's notes on it */
} Word;

/* From the last `sourceURL` and `sourceMappingURL` comments. Each is empty if there is none. */
typedef struct UrlComments {
    Chars source, source_map;
} UrlComments;

typedef struct Session {
    jmp_buf escape;
    CompileError error;
    Safepoint *safepoint;
    Arena tree;    /* nodes and scopes: rewound at the end of each inner function */
    Arena lasting; /* names and growing arrays */
    Word **names;  /* open addressing, at most half full */
    uint32_t name_count, name_capacity;
    uint32_t visit_count;
} Session;

/* `safepoint` is polled, and charged for the session's memory. */
void session_init(Session *session, Safepoint *safepoint);
void session_free(Session *session);

NORETURN void session_abort(Session *session, CompileFailure failure);
NORETURN PRINTF_LIKE(4, 5) void session_fail(Session *session, uint32_t start, uint32_t end, const char *format, ...);
/* The text as UTF-8, cut to fit in a message. */
const char *session_quote(Session *session, Chars text);

static inline void session_poll(Session *session) {
    if (!safepoint_poll(session->safepoint)) session_abort(session, COMPILE_STOPPED);
}
static ALWAYS_INLINE void session_check_stack(Session *session) {
    if (!safepoint_has_stack(session->safepoint)) session_abort(session, COMPILE_TOO_DEEP);
}

static inline void *session_alloc(Session *session, Arena *arena, size_t size) {
    void *block = arena_alloc(arena, size);
    if (UNLIKELY(!block)) session_abort(session, COMPILE_NO_MEMORY);
    return block;
}
/* Zeroed objects in the tree arena. */
#define TREE_ARRAY(session, Type, count)                                                           \
    ((Type *)__builtin_memset(session_alloc(session, &(session)->tree, sizeof(Type) * (count)), 0, \
                              sizeof(Type) * (count)))
#define TREE_NEW(session, Type) TREE_ARRAY(session, Type, 1)

/* A growing array that is freed with the session. A zeroed one is empty. */
#define STACK(Type)               \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }
#define STACK_RESERVE(session, stack, extra)                                                 \
    (LIKELY((stack)->capacity - (stack)->count >= (extra))                                   \
         ? (void)0                                                                           \
         : (void)((stack)->items = session_grow(session, (stack)->items, &(stack)->capacity, \
                                                (size_t)(stack)->count + (extra), sizeof *(stack)->items)))
/* The pushed value must not itself push to the same stack. */
#define STACK_PUSH(session, stack, ...) \
    (STACK_RESERVE(session, stack, 1), (stack)->items[(stack)->count++] = (__VA_ARGS__))
void *session_grow(Session *session, const void *items, uint32_t *capacity, size_t needed, size_t item_size);

/* A value that no Word's `visit` has yet. */
static inline uint32_t session_new_visit(Session *session) { return ++session->visit_count; }

static inline uint32_t word_hash_add(uint32_t hash, uint32_t unit) { return (hash + unit) * 0x9E3779B1u; }
/* `text` must outlive the session; `hash` is word_hash_add() over its units, from 0. */
Word *word_intern_hashed(Session *session, Chars text, uint32_t hash);
Word *word_intern(Session *session, Chars text);
/* As word_intern(), for text that is about to go away. */
Word *word_intern_copy(Session *session, Chars text);
static inline Word *word_from_ascii(Session *session, const char *text) {
    return word_intern(session, chars_from_ascii(text));
}
/* The ASCII `prefix` followed by `name`. */
Word *word_with_prefix(Session *session, const char *prefix, const Word *name);
