/* parse_statement.c: statements and variable declarations. */
#include "syntax/parser.h"

static Node *parse_statement(Parser *p);

void parser_note_await(Parser *p) {
    Function *function = p->function;
    if (function->in_parameters) FAIL(p, "Illegal await-expression in formal parameters of an async function");
    if (function->outline->kind >= FUNCTION_SCRIPT) function->outline->is_async = true;
}

void parse_statement_list(Parser *p, NodeList *list, TokenKind closer) {
    while (!at(p, closer)) node_list_add(list, parse_statement_list_item(p));
}

/* Starts a statement at its keyword, and consumes that. */
static Node *begin(Parser *p, NodeKind kind) {
    Node *node = node_new(p, kind, here(p));
    advance(p);
    return node;
}

static Node *finish_with_semicolon(Parser *p, Node *node) {
    expect_semicolon(p);
    return node_finish(p, node);
}

static NOINLINE Node *parse_block(Parser *p) {
    Node *node = node_new(p, NODE_BLOCK, here(p));
    NodeList list = {0};
    bool is_catch_body = p->block->is_catch_head;
    node->scoped.block = block_open(p, SCOPE_BLOCK);
    p->block->is_catch_body = is_catch_body;
    expect(p, TOKEN_LEFT_BRACE);
    parse_statement_list(p, &list, TOKEN_RIGHT_BRACE);
    block_close(p);
    advance(p);
    node->scoped.body = list.first;
    return node_finish(p, node);
}

static Node *parse_condition(Parser *p) {
    expect(p, TOKEN_LEFT_PAREN);
    Node *node = parse_expression(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return node;
}

/* Declarations */

static NOINLINE bool at_let_declaration(Parser *p) {
    TokenKind next = lexer_peek(&p->lexer).kind;
    return token_is_identifier(next) || next == TOKEN_LEFT_BRACKET || next == TOKEN_LEFT_BRACE ||
           next == TOKEN_ESCAPED_RESERVED_WORD;
}

static NOINLINE bool at_using_declaration(Parser *p, bool in_for_head) {
    bool is_await = at(p, TOKEN_AWAIT);
    if (is_await && !p->function->await_is_operator) return false;
    Token first = p->lexer.token;
    uint32_t previous_end = p->lexer.previous_end;
    if (is_await) advance(p);
    bool is_declaration = at(p, TOKEN_USING) && !(is_await && p->lexer.token.follows_newline);
    if (is_declaration) {
        advance(p);
        is_declaration = token_is_identifier(current(p)) && !p->lexer.token.follows_newline;
    }
    if (is_declaration && in_for_head && !is_await && at(p, TOKEN_OF))
        is_declaration = lexer_peek(&p->lexer).kind == TOKEN_ASSIGN;
    p->lexer.token = first;
    p->lexer.previous_end = previous_end;
    return is_declaration;
}

static bool at_variable_declaration(Parser *p, bool in_for_head) {
    switch (current(p)) {
    case TOKEN_VAR:
    case TOKEN_CONST: return true;
    case TOKEN_LET: return at_let_declaration(p);
    case TOKEN_USING:
    case TOKEN_AWAIT: return at_using_declaration(p, in_for_head);
    default: return false;
    }
}

static void require_initializer(Parser *p, const Node *declaration, const Node *declarator) {
    if (declarator->right) return;
    if (node_is_pattern(declarator->left)) FAIL_AT(p, declarator, "Missing initializer in destructuring declaration");
    if (declaration->op == TOKEN_CONST || declaration->op == TOKEN_USING)
        FAIL_AT(p, declarator, "Missing initializer in %s declaration", token_text(declaration->op));
}

static Node *parse_declaration(Parser *p, bool in_for_head) {
    Node *node = node_new(p, NODE_DECLARATION, here(p));
    node->is_await = at(p, TOKEN_AWAIT);
    if (node->is_await) {
        parser_note_await(p);
        advance(p);
    }
    node->op = current(p);
    advance(p);
    p->block->has_using |= node->op == TOKEN_USING;
    p->block->has_await_using |= node->is_await;
    BindingKind kind = node->op == TOKEN_VAR ? BINDING_VAR : node->op == TOKEN_LET ? BINDING_LET : BINDING_CONST;
    NodeList list = {0};
    do {
        if (node->op == TOKEN_USING && !token_is_identifier(current(p))) parser_fail_unexpected(p);
        Variable *previous = p->block->last_variable;
        Node *target = parse_binding_target(p, kind);
        Node *value = eat(p, TOKEN_ASSIGN) ? parse_assignment(p) : NULL;
        if (value) function_infer_from_target(p, value, target);
        if (kind != BINDING_VAR) bindings_become_ready(p, previous);
        node_list_add(&list, node_pair(p, NODE_DECLARATOR, target, value));
        if (!in_for_head || !(at(p, TOKEN_IN) || at(p, TOKEN_OF))) require_initializer(p, node, list.last);
    } while (eat(p, TOKEN_COMMA));
    return node_with_list(p, node, list);
}

Node *parse_variable_statement(Parser *p) {
    Node *node = parse_declaration(p, false);
    if (node->op == TOKEN_USING && p->block == p->function->body_block) {
        FunctionKind kind = p->function->outline->kind;
        if (kind == FUNCTION_SCRIPT || kind == FUNCTION_EVAL)
            FAIL_AT(p, node, "Using declarations are not allowed at the top level of a script");
    }
    return finish_with_semicolon(p, node);
}

Node *parse_statement_list_item(Parser *p) {
    if (at(p, TOKEN_FUNCTION) || at_async_function(p)) return parse_function_declaration(p, NULL);
    if (at(p, TOKEN_CLASS)) return parse_class_declaration(p, NULL);
    if (at_variable_declaration(p, false)) return parse_variable_statement(p);
    return parse_statement(p);
}

/* Annex B: a plain function declaration where only a statement belongs. */
static NOINLINE Node *parse_legacy_function(Parser *p) {
    if (is_strict(p)) FAIL(p, "In strict mode code, functions can only be declared at top level or inside a block.");
    if (lexer_peek(&p->lexer).kind == TOKEN_STAR)
        FAIL(p, "Generators can only be declared at the top level or inside a block.");
    return parse_function_declaration(p, NULL);
}

/* The body of another statement, where even a labelled function is an error. */
static Node *parse_substatement(Parser *p) {
    Node *node = parse_statement(p), *inner = node;
    while (inner->kind == NODE_LABELLED) inner = inner->operand;
    if (inner->kind == NODE_FUNCTION_DECLARATION)
        FAIL_AT(p, inner,
                "In non-strict mode code, functions can only be declared at top level, inside a block, or as the body "
                "of an if statement.");
    return node;
}

static Node *parse_if_clause(Parser *p) {
    if (!at(p, TOKEN_FUNCTION)) return parse_substatement(p);
    Node *node = node_new(p, NODE_BLOCK, here(p));
    node->scoped.block = block_open(p, SCOPE_BLOCK);
    node->scoped.body = parse_legacy_function(p);
    block_close(p);
    return node_finish(p, node);
}

static NOINLINE Node *parse_if(Parser *p) {
    Node *first = begin(p, NODE_IF);
    for (Node *node = first;; node = node->branch.otherwise) {
        node->branch.test = parse_condition(p);
        node->branch.then = parse_if_clause(p);
        if (!eat(p, TOKEN_ELSE)) break;
        if (!at(p, TOKEN_IF)) {
            node->branch.otherwise = parse_if_clause(p);
            break;
        }
        node->branch.otherwise = begin(p, NODE_IF);
    }
    return node_finish(p, first);
}

/* Loops */

static void parse_loop_body(Parser *p, Node *loop) {
    JumpTarget target = {.outer = p->function->targets, .statement = loop};
    p->function->targets = &target;
    loop->loop.body = parse_substatement(p);
    p->function->targets = target.outer;
}

static NOINLINE Node *parse_while(Parser *p) {
    Node *node = begin(p, NODE_FOR);
    node->loop.test = parse_condition(p);
    parse_loop_body(p, node);
    return node_finish(p, node);
}

static NOINLINE Node *parse_do_while(Parser *p) {
    Node *node = begin(p, NODE_DO_WHILE);
    parse_loop_body(p, node);
    expect(p, TOKEN_WHILE);
    node->loop.test = parse_condition(p);
    eat(p, TOKEN_SEMICOLON);
    return node_finish(p, node);
}

static void check_for_each_declaration(Parser *p, const Node *loop) {
    const Node *declaration = loop->loop.init, *declarator = declaration->list.first;
    const char *form = loop->kind == NODE_FOR_IN ? "for-in" : "for-of";
    if (declarator->next)
        FAIL_AT(p, declaration, "Invalid left-hand side in %s loop: Must have a single binding.", form);
    if (loop->kind == NODE_FOR_IN && declaration->op == TOKEN_USING)
        FAIL_AT(p, declaration, "Invalid 'using' in for-in loop");
    bool is_annex_b = loop->kind == NODE_FOR_IN && declaration->op == TOKEN_VAR && !is_strict(p) &&
                      !node_is_pattern(declarator->left);
    if (declarator->right && !is_annex_b)
        FAIL_AT(p, declarator, "%s loop variable declaration may not have an initializer.", form);
}

/* From the `in` or `of`. */
static NOINLINE void parse_for_each_head(Parser *p, Node *node, TokenKind first_token) {
    Node *init = node->loop.init;
    node->kind = at(p, TOKEN_IN) ? NODE_FOR_IN : NODE_FOR_OF;
    if (init->kind == NODE_DECLARATION) {
        check_for_each_declaration(p, node);
    } else {
        if (node->kind == NODE_FOR_OF && first_token == TOKEN_LET)
            FAIL_AT(p, init, "The left-hand side of a for-of loop may not be 'let'.");
        if (node->kind == NODE_FOR_OF && first_token == TOKEN_ASYNC && init->kind == NODE_IDENTIFIER && !node->is_await)
            FAIL_AT(p, init, "The left-hand side of a for-of loop may not be 'async'.");
        target_check(p, init, "Invalid left-hand side in for-loop");
    }
    advance(p);
    uint32_t first_reference = p->references.count;
    node->loop.test = node->kind == NODE_FOR_IN ? parse_expression(p) : parse_assignment(p);
    bindings_become_ready(p, NULL);
    node->is_used_in_head = p->block->contains_eval;
    for (uint32_t i = first_reference; i < p->references.count; i++) {
        const Variable *variable = p->references.items[i].name->variable;
        node->is_used_in_head |= variable && variable->block == p->block;
    }
}

static NOINLINE Node *parse_for(Parser *p) {
    Node *node = begin(p, NODE_FOR);
    node->is_await = at(p, TOKEN_AWAIT) && p->function->await_is_operator;
    if (node->is_await) {
        parser_note_await(p);
        advance(p);
    }
    node->loop.block = block_open(p, SCOPE_BLOCK);
    expect(p, TOKEN_LEFT_PAREN);
    TokenKind first_token = current(p);
    p->forbids_in = true;
    if (at_variable_declaration(p, true))
        node->loop.init = parse_declaration(p, true);
    else if (!at(p, TOKEN_SEMICOLON))
        node->loop.init = parse_for_expression(p);
    p->forbids_in = false;
    if (node->is_await && !at(p, TOKEN_OF)) parser_fail_unexpected(p);
    if (at(p, TOKEN_IN) || at(p, TOKEN_OF)) {
        parse_for_each_head(p, node, first_token);
    } else {
        cover_error_report(p);
        expect(p, TOKEN_SEMICOLON);
        if (!at(p, TOKEN_SEMICOLON)) node->loop.test = parse_expression(p);
        expect(p, TOKEN_SEMICOLON);
        if (!at(p, TOKEN_RIGHT_PAREN)) node->loop.update = parse_expression(p);
    }
    expect(p, TOKEN_RIGHT_PAREN);
    parse_loop_body(p, node);
    block_close(p);
    return node_finish(p, node);
}

/* Jumps */

static Node *find_break_target(Parser *p, const Node *jump, const Word *label) {
    for (const JumpTarget *target = p->function->targets; target; target = target->outer)
        if (target->label == label) return target->statement;
    if (label) FAIL_AT(p, jump, "Undefined label '%s'", quote(p, label));
    FAIL_AT(p, jump, "Illegal break statement");
}

static Node *find_continue_target(Parser *p, const Node *jump, const Word *label) {
    Node *loop = NULL; /* the one that the labels seen since belong to */
    uint32_t inner_start = 0;
    for (const JumpTarget *target = p->function->targets; target; target = target->outer) {
        if (!target->label)
            loop = target->statement->kind == NODE_SWITCH ? NULL : target->statement;
        else if (target->body_start != inner_start)
            loop = NULL;
        inner_start = target->statement->start;
        if (target->label != label) continue;
        if (loop) return loop;
        if (label)
            FAIL_AT(p, jump, "Illegal continue statement: '%s' does not denote an iteration statement",
                    quote(p, label));
    }
    if (label) FAIL_AT(p, jump, "Undefined label '%s'", quote(p, label));
    FAIL_AT(p, jump, "Illegal continue statement: no surrounding iteration statement");
}

static NOINLINE Node *parse_jump(Parser *p, NodeKind kind) {
    Node *node = begin(p, kind);
    Word *label = token_is_identifier(current(p)) && !p->lexer.token.follows_newline ? parse_identifier(p) : NULL;
    node_finish(p, node);
    node->operand = kind == NODE_BREAK ? find_break_target(p, node, label) : find_continue_target(p, node, label);
    return finish_with_semicolon(p, node);
}

static NOINLINE Node *parse_return(Parser *p) {
    if (!p->function->allows_return) FAIL(p, "Illegal return statement");
    Node *node = begin(p, NODE_RETURN);
    if (!at(p, TOKEN_SEMICOLON) && !at(p, TOKEN_RIGHT_BRACE) && !at(p, TOKEN_END) && !p->lexer.token.follows_newline)
        node->operand = parse_expression(p);
    return finish_with_semicolon(p, node);
}

static NOINLINE Node *parse_throw(Parser *p) {
    Node *node = begin(p, NODE_THROW);
    if (p->lexer.token.follows_newline) FAIL_AT(p, node_finish(p, node), "Illegal newline after throw");
    node->operand = parse_expression(p);
    return finish_with_semicolon(p, node);
}

/* The rest */

static Node *parse_catch(Parser *p) {
    Node *node = begin(p, NODE_CATCH);
    node->scoped.block = block_open(p, SCOPE_BLOCK);
    p->block->is_catch_head = true;
    if (eat(p, TOKEN_LEFT_PAREN)) {
        bool is_name = token_is_identifier(current(p));
        node->scoped.head = parse_binding_target(p, is_name ? BINDING_CATCH : BINDING_LET);
        if (!is_name) bindings_become_ready(p, NULL);
        expect(p, TOKEN_RIGHT_PAREN);
    }
    node->scoped.body = parse_block(p);
    block_close(p);
    return node_finish(p, node);
}

static NOINLINE Node *parse_try(Parser *p) {
    Node *node = begin(p, NODE_TRY);
    node->attempt.body = parse_block(p);
    if (!at(p, TOKEN_CATCH) && !at(p, TOKEN_FINALLY)) FAIL(p, "Missing catch or finally after try");
    if (at(p, TOKEN_CATCH)) node->attempt.handler = parse_catch(p);
    node->offset = here(p);
    if (eat(p, TOKEN_FINALLY)) node->attempt.finalizer = parse_block(p);
    return node_finish(p, node);
}

static Node *parse_case(Parser *p, bool *has_default) {
    Node *node = node_new(p, NODE_CASE, here(p));
    if (eat(p, TOKEN_CASE)) {
        node->scoped.head = parse_expression(p);
    } else {
        if (at(p, TOKEN_DEFAULT) && *has_default) FAIL(p, "More than one default clause in switch statement");
        expect(p, TOKEN_DEFAULT);
        *has_default = true;
    }
    expect(p, TOKEN_COLON);
    Variable *previous = p->block->last_variable;
    NodeList list = {0};
    while (!at(p, TOKEN_CASE) && !at(p, TOKEN_DEFAULT) && !at(p, TOKEN_RIGHT_BRACE)) {
        node_list_add(&list, parse_statement_list_item(p));
        if (p->block->has_using) FAIL_AT(p, list.last, "Using declarations are not allowed directly in a case clause");
    }
    /* A later clause can be reached without passing this one's declarations. */
    for (Variable *variable = previous ? previous->next : p->block->variables; variable; variable = variable->next)
        if (!variable->is_function) variable->ready_end = here(p);
    node->scoped.body = list.first;
    return node_finish(p, node);
}

static NOINLINE Node *parse_switch(Parser *p) {
    Node *node = begin(p, NODE_SWITCH);
    node->scoped.head = parse_condition(p);
    node->scoped.block = block_open(p, SCOPE_BLOCK);
    JumpTarget target = {.outer = p->function->targets, .statement = node};
    p->function->targets = &target;
    NodeList cases = {0};
    bool has_default = false;
    expect(p, TOKEN_LEFT_BRACE);
    while (!eat(p, TOKEN_RIGHT_BRACE)) node_list_add(&cases, parse_case(p, &has_default));
    p->function->targets = target.outer;
    block_close(p);
    node->scoped.body = cases.first;
    return node_finish(p, node);
}

static NOINLINE Node *parse_with(Parser *p) {
    if (is_strict(p)) FAIL(p, "Strict mode code may not include a with statement");
    Node *node = begin(p, NODE_WITH);
    node->scoped.head = parse_condition(p);
    node->scoped.block = block_open(p, SCOPE_WITH);
    node->scoped.body = parse_substatement(p);
    block_close(p);
    return node_finish(p, node);
}

/* `name` was parsed as an expression, and the colon is current. */
static NOINLINE Node *parse_labelled(Parser *p, const Node *name) {
    Word *label = name->name.word;
    p->references.count--;
    for (const JumpTarget *target = p->function->targets; target; target = target->outer)
        if (target->label == label) FAIL_AT(p, name, "Label '%s' has already been declared", quote(p, label));
    Node *node = node_new(p, NODE_LABELLED, name->start);
    advance(p);
    JumpTarget target = {p->function->targets, node, label, here(p)};
    p->function->targets = &target;
    node->operand = parse_statement(p);
    p->function->targets = target.outer;
    return node_finish(p, node);
}

static NOINLINE Node *parse_expression_statement(Parser *p) {
    bool starts_with_name = token_is_identifier(current(p));
    uint32_t start = here(p);
    Node *expression = parse_expression(p);
    if (starts_with_name && expression->kind == NODE_IDENTIFIER && at(p, TOKEN_COLON))
        return parse_labelled(p, expression);
    Node *node = node_new(p, NODE_EXPRESSION, start);
    node->operand = expression;
    return finish_with_semicolon(p, node);
}

static NOINLINE void reject_let_declaration(Parser *p) {
    Token next = lexer_peek(&p->lexer);
    if (next.kind == TOKEN_LEFT_BRACKET || (!next.follows_newline && at_let_declaration(p)))
        FAIL(p, "Lexical declaration cannot appear in a single-statement context");
}

static NOINLINE void reject_async_function(Parser *p) {
    if (at_async_function(p)) FAIL(p, "Async functions can only be declared at the top level or inside a block.");
}

/* The cases are tail calls that are kept out of line, so that a level of nesting takes only the stack that it needs. */
static Node *parse_statement(Parser *p) {
    session_check_stack(p->session);
    switch (current(p)) {
    case TOKEN_LEFT_BRACE: return parse_block(p);
    case TOKEN_SEMICOLON: return node_finish(p, begin(p, NODE_EMPTY));
    case TOKEN_VAR: return parse_variable_statement(p);
    case TOKEN_IF: return parse_if(p);
    case TOKEN_FOR: return parse_for(p);
    case TOKEN_WHILE: return parse_while(p);
    case TOKEN_DO: return parse_do_while(p);
    case TOKEN_BREAK: return parse_jump(p, NODE_BREAK);
    case TOKEN_CONTINUE: return parse_jump(p, NODE_CONTINUE);
    case TOKEN_RETURN: return parse_return(p);
    case TOKEN_THROW: return parse_throw(p);
    case TOKEN_TRY: return parse_try(p);
    case TOKEN_SWITCH: return parse_switch(p);
    case TOKEN_WITH: return parse_with(p);
    case TOKEN_DEBUGGER: return finish_with_semicolon(p, begin(p, NODE_DEBUGGER));
    case TOKEN_FUNCTION: return parse_legacy_function(p);
    case TOKEN_CLASS: parser_fail_unexpected(p);
    case TOKEN_LET: reject_let_declaration(p); break;
    case TOKEN_ASYNC: reject_async_function(p); break;
    default: break;
    }
    return parse_expression_statement(p);
}
