/* modules.c: the types in imports and exports. Only those that are marked `type` are known to be. */
#include "syntax/typescript/stripper.h"

/* Of `a`, `type a`, `a as b` and `type a as b`, those with an even number of words are types. */
static void skip_specifiers(Stripper *s) {
    expect(s, TOKEN_LEFT_BRACE);
    while (!eat(s, TOKEN_RIGHT_BRACE)) {
        uint32_t start = here(s), count = 0;
        bool is_marked = at_one_of(s, " type ");
        for (; count == 0 || (!at(s, TOKEN_COMMA) && !at(s, TOKEN_RIGHT_BRACE)); count++) {
            if (!eat(s, TOKEN_STRING)) expect_name(s);
        }
        eat(s, TOKEN_COMMA);
        if (is_marked && count % 2 == 0) erase(s, start);
    }
}

static void skip_source(Stripper *s) {
    expect(s, TOKEN_STRING);
    if (at(s, TOKEN_WITH) || (at_one_of(s, " assert ") && !at_new_line(s))) {
        advance(s);
        skip_binding(s);
    }
    expect_semicolon(s);
}

/* In `import type from 'a'` and `import type, { b } from 'a'` it is a name. */
static bool eat_type_marker(Stripper *s) {
    Mark start = mark(s);
    if (!eat_one_of(s, " type ")) return false;
    bool is_name = at(s, TOKEN_COMMA) || at(s, TOKEN_ASSIGN) || (at(s, TOKEN_FROM) && peek(s).kind == TOKEN_STRING);
    if (is_name) go_back(s, start);
    return !is_name;
}

bool skip_import(Stripper *s) {
    uint32_t start = here(s);
    advance(s);
    bool is_type = eat_type_marker(s);
    while (!at(s, TOKEN_STRING) && !at(s, TOKEN_ASSIGN)) {
        if (at(s, TOKEN_LEFT_BRACE))
            skip_specifiers(s);
        else if (!eat(s, TOKEN_COMMA) && !eat(s, TOKEN_STAR))
            expect_name(s);
    }
    if (!eat(s, TOKEN_ASSIGN)) {
        skip_source(s);
        return is_type;
    }
    skip_operand(s);
    expect_semicolon(s);
    refuse(s, start, "TypeScript import equals declaration is not supported in strip-only mode");
    return is_type;
}

static bool skip_default(Stripper *s) {
    Token next = token_is_identifier(current(s)) ? peek(s) : s->lexer.token;
    bool is_declaration = at(s, TOKEN_FUNCTION) || at(s, TOKEN_CLASS) ||
                          (!next.follows_newline && ((at(s, TOKEN_ASYNC) && next.kind == TOKEN_FUNCTION) ||
                                                     (at(s, TOKEN_INTERFACE) && token_is_identifier(next.kind)) ||
                                                     (at_one_of(s, " abstract ") && next.kind == TOKEN_CLASS)));
    if (is_declaration) return skip_declaration_or_statement(s);
    skip_assignment(s, WITHIN_NOTHING);
    expect_semicolon(s);
    return false;
}

bool skip_export(Stripper *s) {
    uint32_t start = here(s);
    advance(s);
    if (eat(s, TOKEN_DEFAULT)) return skip_default(s);
    if (eat(s, TOKEN_ASSIGN)) {
        skip_expression(s, WITHIN_NOTHING);
        expect_semicolon(s);
        refuse(s, start, "TypeScript export assignment is not supported in strip-only mode");
        return false;
    }
    if (eat(s, TOKEN_AS)) {
        if (!eat_one_of(s, " namespace ")) fail_unexpected(s);
        expect_name(s);
        expect_semicolon(s);
        return true;
    }
    bool is_type = at_one_of(s, " type ") && (peek(s).kind == TOKEN_LEFT_BRACE || peek(s).kind == TOKEN_STAR);
    if (is_type) advance(s);
    if (at(s, TOKEN_LEFT_BRACE))
        skip_specifiers(s);
    else if (!eat(s, TOKEN_STAR))
        return skip_declaration_or_statement(s);
    else if (eat(s, TOKEN_AS) && !eat(s, TOKEN_STRING))
        expect_name(s);
    if (eat(s, TOKEN_FROM))
        skip_source(s);
    else
        expect_semicolon(s);
    return is_type;
}
