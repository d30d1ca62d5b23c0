/* functions.c: the types in functions and classes. */
#include "syntax/typescript/stripper.h"

static void skip_parameter(Stripper *s) {
    uint32_t start = here(s);
    if (eat(s, TOKEN_THIS)) {
        erase_annotation(s);
        if (!at(s, TOKEN_RIGHT_PAREN)) expect(s, TOKEN_COMMA);
        erase(s, start);
        return;
    }
    bool is_property = false;
    while (at_one_of(s, " override private protected public readonly ") && token_is_identifier(peek(s).kind))
        is_property = eat(s, current(s));
    eat(s, TOKEN_ELLIPSIS);
    skip_binding(s);
    erase_token(s, TOKEN_QUESTION);
    erase_annotation(s);
    if (eat(s, TOKEN_ASSIGN)) skip_assignment(s, WITHIN_NOTHING);
    if (is_property) refuse(s, start, "TypeScript parameter property is not supported in strip-only mode");
    if (!at(s, TOKEN_RIGHT_PAREN)) expect(s, TOKEN_COMMA);
}

void skip_parameters(Stripper *s) {
    expect(s, TOKEN_LEFT_PAREN);
    while (!eat(s, TOKEN_RIGHT_PAREN)) skip_parameter(s);
}

bool skip_signature_and_body(Stripper *s) {
    erase_type_parameters(s);
    skip_parameters(s);
    erase_return_type(s);
    if (!at(s, TOKEN_LEFT_BRACE)) return false;
    skip_block(s);
    return true;
}

bool skip_function(Stripper *s) {
    expect(s, TOKEN_FUNCTION);
    eat(s, TOKEN_STAR);
    if (token_is_identifier(current(s))) advance(s);
    return skip_signature_and_body(s);
}

/* ---- Arrows ---- */

static bool has_line_end(const Stripper *s, uint32_t start, uint32_t end) {
    while (start < end && !is_line_terminator(chars_at(s->lexer.source, start))) start++;
    return start < end;
}

static void skip_arrow_body(Stripper *s, Within within) {
    if (at(s, TOKEN_LEFT_BRACE))
        skip_block(s);
    else
        skip_assignment(s, within);
}

/* Where a line may not end, a parenthesis moves across the types that span it. */
static bool read_arrow_head(Stripper *s, bool is_in_consequent) {
    if (at(s, TOKEN_ASYNC)) advance(s);
    bool keeps_line = s->previous == TOKEN_ASYNC || s->previous == TOKEN_RETURN || s->previous == TOKEN_THROW ||
                      s->previous == TOKEN_YIELD;
    uint32_t start = here(s);
    erase_type_parameters(s);
    if (keeps_line && at(s, TOKEN_LEFT_PAREN) && has_line_end(s, start, here(s))) {
        put(s, start, "(");
        put(s, here(s), " ");
    }
    skip_parameters(s);
    uint32_t closer = s->lexer.previous_end - 1;
    bool has_return_type = at(s, TOKEN_COLON);
    erase_return_type(s);
    if (!at(s, TOKEN_ARROW)) return false;
    if (has_return_type && has_line_end(s, closer, here(s))) {
        put(s, closer, " ");
        put(s, s->lexer.previous_end - 1, ")");
    }
    if (!has_return_type || !is_in_consequent) return true;
    /* In `a ? (b) : c => d` there is no return type, since the conditional needs that colon. */
    advance(s);
    skip_arrow_body(s, WITHIN_CONSEQUENT);
    return at(s, TOKEN_COLON);
}

bool skip_arrow(Stripper *s, Within within) {
    Token next = token_is_identifier(current(s)) ? peek(s) : s->lexer.token;
    bool is_async = at(s, TOKEN_ASYNC) && !next.follows_newline;
    if (is_async && token_is_identifier(next.kind)) {
        Mark start = mark(s);
        advance(s);
        next = peek(s);
        if (next.kind != TOKEN_ARROW) {
            go_back(s, start);
            return false;
        }
    }
    if (token_is_identifier(current(s)) && next.kind == TOKEN_ARROW) {
        advance(s);
    } else {
        TokenKind opener = is_async ? next.kind : current(s);
        if (opener != TOKEN_LEFT_PAREN && opener != TOKEN_LESS) return false;
        if (!attempt(s, GUESS_ARROW, read_arrow_head, within & WITHIN_CONSEQUENT)) return false;
    }
    if (eat(s, TOKEN_ARROW)) skip_arrow_body(s, within);
    return true;
}

/* ---- Classes ---- */

static bool precedes_key(Stripper *s) { return token_starts_key(peek(s).kind) || peek(s).kind == TOKEN_STAR; }

void skip_method_modifiers(Stripper *s) {
    if (at(s, TOKEN_ASYNC) && precedes_key(s) && !peek(s).follows_newline) advance(s);
    if (!eat(s, TOKEN_STAR) && (at(s, TOKEN_GET) || at(s, TOKEN_SET)) && token_starts_key(peek(s).kind)) advance(s);
}

/* Whether the key here would continue a field on the line before, if that has no semicolon. */
static bool at_joining_key(const Stripper *s) {
    return at(s, TOKEN_LEFT_BRACKET) || at(s, TOKEN_STAR) || at(s, TOKEN_IN) || at(s, TOKEN_INSTANCEOF);
}

/* Returns whether the member exists only for the type checker. */
static bool skip_member_modifiers(Stripper *s) {
    uint32_t start = here(s);
    bool is_erased = false, has_kept = false;
    while (at_one_of(s, " abstract accessor declare override private protected public readonly static ") &&
           precedes_key(s) && (at(s, TOKEN_STATIC) || !peek(s).follows_newline)) {
        is_erased |= at_one_of(s, " abstract declare ");
        bool is_kept = eat_one_of(s, " accessor static ");
        if (!is_kept) erase_token(s, current(s));
        has_kept |= is_kept;
    }
    if (here(s) != start && !has_kept && at_joining_key(s)) put(s, start, ";");
    return is_erased;
}

static bool at_index_signature(Stripper *s) {
    Mark start = mark(s);
    bool is_one = eat(s, TOKEN_LEFT_BRACKET) && token_is_identifier(current(s)) && peek(s).kind == TOKEN_COLON;
    go_back(s, start);
    return is_one;
}

static void skip_field(Stripper *s, bool is_named_as_modifier) {
    erase_token(s, TOKEN_NOT);
    uint32_t type_start = here(s);
    erase_annotation(s);
    bool has_type = here(s) != type_start;
    if (eat(s, TOKEN_ASSIGN))
        skip_assignment(s, WITHIN_NOTHING);
    else if (has_type && is_named_as_modifier)
        put(s, type_start, ";");
    expect_semicolon(s);
}

/* Returns whether it is to be erased. */
static bool skip_member(Stripper *s) {
    if (eat(s, TOKEN_SEMICOLON)) return false;
    if (at(s, TOKEN_STATIC) && peek(s).kind == TOKEN_LEFT_BRACE) {
        advance(s);
        skip_block(s);
        return false;
    }
    bool is_erased = skip_member_modifiers(s);
    if (at_index_signature(s)) {
        advance(s);
        advance(s);
        erase_annotation(s);
        expect(s, TOKEN_RIGHT_BRACKET);
        erase_annotation(s);
        if (!eat(s, TOKEN_COMMA)) expect_semicolon(s);
        return true;
    }
    skip_method_modifiers(s);
    bool is_named_as_modifier = at(s, TOKEN_GET) || at(s, TOKEN_SET) || at(s, TOKEN_STATIC);
    skip_key(s);
    erase_token(s, TOKEN_QUESTION);
    if (!at(s, TOKEN_LEFT_PAREN) && !at(s, TOKEN_LESS)) {
        skip_field(s, is_named_as_modifier);
    } else if (!skip_signature_and_body(s)) {
        expect_semicolon(s);
        return true;
    }
    return is_erased;
}

void skip_class(Stripper *s) {
    expect(s, TOKEN_CLASS);
    if (token_is_identifier(current(s)) && !(at(s, TOKEN_IMPLEMENTS) && token_is_identifier(peek(s).kind))) advance(s);
    erase_type_parameters(s);
    if (eat(s, TOKEN_EXTENDS)) skip_operand(s);
    uint32_t start = here(s);
    if (at(s, TOKEN_LESS)) skip_type_arguments(s);
    if (eat(s, TOKEN_IMPLEMENTS)) {
        do skip_type(s);
        while (eat(s, TOKEN_COMMA));
    }
    if (here(s) != start) erase(s, start);
    expect(s, TOKEN_LEFT_BRACE);
    for (bool is_open = false; !eat(s, TOKEN_RIGHT_BRACE);) {
        start = here(s);
        if (!skip_member(s)) {
            is_open = s->previous != TOKEN_SEMICOLON;
            continue;
        }
        erase(s, start);
        if (is_open && at_joining_key(s)) put(s, start, ";");
    }
}
