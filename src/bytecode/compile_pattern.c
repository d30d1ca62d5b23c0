/* compile_pattern.c: destructuring, defaults and variable declarations. */
#include "bytecode/compiler.h"

/* An element of a pattern, between the evaluation of its target and the arrival of its value. */
typedef struct Element {
    const Node *target_node, *fallback;
    Target target; /* unless it is a pattern */
    bool initializes;
} Element;

static Element element_prepare(Compiler *c, const Node *node, bool initializes) {
    bool has_default = node->kind == NODE_ASSIGN;
    Element element = {.target_node = has_default ? node->left : node,
                       .fallback = has_default ? node->right : NULL,
                       .initializes = initializes};
    if (!node_is_pattern(element.target_node))
        element.target = target_prepare(c, element.target_node, node->end, initializes);
    return element;
}

/* Where to put the value. A variable that is only now initialised can take it directly, as nothing can see it yet. */
static Reg element_register(Compiler *c, const Element *element) {
    return element->initializes && !node_is_pattern(element->target_node)
               ? target_value_register(c, &element->target, NO_REG)
               : register_new(c);
}

static void compile_array_pattern(Compiler *c, const Node *pattern, Reg value, bool initializes, const Node *subject);
static void compile_object_pattern(Compiler *c, const Node *pattern, Reg value, bool initializes, const Node *subject);

static void element_finish(Compiler *c, const Element *element, Reg value, const Node *subject) {
    session_check_stack(c->session);
    const Node *node = element->target_node;
    if (element->fallback) {
        Label present = label_new(c);
        EMIT(c, JUMP_NOT_UNDEFINED, value, present);
        compile_into(c, element->fallback, value);
        label_bind(c, present);
    }
    if (node->kind == NODE_ARRAY)
        compile_array_pattern(c, node, value, element->initializes, subject);
    else if (node->kind == NODE_OBJECT)
        compile_object_pattern(c, node, value, element->initializes, subject);
    else
        target_store(c, &element->target, value, node->offset);
}

void compile_binding(Compiler *c, const Node *node, Reg value, bool initializes, const Node *subject) {
    Reg mark = c->next_register;
    Element element = element_prepare(c, node, initializes);
    element_finish(c, &element, value, subject);
    c->next_register = mark;
}

/* Steps the iterator for an element, or to its end for a rest element. Returns the register of the value. */
static NOINLINE Reg emit_element_step(Compiler *c, const Node *item, Element *element, Reg iterator, bool initializes) {
    *element = element_prepare(c, item->kind == NODE_SPREAD ? item->operand : item, initializes);
    Reg value = element_register(c, element);
    Label done = label_new(c);
    position_set(c, item->start);
    if (item->kind == NODE_SPREAD) {
        Reg next = register_new(c);
        EMIT(c, NEW_ARRAY, value, 0);
        Label again = label_here(c);
        EMIT(c, ITER_STEP, next, iterator, done);
        EMIT(c, ARRAY_APPEND, value, next);
        emit_jump(c, again);
    } else {
        EMIT(c, LOAD_UNDEFINED, value);
        EMIT(c, ITER_STEP, value, iterator, done);
    }
    label_bind(c, done);
    return value;
}

static void compile_array_element(Compiler *c, const Node *item, Reg iterator, bool initializes) {
    Reg mark = c->next_register;
    Element element;
    element_finish(c, &element, emit_element_step(c, item, &element, iterator, initializes), NULL);
    c->next_register = mark;
}

/* Whether only the iterator itself can throw, which leaves it done. */
static bool binds_only_names(const Node *pattern, bool initializes) {
    for (const Node *item = pattern->list.first; item; item = item->next) {
        const Node *target = item->kind == NODE_SPREAD ? item->operand : item;
        if (item->kind != NODE_ELISION && !(initializes && target->kind == NODE_IDENTIFIER)) return false;
    }
    return true;
}

static void compile_array_pattern(Compiler *c, const Node *pattern, Reg value, bool initializes, const Node *subject) {
    position_set(c, pattern->start);
    Reg iterator = emit_iterator_open(c, value, ITERATE_OPAQUE, subject);
    bool is_protected = !binds_only_names(pattern, initializes);
    Control *cleanup = is_protected ? TREE_NEW(c->session, Control) : NULL; /* off the stack, since patterns nest */
    if (is_protected) cleanup_begin(c, cleanup);
    for (const Node *item = pattern->list.first; item; item = item->next) {
        if (item->kind == NODE_ELISION)
            EMIT(c, ITER_SKIP, iterator);
        else
            compile_array_element(c, item, iterator, initializes);
    }
    if (is_protected) {
        Label close = label_new(c);
        iterator_cleanup_end(c, cleanup, iterator, false, close);
        label_bind(c, close);
    }
    EMIT(c, ITER_CLOSE, iterator);
}

/* Returns the register of its key, which stays allocated, if it `keeps_key`. */
static Reg compile_pattern_property(Compiler *c, const Node *property, Reg object, bool initializes, bool keeps_key,
                                    const Node *subject) {
    const Node *key_node = property->property.key;
    bool is_named = !property->property.is_computed && !word_is_array_index(key_node->word);
    Reg mark = c->next_register, key = is_named && !keeps_key ? NO_REG : compile_to_new(c, key_node);
    if (property->property.is_computed) EMIT(c, TO_KEY, key, key);
    Element element = element_prepare(c, property->property.value, initializes);
    Reg value = element_register(c, &element);
    position_set_subject(c, property->start, subject);
    if (is_named)
        emit_get_named(c, value, object, key_node->word, NULL, false);
    else
        EMIT(c, GET_KEYED, value, object, key);
    element_finish(c, &element, value, NULL);
    c->next_register = mark + keeps_key;
    return key;
}

static void compile_object_pattern(Compiler *c, const Node *pattern, Reg object, bool initializes,
                                   const Node *subject) {
    const Node *rest = pattern->list.first;
    while (rest && rest->kind != NODE_SPREAD) rest = rest->next;
    Reg *keys = TREE_ARRAY(c->session, Reg, rest ? pattern->list.count : 0);
    uint32_t key_count = 0;
    position_set_subject(c, pattern->start, subject);
    EMIT(c, CHECK_DESTRUCTURABLE, object);
    for (const Node *property = pattern->list.first; property != rest; property = property->next) {
        Reg key = compile_pattern_property(c, property, object, initializes, rest != NULL, subject);
        if (rest) keys[key_count++] = key;
    }
    if (!rest) return;
    Element element = element_prepare(c, rest->operand, initializes);
    Reg value = element_register(c, &element);
    position_set(c, rest->start);
    EMIT(c, NEW_OBJECT, value, 0);
    EMIT(c, COPY_PROPERTIES, value, object, key_count);
    emit_registers(c, keys, key_count);
    element_finish(c, &element, value, NULL);
}

/* Declarations */

void emit_add_disposable(Compiler *c, const Node *declaration, Reg value) {
    if (declaration->op == TOKEN_USING) EMIT(c, ADD_DISPOSABLE, c->disposer, value, declaration->is_await);
}

static void compile_declarator(Compiler *c, const Node *declaration, const Node *declarator) {
    const Node *left = declarator->left, *right = declarator->right;
    bool initializes = declaration->op != TOKEN_VAR;
    if (right)
        position_mark_expression(c, right);
    else if (initializes)
        position_mark(c, left->start, MARK_STEP);
    else
        return;
    if (node_is_pattern(left)) {
        /* A var pattern may assign to the very variable that it takes apart. */
        bool is_stable =
            initializes && right->kind == NODE_IDENTIFIER && right->name.variable && !right->name.variable->is_assigned;
        compile_binding(c, left, is_stable ? compile_value(c, right, NO_REG) : compile_to_new(c, right), initializes,
                        right);
        return;
    }
    Target target = target_prepare(c, left, declarator->end, initializes);
    Reg value = target_value_register(c, &target, NO_REG), variable_top = c->variable_top;
    /* Nothing can see the newest variable before it is initialised, so it may serve as scratch. */
    if (initializes && value + 1 == variable_top) c->variable_top = value;
    if (right)
        compile_into(c, right, value);
    else
        EMIT(c, LOAD_UNDEFINED, value);
    c->variable_top = variable_top;
    emit_add_disposable(c, declaration, value);
    target_store(c, &target, value, left->start);
}

void compile_declaration(Compiler *c, const Node *node) {
    Reg mark = c->next_register;
    for (const Node *declarator = node->list.first; declarator; declarator = declarator->next) {
        compile_declarator(c, node, declarator);
        c->next_register = mark;
    }
}
