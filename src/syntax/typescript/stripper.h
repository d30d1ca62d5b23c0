/* stripper.h: what the files of this folder share. Each skip_ function reads one construct, and notes what to erase. */
#pragma once

#include "syntax/lexer.h"

typedef enum { EDIT_ERASE, EDIT_PUT, EDIT_REFUSE } EditKind;

typedef struct Edit {
    EditKind kind;
    uint32_t start, end;
    const char *text; /* the character to put at `start`, or what is refused */
} Edit;

/* What may be tried at a token, and given up. */
typedef enum {
    GUESS_ARROW = 1 << 0,
    GUESS_FUNCTION_TYPE = 1 << 1,
    GUESS_TYPE_ARGUMENTS = 1 << 2,
    GUESS_CONSTRAINT = 1 << 3
} Guess;

typedef struct Stripper {
    Lexer lexer;
    Session *session;
    TokenKind previous;
    bool is_open; /* the last statement that was kept could be continued by what follows it */
    STACK(Edit) edits;
    uint8_t *wrong_guesses; /* by offset, a set of Guess, so that nested ones do not take exponential time */
} Stripper;

typedef struct Mark {
    Token token;
    TokenKind previous;
    uint32_t previous_end, edit_count;
} Mark;

static inline TokenKind current(const Stripper *s) { return s->lexer.token.kind; }
static inline uint32_t here(const Stripper *s) { return s->lexer.token.start; }
static inline bool at(const Stripper *s, TokenKind kind) { return current(s) == kind; }
static inline bool at_new_line(const Stripper *s) { return s->lexer.token.follows_newline; }
static inline Token peek(Stripper *s) { return lexer_peek(&s->lexer); }

static inline void advance(Stripper *s) {
    s->previous = current(s);
    lexer_next(&s->lexer);
}

static inline bool eat(Stripper *s, TokenKind kind) {
    if (!at(s, kind)) return false;
    advance(s);
    return true;
}

static inline bool token_starts_key(TokenKind kind) {
    return token_is_identifier_name(kind) || (kind >= TOKEN_NUMBER && kind <= TOKEN_STRING) ||
           kind == TOKEN_PRIVATE_NAME || kind == TOKEN_LEFT_BRACKET;
}

/* ---- strip.c ---- */

NORETURN void fail_unexpected(Stripper *s);
void expect(Stripper *s, TokenKind kind);
void expect_name(Stripper *s);
void expect_semicolon(Stripper *s);
/* `words` has a space before and after each. */
bool token_is_one_of(Token token, const char *words);
static inline bool at_one_of(const Stripper *s, const char *words) { return token_is_one_of(s->lexer.token, words); }
bool eat_one_of(Stripper *s, const char *words);

Mark mark(const Stripper *s);
void go_back(Stripper *s, Mark to);
/* Calls `read`. If that meets a syntax error or returns false, goes back and returns false. */
bool attempt(Stripper *s, Guess guess, bool (*read)(Stripper *s, bool variant), bool variant);

/* Each reaches from `start` to the end of the token just read. */
void erase(Stripper *s, uint32_t start);
void refuse(Stripper *s, uint32_t start, const char *what);
void erase_range(Stripper *s, uint32_t start, uint32_t end);
/* Erases the token if it is of that kind. */
bool erase_token(Stripper *s, TokenKind kind);
void put(Stripper *s, uint32_t offset, const char *character);

/* ---- types.c ---- */

void skip_type(Stripper *s);
void skip_type_arguments(Stripper *s);
/* As far as the `>`, which may be the start of a longer token. */
void skip_type_argument_list(Stripper *s);
void skip_object_type(Stripper *s);
/* These do nothing unless they are at a `<`, or a `:`. */
void erase_type_parameters(Stripper *s);
void erase_annotation(Stripper *s);
void erase_return_type(Stripper *s);

/* ---- expressions.c ---- */

typedef enum {
    WITHIN_NOTHING = 0,
    WITHIN_FOR_HEAD = 1 << 0,   /* `in` is no operator */
    WITHIN_CONSEQUENT = 1 << 1, /* a `:` must follow */
} Within;

void skip_expression(Stripper *s, Within within);
void skip_assignment(Stripper *s, Within within);
/* A member, call or `new` expression. */
void skip_operand(Stripper *s);
void skip_template(Stripper *s, void (*skip_part)(Stripper *s));
void skip_key(Stripper *s);
void skip_binding(Stripper *s);

/* ---- functions.c ---- */

void skip_parameters(Stripper *s);
/* From any type parameters on. Returns false if there is no body. */
bool skip_signature_and_body(Stripper *s);
bool skip_function(Stripper *s);
/* Returns false, having read nothing, if no arrow function starts here. */
bool skip_arrow(Stripper *s, Within within);
/* `async`, `*`, `get` and `set`, where they are not the key. */
void skip_method_modifiers(Stripper *s);
void skip_class(Stripper *s);

/* ---- statements.c ---- */

/* Both return whether all of it is a type's, and so is erased, or is to be erased by the caller. */
bool skip_statements(Stripper *s, TokenKind closer);
bool skip_declaration_or_statement(Stripper *s);
void skip_block(Stripper *s);

/* ---- modules.c. They return what skip_declaration_or_statement() does. ---- */

bool skip_import(Stripper *s);
bool skip_export(Stripper *s);
