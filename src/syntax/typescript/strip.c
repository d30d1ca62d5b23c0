/* strip.c: tokens, guesses and edits. */
#include "syntax/typescript/strip.h"

#include "syntax/typescript/stripper.h"

#include <string.h>

void fail_unexpected(Stripper *s) {
    const Token *token = &s->lexer.token;
    if (token->kind == TOKEN_END) session_fail(s->session, token->start, token->end, "Unexpected end of input");
    session_fail(s->session, token->start, token->end, "Unexpected token '%s'",
                 session_quote(s->session, chars_slice(s->lexer.source, token->start, token->end)));
}

void expect(Stripper *s, TokenKind kind) {
    if (!eat(s, kind)) fail_unexpected(s);
}

void expect_name(Stripper *s) {
    if (!token_is_identifier_name(current(s))) fail_unexpected(s);
    advance(s);
}

void expect_semicolon(Stripper *s) {
    if (!eat(s, TOKEN_SEMICOLON) && !at_new_line(s) && !at(s, TOKEN_RIGHT_BRACE) && !at(s, TOKEN_END))
        fail_unexpected(s);
}

bool token_is_one_of(Token token, const char *words) {
    if (!token_is_identifier_name(token.kind)) return false;
    for (const char *word = words + 1, *end; (end = strchr(word, ' ')); word = end + 1) {
        if (chars_equal(token.name->text, chars_latin1((const uint8_t *)word, (uint32_t)(end - word)))) return true;
    }
    return false;
}

bool eat_one_of(Stripper *s, const char *words) { return at_one_of(s, words) && eat(s, current(s)); }

/* ---- Guesses ---- */

Mark mark(const Stripper *s) { return (Mark){s->lexer.token, s->previous, s->lexer.previous_end, s->edits.count}; }

void go_back(Stripper *s, Mark to) {
    s->lexer.token = to.token;
    s->previous = to.previous;
    s->lexer.previous_end = to.previous_end;
    s->edits.count = to.edit_count;
}

static NOINLINE bool read_guarded(Stripper *s, bool (*read)(Stripper *s, bool variant), bool variant) {
    if (setjmp(s->session->escape)) return false;
    return read(s, variant);
}

bool attempt(Stripper *s, Guess guess, bool (*read)(Stripper *s, bool variant), bool variant) {
    Session *session = s->session;
    if (s->wrong_guesses[here(s)] & guess) return false;
    Mark start = mark(s);
    jmp_buf outer;
    memcpy(outer, session->escape, sizeof outer);
    session->error.failure = COMPILE_SYNTAX_ERROR;
    bool is_right = read_guarded(s, read, variant);
    memcpy(session->escape, outer, sizeof outer);
    if (session->error.failure != COMPILE_SYNTAX_ERROR) session_abort(session, session->error.failure);
    if (is_right) return true;
    go_back(s, start);
    s->wrong_guesses[here(s)] |= guess;
    return false;
}

/* ---- Edits ---- */

void erase_range(Stripper *s, uint32_t start, uint32_t end) {
    /* What is erased needs no other edit, and is refused nothing. */
    while (s->edits.count != 0 && s->edits.items[s->edits.count - 1].start >= start &&
           s->edits.items[s->edits.count - 1].end <= end)
        s->edits.count--;
    STACK_PUSH(s->session, &s->edits, (Edit){EDIT_ERASE, start, end, NULL});
}

void erase(Stripper *s, uint32_t start) { erase_range(s, start, s->lexer.previous_end); }

bool erase_token(Stripper *s, TokenKind kind) {
    uint32_t start = here(s);
    if (!eat(s, kind)) return false;
    erase(s, start);
    return true;
}

void put(Stripper *s, uint32_t offset, const char *character) {
    STACK_PUSH(s->session, &s->edits, (Edit){EDIT_PUT, offset, offset + 1, character});
}

void refuse(Stripper *s, uint32_t start, const char *what) {
    STACK_PUSH(s->session, &s->edits, (Edit){EDIT_REFUSE, start, s->lexer.previous_end, what});
}

static void write_unit(Chars source, void *copy, uint32_t offset, char unit) {
    if (source.is_wide)
        ((uint16_t *)copy)[offset] = (uint16_t)unit;
    else
        ((char *)copy)[offset] = unit;
}

static void apply(Stripper *s, const Edit *edit, void *copy) {
    enum { POLL_MASK = 0xFFFF, LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029 };
    for (uint32_t i = edit->start; i < edit->end; i++) {
        uint16_t unit = chars_at(s->lexer.source, i);
        bool stays =
            unit == '\n' || unit == '\r' || unit == '\t' || unit == LINE_SEPARATOR || unit == PARAGRAPH_SEPARATOR;
        if (!stays) write_unit(s->lexer.source, copy, i, edit->kind == EDIT_PUT ? edit->text[0] : ' ');
        if ((i & POLL_MASK) == 0) session_poll(s->session);
    }
}

static NOINLINE bool strip_guarded(Stripper *s, void *copy, bool *is_refused) {
    if (setjmp(s->session->escape)) return false;
    size_t size = (size_t)s->lexer.source.length + 1;
    s->wrong_guesses = memset(session_alloc(s->session, &s->session->lasting, size), 0, size);
    lexer_seek(&s->lexer, 0);
    skip_statements(s, TOKEN_END);
    for (uint32_t i = 0; i < s->edits.count; i++) {
        const Edit *edit = &s->edits.items[i];
        *is_refused = edit->kind == EDIT_REFUSE;
        if (*is_refused) session_fail(s->session, edit->start, edit->end, "%s", edit->text);
        apply(s, edit, copy);
    }
    return true;
}

StripResult typescript_strip(Chars source, void *copy, Safepoint *safepoint, CompileError *error) {
    Session session;
    session_init(&session, safepoint);
    Stripper stripper = {.lexer = {.session = &session, .source = source}, .session = &session};
    bool is_refused = false, is_done = strip_guarded(&stripper, copy, &is_refused);
    *error = session.error;
    session_free(&session);
    return is_done ? STRIP_DONE : is_refused ? STRIP_UNSUPPORTED : STRIP_FAILED;
}
