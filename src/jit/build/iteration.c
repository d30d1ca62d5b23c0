/* iteration.c: for-of and destructuring over a plain array, whose iterator is only an index. */
#include "jit/build/builder.h"

#include "vm/exec/call.h"
#include "vm/object/array.h"

enum { ITERATOR_OBJECT, ITERATOR_NEXT, ITERATOR_DONE };

static Node *builtin_property(Builder *b, IntrinsicId holder, PropertyKey fixed) {
    KeyName key = key_name_fixed(fixed);
    return build_load_value(b, place_of_value(build_linked(b, GUARD_BUILTIN, holder, key), 0, memory_of_key(key)),
                            TYPE_VALUE);
}

static void check_usual_iteration(Builder *b) {
    build_check_shortcut(b, builtin_property(b, INTRINSIC_ARRAY_PROTOTYPE, SYMBOL_KEY(iterator)),
                         SHORTCUT_ARRAY_VALUES);
    build_check_shortcut(b, builtin_property(b, INTRINSIC_ARRAY_ITERATOR_PROTOTYPE, KEY(next)),
                         SHORTCUT_ARRAY_ITERATOR_NEXT);
}

/* One array that has only just been made, such as a rest parameter, is spread into another by making a third. */
static bool spread_known(Builder *b) {
    Node *arrays[] = {build_operand(b, 1), build_operand(b, 2)}, *values[MAX_OWN_ELEMENTS];
    int32_t lengths[] = {build_known_length(b, arrays[0]), build_known_length(b, arrays[1])};
    if (lengths[0] < 0 || lengths[1] < 0 || lengths[0] + lengths[1] > MAX_OWN_ELEMENTS) return false;
    check_usual_iteration(b);
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        for (int32_t index = 0; index < lengths[i]; index++)
            values[count++] = build_element_load(b, arrays[i], ir_int(b, index));
    }
    build_result(b, build_array(b, values, count));
    return true;
}

static bool open_array(Builder *b) {
    Node *array = build_operand(b, 2);
    if (OPERAND(b, 3) != ITERATE_OPAQUE || ir_expect(b, array, build_seen(b, 0)) != TYPE_ARRAY) return false;
    check_usual_iteration(b);
    build_check_type(b, array, TYPE_ARRAY);
    Node *shape = build_load(b, FIELD(array, Object, shape, MEMORY_TRANSITION));
    bool is_literal = shape->op == IR_GUARD && shape->guard->kind == GUARD_ARRAY;
    if (!is_literal) {
        Guard *guard = guard_new(b, GUARD_SHAPE, build_is_cautious(b, CAUTION_ALONE) ? MAX_SEEN : 2, 0);
        guard_add_fact(b, guard, (Fact){.kind = FACT_PLAIN_ARRAY, .key = key_name_fixed(SYMBOL_KEY(iterator))});
        build_guard(b, guard, array, NULL);
    }
    Node **iterator = &b->registers[OPERAND(b, 1)];
    iterator[ITERATOR_OBJECT] = array;
    iterator[ITERATOR_NEXT] = ir_int(b, 0);
    iterator[ITERATOR_DONE] = ir_value(b, VALUE_FALSE);
    return true;
}

/* Its index, or NULL if it is not expected to have one. */
static Node *index_of(Builder *b, uint32_t first) {
    Node *next = build_read(b, first + ITERATOR_NEXT);
    if (ir_expect(b, next, build_seen(b, 1)) != TYPE_INT) return NULL;
    build_check_type(b, next, TYPE_INT); /* one that is held as a double is a `next` that cannot be called */
    build_check_type(b, build_read(b, first + ITERATOR_OBJECT), TYPE_ARRAY);
    return build_int(b, next);
}

static Question ask_done(Builder *b, uint32_t first) {
    return ask_integers(b, IF_EQUAL, build_tagged(b, build_read(b, first + ITERATOR_DONE)), ir_value(b, VALUE_TRUE));
}

static bool step_array(Builder *b) {
    uint32_t first = OPERAND(b, 2), target = b->pc + operand_32(b->instruction + 3);
    Node *index = index_of(b, first);
    if (!index) return false;
    Node *array = build_read(b, first + ITERATOR_OBJECT),
         *length = build_load(b, FIELD(array, Array, length, MEMORY_BOUNDS));
    build_prepare_elements(b, array);
    Question is_done = ask_done(b, first), is_inside = ask_integers(b, IF_BELOW, index, length);
    Path ended[2] = {0};
    if ((b->note->flags & NOTE_JUMPED) || build_is_cautious(b, CAUTION_ALONE) || b->loop) {
        ended[0] = build_if(b, question_not(is_done));
        ended[1] = build_if(b, is_inside);
    } else {
        build_check(b, question_not(is_done), EXIT_UNREACHED);
        build_check(b, is_inside, EXIT_UNREACHED);
    }
    Node *element = build_element_load(b, array, index);
    Node **iterator = &b->registers[first];
    iterator[ITERATOR_DONE] = ir_value(b, VALUE_TRUE);
    for (size_t i = 0; i < COUNT_OF(ended); i++) build_goto(b, ended[i], target);
    iterator[ITERATOR_NEXT] = ir_integer(b, IR_ADD, REP_INT32, index, ir_int(b, 1));
    iterator[ITERATOR_DONE] = ir_value(b, VALUE_FALSE);
    build_result(b, element);
    return true;
}

static bool close_array(Builder *b) {
    uint32_t first = OPERAND(b, 1);
    if (ask_done(b, first).answer == MAYBE_YES) return true;
    if (!index_of(b, first)) return false;
    build_check_type(b, builtin_property(b, INTRINSIC_ARRAY_ITERATOR_PROTOTYPE, KEY(return )), TYPE_UNDEFINED);
    b->registers[first + ITERATOR_DONE] = ir_value(b, VALUE_TRUE);
    return true;
}

bool build_iteration(Builder *b) {
    if ((b->note->flags & NOTE_IRREGULAR) || build_is_cautious(b, CAUTION_DYNAMIC)) return false;
    switch (*b->instruction) {
    case OP_ARRAY_SPREAD: return spread_known(b);
    case OP_ITER_OPEN: return open_array(b);
    case OP_ITER_STEP: return step_array(b);
    case OP_ITER_CLOSE: return close_array(b);
    default: return false;
    }
}
