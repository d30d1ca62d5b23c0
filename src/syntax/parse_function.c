/* parse_function.c: functions of every kind, and their outlines.
 *
 * The first pass outlines each inner function and frees its tree. When a function is parsed again, its inner functions
 * come up in the same order, and their outlines stand in for their text. */
#include "syntax/parser.h"

Outline *outline_next(Parser *p, FunctionKind kind, uint32_t start) {
    Function *function = p->function;
    if (p->is_parsing_again) {
        ASSERT(function->next_child < function->outline->children.count);
        return function->outline->children.items[function->next_child++];
    }
    Outline *outline = session_alloc(p->session, &p->session->lasting, sizeof *outline);
    *outline = (Outline){.kind = kind, .start = start, .index = function->outline->children.count};
    EvalContext context = (function->context & EVAL_STRICT) | EVAL_NEW_TARGET;
    if (kind != FUNCTION_NORMAL) context |= EVAL_SUPER_PROPERTY;
    if (kind == FUNCTION_DERIVED_CONSTRUCTOR) context |= EVAL_SUPER_CALL;
    if (kind == FUNCTION_INITIALIZER) context |= EVAL_NO_ARGUMENTS;
    outline->traits.context = kind == FUNCTION_ARROW ? function->context : context;
    outline->traits.binds_this = kind != FUNCTION_ARROW;
    STACK_PUSH(p->session, &function->outline->children, outline);
    return outline;
}

void outline_replay(Parser *p, const Outline *outline) {
    for (uint32_t i = 0; i < outline->free_names.count; i++) {
        FreeName free_name = outline->free_names.items[i];
        reference_add(p, (Reference){.name = free_name.name, .is_assigned = free_name.is_assigned});
    }
    if (outline->traits.contains_eval) block_note_inner_eval(p);
}

static void skip_function(Parser *p, const Outline *outline) {
    outline_replay(p, outline);
    lexer_seek(&p->lexer, outline->traits.body_end);
}

/* Names */

static Outline *anonymous_outline(const Node *value) {
    if (!value->is_anonymous) return NULL;
    return value->kind == NODE_CLASS ? value->class->constructor : value->function.outline;
}

void function_infer_name(Node *value, Word *name) {
    Outline *outline = anonymous_outline(value);
    if (outline) outline->name = name;
}

void function_infer_from_key(Node *value, const Node *property) {
    Outline *outline = anonymous_outline(value);
    if (!outline) return;
    if (property->property.is_computed)
        outline->has_computed_name = true;
    else
        outline->name = property->property.key->word;
}

void function_infer_from_target(Parser *p, Node *value, const Node *target) {
    enum { MAX_DISPLAY_NAME = 200 };
    Outline *outline = anonymous_outline(value);
    if (!outline || target->is_parenthesized) return;
    if (target->kind == NODE_IDENTIFIER) outline->name = target->name.word;
    if (target->kind != NODE_MEMBER || target->end - target->start > MAX_DISPLAY_NAME) return;
    const Node *root = target;
    while (root->kind == NODE_MEMBER) root = root->left;
    if (root->kind == NODE_IDENTIFIER)
        outline->display_name = word_intern(p->session, chars_slice(p->lexer.source, target->start, target->end));
}

/* Entering and leaving */

Function *function_open(Parser *p, Outline *outline) {
    session_check_stack(p->session);
    Arena mark = p->session->tree;
    Function *function = TREE_NEW(p->session, Function);
    function->mark = mark;
    function->outline = outline;
    function->parent = p->function;
    function->context = outline->traits.context;
    function->first_reference = p->references.count;
    function->has_simple_parameters = true;
    function->allows_return = outline->kind < FUNCTION_INITIALIZER;
    function->yield_is_operator = outline->is_generator;
    function->await_is_operator = outline->is_async || outline->kind == FUNCTION_MODULE;
    p->function = function;
    if (outline->traits.binds_own_name) {
        function->callee_block = block_open(p, SCOPE_BLOCK);
        block_add_variable(p, p->block, outline->name, BINDING_CALLEE, 0);
    }
    function->parameter_block = function->body_block = function->var_block = block_open(p, SCOPE_FUNCTION);
    return function;
}

void function_close(Parser *p) {
    Function *function = p->function;
    if (function->body_block != function->parameter_block) block_close(p);
    block_close(p);
    if (function->callee_block) block_close(p);
    p->function = function->parent;
    if (!function->parent) return;
    references_outline(p, function);
    Arena *tree = &p->session->tree, mark = function->mark;
    bool has_spilled = tree->chunk != mark.chunk;
    arena_rewind(tree, mark);
    /* Staying near the end of a chunk would allocate and free the next one for every function that follows. */
    if (has_spilled && (size_t)(mark.end - mark.next) < 16 * KIB && !arena_alloc_slow(tree, 0))
        session_abort(p->session, COMPILE_NO_MEMORY);
}

/* Parameters and bodies */

static void add_parameter(Parser *p, NodeList *list, Node *parameter, Variable *previous) {
    Function *function = p->function;
    if (list->count == UINT16_MAX - 1)
        FAIL_AT(p, parameter, "Too many parameters in function definition (only 65534 allowed)");
    bindings_become_ready(p, previous);
    node_list_add(list, parameter);
    function->has_simple_parameters &= parameter->kind == NODE_IDENTIFIER;
    if (parameter->kind == NODE_SPREAD) return;
    Node *target = parameter->kind == NODE_ASSIGN ? parameter->left : parameter;
    if (target->kind == NODE_IDENTIFIER) target->name.variable->position = (uint16_t)list->count;
    function->parameter_count++;
}

static void parse_parameters(Parser *p, bool has_parentheses) {
    Function *function = p->function;
    NodeList list = {0};
    function->in_parameters = true;
    if (!has_parentheses)
        add_parameter(p, &list, parse_binding_target(p, BINDING_PARAMETER), NULL);
    else
        expect(p, TOKEN_LEFT_PAREN);
    while (has_parentheses && !eat(p, TOKEN_RIGHT_PAREN)) {
        Variable *previous = p->block->last_variable;
        Node *parameter;
        if (at(p, TOKEN_ELLIPSIS)) {
            parameter = node_new(p, NODE_SPREAD, here(p));
            advance(p);
            parameter->operand = parse_binding_target(p, BINDING_PARAMETER);
            if (at(p, TOKEN_ASSIGN)) FAIL(p, "Rest parameter may not have a default initializer");
            if (at(p, TOKEN_COMMA)) FAIL(p, "Rest parameter must be last formal parameter");
        } else {
            parameter = parse_binding_element(p, BINDING_PARAMETER);
        }
        add_parameter(p, &list, parameter, previous);
        if (!at(p, TOKEN_RIGHT_PAREN) && !eat(p, TOKEN_COMMA)) FAIL(p, "missing ) after formal parameters");
    }
    function->in_parameters = false;
    function->parameters = list.first;
    uint16_t length = 0;
    for (Node *node = list.first; node && node->kind != NODE_ASSIGN && node->kind != NODE_SPREAD; node = node->next)
        length++;
    function->outline->length = length;
    if (function->has_parameter_expressions) {
        function->parameter_block->kind = SCOPE_PARAMETERS;
        function->body_block = function->var_block = block_open(p, SCOPE_FUNCTION);
    } else {
        for (Variable *variable = p->block->variables; variable; variable = variable->next) variable->ready_start = 0;
    }
}

/* Once the body's directives have said whether the function is strict. */
static void check_parameters(Parser *p) {
    const Function *function = p->function;
    const Variable *duplicate = function->duplicate_parameter;
    if (duplicate && (is_strict(p) || !function->has_simple_parameters || function->outline->kind != FUNCTION_NORMAL))
        session_fail(p->session, duplicate->offset, duplicate->offset + duplicate->name->text.length,
                     "Duplicate parameter name not allowed in this context");
    if (!is_strict(p)) return;
    for (const Variable *variable = function->parameter_block->variables; variable; variable = variable->next)
        binding_name_check_strict(p, variable->name, variable->offset);
}

void parse_directives(Parser *p, NodeList *list) {
    Function *function = p->function;
    Token flawed = {0};
    while (at(p, TOKEN_STRING)) {
        Token token = p->lexer.token;
        Node *statement = parse_statement_list_item(p);
        node_list_add(list, statement);
        if (statement->operand->kind != NODE_STRING) return;
        if (token.flaw) flawed = token;
        if (!chars_equal(chars_slice(p->lexer.source, token.start + 1, token.end - 1), chars_from_ascii("use strict")))
            continue;
        if (!function->has_simple_parameters)
            FAIL_AT(p, &token, "Illegal 'use strict' directive in function with non-simple parameter list");
        if (flawed.flaw) lexer_reject_flaw(&p->lexer, &flawed);
        function->context |= EVAL_STRICT;
        function->outline->traits.context |= EVAL_STRICT;
    }
}

/* Stops at `closer`. */
void parse_function_body(Parser *p, TokenKind closer) {
    NodeList list = {0};
    bool forbids_in = p->forbids_in;
    CoverError cover_error = p->cover_error;
    p->forbids_in = false;
    p->cover_error.message = NULL;
    parse_directives(p, &list);
    check_parameters(p);
    parse_statement_list(p, &list, closer);
    p->forbids_in = forbids_in;
    p->cover_error = cover_error;
    p->function->body = list.first;
}

static void parse_braced_body(Parser *p) {
    p->function->body_start = here(p);
    expect(p, TOKEN_LEFT_BRACE);
    parse_function_body(p, TOKEN_RIGHT_BRACE);
    advance(p);
}

/* The result is valid only for the outermost function. */
static Function *finish_function(Parser *p) {
    Function *function = p->function;
    function->outline->end = function->outline->traits.body_end = p->lexer.previous_end;
    function_close(p);
    return function;
}

static void check_accessor_parameters(Parser *p, PropertyKind kind) {
    const Function *function = p->function;
    const Node *first = function->parameters;
    const char *message = NULL;
    if (kind == PROPERTY_GETTER && first)
        message = "Getter must not have any formal parameters.";
    else if (kind == PROPERTY_SETTER && (!first || first->next))
        message = "Setter must have exactly one formal parameter.";
    else if (kind == PROPERTY_SETTER && first->kind == NODE_SPREAD)
        message = "Setter function argument must not be a rest parameter";
    if (message) session_fail(p->session, function->outline->parameters_start, p->lexer.previous_end, "%s", message);
}

Function *parse_function_text(Parser *p, Outline *outline, PropertyKind property_kind) {
    if (p->is_parsing_again && p->function) {
        skip_function(p, outline);
        return NULL;
    }
    outline->parameters_start = here(p);
    Function *function = function_open(p, outline);
    parse_parameters(p, true);
    function->parameters_end = p->lexer.previous_end - 1;
    check_accessor_parameters(p, property_kind);
    parse_braced_body(p);
    return finish_function(p);
}

Function *parse_arrow_text(Parser *p, Outline *outline) {
    const Function *outer = p->function;
    outline->parameters_start = here(p);
    bool has_parentheses = at(p, TOKEN_LEFT_PAREN);
    if (!has_parentheses && !token_is_identifier(current(p))) FAIL(p, "Malformed arrow function parameter list");
    Function *function = function_open(p, outline);
    if (outer) {
        function->yield_is_operator = outer->yield_is_operator;
        function->await_is_operator |= outer->await_is_operator;
        function->await_is_reserved = outer->await_is_reserved;
    }
    parse_parameters(p, has_parentheses);
    if (!at(p, TOKEN_ARROW))
        session_fail(p->session, outline->start, p->lexer.token.end, "Malformed arrow function parameter list");
    if (p->lexer.token.follows_newline) parser_fail_unexpected(p);
    advance(p);
    function->yield_is_operator = function->await_is_reserved = false;
    function->await_is_operator = outline->is_async;
    if (at(p, TOKEN_LEFT_BRACE)) {
        parse_braced_body(p);
    } else {
        check_parameters(p);
        function->has_expression_body = true;
        function->body_start = here(p);
        function->body = node_new(p, NODE_RETURN, here(p));
        function->body->operand = parse_assignment(p);
    }
    return finish_function(p);
}

/* The forms that functions take */

static Node *function_node(Parser *p, NodeKind kind, Outline *outline) {
    Node *node = node_new(p, kind, outline->start);
    node->function.outline = outline;
    return node;
}

Node *parse_arrow(Parser *p) {
    Outline *outline = outline_next(p, FUNCTION_ARROW, here(p));
    Node *node = function_node(p, NODE_FUNCTION, outline);
    node->is_anonymous = true;
    if (p->is_parsing_again) {
        skip_function(p, outline);
        return node_finish(p, node);
    }
    if (at(p, TOKEN_ASYNC)) {
        Token next = lexer_peek(&p->lexer);
        outline->is_async = next.kind != TOKEN_ARROW && !next.follows_newline;
        if (outline->is_async) advance(p);
    }
    outline->traits.allows_in = !p->forbids_in;
    parse_arrow_text(p, outline);
    return node_finish(p, node);
}

static Outline *parse_function_keywords(Parser *p) {
    Outline *outline = outline_next(p, FUNCTION_NORMAL, here(p));
    outline->is_async = eat(p, TOKEN_ASYNC);
    expect(p, TOKEN_FUNCTION);
    outline->is_generator = eat(p, TOKEN_STAR);
    return outline;
}

static void parse_named_function_text(Parser *p, Outline *outline, const Node *name) {
    parse_function_text(p, outline, PROPERTY_VALUE);
    if (name && (outline->traits.context & EVAL_STRICT)) binding_name_check_strict(p, name->name.word, name->start);
}

Node *parse_function_expression(Parser *p) {
    Outline *outline = parse_function_keywords(p);
    Node *node = function_node(p, NODE_FUNCTION, outline), *name = NULL;
    node->is_anonymous = at(p, TOKEN_LEFT_PAREN);
    if (!node->is_anonymous) {
        /* The name is read by the rules of the function that it names. */
        Function *outer = p->function;
        Function *rules = TREE_NEW(p->session, Function);
        rules->context = outline->traits.context;
        rules->yield_is_operator = outline->is_generator;
        rules->await_is_operator = outline->is_async;
        p->function = rules;
        name = parse_binding_identifier(p);
        p->function = outer;
        outline->name = name->name.word;
        outline->traits.binds_own_name = true;
    }
    parse_named_function_text(p, outline, name);
    return node_finish(p, node);
}

Node *parse_function_declaration(Parser *p, Word *default_name) {
    Outline *outline = parse_function_keywords(p);
    Node *node = function_node(p, NODE_FUNCTION_DECLARATION, outline);
    bool is_anonymous = at(p, TOKEN_LEFT_PAREN);
    if (is_anonymous && !default_name) FAIL(p, "Function statements require a function name");
    Node *name = is_anonymous ? identifier_new(p, default_name, node->start) : parse_binding_identifier(p);
    outline->name = is_anonymous ? word_from_ascii(p->session, "default") : name->name.word;
    block_declare_function(p, name, node);
    parse_named_function_text(p, outline, name);
    return node_finish(p, node);
}

void parse_method(Parser *p, Node *property, FunctionKind kind, MethodModifiers modifiers) {
    Outline *outline = outline_next(p, kind, property->start);
    PropertyKind property_kind = property->property.kind;
    outline->is_async = modifiers.is_async;
    outline->is_generator = modifiers.is_generator;
    outline->has_computed_name = property->property.is_computed;
    if (!outline->has_computed_name && !p->is_parsing_again) {
        outline->name = property->property.key->word;
        if (property_kind != PROPERTY_METHOD)
            outline->name =
                word_with_prefix(p->session, property_kind == PROPERTY_GETTER ? "get " : "set ", outline->name);
    }
    Node *node = function_node(p, NODE_FUNCTION, outline);
    parse_function_text(p, outline, property_kind);
    property->property.value = node_finish(p, node);
}
