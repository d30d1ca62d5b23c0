/* parse_pattern.c: what may be assigned to, and what may be bound. */
#include "syntax/parser.h"

void binding_name_check_strict(Parser *p, const Word *name, uint32_t start) {
    uint32_t end = start + name->text.length;
    if (name->keyword == TOKEN_EVAL || name->keyword == TOKEN_ARGUMENTS)
        session_fail(p->session, start, end, "Unexpected eval or arguments in strict mode");
    if (token_is_strict_reserved(name->keyword))
        session_fail(p->session, start, end, "Unexpected strict mode reserved word");
}

/* Assignment targets */

void target_check_simple(Parser *p, Node *node, const char *message) {
    switch (node->kind) {
    case NODE_IDENTIFIER:
        if (word_is_pseudo(node->name.word)) break;
        if (is_strict(p)) binding_name_check_strict(p, node->name.word, node->start);
        node->is_assigned = true;
        return;
    case NODE_MEMBER:
    case NODE_INDEX: arguments_note_escape(p, node); return;
    case NODE_PRIVATE_MEMBER:
    case NODE_SUPER_MEMBER: return;
    case NODE_CALL:
        if (!is_strict(p) && !node->is_tagged) return;
        break;
    default: break;
    }
    FAIL_AT(p, node, "%s", message);
}

static const char invalid_pattern_target[] = "Invalid destructuring assignment target";

static void check_pattern(Parser *p, Node *pattern);

static void check_pattern_target(Parser *p, Node *node) {
    if (node->kind == NODE_CALL) FAIL_AT(p, node, invalid_pattern_target);
    if (node_is_pattern(node) && !node->is_parenthesized)
        check_pattern(p, node);
    else
        target_check_simple(p, node, invalid_pattern_target);
}

static void check_pattern(Parser *p, Node *pattern) {
    session_check_stack(p->session);
    for (Node *item = pattern->list.first; item; item = item->next) {
        if (item->kind == NODE_ELISION) continue;
        if (item->kind == NODE_SPREAD) {
            if (item->next || pattern->ends_with_comma) FAIL_AT(p, item, "Rest element must be last element");
            if (pattern->kind == NODE_OBJECT && node_is_pattern(item->operand))
                FAIL_AT(p, item->operand, "`...` must be followed by an assignable reference in assignment contexts");
            check_pattern_target(p, item->operand);
            continue;
        }
        Node *element = item->kind == NODE_PROPERTY ? item->property.value : item;
        if (element->kind == NODE_ASSIGN && element->op == TOKEN_ASSIGN && !element->is_parenthesized) {
            /* A pattern on its left has been checked already. */
            if (!node_is_pattern(element->left)) check_pattern_target(p, element->left);
        } else {
            check_pattern_target(p, element);
        }
    }
}

void target_check(Parser *p, Node *node, const char *message) {
    if (node_is_pattern(node) && !node->is_parenthesized) {
        check_pattern(p, node);
        p->cover_error.message = NULL;
    } else {
        target_check_simple(p, node, message);
    }
}

/* Bindings */

Node *parse_binding_identifier(Parser *p) {
    uint32_t start = here(p);
    Word *name = parse_identifier(p);
    if (is_strict(p)) binding_name_check_strict(p, name, start);
    return identifier_new(p, name, start);
}

static Node *declare(Parser *p, Node *identifier, BindingKind kind) {
    /* A catch parameter's pattern binds as `let` does, but may use that name. */
    bool is_lexical = kind == BINDING_CONST || (kind == BINDING_LET && !p->block->is_catch_head);
    if (is_lexical && identifier->name.word->keyword == TOKEN_LET)
        FAIL_AT(p, identifier, "let is disallowed as a lexically bound name");
    block_declare(p, identifier, kind);
    return identifier;
}

static Node *parse_default(Parser *p, Node *target, BindingKind kind) {
    if (!eat(p, TOKEN_ASSIGN)) return target;
    p->function->has_parameter_expressions |= kind == BINDING_PARAMETER;
    Node *node = node_pair(p, NODE_ASSIGN, target, parse_nested_assignment(p));
    node->op = TOKEN_ASSIGN;
    function_infer_from_target(p, node->right, target);
    return node;
}

Node *parse_binding_element(Parser *p, BindingKind kind) {
    return parse_default(p, parse_binding_target(p, kind), kind);
}

static Node *parse_binding_rest(Parser *p, BindingKind kind, TokenKind closer) {
    Node *node = node_new(p, NODE_SPREAD, here(p));
    advance(p);
    if (closer == TOKEN_RIGHT_BRACE && !token_is_identifier(current(p)))
        FAIL(p, "`...` must be followed by an identifier in declaration contexts");
    node->operand = parse_binding_target(p, kind);
    node_finish(p, node);
    if (at(p, TOKEN_ASSIGN)) FAIL(p, "Rest parameter may not have a default initializer");
    if (!at(p, closer)) FAIL_AT(p, node, "Rest element must be last element");
    return node;
}

static Node *parse_binding_property(Parser *p, BindingKind kind) {
    Node *node = node_new(p, NODE_PROPERTY, here(p));
    TokenKind key_kind = current(p);
    parse_property_key(p, node, false);
    p->function->has_parameter_expressions |= kind == BINDING_PARAMETER && node->property.is_computed;
    if (eat(p, TOKEN_COLON)) {
        node->property.value = parse_binding_element(p, kind);
    } else {
        Node *identifier = parse_shorthand(p, node, key_kind);
        if (is_strict(p)) binding_name_check_strict(p, identifier->name.word, identifier->start);
        node->property.value = parse_default(p, declare(p, identifier, kind), kind);
    }
    return node_finish(p, node);
}

Node *parse_binding_target(Parser *p, BindingKind kind) {
    bool is_array = at(p, TOKEN_LEFT_BRACKET);
    if (!is_array && !at(p, TOKEN_LEFT_BRACE)) return declare(p, parse_binding_identifier(p), kind);
    session_check_stack(p->session);
    TokenKind closer = is_array ? TOKEN_RIGHT_BRACKET : TOKEN_RIGHT_BRACE;
    Node *node = node_new(p, is_array ? NODE_ARRAY : NODE_OBJECT, here(p));
    NodeList list = {0};
    advance(p);
    while (!at(p, closer)) {
        if (at(p, TOKEN_ELLIPSIS))
            node_list_add(&list, parse_binding_rest(p, kind, closer));
        else if (!is_array)
            node_list_add(&list, parse_binding_property(p, kind));
        else if (at(p, TOKEN_COMMA))
            node_list_add(&list, node_new(p, NODE_ELISION, here(p)));
        else
            node_list_add(&list, parse_binding_element(p, kind));
        if (!at(p, closer)) expect(p, TOKEN_COMMA);
    }
    advance(p);
    return node_with_list(p, node, list);
}

void bindings_become_ready(Parser *p, Variable *previous) {
    for (Variable *variable = previous ? previous->next : p->block->variables; variable; variable = variable->next)
        variable->ready_start = p->lexer.previous_end;
}
