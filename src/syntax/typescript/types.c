/* types.c: where a type ends. */
#include "syntax/typescript/stripper.h"

static void skip_type_within(Stripper *s, bool allows_conditional);

void skip_type(Stripper *s) { skip_type_within(s, true); }

/* Takes one character off a token such as `>>=`. */
static void expect_angle(Stripper *s, char angle) {
    if (at(s, TOKEN_END) || chars_at(s->lexer.source, here(s)) != angle) fail_unexpected(s);
    s->previous = angle == '<' ? TOKEN_LESS : TOKEN_GREATER;
    lexer_seek(&s->lexer, here(s) + 1);
}

void skip_type_argument_list(Stripper *s) {
    expect_angle(s, '<');
    do skip_type(s);
    while (eat(s, TOKEN_COMMA) && !at(s, TOKEN_GREATER));
}

void skip_type_arguments(Stripper *s) {
    skip_type_argument_list(s);
    expect_angle(s, '>');
}

void erase_type_parameters(Stripper *s) {
    uint32_t start = here(s);
    if (!eat(s, TOKEN_LESS)) return;
    do {
        while (at_one_of(s, " const in out ") && token_is_identifier_name(peek(s).kind) &&
               peek(s).kind != TOKEN_EXTENDS)
            advance(s);
        expect_name(s);
        if (eat(s, TOKEN_EXTENDS)) skip_type(s);
        if (eat(s, TOKEN_ASSIGN)) skip_type(s);
    } while (eat(s, TOKEN_COMMA) && !at(s, TOKEN_GREATER));
    expect_angle(s, '>');
    erase(s, start);
}

void erase_annotation(Stripper *s) {
    uint32_t start = here(s);
    if (!eat(s, TOKEN_COLON)) return;
    skip_type(s);
    erase(s, start);
}

static bool is_subject(Token token) { return token_is_identifier(token.kind) || token.kind == TOKEN_THIS; }

/* It may be a predicate: `x is T`, `asserts x` or `asserts x is T`. */
static void skip_return_type(Stripper *s) {
    bool asserts = at_one_of(s, " asserts ") && is_subject(peek(s)) && !peek(s).follows_newline &&
                   !token_is_one_of(peek(s), " is ");
    if (asserts) advance(s);
    bool has_type = is_subject(s->lexer.token) && token_is_one_of(peek(s), " is ") && !peek(s).follows_newline;
    if (asserts || has_type) advance(s);
    if (has_type) advance(s);
    if (has_type || !asserts) skip_type(s);
}

void erase_return_type(Stripper *s) {
    uint32_t start = here(s);
    if (!eat(s, TOKEN_COLON)) return;
    skip_return_type(s);
    erase(s, start);
}

/* ---- Members and elements ---- */

static void eat_sign(Stripper *s) {
    if (!eat(s, TOKEN_PLUS)) eat(s, TOKEN_MINUS);
}

/* Also `[key: string]` and `[Key in Keys as Other]`. */
static void skip_member_key(Stripper *s) {
    Mark start = mark(s);
    bool has_name = eat(s, TOKEN_LEFT_BRACKET) && token_is_identifier(current(s)) && eat(s, current(s));
    if (has_name && (eat(s, TOKEN_COLON) || eat(s, TOKEN_IN))) {
        skip_type(s);
        if (eat(s, TOKEN_AS)) skip_type(s);
        eat(s, TOKEN_COMMA);
        expect(s, TOKEN_RIGHT_BRACKET);
        return;
    }
    go_back(s, start);
    skip_key(s);
}

void skip_object_type(Stripper *s) {
    expect(s, TOKEN_LEFT_BRACE);
    while (!eat(s, TOKEN_RIGHT_BRACE)) {
        eat_sign(s);
        while (at_one_of(s, " readonly get set ") && token_starts_key(peek(s).kind) && !peek(s).follows_newline)
            advance(s);
        if (!at(s, TOKEN_LEFT_PAREN) && !at(s, TOKEN_LESS)) skip_member_key(s);
        eat_sign(s);
        eat(s, TOKEN_QUESTION);
        erase_type_parameters(s);
        if (at(s, TOKEN_LEFT_PAREN)) skip_parameters(s);
        erase_return_type(s);
        if (!eat(s, TOKEN_COMMA)) expect_semicolon(s);
    }
}

static void skip_label(Stripper *s) {
    if (!token_is_identifier_name(current(s))) return;
    Mark start = mark(s);
    advance(s);
    eat(s, TOKEN_QUESTION);
    if (!eat(s, TOKEN_COLON)) go_back(s, start);
}

static void skip_tuple(Stripper *s) {
    expect(s, TOKEN_LEFT_BRACKET);
    while (!at(s, TOKEN_RIGHT_BRACKET)) {
        eat(s, TOKEN_ELLIPSIS);
        skip_label(s);
        eat(s, TOKEN_ELLIPSIS);
        skip_type(s);
        eat(s, TOKEN_QUESTION);
        if (!eat(s, TOKEN_COMMA)) break;
    }
    expect(s, TOKEN_RIGHT_BRACKET);
}

/* ---- Types ---- */

static void skip_reference(Stripper *s) {
    /* So that `x as number < y` is a comparison. */
    bool is_keyword = at_one_of(
        s, " any bigint boolean const false never null number object string symbol this true undefined unknown void ");
    if (!is_keyword && token_is_reserved(current(s)) && !at(s, TOKEN_IMPORT) && !at(s, TOKEN_TYPEOF))
        fail_unexpected(s);
    eat(s, TOKEN_TYPEOF);
    if (eat(s, TOKEN_IMPORT)) {
        expect(s, TOKEN_LEFT_PAREN);
        do skip_type(s);
        while (eat(s, TOKEN_COMMA) && !at(s, TOKEN_RIGHT_PAREN));
        expect(s, TOKEN_RIGHT_PAREN);
    } else {
        expect_name(s);
    }
    for (; eat(s, TOKEN_DOT); is_keyword = false) {
        if (!eat(s, TOKEN_PRIVATE_NAME)) expect_name(s);
    }
    if (!is_keyword && !at_new_line(s) && (at(s, TOKEN_LESS) || at(s, TOKEN_SHIFT_LEFT))) skip_type_arguments(s);
}

static void skip_primary(Stripper *s) {
    switch (current(s)) {
    case TOKEN_LEFT_BRACE: skip_object_type(s); break;
    case TOKEN_LEFT_BRACKET: skip_tuple(s); break;
    case TOKEN_TEMPLATE: skip_template(s, skip_type); break;
    case TOKEN_LEFT_PAREN:
        advance(s);
        skip_type(s);
        expect(s, TOKEN_RIGHT_PAREN);
        break;
    case TOKEN_MINUS:
        advance(s);
        if (!eat(s, TOKEN_BIGINT)) expect(s, TOKEN_NUMBER);
        break;
    case TOKEN_NUMBER:
    case TOKEN_BIGINT:
    case TOKEN_STRING: advance(s); break;
    default: skip_reference(s);
    }
    while (!at_new_line(s) && eat(s, TOKEN_LEFT_BRACKET)) {
        if (!at(s, TOKEN_RIGHT_BRACKET)) skip_type(s);
        expect(s, TOKEN_RIGHT_BRACKET);
    }
}

/* In `infer U extends T ? A : B`, it is no constraint if a conditional type may start here. */
static bool read_constraint(Stripper *s, bool allows_conditional) {
    advance(s);
    skip_type_within(s, false);
    return !allows_conditional || !at(s, TOKEN_QUESTION);
}

static bool read_function_head(Stripper *s, UNUSED bool variant) {
    skip_parameters(s);
    return eat(s, TOKEN_ARROW);
}

/* Returns false, having read nothing, if none starts here. */
static bool skip_function_type(Stripper *s) {
    if (at_one_of(s, " abstract ") && peek(s).kind == TOKEN_NEW) advance(s);
    if (eat(s, TOKEN_NEW) || at(s, TOKEN_LESS)) {
        erase_type_parameters(s);
        skip_parameters(s);
        expect(s, TOKEN_ARROW);
    } else if (!at(s, TOKEN_LEFT_PAREN) || !attempt(s, GUESS_FUNCTION_TYPE, read_function_head, false)) {
        return false;
    }
    skip_return_type(s);
    return true;
}

static bool starts_type(TokenKind kind) {
    return (token_starts_key(kind) && kind != TOKEN_EXTENDS) || kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACE ||
           kind == TOKEN_TEMPLATE;
}

static void skip_operand_type(Stripper *s, bool allows_conditional) {
    if (skip_function_type(s)) return;
    while (at_one_of(s, " keyof readonly unique ") && starts_type(peek(s).kind)) advance(s);
    if (!at_one_of(s, " infer ") || !token_is_identifier(peek(s).kind)) {
        skip_primary(s);
        return;
    }
    advance(s);
    advance(s);
    if (at(s, TOKEN_EXTENDS)) attempt(s, GUESS_CONSTRAINT, read_constraint, allows_conditional);
}

static void skip_type_within(Stripper *s, bool allows_conditional) {
    session_check_stack(s->session);
    for (;;) {
        do {
            if (!eat(s, TOKEN_BIT_OR)) eat(s, TOKEN_BIT_AND);
            eat(s, TOKEN_BIT_AND);
            skip_operand_type(s, allows_conditional);
        } while (at(s, TOKEN_BIT_OR) || at(s, TOKEN_BIT_AND));
        if (!allows_conditional || at_new_line(s) || !eat(s, TOKEN_EXTENDS)) return;
        skip_type_within(s, false);
        expect(s, TOKEN_QUESTION);
        skip_type(s);
        expect(s, TOKEN_COLON);
    }
}
