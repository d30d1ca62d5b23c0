/* shortcuts.c: the built-ins of arrays, strings and collections that native code does itself. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"
#include "vm/object/array.h"
#include "vm/object/collection.h"

/* ---- Arrays ---- */

static Node *new_array(Builder *b, const Call *call) {
    if (call->count != 1) return build_array(b, call->arguments, call->count);
    if (!build_expects_int(b, call->arguments[0], call_expects(b, call, 1)) || build_is_cautious(b, CAUTION_ALONE))
        return NULL;
    Node *length = build_int(b, call->arguments[0]);
    if (node_is_constant(length) && node_int(length) >= 0 && node_int(length) <= MAX_OWN_ELEMENTS) {
        Node *holes[MAX_OWN_ELEMENTS];
        for (int32_t i = 0; i < node_int(length); i++) holes[i] = ir_value(b, VALUE_HOLE);
        return build_array(b, holes, (uint32_t)node_int(length));
    }
    return build_help(b, help_new_array, TYPE_ARRAY, length, NULL, NULL);
}

/* Its length, once it is known to be simple; or NULL. */
static Node *simple_length(Builder *b, const Call *call) {
    if (call_expects(b, call, 0) != TYPE_ARRAY || build_is_cautious(b, CAUTION_ALONE)) return NULL;
    build_check_growable(b, call->receiver);
    Node *count = build_load(b, FIELD(call->receiver, Cell, count, MEMORY_BOUNDS));
    build_check(b, ask_integers(b, IF_EQUAL, count, build_load(b, FIELD(call->receiver, Array, length, MEMORY_BOUNDS))),
                EXIT_CHECK);
    return count;
}

static Node *push(Builder *b, const Call *call) {
    Node *length = call->count == 1 ? simple_length(b, call) : NULL;
    if (!length) return NULL;
    build_append(b, call->receiver, call->arguments[0]);
    return ir_integer(b, IR_ADD, REP_INT32, length, ir_int(b, 1));
}

static Node *pop(Builder *b, const Call *call) {
    enum { SMALL_VECTOR = 128 };
    Node *length = simple_length(b, call), *array = call->receiver;
    if (!length) return NULL;
    Join join = {.width = 1};
    Path empty = build_if(b, ask_integers(b, IF_NOT_EQUAL, length, ir_int(b, 0)));
    Node *last = ir_integer(b, IR_SUB, REP_INT32, length, ir_int(b, 1)), *element = build_element_load(b, array, last);
    Node *enough = ir_integer(b, IR_ADD, REP_INT32, ir_integer(b, IR_SHL, REP_INT32, length, ir_int(b, 2)),
                              ir_int(b, SMALL_VECTOR));
    build_ensure(b, ask_integers(b, IF_BELOW_EQUAL, build_capacity(b, array), enough), help_trim, array, array);
    build_store(b, FIELD(array, Cell, count, MEMORY_BOUNDS), last);
    build_store(b, FIELD(array, Array, length, MEMORY_BOUNDS), last);
    join_value(b, &join, element);
    path_enter(b, empty);
    join_value(b, &join, ir_value(b, VALUE_UNDEFINED));
    return join_result(b, &join);
}

static Node *is_array(Builder *b, const Call *call) {
    if (build_is_cautious(b, CAUTION_ALONE)) return NULL;
    Node *value = call_argument(b, call, 0);
    if (ir_type(b, value) & (TYPE_OTHER_OBJECT | TYPE_OTHER_CALLABLE)) {
        Join done = {0};
        join_add(b, &done, build_if(b, ask_type(b, value, TYPE_OBJECT)), NULL);
        build_check(b, ask_memory(b, FIELD(value, Cell, kind, MEMORY_FIXED), IF_NOT_EQUAL, ir_int(b, KIND_PROXY)),
                    EXIT_CHECK);
        join_add(b, &done, path_leave(b), NULL);
        join_finish(b, &done, NULL);
    }
    return build_answer(b, ask_type(b, value, TYPE_ARRAY));
}

/* ---- Strings ---- */

static Node *character(Builder *b, const Call *call, bool gives_string) {
    Node *string = call->receiver, *position = call->count != 0 ? call->arguments[0] : ir_int(b, 0);
    bool is_index = call->count == 0 || call_expects(b, call, 1) == TYPE_INT || build_known_int(b, position);
    if (call_expects(b, call, 0) != TYPE_STRING || !is_index) return NULL;
    build_check_type(b, string, TYPE_STRING);
    build_prepare_text(b, string);
    Node *index = build_index(b, position);
    Question is_inside = ask_integers(b, IF_BELOW, index, build_string_length(b, string));
    Path outside = {0};
    if (build_is_cautious(b, CAUTION_ALONE) || (b->note->flags & NOTE_MISSED))
        outside = build_if(b, is_inside);
    else
        build_check(b, is_inside, EXIT_CHECK);
    Node *unit = build_code_unit(b, string, index);
    Join join = {.width = 1};
    join_value(b, &join, gives_string ? build_unit_string(b, unit) : unit);
    path_enter(b, outside);
    /* NaN is kept from being a constant double, which would turn every unit into one. */
    Node *nothing = gives_string ? ir_value(b, ATOM_VALUE(empty))
                                 : ir_add(b,
                                          &(Node){.op = IR_CONSTANT,
                                                  .rep = REP_TAGGED,
                                                  .variant = 1,
                                                  .constant = (int64_t)VALUE_NAN.bits,
                                                  .type = TYPE_NUMBER},
                                          NULL, 0);
    join_value(b, &join, nothing);
    return join_result(b, &join);
}

static Node *from_char_code(Builder *b, const Call *call) {
    TypeSet expected = call_expects(b, call, 1);
    if (call->count != 1 || !types_within(expected, TYPE_NUMBER)) return NULL;
    return build_unit_string(
        b, ir_integer(b, IR_AND, REP_INT32, build_truncated(b, call->arguments[0], expected), ir_int(b, UINT16_MAX)));
}

/* ---- Maps and Sets ---- */

static Node *on_collection(Builder *b, Shortcut shortcut, const Call *call) {
    if (build_is_cautious(b, CAUTION_ALONE)) return NULL;
    Node *collection = call->receiver, *key = call_argument(b, call, 0);
    CellKind kind = shortcut <= SHORTCUT_MAP_SIZE ? KIND_MAP : KIND_SET;
    build_check_type(b, collection, TYPE_OBJECT);
    build_check(b, ask_memory(b, FIELD(collection, Cell, kind, MEMORY_FIXED), IF_EQUAL, ir_int(b, kind)), EXIT_CHECK);
    switch (shortcut) {
    case SHORTCUT_MAP_GET: return build_help(b, help_collection_get, TYPE_VALUE, collection, key, NULL);
    case SHORTCUT_MAP_HAS:
    case SHORTCUT_SET_HAS: return build_help(b, help_collection_has, TYPE_BOOLEAN, collection, key, NULL);
    case SHORTCUT_MAP_SET:
    case SHORTCUT_SET_ADD:
        build_help(b, help_collection_put, TYPE_UNDEFINED, collection, key, call_argument(b, call, 1));
        memory_change(b, MEMORY_COLLECTIONS);
        return collection;
    default: return build_load(b, FIELD(collection, Collection, count, MEMORY_COLLECTIONS));
    }
}

Node *build_shortcut(Builder *b, Shortcut shortcut, const Call *call) {
    if (shortcut >= SHORTCUT_MATH_ABS && shortcut <= SHORTCUT_MATH_TRUNC) return build_math(b, shortcut, call);
    if (shortcut >= SHORTCUT_MAP_GET && shortcut <= SHORTCUT_SET_SIZE) return on_collection(b, shortcut, call);
    switch (shortcut) {
    case SHORTCUT_ARRAY_CONSTRUCTOR: return new_array(b, call);
    case SHORTCUT_ARRAY_IS_ARRAY: return is_array(b, call);
    case SHORTCUT_ARRAY_POP: return pop(b, call);
    case SHORTCUT_ARRAY_PUSH: return push(b, call);
    case SHORTCUT_HAS_OWN_PROPERTY:
        if (build_is_cautious(b, CAUTION_ALONE)) return NULL;
        return build_help(b, help_has_own, TYPE_BOOLEAN, call->receiver, call_argument(b, call, 0), NULL);
    case SHORTCUT_STRING_CHAR_AT: return character(b, call, true);
    case SHORTCUT_STRING_CHAR_CODE_AT: return character(b, call, false);
    case SHORTCUT_STRING_FROM_CHAR_CODE: return from_char_code(b, call);
    case SHORTCUT_TYPED_ARRAY_LENGTH:
        if (call_expects(b, call, 0) != TYPE_TYPED_ARRAY) return NULL;
        build_check_type(b, call->receiver, TYPE_TYPED_ARRAY);
        return build_view_length(b, call->receiver);
    default: return NULL;
    }
}
