/* variables.c: constants, registers, environments and globals. */
#include "jit/build/builder.h"

#include "vm/exec/call.h"

enum { MAX_INLINE_ENV = 64 };

static bool load_constant(Builder *b, Opcode op) {
    const Value simple[] = {VALUE_UNDEFINED, VALUE_NULL, VALUE_TRUE, VALUE_FALSE, VALUE_HOLE};
    double number;
    switch (op) {
    case OP_LOAD_INT: build_result(b, ir_int(b, (int32_t)operand_32(b->instruction + 2))); return true;
    case OP_LOAD_NAN: build_result(b, ir_value(b, VALUE_NAN)); return true;
    case OP_LOAD_DOUBLE:
        memcpy(&number, b->instruction + 2, sizeof number);
        build_result(b, ir_double(b, number));
        return true;
    case OP_LOAD_CONST: {
        const Constant *constant = &b->activation->body->code->constants[operand_32(b->instruction + 2)];
        enum { MAX_COPIED_TEXT = 4096 };
        if (constant->kind != CONSTANT_STRING || constant->name->chars.length > MAX_COPIED_TEXT) return false;
        build_result(b, build_string_constant(b, constant->name));
        return true;
    }
    default: build_result(b, op == OP_LOAD_UNDEFINED ? NULL : ir_value(b, simple[op - OP_LOAD_UNDEFINED])); return true;
    }
}

/* ---- Environments ---- */

static Node *parent_of(Builder *b, Node *env) { return build_load(b, FIELD(env, Env, parent, MEMORY_FIXED)); }

static Node *env_at(Builder *b, uint32_t depth) {
    Node *env = *build_env(b);
    ir_rely_on_callee(b);
    while (depth-- > 0) env = parent_of(b, env);
    return env;
}

static Place place_of_variable(Node *env, uint32_t slot) {
    return place_of_value(env, (int32_t)(offsetof(Env, slots) + slot * sizeof(Value)),
                          MEMORY_FIRST_ENV + slot % ENV_CLASSES);
}

static Node *get_variable(Builder *b, uint32_t depth, uint32_t slot) {
    return build_load_value(b, place_of_variable(env_at(b, depth), slot), TYPE_ANY);
}

static Node *initialized(Builder *b, Node *value) {
    build_check(b, question_not(ask_type(b, value, TYPE_HOLE)), EXIT_CHECK);
    return value;
}

static Node *get_import(Builder *b) {
    Place place = place_of_variable(env_at(b, OPERAND(b, 2)), OPERAND(b, 3));
    place.memory = MEMORY_FIXED;
    Node *binding = build_load(b, place);
    Place env = FIELD(binding, ImportBinding, env, MEMORY_FIXED), slot = FIELD(binding, Cell, count, MEMORY_FIXED);
    env.offset -= TAG_INTERNAL;
    slot.offset -= TAG_INTERNAL;
    Place variable = {.base = build_load(b, env),
                      .index = build_load(b, slot),
                      .offset = offsetof(Env, slots),
                      .shift = 3,
                      .width = W64,
                      .memory = MEMORY_VOLATILE};
    return initialized(b, build_load_value(b, variable, TYPE_ANY));
}

/* Its slots are `values`, or else start as the scope says. */
static bool enter_env(Builder *b, uint32_t scope_index, Node *parent, Node *const *values) {
    const Scope *scope = &b->activation->body->code->scopes[scope_index];
    Cell header = {.kind = KIND_ENV, .count = scope_index << 16 | scope->env_size};
    Node *env = build_allocate(b, header, sizeof(Env) + scope->env_size * sizeof(Value), TYPE_INTERNAL);
    build_store(b, FIELD(env, Env, parent, MEMORY_FIXED), parent);
    build_store(b, FIELD(env, Env, script, MEMORY_FIXED), b->activation->script);
    for (uint32_t i = 0; i < scope->env_size; i++)
        build_store(b, place_of_variable(env, i),
                    values ? values[i] : ir_value(b, i < scope->hole_count ? VALUE_HOLE : VALUE_UNDEFINED));
    *build_env(b) = env;
    return true;
}

static bool copy_env(Builder *b) {
    const Code *code = b->activation->body->code;
    uint32_t index = code->scope_count;
    while (index-- > 0) {
        const Scope *scope = &code->scopes[index];
        if (scope->has_env && scope->start_pc <= b->pc && b->pc < scope->end_pc) break;
    }
    if (index >= code->scope_count || code->scopes[index].env_size > MAX_INLINE_ENV) return false;
    Node *values[MAX_INLINE_ENV];
    for (uint32_t i = 0; i < code->scopes[index].env_size; i++) values[i] = get_variable(b, 0, i);
    return enter_env(b, index, env_at(b, 1), values);
}

/* ---- Globals and `this` ---- */

static bool access_global(Builder *b, bool is_store) {
    if ((b->note->flags & NOTE_IRREGULAR) || !(b->note->flags & NOTE_REACHED) || build_is_cautious(b, CAUTION_DYNAMIC))
        return false;
    KeyName key = build_key(b, is_store ? 1 : 2);
    Place place =
        place_of_value(build_linked(b, GUARD_GLOBAL, is_store ? ATTR_WRITABLE : ATTR_NONE, key), 0, memory_of_key(key));
    if (!is_store) {
        build_result(b, build_load_value(b, place, TYPE_VALUE));
        return true;
    }
    Node *value = build_operand(b, 3);
    if (ir_type(b, value) & TYPE_CELL)
        build_store_value(b, place, build_linked(b, GUARD_HOLDER, ATTR_WRITABLE, key), value);
    else
        build_store(b, place, build_tagged(b, value));
    return true;
}

static bool coerce_this(Builder *b) {
    Node *receiver = build_read(b, REG_THIS);
    TypeSet expected = ir_expect(b, receiver, build_seen(b, 0));
    if (!types_within(expected, TYPE_OBJECT | TYPE_NULLISH)) return false;
    if (types_within(expected, TYPE_OBJECT)) {
        build_check_type(b, receiver, TYPE_OBJECT);
        return true;
    }
    Join join = {.width = 1};
    Path other = build_if(b, ask_type(b, receiver, TYPE_OBJECT));
    join_value(b, &join, receiver);
    path_enter(b, other);
    build_check_type(b, receiver, TYPE_NULLISH);
    join_value(b, &join, build_load_value(b, FIELD(build_realm(b), Realm, global, MEMORY_FIXED), TYPE_OBJECT));
    b->registers[REG_THIS] = join_result(b, &join);
    return true;
}

bool build_variable(Builder *b) {
    Opcode op = *b->instruction;
    if (op >= OP_LOAD_UNDEFINED && op <= OP_LOAD_CONST) return load_constant(b, op);
    switch (op) {
    case OP_MOVE: build_result(b, b->registers[OPERAND(b, 2)]); break;
    case OP_PUSH_ENV:
        if (b->activation->body->code->scopes[OPERAND(b, 1)].env_size > MAX_INLINE_ENV) return false;
        return enter_env(b, OPERAND(b, 1), *build_env(b), NULL);
    case OP_POP_ENV: *build_env(b) = env_at(b, 1); break;
    case OP_COPY_ENV: return copy_env(b);
    case OP_GET_ENV: build_result(b, get_variable(b, OPERAND(b, 2), OPERAND(b, 3))); break;
    case OP_GET_ENV_0: build_result(b, get_variable(b, 0, OPERAND(b, 2))); break;
    case OP_GET_ENV_1: build_result(b, get_variable(b, 1, OPERAND(b, 2))); break;
    case OP_GET_ENV_CHECKED: build_result(b, initialized(b, get_variable(b, OPERAND(b, 2), OPERAND(b, 3)))); break;
    case OP_GET_IMPORT: build_result(b, get_import(b)); break;
    case OP_SET_ENV: {
        Node *env = env_at(b, OPERAND(b, 1));
        build_store_value(b, place_of_variable(env, OPERAND(b, 2)), env, build_operand(b, 3));
        break;
    }
    case OP_CHECK_INITIALIZED: initialized(b, build_peek(b, OPERAND(b, 1))); break;
    case OP_CHECK_THIS_UNBOUND: build_check_type(b, build_operand(b, 1), TYPE_HOLE); break;
    case OP_CHECK_DESTRUCTURABLE: {
        Node *value = build_operand(b, 1);
        bool is_object = types_within(ir_expect(b, value, build_seen(b, 0)), TYPE_OBJECT);
        build_check(b, is_object ? ask_type(b, value, TYPE_OBJECT) : question_not(ask_type(b, value, TYPE_NULLISH)),
                    EXIT_CHECK);
        break;
    }
    case OP_CHECK_ITER_RESULT: build_check_type(b, build_operand(b, 1), TYPE_OBJECT); break;
    case OP_GET_GLOBAL:
    case OP_GET_GLOBAL_OR_UNDEFINED: return access_global(b, false);
    case OP_SET_GLOBAL: return access_global(b, true);
    case OP_COERCE_THIS: return coerce_this(b);
    default: return false;
    }
    return true;
}
