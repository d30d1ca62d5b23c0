/* compile_access.c: reading, assigning, updating and deleting variables and properties. */
#include "bytecode/compiler.h"

/* The key of `a.b` or `a["b"]` if an inline cache can hold it, otherwise NULL. */
static Word *cacheable_key(const Node *member) {
    if (member->kind == NODE_MEMBER) return member->right->word;
    bool is_name =
        member->kind == NODE_INDEX && member->right->kind == NODE_STRING && !word_is_array_index(member->right->word);
    return is_name ? member->right->word : NULL;
}

void emit_get_named(Compiler *c, Reg dst, Reg object, Word *key, const Node *object_node, bool is_callee) {
    Opcode opcode = is_callee                                            ? OP_GET_METHOD
                    : chars_equal(key->text, chars_from_ascii("length")) ? OP_GET_LENGTH
                                                                         : OP_GET_NAMED;
    EMIT_OP(c, opcode, dst, object,
            object_node ? cache_shared(c, opcode, key, object_node) : cache_new(c, constant_string(c, key)));
}

/* Targets */

static Target prepare_super(Compiler *c, const Node *node, uint32_t limit) {
    Target target = {.node = node};
    target.receiver = compile_operand(c, node->super.this, limit, NO_REG);
    target.key = compile_operand(c, node->super.operand, limit, NO_REG);
    target.object = register_new(c);
    EMIT(c, SUPER_BASE, target.object, compile_value(c, node->super.callee, target.object));
    return target;
}

static bool is_small_index(const Node *key, int32_t *index) {
    return node_is_int32(key, index) && *index >= 0 && *index <= UINT16_MAX;
}

/* Leaves the key as NO_REG if it is cacheable, or is a small index that is only read. */
static Target prepare_member(Compiler *c, const Node *node, uint32_t limit, Reg hint, bool is_only_read) {
    if (node->kind == NODE_SUPER_MEMBER) return prepare_super(c, node, limit);
    Target target = {.node = node, .key = NO_REG};
    target.receiver = target.object = compile_operand(c, node->left, limit, hint);
    if (node->is_optional) EMIT(c, JUMP_NULLISH, target.object, c->chain_exit);
    int32_t index;
    if (!cacheable_key(node) && !(is_only_read && is_small_index(node->right, &index)))
        target.key = compile_operand(c, node->right, limit, target.object == hint ? NO_REG : hint);
    return target;
}

Target target_prepare(Compiler *c, const Node *node, uint32_t limit, bool initializes) {
    Target target = {.node = node, .initializes = initializes};
    if (initializes) return target;
    if (node->kind == NODE_CALL) {
        compile_effect(c, node);
        EMIT(c, THROW_ERROR, THROWN_INVALID_TARGET);
    } else if (node->kind != NODE_IDENTIFIER) {
        target = prepare_member(c, node, limit, NO_REG, false);
    } else if ((target.place = place_of(c, node)).where == PLACE_DYNAMIC) {
        target.object = register_new(c);
        position_set(c, node->start);
        EMIT(c, FIND_NAME, target.object, constant_string(c, node->name.word));
    }
    return target;
}

static bool is_plain_register(const Target *target) {
    return target->node->kind == NODE_IDENTIFIER && !target->initializes && place_is_plain_register(target->place) &&
           place_is_writable(target->place);
}

Reg target_value_register(Compiler *c, const Target *target, Reg hint) {
    if (target->initializes) return variable_initial_register(c, target->node->name.variable);
    return is_plain_register(target) ? target->place.index : register_scratch(c, hint);
}

static void target_load(Compiler *c, const Target *target, Reg dst, bool is_callee) {
    const Node *node = target->node;
    position_set(c, node->offset);
    switch (node->kind) {
    case NODE_IDENTIFIER:
        if (target->place.where != PLACE_DYNAMIC) {
            place_load(c, target->place, node->name.word, dst);
            break;
        }
        emit_strictness(c);
        EMIT(c, GET_FOUND, dst, target->object, constant_string(c, node->name.word));
        break;
    case NODE_CALL: EMIT(c, LOAD_UNDEFINED, dst); break;
    case NODE_SUPER_MEMBER: EMIT(c, GET_SUPER, dst, target->object, target->key, target->receiver); break;
    case NODE_PRIVATE_MEMBER: EMIT(c, GET_PRIVATE, dst, target->object, target->key, cache_new(c, NO_CONSTANT)); break;
    default:
        if (target->key != NO_REG)
            EMIT(c, GET_KEYED, dst, target->object, target->key);
        else if (node->right->kind == NODE_NUMBER)
            EMIT(c, GET_INDEX, dst, target->object, (uint32_t)node->right->number);
        else
            emit_get_named(c, dst, target->object, node->right->word, node->left, is_callee);
    }
}

static void store_variable(Compiler *c, const Target *target, Reg value) {
    Place place = target->place;
    Word *name = target->node->name.word;
    if (place.where >= PLACE_GLOBAL) {
        emit_strictness(c);
        if (place.where == PLACE_GLOBAL)
            EMIT(c, SET_GLOBAL, cache_shared(c, OP_SET_GLOBAL, name, NULL), value);
        else
            EMIT(c, SET_FOUND, target->object, constant_string(c, name), value);
        return;
    }
    if (place.needs_check) place_load(c, place, name, place.where == PLACE_REGISTER ? NO_REG : register_new(c));
    if (place_is_writable(place))
        place_write(c, place, value);
    else if (place.kind != BINDING_CALLEE || c->is_strict)
        EMIT(c, THROW_ERROR, THROWN_CONST_ASSIGNMENT);
}

void target_store(Compiler *c, const Target *target, Reg value, uint32_t offset) {
    const Node *node = target->node;
    if (target->initializes) {
        variable_initialize(c, node->name.variable, value);
        return;
    }
    if (!is_plain_register(target)) position_set(c, offset);
    switch (node->kind) {
    case NODE_IDENTIFIER: store_variable(c, target, value); break;
    case NODE_CALL: break;
    case NODE_PRIVATE_MEMBER:
        EMIT(c, SET_PRIVATE, target->object, target->key, value, cache_new(c, NO_CONSTANT));
        break;
    default:
        emit_strictness(c);
        if (node->kind == NODE_SUPER_MEMBER)
            EMIT(c, SET_SUPER, target->object, target->key, value, target->receiver);
        else if (target->key != NO_REG)
            EMIT(c, SET_KEYED, target->object, target->key, value);
        else
            EMIT(c, SET_NAMED, target->object, cache_new(c, constant_string(c, node->right->word)), value);
    }
}

Reg compile_member(Compiler *c, const Node *node, Reg *value, uint32_t limit, Reg hint, bool is_callee) {
    Target target = prepare_member(c, node, limit, hint, true);
    if (*value == NO_REG) *value = hint != NO_REG && hint != target.receiver ? hint : register_new(c);
    target_load(c, &target, *value, is_callee);
    return target.receiver;
}

/* Assignments */

/* A target that is read and then written converts its key only once. */
static Target prepare_for_update(Compiler *c, const Node *node, uint32_t limit) {
    Reg first_new = c->next_register;
    Target target = target_prepare(c, node, limit, false);
    const Node *key = node->kind == NODE_INDEX          ? node->right
                      : node->kind == NODE_SUPER_MEMBER ? node->super.operand
                                                        : NULL;
    if (key && key->kind != NODE_NUMBER && key->kind != NODE_STRING) {
        Reg converted = target.key >= first_new ? target.key : register_new(c);
        position_set(c, node->offset);
        EMIT(c, TO_KEY_OF, converted, target.object, target.key);
        target.key = converted;
    }
    return target;
}

static NOINLINE void compile_simple_assignment(Compiler *c, const Node *node, Reg dst) {
    Target target = target_prepare(c, node->left, node->end, false);
    Reg value = is_plain_register(&target) ? target.place.index : NO_REG;
    if (value != NO_REG)
        compile_into(c, node->right, value);
    else
        value = compile_value(c, node->right, scratch_hint(c, dst));
    target_store(c, &target, value, node->offset);
    emit_move(c, dst, value);
}

static NOINLINE void compile_logical_assignment(Compiler *c, const Node *node, Reg dst) {
    Target target = prepare_for_update(c, node->left, node->end);
    Reg value = target_value_register(c, &target, dst);
    Label done = label_new(c);
    target_load(c, &target, value, false);
    EMIT_OP(c, short_circuit_jump(token_without_assignment(node->op)), value, done);
    compile_into(c, node->right, value);
    target_store(c, &target, value, node->offset);
    label_bind(c, done);
    emit_move(c, dst, value);
}

static NOINLINE void compile_compound_assignment(Compiler *c, const Node *node, Reg dst) {
    Target target = prepare_for_update(c, node->left, node->end);
    Reg value = target_value_register(c, &target, dst), old = value;
    if (is_plain_register(&target))
        old = compile_operand(c, node->left, node->end, NO_REG);
    else
        target_load(c, &target, value, false);
    compile_operation(c, token_without_assignment(node->op), node->offset, value, old, node->right);
    target_store(c, &target, value, node->offset);
    emit_move(c, dst, value);
}

void compile_assignment(Compiler *c, const Node *node, Reg dst) {
    if (node_is_pattern(node->left)) {
        Reg value = register_scratch(c, dst);
        compile_into(c, node->right, value);
        compile_binding(c, node->left, value, false, node->right);
        emit_move(c, dst, value);
    } else if (node->op == TOKEN_ASSIGN) {
        compile_simple_assignment(c, node, dst);
    } else if (token_is_logical(token_without_assignment(node->op))) {
        compile_logical_assignment(c, node, dst);
    } else {
        compile_compound_assignment(c, node, dst);
    }
}

void compile_update(Compiler *c, const Node *node, Reg dst) {
    bool increments = node->op == TOKEN_INCREMENT, keeps_old = !node->is_prefix && dst != NO_REG;
    Target target = prepare_for_update(c, node->operand, node->end);
    Reg value = target_value_register(c, &target, keeps_old ? NO_REG : dst), result = value;
    target_load(c, &target, value, false);
    if (keeps_old) result = is_plain_register(&target) && dst != value ? dst : register_scratch(c, dst);
    if (keeps_old)
        EMIT_OP(c, increments ? OP_POST_INC : OP_POST_DEC, result, value);
    else
        EMIT_OP(c, increments ? OP_INC : OP_DEC, value, value);
    target_store(c, &target, value, node->start);
    emit_move(c, dst, result);
}

/* delete */

static void compile_delete_chain(Compiler *c, const Node *chain, Reg dst) {
    Label outer = c->chain_exit, nullish = c->chain_exit = label_new(c), done = label_new(c);
    compile_delete(c, chain->operand, dst);
    c->chain_exit = outer;
    emit_jump(c, done);
    label_bind(c, nullish);
    EMIT(c, LOAD_TRUE, dst);
    label_bind(c, done);
}

void compile_delete(Compiler *c, const Node *operand, Reg dst) {
    if (operand->kind == NODE_CHAIN) {
        compile_delete_chain(c, operand, dst);
    } else if (operand->kind == NODE_MEMBER || operand->kind == NODE_INDEX) {
        Reg object = compile_operand(c, operand->left, operand->end, scratch_hint(c, dst));
        if (operand->is_optional) EMIT(c, JUMP_NULLISH, object, c->chain_exit);
        Reg key = compile_value(c, operand->right, NO_REG);
        position_set(c, operand->offset);
        emit_strictness(c);
        EMIT(c, DELETE, dst, object, key);
    } else if (operand->kind == NODE_SUPER_MEMBER) {
        compile_effect(c, operand->super.this);
        compile_effect(c, operand->super.operand);
        position_set(c, operand->start);
        EMIT(c, THROW_ERROR, THROWN_DELETE_SUPER);
    } else if (operand->kind != NODE_IDENTIFIER || word_is_pseudo(operand->name.word)) {
        compile_effect(c, operand);
        EMIT(c, LOAD_TRUE, dst);
    } else if (place_of(c, operand).where >= PLACE_GLOBAL) {
        position_set(c, operand->start);
        EMIT(c, DELETE_NAME, dst, constant_string(c, operand->name.word));
    } else {
        EMIT(c, LOAD_FALSE, dst);
    }
}
