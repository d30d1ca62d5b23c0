/* parse_class.c: classes.
 *
 * A class's instance fields form one function, and its static fields and blocks another. Such an initializer has no
 * text of its own, only a list of pieces. It reaches computed keys and the brand through pseudo-variables. */
#include "syntax/parser.h"

#include <stdio.h>

/* The progress of one of a class's two initializers. */
typedef struct InitializerState {
    Outline **outline;
    uint32_t piece_count, key_count;
    bool is_static;
} InitializerState;

typedef struct ClassState {
    Class *class;
    InitializerState instances, statics;
} ClassState;

static Word *brand_word(Parser *p) { return word_from_ascii(p->session, "<brand>"); }

static Word *key_word(Parser *p, bool is_static, uint32_t index) {
    char text[32];
    snprintf(text, sizeof text, "<%skey %u>", is_static ? "static " : "", index);
    return word_intern_copy(p->session, chars_from_ascii(text));
}

static Outline *need_initializer(Parser *p, InitializerState *state, uint32_t start) {
    if (*state->outline) return *state->outline;
    Outline *outline = *state->outline = outline_next(p, FUNCTION_INITIALIZER, start);
    if (p->is_parsing_again) {
        outline_replay(p, outline);
    } else {
        outline->end = outline->parameters_start = outline->traits.body_end = start;
        outline->traits.is_static = state->is_static;
        outline->name =
            word_from_ascii(p->session, state->is_static ? "<static_initializer>" : "<instance_members_initializer>");
    }
    return outline;
}

/* Pieces, inside their initializer */

static Node *parse_static_block(Parser *p) {
    Function *function = p->function;
    Node *node = node_new(p, NODE_BLOCK, here(p));
    NodeList list = {0};
    bool forbids_in = p->forbids_in;
    CoverError cover_error = p->cover_error;
    p->forbids_in = false;
    p->cover_error.message = NULL;
    function->await_is_reserved = true;
    function->var_block = node->scoped.block = block_open(p, SCOPE_BLOCK);
    advance(p);
    parse_statement_list(p, &list, TOKEN_RIGHT_BRACE);
    block_close(p);
    advance(p);
    function->var_block = function->body_block;
    function->await_is_reserved = false;
    p->forbids_in = forbids_in;
    p->cover_error = cover_error;
    node->scoped.body = list.first;
    return node_finish(p, node);
}

static Node *parse_field_value(Parser *p, const Node *property) {
    if (!eat(p, TOKEN_ASSIGN)) return NULL;
    Node *value = parse_nested_assignment(p);
    function_infer_from_key(value, property);
    return value;
}

Function *parse_initializer_again(Parser *p, Outline *outline) {
    Function *function = function_open(p, outline);
    NodeList list = {0};
    uint32_t key_count = 0;
    reference_new(p, p->this_word, outline->start);
    if (outline->traits.adds_brand) function->brand = reference_new(p, brand_word(p), outline->start);
    for (uint32_t i = 0; i < outline->pieces.count; i++) {
        lexer_seek(&p->lexer, outline->pieces.items[i].start);
        if (at(p, TOKEN_LEFT_BRACE)) {
            node_list_add(&list, parse_static_block(p));
            continue;
        }
        Node *field = node_new(p, NODE_PROPERTY, here(p));
        if (!eat(p, TOKEN_RIGHT_BRACKET))
            parse_property_key(p, field, true);
        else
            field->property.is_computed = true;
        if (field->property.is_computed)
            field->property.key = reference_new(p, key_word(p, outline->traits.is_static, key_count++), field->start);
        else if (field->property.key->kind == NODE_IDENTIFIER)
            field->property.key = reference_new(p, field->property.key->word, field->start);
        field->property.kind = PROPERTY_FIELD;
        field->property.value = parse_field_value(p, field);
        node_list_add(&list, node_finish(p, field));
    }
    function->body = list.first;
    function_close(p);
    return function;
}

/* Pieces, as their class meets them. `field` is NULL for a static block. `key_name` is what the piece must capture. */
static void parse_piece(Parser *p, InitializerState *state, Outline *outline, const Node *field, Word *key_name) {
    if (p->is_parsing_again) {
        lexer_seek(&p->lexer, outline->pieces.items[state->piece_count++].end);
        return;
    }
    uint32_t start = here(p);
    if (field) {
        bool has_brackets = field->property.key->start != field->offset;
        start = has_brackets ? p->lexer.previous_end - 1 : field->offset;
    }
    function_open(p, outline);
    if (key_name) reference_new(p, key_name, start);
    if (field)
        parse_field_value(p, field);
    else
        parse_static_block(p);
    function_close(p);
    outline->end = outline->traits.body_end = p->lexer.previous_end;
    STACK_PUSH(p->session, &outline->pieces, (Piece){start, outline->end});
}

/* Elements */

static void declare_private_name(Parser *p, Node *element) {
    Node *key = element->property.key;
    Word *name = key->word;
    if (chars_equal(name->text, chars_from_ascii("#constructor")))
        FAIL_AT(p, key, "Classes may not have a field named '#constructor'");
    Variable *variable = name->variable;
    if (!variable || variable->block != p->block) {
        variable = block_add_variable(p, p->block, name, BINDING_PSEUDO, key->start);
        variable->element = element;
    } else {
        const Node *other = variable->element;
        PropertyKind kind = element->property.kind;
        PropertyKind counterpart = kind == PROPERTY_GETTER ? PROPERTY_SETTER : PROPERTY_GETTER;
        if (!other || (kind != PROPERTY_GETTER && kind != PROPERTY_SETTER) || other->property.kind != counterpart ||
            other->property.is_static != element->property.is_static)
            FAIL_AT(p, key, "Identifier '%s' has already been declared", quote(p, name));
        variable->element = NULL;
    }
    key->name.variable = variable;
    key->name.next_write = UINT32_MAX;
}

static void parse_field(Parser *p, ClassState *state, Node *element) {
    InitializerState *initializer = element->property.is_static ? &state->statics : &state->instances;
    const Node *key = element->property.key;
    Word *key_name = NULL;
    if (element->property.is_computed) {
        key_name = key_word(p, initializer->is_static, initializer->key_count++);
        element->property.value = identifier_new(p, key_name, key->start);
        element->property.value->name.variable = block_add_variable(p, p->block, key_name, BINDING_PSEUDO, key->start);
    } else if (key->kind == NODE_IDENTIFIER) {
        key_name = key->name.word;
    }
    parse_piece(p, initializer, need_initializer(p, initializer, element->start), element, key_name);
    expect_semicolon(p);
}

static void note_private_method(Parser *p, ClassState *state, const Node *element) {
    Class *class = state->class;
    if (element->property.is_static) {
        class->has_static_brand = true;
    } else if (!class->brand) {
        class->brand = block_add_variable(p, p->block, brand_word(p), BINDING_PSEUDO, element->start);
        class->brand->is_captured = true;
        need_initializer(p, &state->instances, element->start)->traits.adds_brand = true;
    }
}

static void parse_constructor(Parser *p, Class *class, Node *element, MethodModifiers modifiers) {
    const Node *key = element->property.key;
    if (element->property.kind != PROPERTY_METHOD) FAIL_AT(p, key, "Class constructor may not be an accessor");
    if (modifiers.is_async) FAIL_AT(p, key, "Class constructor may not be an async method");
    if (modifiers.is_generator) FAIL_AT(p, key, "Class constructor may not be a generator");
    if (class->constructor) FAIL_AT(p, key, "A class may only have one constructor");
    parse_method(p, element, class->heritage ? FUNCTION_DERIVED_CONSTRUCTOR : FUNCTION_BASE_CONSTRUCTOR, modifiers);
    class->constructor = element->property.value->function.outline;
}

static bool eat_static_modifier(Parser *p) {
    if (!at(p, TOKEN_STATIC)) return false;
    TokenKind next = lexer_peek(&p->lexer).kind;
    if (next == TOKEN_LEFT_PAREN || next == TOKEN_ASSIGN || next == TOKEN_SEMICOLON || next == TOKEN_RIGHT_BRACE)
        return false;
    advance(p);
    return true;
}

/* NULL for the constructor and for a static block. */
static Node *parse_class_element(Parser *p, ClassState *state) {
    bool is_static = eat_static_modifier(p);
    if (is_static && at(p, TOKEN_LEFT_BRACE)) {
        parse_piece(p, &state->statics, need_initializer(p, &state->statics, here(p)), NULL, NULL);
        return NULL;
    }
    MethodModifiers modifiers;
    Node *element = parse_property_head(p, &modifiers, true);
    element->property.is_static = is_static;
    if (element->property.kind == PROPERTY_VALUE) element->property.kind = PROPERTY_FIELD;
    const Node *key = element->property.key;
    TokenKind keyword = element->property.is_computed ? TOKEN_IDENTIFIER : key->word->keyword;
    bool is_private = !element->property.is_computed && key->kind == NODE_IDENTIFIER;
    if (is_private) declare_private_name(p, element);
    if (is_static && keyword == TOKEN_PROTOTYPE)
        FAIL_AT(p, key, "Classes may not have a static property named 'prototype'");
    if (element->property.kind == PROPERTY_FIELD) {
        if (keyword == TOKEN_CONSTRUCTOR) FAIL_AT(p, key, "Classes may not have a field named 'constructor'");
        parse_field(p, state, element);
    } else if (keyword == TOKEN_CONSTRUCTOR && !is_static) {
        parse_constructor(p, state->class, element, modifiers);
        return NULL;
    } else {
        if (is_private) note_private_method(p, state, element);
        parse_method(p, element, FUNCTION_METHOD, modifiers);
    }
    return node_finish(p, element);
}

static void parse_class_body(Parser *p, Class *class) {
    ClassState state = {
        class, {.outline = &class->initializer}, {.outline = &class->static_initializer, .is_static = true}};
    NodeList elements = {0};
    expect(p, TOKEN_LEFT_BRACE);
    while (!eat(p, TOKEN_RIGHT_BRACE)) {
        Node *element = eat(p, TOKEN_SEMICOLON) ? NULL : parse_class_element(p, &state);
        if (element) node_list_add(&elements, element);
    }
    class->elements = elements.first;
}

static void finish_constructor(Parser *p, const Node *node, Word *name) {
    Class *class = node->class;
    if (!class->constructor) {
        class->constructor =
            outline_next(p, class->heritage ? FUNCTION_DERIVED_CONSTRUCTOR : FUNCTION_BASE_CONSTRUCTOR, node->start);
        class->constructor->traits.is_default_constructor = true;
        class->constructor->parameters_start = node->start;
        class->constructor->traits.body_end = node->end;
    }
    class->constructor->name = name;
    class->constructor->start = node->start;
    class->constructor->end = node->end;
    class->constructor->traits.has_fields = class->initializer != NULL;
}

/* `*name` becomes its NODE_IDENTIFIER, or NULL. */
static Node *parse_class(Parser *p, Node **name) {
    session_check_stack(p->session);
    Node *node = node_new(p, NODE_CLASS, here(p));
    Class *class = node->class = TREE_NEW(p->session, Class);
    EvalContext context = p->function->context;
    p->function->context |= EVAL_STRICT;
    advance(p);
    node->is_anonymous = at(p, TOKEN_LEFT_BRACE) || at(p, TOKEN_EXTENDS);
    *name = node->is_anonymous ? NULL : parse_binding_identifier(p);
    class->block = class->body_block = block_open(p, SCOPE_BLOCK);
    if (*name) class->binding = block_add_variable(p, class->block, (*name)->name.word, BINDING_CONST, (*name)->start);
    if (eat(p, TOKEN_EXTENDS)) {
        CoverError outer = p->cover_error;
        p->cover_error.message = NULL;
        class->heritage = parse_left_hand_side(p);
        cover_error_report(p);
        p->cover_error = outer;
        class->body_block = block_open(p, SCOPE_BLOCK);
    }
    parse_class_body(p, class);
    finish_constructor(p, node_finish(p, node), *name ? (*name)->name.word : NULL);
    if (class->binding) class->binding->ready_start = node->end;
    if (class->heritage) block_close(p);
    block_close(p);
    p->function->context = context;
    return node;
}

Node *parse_class_expression(Parser *p) {
    Node *name;
    return parse_class(p, &name);
}

Node *parse_class_declaration(Parser *p, Word *default_name) {
    Token next = lexer_peek(&p->lexer);
    if (!default_name && (next.kind == TOKEN_LEFT_BRACE || next.kind == TOKEN_EXTENDS)) {
        advance(p);
        parser_fail_unexpected(p);
    }
    Node *name, *class = parse_class(p, &name);
    if (!name) {
        name = identifier_new(p, default_name, class->start);
        function_infer_name(class, word_from_ascii(p->session, "default"));
    }
    block_declare(p, name, BINDING_LET)->ready_start = class->end;
    Node *node = node_pair(p, NODE_CLASS_DECLARATION, name, class);
    node->start = node->offset = class->start;
    return node;
}
