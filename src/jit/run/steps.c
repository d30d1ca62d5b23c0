#include "jit/run/steps.h"

#include "vm/exec/call.h"
#include "vm/exec/class.h"
#include "vm/exec/coroutine.h"
#include "vm/exec/disposer.h"
#include "vm/exec/eval.h"
#include "vm/interp/cache.h"
#include "vm/object/element_access.h"
#include "vm/object/for_in.h"
#include "vm/object/iterator.h"
#include "vm/value/operators.h"

/* The frame's own pc moves if a debugger takes the frame over, but this one stays good. */
#define STEP(name)                                                                           \
    static Value name##_at(Context *cx, Frame *frame, const uint16_t *pc);                   \
    static Value name(Context *cx, Frame *frame) { return name##_at(cx, frame, frame->pc); } \
    static Value name##_at(UNUSED Context *cx, UNUSED Frame *frame, UNUSED const uint16_t *pc)
#define R(operand) (frame->registers[pc[operand]])
#define CACHE(operand) (&frame->script->caches[operand_32(pc + (operand))])

static Value give(Frame *frame, const uint16_t *pc, Value result) {
    CHECK(result);
    R(1) = result;
    return VALUE_FALSE;
}

static Value went_on(bool succeeded) { return succeeded ? VALUE_FALSE : VALUE_EXCEPTION; }
static Value give_or_jump(Frame *frame, const uint16_t *pc, Value result) {
    return value_is_hole(result) ? VALUE_TRUE : give(frame, pc, result);
}

STEP(step_rare) { return went_on(execute_rare(cx, frame)); }

/* ---- Operators ---- */

STEP(step_binary) {
    if (*pc <= OP_SHR) return give(frame, pc, operator_binary(cx, *pc, R(2), R(3)));
    Opcode op = *pc <= OP_MUL_INT ? *pc - OP_ADD_INT + OP_ADD : *pc - OP_AND_INT + OP_AND;
    return give(frame, pc, operator_binary(cx, op, R(2), value_from_int((int32_t)operand_32(pc + 3))));
}

/* `op` is from OP_LT to OP_STRICT_NE. */
static Value compare(Context *cx, Opcode op, Value a, Value b) {
    if (op <= OP_GE) return result_from_maybe(operator_relational(cx, op, a, b));
    Maybe is_equal;
    TRY(is_equal, op <= OP_NE ? value_loose_equal(cx, a, b) : value_strict_equal(cx, a, b));
    return value_from_bool((is_equal == MAYBE_YES) == (op == OP_EQ || op == OP_STRICT_EQ));
}

STEP(step_compare) { return give(frame, pc, compare(cx, *pc, R(2), R(3))); }

STEP(step_compare_and_jump) {
    bool has_constant = *pc >= OP_JUMP_LT_INT;
    Opcode op = has_constant ? *pc - (OP_JUMP_LT_INT - OP_JUMP_LT) : *pc;
    Value holds, right = has_constant ? value_from_int((int32_t)operand_32(pc + 2)) : R(2);
    TRY(holds, compare(cx, op <= OP_JUMP_GE ? op - OP_JUMP_LT + OP_LT : op - OP_JUMP_NOT_LT + OP_LT, R(1), right));
    return value_from_bool(value_as_bool(holds) != (op >= OP_JUMP_NOT_LT && op <= OP_JUMP_NOT_GE));
}

STEP(step_post) {
    Value before, after;
    TRY(before, value_to_numeric(cx, R(2)));
    TRY(after, operator_unary(cx, *pc == OP_POST_INC ? OP_INC : OP_DEC, before));
    R(2) = after;
    return give(frame, pc, before);
}

static Value to_key(Context *cx, Value v) { return value_is_object(v) ? value_to_primitive(cx, v, HINT_STRING) : v; }

STEP(step_unary) {
    double number;
    switch (*pc) {
    case OP_NOT: return give(frame, pc, value_from_bool(!value_is_truthy(R(2))));
    case OP_TYPEOF: return give(frame, pc, value_from_string(typeof_name(value_typeof(R(2)))));
    case OP_TO_NUMBER:
        return value_to_number(cx, R(2), &number) ? give(frame, pc, value_from_number(number)) : VALUE_EXCEPTION;
    case OP_TO_STRING:
        return give(frame, pc, value_is_string(R(2)) ? R(2) : result_from_string(value_to_string_slow(cx, R(2))));
    case OP_TO_KEY: return give(frame, pc, to_key(cx, R(2)));
    case OP_TO_KEY_OF: return give(frame, pc, value_is_nullish(R(2)) ? keyed_get(cx, R(2), R(3)) : to_key(cx, R(3)));
    default: return give(frame, pc, operator_unary(cx, *pc, R(2)));
    }
}

STEP(step_concat) { return give(frame, pc, operator_concat(cx, frame->registers, pc + LENGTH_CONCAT, pc[2])); }

/* ---- Variables ---- */

STEP(step_constant) { return give(frame, pc, script_constant(cx, frame->script, operand_32(pc + 2))); }

STEP(step_env) {
    Env *old = frame->env, *env;
    TRY(env, *pc == OP_PUSH_ENV ? env_new(cx, frame->script, pc[1], old) : env_copy(cx, old));
    frame->env = env;
    return VALUE_FALSE;
}

STEP(step_get_global) {
    const PropertyCache *cache = CACHE(2);
    if (cache->holder && cache_match(cache, cache->holder->shape) == CACHE_OWN)
        return give(frame, pc, cache->holder->slots[cache->slot]);
    return give(frame, pc, cache_miss_get_global(cx, frame, operand_32(pc + 2), *pc == OP_GET_GLOBAL_OR_UNDEFINED));
}

STEP(step_set_global) { return went_on(!FAILED(cache_miss_set_global(cx, frame, operand_32(pc + 1), R(3)))); }

STEP(step_coerce_this) {
    Value *receiver = &frame->registers[REG_THIS];
    *receiver = value_from_object(value_is_nullish(*receiver) ? frame->realm->global : value_to_object(cx, *receiver));
    return VALUE_FALSE;
}

/* ---- Properties ---- */

static PropertyKey key_of_cache(Context *cx, Frame *frame, uint32_t index) {
    Script *script = frame->script;
    uint32_t constant = script->code->cache_keys[index];
    Value atom = *constant_place(script->caches, constant);
    return atom.bits ? key_from_atom(value_as_string(atom)) : script_key(cx, script, constant);
}

STEP(step_get_named) {
    Value base = R(2), value = VALUE_HOLE;
    if (*pc == OP_GET_LENGTH && value_is_kind(base, KIND_ARRAY))
        return give(frame, pc, value_from_int64(value_as_array(base)->length));
    PropertyKey key;
    TRY(key, key_of_cache(cx, frame, operand_32(pc + 3)));
    if (value_is_object(base)) value = cache_peek(cx, value_as_object(base), key);
    return give(frame, pc, value_is_hole(value) ? value_get(cx, base, key) : value);
}

STEP(step_set_named) {
    Value base = R(1), value = R(4), result = VALUE_HOLE;
    PropertyKey key;
    TRY(key, key_of_cache(cx, frame, operand_32(pc + 2)));
    if (value_is_object(base)) result = cache_put(cx, value_as_object(base), key, value, SHAPE_SHARED_LIMIT);
    return went_on(
        !FAILED(value_is_hole(result) ? value_set(cx, base, key, value, frame_is_strict(cx, frame)) : result));
}

STEP(step_get_keyed) {
    Value base = R(2), key = *pc == OP_GET_INDEX ? value_from_int(pc[3]) : R(3), value = VALUE_HOLE;
    if (value_is_int(key) && value_is_object(base)) {
        value = object_peek_element(value_as_object(base), (uint32_t)value_as_int(key));
        if (value_is_hole(value)) value = missing_element_get_quickly(cx, value_as_object(base), value_as_int(key));
    }
    return give(frame, pc, value_is_hole(value) ? keyed_get(cx, base, key) : value);
}

STEP(step_set_keyed) {
    Value base = R(1), key = R(2), value = R(3);
    if (value_is_int(key) && value_is_object(base) &&
        element_set_quickly(cx, value_as_object(base), value_as_int(key), value))
        return VALUE_FALSE;
    return went_on(!FAILED(keyed_set(cx, base, key, value, frame_is_strict(cx, frame))));
}

STEP(step_other_property) {
    switch (*pc) {
    case OP_INSTANCEOF: return give(frame, pc, result_from_maybe(value_instance_of(cx, R(2), R(3))));
    case OP_SUPER_BASE:
        return give(frame, pc, value_from_object_or_null(((Function *)value_as_object(R(2)))->home->shape->prototype));
    case OP_SUPER_CONSTRUCTOR:
        return give(frame, pc, value_from_object_or_null(value_as_object(R(2))->shape->prototype));
    case OP_GET_SUPER: return give(frame, pc, super_get(cx, R(2), R(3), R(4)));
    case OP_GET_PRIVATE: return give(frame, pc, private_get(cx, CACHE(4), R(2), value_as_symbol(R(3))));
    case OP_SET_PRIVATE: return went_on(private_set(cx, CACHE(4), R(1), value_as_symbol(R(2)), R(3)));
    case OP_DEFINE_PRIVATE:
        return went_on(private_define(cx, CACHE(4), value_as_object(R(1)), value_as_symbol(R(2)), R(3)));
    case OP_DEFINE_NAMED:
        return went_on(!FAILED(cache_miss_define(cx, frame, operand_32(pc + 2), value_as_object(R(1)), R(4))));
    default: return went_on(array_push(cx, value_as_array(R(1)), R(2)));
    }
}

/* ---- Making things ---- */

static Value object_literal(Context *cx, Frame *frame, const uint16_t *pc) {
    if (!CACHE(2)->shape) CHECK(cache_miss_object_literal(cx, frame, operand_32(pc + 2)));
    Object *o = object_alloc(cx, KIND_OBJECT, (Shape *)CACHE(2)->shape, sizeof(Object), (pc[4] + 1u) & ~1u);
    for (uint32_t i = 0; i < pc[4]; i++) o->slots[i] = R(LENGTH_OBJECT_LITERAL + i);
    return value_from_object(o);
}

static Value array_literal(Context *cx, Frame *frame, const uint16_t *pc) {
    Array *a;
    TRY(a, array_new(cx, pc[2]));
    for (uint32_t i = 0; i < pc[2]; i++) a->object.elements[i] = R(LENGTH_NEW_ARRAY + i);
    a->object.cell.count = a->length = pc[2];
    barrier(cx, &a->object.cell);
    return value_from_array(a);
}

STEP(step_create) {
    switch (*pc) {
    case OP_NEW_OBJECT: return give(frame, pc, value_from_object(object_new(cx)));
    case OP_OBJECT_LITERAL: return give(frame, pc, object_literal(cx, frame, pc));
    case OP_NEW_ARRAY: return give(frame, pc, array_literal(cx, frame, pc));
    case OP_CREATE_ARGUMENTS: return give(frame, pc, arguments_new(cx, frame, pc[2]));
    case OP_CREATE_REST: return give(frame, pc, rest_arguments_new(cx, frame));
    default:
        return give(frame, pc,
                    value_from_object(
                        &function_new(cx, script_child(cx, frame->script, operand_32(pc + 2)), frame->env)->object));
    }
}

/* ---- Calls and iteration ---- */

STEP(step_call) {
    if (*pc == OP_INIT_FIELDS) {
        const Object *initializer = ((Function *)value_as_object(R(2)))->initializer;
        return went_on(!initializer || !FAILED(call_function(cx, value_from_object(initializer), R(1), NO_ARGS)));
    }
    Array *arguments = value_as_array(R(4));
    if (*pc == OP_CONSTRUCT_SPREAD) return give(frame, pc, call_constructor_list(cx, R(2), R(3), arguments));
    if (*pc == OP_CALL_EVAL && value_is(R(2), value_from_object(frame->realm->intrinsics[INTRINSIC_EVAL])))
        return give(
            frame, pc,
            eval_direct(cx, arguments->length != 0 ? array_at(arguments, 0) : VALUE_UNDEFINED, frame->env, pc[5]));
    return give(frame, pc, call_function_list(cx, R(2), R(3), arguments));
}

STEP(step_iterator_open) {
    Iterator iterator;
    CHECK((pc[3] == ITERATE_OPAQUE ? iterator_open
           : pc[3] == ITERATE_SYNC ? iterator_open_sync
                                   : iterator_open_async)(cx, R(2), &iterator));
    *(Iterator *)&R(1) = iterator;
    return VALUE_FALSE;
}

/* As the interpreter does, it has a generator give a bare value. */
STEP(step_iterator_step) {
    Iterator *iterator = (Iterator *)&R(2);
    bool is_scripted =
        value_is_kind(iterator->next, KIND_FUNCTION) || value_is_native(iterator->next, generator_method);
    if (!is_scripted || value_as_bool(iterator->done)) return give_or_jump(frame, pc, iterator_step(cx, iterator));
    iterator->done = VALUE_TRUE;
    Frame *staged;
    TRY(staged, frame_stage(cx, iterator->next, VALUE_UNDEFINED, iterator->object, 0));
    staged->flags = FRAME_ENTRY | FRAME_ITER_STEP;
    Value value;
    TRY(value, frame_dispatch(cx, staged));
    TRY(value, value_is_hole(value) ? interpret(cx) : iterator_unpack(cx, value));
    iterator->done = value_from_bool(value_is_hole(value));
    return give_or_jump(frame, pc, value);
}

STEP(step_iterator_close) { return went_on(iterator_close(cx, (Iterator *)&R(1))); }
STEP(step_for_in_next) { return give_or_jump(frame, pc, for_in_next(cx, R(2))); }
STEP(step_dispose) { return give_or_jump(frame, pc, disposer_step(cx, (Disposer *)value_as_cell(R(2)))); }

StepSpec step_for(Opcode op) {
    if (op >= OP_ADD && op <= OP_SHR_INT)
        return (StepSpec){.run = step_binary, TYPE_NUMBER | TYPE_BIGINT | TYPE_STRING};
    if (op >= OP_LT && op <= OP_STRICT_NE) return (StepSpec){.run = step_compare, TYPE_BOOLEAN};
    if (op >= OP_JUMP_LT && op <= OP_JUMP_STRICT_NE_INT) return (StepSpec){.run = step_compare_and_jump};
    if (op == OP_POST_INC || op == OP_POST_DEC) return (StepSpec){.run = step_post, TYPE_NUMBER | TYPE_BIGINT};
    if (op == OP_TO_STRING) return (StepSpec){.run = step_unary, TYPE_STRING};
    if ((op >= OP_NOT && op <= OP_TO_KEY) || op == OP_TO_KEY_OF) return (StepSpec){.run = step_unary, TYPE_PRIMITIVE};
    switch (op) {
        /* clang-format off */
    case OP_CONCAT: return (StepSpec){step_concat, TYPE_STRING, .is_quiet = true};
    case OP_LOAD_CONST: return (StepSpec){step_constant, TYPE_VALUE, .is_quiet = true};
    case OP_PUSH_ENV: case OP_COPY_ENV: return (StepSpec){step_env, .uses_env = true, .is_quiet = true};
    case OP_GET_GLOBAL: case OP_GET_GLOBAL_OR_UNDEFINED: return (StepSpec){.run = step_get_global, TYPE_VALUE};
    case OP_SET_GLOBAL: return (StepSpec){.run = step_set_global};
    case OP_COERCE_THIS: return (StepSpec){step_coerce_this, TYPE_OBJECT, .is_quiet = true};
    case OP_GET_NAMED: case OP_GET_METHOD: case OP_GET_LENGTH: return (StepSpec){.run = step_get_named, TYPE_VALUE};
    case OP_SET_NAMED: return (StepSpec){.run = step_set_named};
    case OP_GET_KEYED: case OP_GET_INDEX: return (StepSpec){.run = step_get_keyed, TYPE_VALUE};
    case OP_SET_KEYED: return (StepSpec){.run = step_set_keyed};
    case OP_INSTANCEOF: case OP_SUPER_BASE: case OP_SUPER_CONSTRUCTOR: case OP_GET_SUPER: case OP_GET_PRIVATE:
    case OP_SET_PRIVATE: case OP_DEFINE_PRIVATE: case OP_DEFINE_NAMED: case OP_ARRAY_APPEND:
        return (StepSpec){.run = step_other_property, TYPE_VALUE};
    case OP_NEW_ARRAY: case OP_CREATE_REST: return (StepSpec){step_create, TYPE_ARRAY, .is_quiet = true};
    case OP_NEW_OBJECT: case OP_OBJECT_LITERAL: case OP_CREATE_ARGUMENTS: case OP_CLOSURE:
        return (StepSpec){step_create, TYPE_OBJECT, .uses_env = true, .is_quiet = true};
    case OP_NEW_REGEXP: return (StepSpec){step_rare, TYPE_OTHER_OBJECT, .is_quiet = true};
    case OP_INIT_FIELDS: case OP_CALL_SPREAD: case OP_CONSTRUCT_SPREAD: case OP_CALL_EVAL:
        return (StepSpec){.run = step_call, TYPE_VALUE, .uses_env = op == OP_CALL_EVAL};
    case OP_ITER_OPEN: return (StepSpec){.run = step_iterator_open, TYPE_VALUE};
    case OP_ITER_STEP: return (StepSpec){.run = step_iterator_step, TYPE_VALUE};
    case OP_ITER_CLOSE: return (StepSpec){.run = step_iterator_close, TYPE_VALUE};
    case OP_FOR_IN_NEXT: return (StepSpec){.run = step_for_in_next, TYPE_STRING};
    case OP_DISPOSE_STEP: return (StepSpec){.run = step_dispose, TYPE_VALUE};
    case OP_IN: case OP_DELETE: case OP_HAS_PRIVATE: return (StepSpec){.run = step_rare, TYPE_BOOLEAN};
    default: return (StepSpec){.run = step_rare, TYPE_ANY, .uses_env = true};
        /* clang-format on */
    }
}
