/* rare_instructions.c: the instructions whose work dwarfs the cost of a call out of the dispatch loop. */
#include "vm/exec/call.h"
#include "vm/exec/class.h"
#include "vm/exec/disposer.h"
#include "vm/exec/error.h"
#include "vm/exec/eval.h"
#include "vm/exec/names.h"
#include "vm/module/module.h"
#include "vm/object/array.h"
#include "vm/object/for_in.h"
#include "vm/object/iterator.h"
#include "vm/object/regexp_literal.h"
#include "vm/value/operators.h"

#define R(operand) (frame->registers[pc[operand]])
#define OBJECT(operand) value_as_object(R(operand))
#define FUNCTION(operand) ((Function *)OBJECT(operand))

/* Ends an instruction whose first operand takes `result`. */
static inline bool finish(Frame *frame, const uint16_t *pc, Value result) {
    if (value_is_exception(result)) return false;
    R(1) = result;
    return true;
}

Value throw_not_destructurable(Context *cx, Value v) {
    String *text = current_subject_text(cx);
    Value subject = text ? value_from_string(text) : v;
    Script *script = cx->frame->script;
    const uint16_t *check = script->code->bytecode + frame_pc(cx->frame), *next = check + LENGTH_CHECK_DESTRUCTURABLE;
    if (next[0] != OP_GET_NAMED || next[2] != check[1])
        return throw_type_error(cx, "Cannot destructure '%V' as it is %V.", subject, v);
    PropertyKey key;
    TRY(key, script_key(cx, script, script->code->cache_keys[operand_32(next + 3)]));
    return throw_type_error(cx, "Cannot destructure property '%K' of '%V' as it is %V.", key, subject, v);
}

static Value throw_fixed_error(Context *cx, ThrownError error) {
    switch (error) {
    case THROWN_CONST_ASSIGNMENT: return throw_const_assignment(cx);
    case THROWN_INVALID_TARGET: return throw_reference_error(cx, "Invalid left-hand side in assignment");
    case THROWN_DELETE_SUPER: return throw_reference_error(cx, "Unsupported reference to 'super'");
    case THROWN_NO_THROW_METHOD: return throw_type_error(cx, "The iterator does not provide a 'throw' method");
    }
    UNREACHABLE();
}

static Value delete_property(Context *cx, Value base, Value name, bool is_strict) {
    Object *o;
    PropertyKey key;
    TRY(o, value_to_object(cx, base));
    TRY(key, value_to_key(cx, name));
    Maybe deleted = object_delete(cx, o, key);
    if (is_strict) CHECK(throw_if_refused(cx, deleted, base, key));
    return result_from_maybe(deleted);
}

static bool copy_properties(Context *cx, Frame *frame, const uint16_t *pc) {
    uint32_t count = pc[LENGTH_COPY_PROPERTIES - 1];
    if (count == 0) return object_copy_properties(cx, OBJECT(1), R(2), NULL, 0);
    Tuple *excluded;
    TRY_OR(false, excluded, tuple_new(cx, count));
    for (uint32_t i = 0; i < count; i++) {
        PropertyKey key;
        TRY_OR(false, key, value_to_key(cx, R(LENGTH_COPY_PROPERTIES + i)));
        tuple_set(cx, excluded, i, (Value){key.bits});
    }
    return object_copy_properties(cx, OBJECT(1), R(2), (const PropertyKey *)excluded->items, count);
}

static Value new_regexp(Context *cx, Script *script, uint32_t index) {
    const uint32_t *parts = script->code->constants[index].parts;
    String *pattern, *flags;
    TRY(pattern, script_atom(cx, script, parts[0]));
    TRY(flags, script_atom(cx, script, parts[1]));
    Value *place = constant_place(script->caches, index), site = *place;
    Object *regexp = regexp_from_literal(cx, pattern, flags, &site);
    *place = site;
    barrier_for(cx, &script->data->cell, script->data->cell.count, site);
    return result_from_object(regexp);
}

static bool push_with(Context *cx, Frame *frame, uint32_t scope, Value subject) {
    Object *bindings;
    TRY_OR(false, bindings, value_to_object(cx, subject));
    frame->env = env_new(cx, frame->script, scope, frame->env);
    frame->env->slots[0] = value_from_object(bindings);
    return true;
}

/* The instructions that have a name as the operand at `name_operand`. */
static bool execute_with_name(Context *cx, Frame *frame, const uint16_t *pc, uint32_t name_operand) {
    String *name;
    TRY_OR(false, name, script_atom(cx, frame->script, operand_32(pc + name_operand)));
    switch (*pc) {
    case OP_INIT_GLOBAL: {
        Object *lexicals = frame->realm->lexicals;
        object_set_slot(cx, lexicals, (uint32_t)shape_find(lexicals->shape, key_from_atom(name)), R(3));
        return true;
    }
    case OP_INIT_DECLARED: return init_declared_function(cx, frame, name, R(3));
    case OP_SET_HOISTED: return set_hoisted_function(cx, frame, name, R(3));
    case OP_FIND_NAME: return finish(frame, pc, name_find(cx, frame->script, frame->env, name));
    case OP_GET_FOUND_OR_UNDEFINED:
        if (value_is_undefined(R(2))) return finish(frame, pc, VALUE_UNDEFINED);
        FALLTHROUGH;
    case OP_GET_FOUND: return finish(frame, pc, name_get(cx, R(2), name, frame_is_strict(cx, frame)));
    case OP_SET_FOUND: return name_set(cx, R(1), name, R(4), frame_is_strict(cx, frame));
    case OP_DELETE_NAME: {
        Value reference;
        TRY_OR(false, reference, name_find(cx, frame->script, frame->env, name));
        return finish(frame, pc, result_from_maybe(name_delete(cx, reference, name)));
    }
    case OP_NEW_PRIVATE_NAME: return finish(frame, pc, value_from_symbol(private_name_new(cx, name)));
    default: UNREACHABLE();
    }
}

bool execute_rare(Context *cx, Frame *frame) {
    /* The shared bytecode has no traps, and outlasts any copy. */
    const uint16_t *pc = frame->script->code->bytecode + frame_pc(frame);
    PropertyKey key;
    switch (*pc) {
    case OP_INIT_GLOBAL:
    case OP_INIT_DECLARED:
    case OP_SET_HOISTED: return execute_with_name(cx, frame, pc, 1);
    case OP_FIND_NAME:
    case OP_SET_FOUND:
    case OP_DELETE_NAME:
    case OP_NEW_PRIVATE_NAME: return execute_with_name(cx, frame, pc, 2);
    case OP_GET_FOUND:
    case OP_GET_FOUND_OR_UNDEFINED: return execute_with_name(cx, frame, pc, 3);
    case OP_PUSH_WITH: return push_with(cx, frame, pc[1], R(2));
    case OP_DECLARE: return declare_names(cx, frame);
    case OP_CHECK_THIS_UNBOUND: return value_is_hole(R(1)) || FAIL(false, throw_super_called_twice(cx));
    case OP_BIND_FOUND_THIS: return name_bind_this(cx, R(1), R(2));
    case OP_FOUND_RECEIVER: return finish(frame, pc, name_receiver(R(2)));
    case OP_ENTER_STRICT: cx->strict_pc = frame->pc + LENGTH_ENTER_STRICT; return true;
    case OP_THROW_ERROR: return FAIL(false, throw_fixed_error(cx, pc[1]));

    case OP_POW: return finish(frame, pc, operator_binary(cx, OP_POW, R(2), R(3)));
    case OP_IN: return finish(frame, pc, result_from_maybe(operator_in(cx, R(2), R(3))));
    case OP_DELETE: return finish(frame, pc, delete_property(cx, R(2), R(3), frame_is_strict(cx, frame)));
    case OP_SET_SUPER: return super_set(cx, R(1), R(2), R(3), R(4), frame_is_strict(cx, frame));
    case OP_DEFINE_KEYED:
        TRY_OR(false, key, value_to_key(cx, R(2)));
        return object_create_data(cx, OBJECT(1), key, R(3));
    case OP_DEFINE_METHOD: return method_define(cx, OBJECT(1), R(2), FUNCTION(3), pc[4], pc[5]);
    case OP_SET_PROTO:
        if (!value_is_object(R(2)) && !value_is_null(R(2))) return true;
        return !FAILED(ordinary_set_prototype(cx, OBJECT(1), value_is_null(R(2)) ? NULL : OBJECT(2)));
    case OP_COPY_PROPERTIES: return copy_properties(cx, frame, pc);
    case OP_ARRAY_SPREAD: return iterable_append_to(cx, R(2), value_as_array(R(1)));
    case OP_NEW_REGEXP: return finish(frame, pc, new_regexp(cx, frame->script, operand_32(pc + 2)));

    case OP_SET_HOME: STORE(cx, FUNCTION(1), home, OBJECT(2)); return true;
    case OP_SET_INITIALIZER: STORE(cx, FUNCTION(1), initializer, OBJECT(2)); return true;
    case OP_SET_NAME: TRY_OR(false, key, value_to_key(cx, R(2))); return function_set_name(cx, OBJECT(1), key, "");
    case OP_NEW_CLASS: {
        Object *constructor, *prototype;
        TRY_OR(false, constructor,
               class_new(cx, script_child(cx, frame->script, operand_32(pc + 3)), frame->env, R(5), &prototype));
        R(2) = value_from_object(prototype);
        return finish(frame, pc, value_from_object(constructor));
    }
    case OP_PRIVATE_METHOD:
        private_name_bind(cx, value_as_symbol(R(1)), value_as_symbol(R(2)), OBJECT(3), pc[4]);
        return true;
    case OP_HAS_PRIVATE: return finish(frame, pc, result_from_maybe(private_has(cx, R(3), value_as_symbol(R(2)))));

    case OP_ITER_SKIP: return !FAILED(iterator_skip(cx, (Iterator *)&R(1)));
    case OP_ITER_ABORT: return iterator_close_quietly(cx, (Iterator *)&R(1));
    case OP_CHECK_ITER_RESULT: return iterator_check_result(cx, R(1));
    case OP_FOR_IN_OPEN: return finish(frame, pc, for_in_open(cx, R(2)));

    case OP_NEW_DISPOSER: return finish(frame, pc, value_from_internal(&disposer_new(cx)->cell));
    case OP_ADD_DISPOSABLE: return disposer_add(cx, (Disposer *)value_as_cell(R(1)), R(2), pc[3]);
    case OP_DISPOSE_ERROR: return disposer_record_error(cx, (Disposer *)value_as_cell(R(1)), R(2));
    case OP_DISPOSE_END: {
        Value error = ((Disposer *)value_as_cell(R(1)))->error;
        return value_is_hole(error) || FAIL(false, throw_again(cx, error));
    }

    case OP_IMPORT: return finish(frame, pc, module_import_dynamically(cx, frame->script->source, R(2), R(3)));
    case OP_IMPORT_META: return finish(frame, pc, module_import_meta(cx, frame->script->source->module));
    default: UNREACHABLE();
    }
}
