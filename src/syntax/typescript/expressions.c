/* expressions.c: the types in expressions. A pattern is read as the literal that it looks like. */
#include "syntax/typescript/stripper.h"

#define PRECEDENCE(name, text, level) [TOKEN_##name] = (level),
static const uint8_t precedences[TOKEN_COUNT] = {
    COMPOUNDABLE_TOKENS(PRECEDENCE) COMPARISON_TOKENS(PRECEDENCE)[TOKEN_IN] = 8, [TOKEN_INSTANCEOF] = 8};

static bool is_prefix(TokenKind kind) {
    return kind == TOKEN_NOT || kind == TOKEN_BIT_NOT || kind == TOKEN_PLUS || kind == TOKEN_MINUS ||
           kind == TOKEN_INCREMENT || kind == TOKEN_DECREMENT || kind == TOKEN_TYPEOF || kind == TOKEN_VOID ||
           kind == TOKEN_DELETE;
}

static bool starts_expression(TokenKind kind) {
    if (kind == TOKEN_IN || kind == TOKEN_INSTANCEOF) return false;
    return token_starts_key(kind) || is_prefix(kind) || kind == TOKEN_LEFT_PAREN || kind == TOKEN_LEFT_BRACE ||
           kind == TOKEN_TEMPLATE || kind == TOKEN_SLASH || kind == TOKEN_SLASH_ASSIGN || kind == TOKEN_LESS;
}

/* ---- Literals ---- */

void skip_template(Stripper *s, void (*skip_part)(Stripper *s)) {
    while (!s->lexer.token.ends_template) {
        advance(s);
        skip_part(s);
        if (!at(s, TOKEN_RIGHT_BRACE)) fail_unexpected(s);
        lexer_rescan_template(&s->lexer);
    }
    advance(s);
}

static void skip_nested(Stripper *s) { skip_expression(s, WITHIN_NOTHING); }

/* The elements of an array, or arguments. */
static void skip_list(Stripper *s, TokenKind closer) {
    advance(s);
    while (!eat(s, closer)) {
        if (eat(s, TOKEN_COMMA)) continue;
        eat(s, TOKEN_ELLIPSIS);
        skip_assignment(s, WITHIN_NOTHING);
        if (!at(s, closer)) expect(s, TOKEN_COMMA);
    }
}

void skip_key(Stripper *s) {
    if (!token_starts_key(current(s))) fail_unexpected(s);
    if (at(s, TOKEN_LEFT_BRACKET))
        skip_list(s, TOKEN_RIGHT_BRACKET);
    else
        advance(s);
}

static void skip_object(Stripper *s) {
    advance(s);
    while (!eat(s, TOKEN_RIGHT_BRACE)) {
        if (eat(s, TOKEN_ELLIPSIS)) {
            skip_assignment(s, WITHIN_NOTHING);
        } else {
            skip_method_modifiers(s);
            skip_key(s);
            if (eat(s, TOKEN_COLON) || eat(s, TOKEN_ASSIGN))
                skip_assignment(s, WITHIN_NOTHING);
            else if ((at(s, TOKEN_LEFT_PAREN) || at(s, TOKEN_LESS)) && !skip_signature_and_body(s))
                fail_unexpected(s);
        }
        if (!at(s, TOKEN_RIGHT_BRACE)) expect(s, TOKEN_COMMA);
    }
}

void skip_binding(Stripper *s) {
    if (at(s, TOKEN_LEFT_BRACE))
        skip_object(s);
    else if (at(s, TOKEN_LEFT_BRACKET))
        skip_list(s, TOKEN_RIGHT_BRACKET);
    else
        expect(s, token_is_identifier(current(s)) ? current(s) : TOKEN_IDENTIFIER);
}

static void skip_primary(Stripper *s) {
    Chars pattern, flags;
    if (at(s, TOKEN_ASYNC) && peek(s).kind == TOKEN_FUNCTION && !peek(s).follows_newline) advance(s);
    switch (current(s)) {
    case TOKEN_LEFT_PAREN: skip_list(s, TOKEN_RIGHT_PAREN); break;
    case TOKEN_LEFT_BRACKET: skip_list(s, TOKEN_RIGHT_BRACKET); break;
    case TOKEN_LEFT_BRACE: skip_object(s); break;
    case TOKEN_TEMPLATE: skip_template(s, skip_nested); break;
    case TOKEN_CLASS: skip_class(s); break;
    case TOKEN_FUNCTION:
        if (!skip_function(s)) fail_unexpected(s);
        break;
    case TOKEN_SLASH:
    case TOKEN_SLASH_ASSIGN:
        lexer_rescan_regexp(&s->lexer, &pattern, &flags);
        advance(s);
        break;
    default:
        if (!token_starts_key(current(s)) ||
            (token_is_reserved(current(s)) && !at_one_of(s, " false import new null super this true ")))
            fail_unexpected(s);
        advance(s);
    }
}

/* ---- Operators ---- */

/* TypeScript's rule: `a < b > c` compares, and `a<b>(c)` calls. */
static bool read_type_arguments(Stripper *s, UNUSED bool variant) {
    uint32_t start = here(s);
    skip_type_argument_list(s);
    if (!eat(s, TOKEN_GREATER)) return false;
    erase(s, start);
    TokenKind next = current(s);
    if (next == TOKEN_LEFT_PAREN || next == TOKEN_TEMPLATE) return true;
    if (next == TOKEN_PLUS || next == TOKEN_MINUS || next == TOKEN_LESS || next == TOKEN_GREATER) return false;
    return at_new_line(s) || precedences[next] != 0 || at_one_of(s, " as implements satisfies ") ||
           !starts_expression(next);
}

/* Returns false if there is none. */
static bool skip_suffix(Stripper *s) {
    switch (current(s)) {
    case TOKEN_DOT:
        advance(s);
        if (!eat(s, TOKEN_PRIVATE_NAME)) expect_name(s);
        return true;
    case TOKEN_QUESTION_DOT:
        advance(s);
        if (at(s, TOKEN_PRIVATE_NAME) || token_is_identifier_name(current(s))) advance(s);
        return true;
    case TOKEN_LEFT_PAREN: skip_list(s, TOKEN_RIGHT_PAREN); return true;
    case TOKEN_LEFT_BRACKET: skip_list(s, TOKEN_RIGHT_BRACKET); return true;
    case TOKEN_TEMPLATE: skip_template(s, skip_nested); return true;
    case TOKEN_NOT: return !at_new_line(s) && erase_token(s, TOKEN_NOT);
    case TOKEN_LESS:
    case TOKEN_SHIFT_LEFT: return attempt(s, GUESS_TYPE_ARGUMENTS, read_type_arguments, false);
    default: return false;
    }
}

void skip_operand(Stripper *s) {
    session_check_stack(s->session);
    while (at(s, TOKEN_NEW) && peek(s).kind != TOKEN_DOT) advance(s);
    skip_primary(s);
    while (skip_suffix(s)) continue;
}

static void skip_unary(Stripper *s) {
    for (;;) {
        uint32_t start = here(s);
        if (at(s, TOKEN_LESS)) {
            skip_type_arguments(s);
            refuse(s, start,
                   "The angle-bracket syntax for type assertions, `<T>expr`, is not supported in type strip mode. "
                   "Instead, use the 'as' syntax: `expr as T`.");
        } else if (is_prefix(current(s)) || (at(s, TOKEN_AWAIT) && starts_expression(peek(s).kind))) {
            advance(s);
        } else {
            break;
        }
    }
    skip_operand(s);
    if (!at_new_line(s) && !eat(s, TOKEN_INCREMENT)) eat(s, TOKEN_DECREMENT);
}

static void erase_assertion(Stripper *s) {
    uint32_t start = here(s);
    advance(s);
    skip_type(s);
    erase(s, start);
    /* The next line would otherwise continue the operand. */
    if (at_new_line(s) && (at(s, TOKEN_LEFT_PAREN) || at(s, TOKEN_LEFT_BRACKET) || at(s, TOKEN_TEMPLATE)))
        put(s, start, ";");
}

static void skip_binary(Stripper *s, Within within) {
    /* The loosest operator that an assertion here would cover. */
    for (uint8_t loosest = UINT8_MAX;; advance(s)) {
        skip_unary(s);
        uint32_t start = here(s);
        bool has_assertion = false;
        for (; !at_new_line(s) && at_one_of(s, " as satisfies "); has_assertion = true) erase_assertion(s);
        uint8_t precedence = at(s, TOKEN_IN) && (within & WITHIN_FOR_HEAD) ? 0 : precedences[current(s)];
        if (precedence == 0) return;
        if (has_assertion && (precedence > loosest || (precedence == loosest && at(s, TOKEN_POWER))))
            refuse(s, start,
                   "Type assertions that would change the binary expression grouping are not supported in strip-only "
                   "mode.");
        loosest = precedence < precedences[TOKEN_IN] ? UINT8_MAX : MIN(loosest, precedence);
    }
}

/* Chains of assignments and of conditionals take no stack. */
void skip_assignment(Stripper *s, Within within) {
    session_check_stack(s->session);
    while (!skip_arrow(s, within)) {
        if (at(s, TOKEN_YIELD) && !peek(s).follows_newline &&
            (peek(s).kind == TOKEN_STAR || starts_expression(peek(s).kind))) {
            advance(s);
            eat(s, TOKEN_STAR);
            continue;
        }
        if (at(s, TOKEN_YIELD) && peek(s).follows_newline && starts_expression(peek(s).kind) && eat(s, TOKEN_YIELD))
            return;
        skip_binary(s, within);
        if (eat(s, TOKEN_QUESTION)) {
            skip_assignment(s, WITHIN_CONSEQUENT);
            expect(s, TOKEN_COLON);
        } else if (!token_is_assignment(current(s)) || !eat(s, current(s))) {
            return;
        }
    }
}

void skip_expression(Stripper *s, Within within) {
    do skip_assignment(s, within);
    while (eat(s, TOKEN_COMMA));
}
