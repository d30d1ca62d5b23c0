/* statements.c: the types in statements, and the declarations that are only types. */
#include "syntax/typescript/stripper.h"

static bool name_follows(Stripper *s) { return token_is_identifier(peek(s).kind) && !peek(s).follows_newline; }

/* `is_needed` says that a statement must be left in its place. */
static bool skip_statement(Stripper *s, bool is_needed) {
    Mark start = mark(s);
    bool was_open = s->is_open, is_type = skip_declaration_or_statement(s);
    s->is_open = is_type ? was_open : s->previous != TOKEN_SEMICOLON && start.token.kind != TOKEN_IMPORT;
    if (!is_type) return false;
    erase(s, start.token.start);
    bool would_join = at(s, TOKEN_LEFT_PAREN) || at(s, TOKEN_LEFT_BRACKET) || at(s, TOKEN_TEMPLATE) ||
                      at(s, TOKEN_PLUS) || at(s, TOKEN_MINUS) || at(s, TOKEN_SLASH) || at(s, TOKEN_SLASH_ASSIGN);
    /* A semicolon before it may have been erased too. */
    if (is_needed || (would_join && (at_new_line(s) ? start.previous != TOKEN_END : was_open)))
        put(s, !is_needed && start.previous == TOKEN_SEMICOLON ? start.previous_end - 1 : start.token.start, ";");
    return true;
}

bool skip_statements(Stripper *s, TokenKind closer) {
    bool are_types = true;
    s->is_open = false;
    while (!at(s, closer)) are_types &= eat(s, TOKEN_SEMICOLON) || skip_statement(s, false);
    return are_types;
}

static bool skip_block_of_types(Stripper *s) {
    expect(s, TOKEN_LEFT_BRACE);
    bool are_types = skip_statements(s, TOKEN_RIGHT_BRACE);
    advance(s);
    return are_types;
}

void skip_block(Stripper *s) { skip_block_of_types(s); }

/* ---- JavaScript's statements ---- */

static bool at_variables(Stripper *s) {
    if (at(s, TOKEN_VAR) || at(s, TOKEN_CONST)) return true;
    if (at(s, TOKEN_USING)) return name_follows(s) && peek(s).kind != TOKEN_OF;
    if (at(s, TOKEN_LET))
        return token_is_identifier(peek(s).kind) || peek(s).kind == TOKEN_LEFT_BRACKET ||
               peek(s).kind == TOKEN_LEFT_BRACE;
    if (!at(s, TOKEN_AWAIT) || peek(s).kind != TOKEN_USING) return false;
    Mark start = mark(s);
    advance(s);
    bool has_name = name_follows(s);
    go_back(s, start);
    return has_name;
}

static void skip_variables(Stripper *s, Within within) {
    eat(s, TOKEN_AWAIT);
    advance(s);
    do {
        skip_binding(s);
        if (!at_new_line(s)) erase_token(s, TOKEN_NOT);
        uint32_t type_start = here(s);
        erase_annotation(s);
        if (eat(s, TOKEN_ASSIGN))
            skip_assignment(s, within);
        else if (here(s) != type_start && at(s, TOKEN_SLASH))
            put(s, type_start, ";");
    } while (eat(s, TOKEN_COMMA));
}

static void skip_head(Stripper *s) {
    advance(s);
    eat(s, TOKEN_AWAIT);
    expect(s, TOKEN_LEFT_PAREN);
    if (at_variables(s))
        skip_variables(s, WITHIN_FOR_HEAD);
    else if (!at(s, TOKEN_SEMICOLON))
        skip_expression(s, WITHIN_NOTHING);
    while (eat(s, TOKEN_SEMICOLON) || eat(s, TOKEN_IN) || eat(s, TOKEN_OF)) {
        if (!at(s, TOKEN_SEMICOLON) && !at(s, TOKEN_RIGHT_PAREN)) skip_expression(s, WITHIN_NOTHING);
    }
    expect(s, TOKEN_RIGHT_PAREN);
}

static void skip_if(Stripper *s) {
    do {
        skip_head(s);
        skip_statement(s, true);
        if (!eat(s, TOKEN_ELSE)) return;
    } while (at(s, TOKEN_IF));
    skip_statement(s, true);
}

static void skip_switch(Stripper *s) {
    skip_head(s);
    expect(s, TOKEN_LEFT_BRACE);
    while (!eat(s, TOKEN_RIGHT_BRACE)) {
        bool is_case = eat(s, TOKEN_CASE);
        if (is_case) skip_expression(s, WITHIN_CONSEQUENT);
        if (is_case || eat(s, TOKEN_DEFAULT))
            expect(s, TOKEN_COLON);
        else
            skip_statement(s, false);
    }
}

static void skip_try(Stripper *s) {
    advance(s);
    skip_block(s);
    if (eat(s, TOKEN_CATCH)) {
        if (at(s, TOKEN_LEFT_PAREN)) skip_parameters(s);
        skip_block(s);
    }
    if (eat(s, TOKEN_FINALLY)) skip_block(s);
}

static void skip_simple_statement(Stripper *s) {
    if (token_is_identifier(current(s)) && peek(s).kind == TOKEN_COLON) {
        advance(s);
        advance(s);
        skip_statement(s, true);
        return;
    }
    if (at_variables(s)) {
        skip_variables(s, WITHIN_NOTHING);
    } else if (eat_one_of(s, " break continue debugger return throw ")) {
        if (!at_new_line(s) && !at(s, TOKEN_SEMICOLON) && !at(s, TOKEN_RIGHT_BRACE) && !at(s, TOKEN_END))
            skip_expression(s, WITHIN_NOTHING);
    } else {
        skip_expression(s, WITHIN_NOTHING);
    }
    expect_semicolon(s);
}

static void skip_plain_statement(Stripper *s) {
    switch (current(s)) {
    case TOKEN_SEMICOLON: advance(s); break;
    case TOKEN_LEFT_BRACE: skip_block(s); break;
    case TOKEN_CLASS: skip_class(s); break;
    case TOKEN_IF: skip_if(s); break;
    case TOKEN_SWITCH: skip_switch(s); break;
    case TOKEN_TRY: skip_try(s); break;
    case TOKEN_FOR:
    case TOKEN_WHILE:
    case TOKEN_WITH:
        skip_head(s);
        skip_statement(s, true);
        break;
    case TOKEN_DO:
        advance(s);
        skip_statement(s, true);
        if (!at(s, TOKEN_WHILE)) fail_unexpected(s);
        skip_head(s);
        eat(s, TOKEN_SEMICOLON);
        break;
    default: skip_simple_statement(s);
    }
}

/* ---- TypeScript's declarations ---- */

static void skip_interface(Stripper *s) {
    advance(s);
    advance(s);
    erase_type_parameters(s);
    if (eat(s, TOKEN_EXTENDS)) {
        do skip_type(s);
        while (eat(s, TOKEN_COMMA));
    }
    skip_object_type(s);
}

static void skip_alias(Stripper *s) {
    advance(s);
    advance(s);
    erase_type_parameters(s);
    expect(s, TOKEN_ASSIGN);
    skip_type(s);
    expect_semicolon(s);
}

static void skip_enum(Stripper *s) {
    uint32_t start = here(s);
    eat(s, TOKEN_CONST);
    advance(s);
    expect_name(s);
    if (!at(s, TOKEN_LEFT_BRACE)) fail_unexpected(s);
    skip_binding(s);
    refuse(s, start, "TypeScript enum is not supported in strip-only mode");
}

static bool skip_namespace(Stripper *s) {
    uint32_t start = here(s);
    bool is_module = at_one_of(s, " module ");
    if (!eat_one_of(s, " global ")) {
        advance(s);
        if (eat(s, TOKEN_STRING) && !at(s, TOKEN_LEFT_BRACE)) {
            expect_semicolon(s);
            return true;
        }
        while (!at(s, TOKEN_LEFT_BRACE) && (token_is_identifier_name(current(s)) || at(s, TOKEN_DOT))) advance(s);
    }
    uint32_t edit_count = s->edits.count;
    if (skip_block_of_types(s) && !is_module) return true;
    s->edits.count = edit_count;
    refuse(s, start,
           is_module ? "`module` keyword is not supported. Use `namespace` instead."
                     : "TypeScript namespace declaration is not supported in strip-only mode");
    return false;
}

bool skip_declaration_or_statement(Stripper *s) {
    session_check_stack(s->session);
    if (at(s, TOKEN_EXPORT)) return skip_export(s);
    if (at(s, TOKEN_IMPORT) && peek(s).kind != TOKEN_LEFT_PAREN && peek(s).kind != TOKEN_DOT) return skip_import(s);
    bool is_word = token_is_identifier(current(s)) || at(s, TOKEN_CONST);
    Token next = is_word ? peek(s) : (Token){.kind = TOKEN_END};
    if (next.follows_newline) next.kind = TOKEN_END;
    if (at(s, TOKEN_ASYNC) && next.kind == TOKEN_FUNCTION) advance(s);
    if (at(s, TOKEN_FUNCTION)) {
        if (skip_function(s)) return false;
        expect_semicolon(s);
    } else if (at(s, TOKEN_INTERFACE) && token_is_identifier(next.kind)) {
        skip_interface(s);
    } else if (at_one_of(s, " type ") && token_is_identifier(next.kind)) {
        skip_alias(s);
    } else if (at_one_of(s, " declare ") &&
               token_is_one_of(
                   next, " abstract async class const enum function global interface let module namespace type var ")) {
        advance(s);
        skip_declaration_or_statement(s);
    } else if (at_one_of(s, " global ") ? next.kind == TOKEN_LEFT_BRACE
                                        : at_one_of(s, " module namespace ") &&
                                              (token_is_identifier(next.kind) || next.kind == TOKEN_STRING)) {
        return skip_namespace(s);
    } else if (at(s, TOKEN_ENUM) || (at(s, TOKEN_CONST) && next.kind == TOKEN_ENUM)) {
        skip_enum(s);
        return false;
    } else {
        if (at_one_of(s, " abstract ") && next.kind == TOKEN_CLASS) erase_token(s, current(s));
        skip_plain_statement(s);
        return false;
    }
    return true;
}
