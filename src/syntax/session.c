/* session.c: failure reports, growing arrays and the table of names. */
#include "syntax/session.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unicode/utf8.h>

void session_init(Session *session, Safepoint *safepoint) {
    *session = (Session){.safepoint = safepoint, .tree.payer = safepoint, .lasting.payer = safepoint};
}

void session_free(Session *session) {
    arena_free(&session->tree);
    arena_free(&session->lasting);
    mem_free(session->names);
    safepoint_refund(session->safepoint, session->name_capacity * sizeof *session->names);
}

void session_abort(Session *session, CompileFailure failure) {
    session->error.failure = failure;
    longjmp(session->escape, 1);
}

void session_fail(Session *session, uint32_t start, uint32_t end, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(session->error.message, sizeof session->error.message, format, arguments);
    va_end(arguments);
    session->error.start = start;
    session->error.end = end;
    session_abort(session, COMPILE_SYNTAX_ERROR);
}

const char *session_quote(Session *session, Chars text) {
    enum { LIMIT = sizeof session->error.message / 2 };
    uint8_t *bytes = session_alloc(session, &session->lasting, LIMIT + U8_MAX_LENGTH + 1);
    uint32_t length = 0;
    for (uint32_t i = 0; i < text.length && length < LIMIT;) {
        uint32_t code_point = chars_next_code_point(text, &i);
        U8_APPEND_UNSAFE(bytes, length, is_surrogate(code_point) ? 0xFFFD : code_point);
    }
    bytes[length] = 0;
    return (const char *)bytes;
}

void *session_grow(Session *session, const void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    size_t new_capacity = MAX(needed, MAX((size_t)*capacity * 2, 16));
    if (new_capacity > INT32_MAX) session_abort(session, COMPILE_NO_MEMORY);
    void *grown = session_alloc(session, &session->lasting, new_capacity * item_size);
    if (*capacity) memcpy(grown, items, *capacity * item_size);
    *capacity = (uint32_t)new_capacity;
    return grown;
}

typedef struct Spelling {
    const char *text;
    uint8_t length;
} Spelling;

#define SPELLING(name, text) [TOKEN_##name] = {text, sizeof text - 1},
#define OPERATOR_SPELLING(name, text, precedence) SPELLING(name, text)
#define ASSIGNMENT_SPELLING(name, text, precedence) SPELLING(name##_ASSIGN, text "=")
// clang-format off
static const Spelling spellings[TOKEN_COUNT] = {
    PUNCTUATOR_TOKENS(SPELLING)
    COMPOUNDABLE_TOKENS(ASSIGNMENT_SPELLING)
    COMPOUNDABLE_TOKENS(OPERATOR_SPELLING)
    COMPARISON_TOKENS(OPERATOR_SPELLING)
    CONTEXTUAL_WORDS(SPELLING)
    RESERVED_WORDS(SPELLING)
};
// clang-format on

const char *token_text(TokenKind kind) { return spellings[kind].text; }

static TokenKind classify_word(Chars text) {
    if (text.length < 2 || text.length > sizeof "constructor" - 1) return TOKEN_IDENTIFIER;
    uint16_t first = chars_at(text, 0);
    if (first < '_') return TOKEN_IDENTIFIER;
    for (unsigned kind = TOKEN_IDENTIFIER + 1; kind < TOKEN_COUNT; kind++) {
        const Spelling *word = &spellings[kind];
        if (word->length == text.length && word->text[0] == first &&
            chars_equal(text, chars_latin1((const uint8_t *)word->text, word->length)))
            return kind;
    }
    return TOKEN_IDENTIFIER;
}

/* The multiplicative hash is best in its high bits. */
static uint32_t home_slot(uint32_t hash, uint32_t capacity) { return (uint32_t)((uint64_t)hash * capacity >> 32); }

static void grow_names(Session *session) {
    uint32_t capacity = session->name_capacity ? session->name_capacity * 4 : 128;
    size_t size = capacity * sizeof(Word *), growth = size - session->name_capacity * sizeof(Word *);
    Word **names = mem_resize_charged(session->safepoint, NULL, size, growth);
    if (!names) session_abort(session, COMPILE_NO_MEMORY);
    memset(names, 0, size);
    for (uint32_t i = 0; i < session->name_capacity; i++) {
        Word *name = session->names[i];
        if (!name) continue;
        uint32_t slot = home_slot(name->hash, capacity);
        while (names[slot]) slot = (slot + 1) & (capacity - 1);
        names[slot] = name;
    }
    mem_free(session->names);
    session->names = names;
    session->name_capacity = capacity;
}

Word *word_intern_hashed(Session *session, Chars text, uint32_t hash) {
    if (UNLIKELY(session->name_count * 2 >= session->name_capacity)) grow_names(session);
    uint32_t slot = home_slot(hash, session->name_capacity);
    for (Word *name; (name = session->names[slot]); slot = (slot + 1) & (session->name_capacity - 1))
        if (name->hash == hash && chars_equal(name->text, text)) return name;
    Word *name = session_alloc(session, &session->lasting, sizeof *name);
    *name = (Word){.text = text, .hash = hash, .keyword = classify_word(text)};
    session->name_count++;
    return session->names[slot] = name;
}

Word *word_intern(Session *session, Chars text) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < text.length; i++) hash = word_hash_add(hash, chars_at(text, i));
    return word_intern_hashed(session, text, hash);
}

Word *word_intern_copy(Session *session, Chars text) {
    uint32_t count = session->name_count;
    Word *name = word_intern(session, text);
    if (session->name_count == count) return name;
    void *copy = session_alloc(session, &session->lasting, chars_byte_size(text));
    if (text.length) memcpy(copy, text.latin1, chars_byte_size(text));
    name->text.latin1 = copy;
    return name;
}

Word *word_with_prefix(Session *session, const char *prefix, const Word *name) {
    Chars head = chars_from_ascii(prefix);
    uint32_t length = head.length + name->text.length;
    uint16_t *units = session_alloc(session, &session->lasting, length * sizeof *units);
    chars_copy_to_utf16(units, head);
    chars_copy_to_utf16(units + head.length, name->text);
    return word_intern(session, chars_utf16(units, length));
}
