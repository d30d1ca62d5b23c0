/* elements.c: keyed access: to elements, typed arrays and the units of strings. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"
#include "vm/object/array.h"
#include "vm/object/buffer.h"

static Question ask_in_bounds(Builder *b, Node *index, Node *length) {
    return ask_integers(b, IF_BELOW, index, length);
}

static void check_clear(Builder *b, Place place, int32_t bits) {
    build_check(b, ask_memory(b, place, IF_NONE_SET, ir_int(b, bits)), EXIT_CHECK);
}

static bool has_missed(const Builder *b) {
    return (b->note->flags & NOTE_MISSED) || build_is_cautious(b, CAUTION_ALONE);
}

/* ---- Strings ---- */

#define STRING_FIELD(node, member, memory_class)                       \
    ((Place){.base = (node),                                           \
             .offset = (int32_t)offsetof(String, member) - TAG_STRING, \
             .width = WIDTH_OF(String, member),                        \
             .memory = (memory_class)})

Node *build_string_length(Builder *b, Node *string) {
    return build_load(b, STRING_FIELD(string, cell.count, MEMORY_FIXED));
}

/* It is done before the loops in which the string stays the same. */
static void flatten(Builder *b, Node *string) {
    for (Knowledge *known = string->knowledge; (known = ir_knowledge(b, known)); known = known->older) {
        if (!known->is_flat) continue;
        ir_rely_on(b, known->block);
        return;
    }
    Block *block = b->block;
    OpenLoop *loop = b->loop;
    State *state = b->state;
    for (; b->block && b->loop && MAX(b->floor, string->block->index) < b->loop->loop.header->index;
         b->loop = (OpenLoop *)b->loop->loop.outer) {
        b->block = b->loop->loop.preheader;
        b->state = b->loop->entry_state;
    }
    Question is_flat =
        ask_memory(b, STRING_FIELD(string, text, MEMORY_VOLATILE), IF_NOT_EQUAL, ir_bits(b, REP_WORD, 0));
    build_ensure(b, is_flat, help_flatten, string, string);
    ir_learn(b, string, b->block, TYPE_STRING)->is_flat = true;
    if (b->block) ir_rely_on(b, b->block);
    if (b->block != block) b->state = state;
    b->block = block;
    b->loop = loop;
}

/* Of a flat string. */
static Node *text_of(Builder *b, Node *string) { return build_load(b, STRING_FIELD(string, text, MEMORY_FIXED)); }

void build_prepare_text(Builder *b, Node *string) {
    build_string_length(b, string);
    flatten(b, string);
    text_of(b, string);
}

Node *build_code_unit(Builder *b, Node *string, Node *index) {
    Node form = {.op = IR_CODE_UNIT, .rep = REP_INT32};
    return ir_add(b, &form, INPUTS(text_of(b, string), index, string));
}

Node *build_unit_string(Builder *b, Node *unit) {
    Join join = {.width = 1};
    Path wide = build_if(b, ask_integers(b, IF_BELOW_EQUAL, unit, ir_int(b, UINT8_MAX)));
    Node *offset = ir_integer(b, IR_MUL, REP_INT32, unit, ir_int(b, sizeof(String)));
    Node *first = ir_bits(b, REP_WORD, (int64_t)value_from_string(static_unit_atoms).bits);
    join_value(b, &join,
               ir_add(b, &(Node){.op = IR_ADD, .rep = REP_TAGGED, .type = TYPE_STRING}, INPUTS(offset, first)));
    if (wide.block && wide.block->index == 0) wide.block->is_cold = true;
    path_enter(b, wide);
    join_value(b, &join, build_help(b, help_unit_string, TYPE_STRING, unit, NULL, NULL));
    Node *string = join_result(b, &join);
    ir_learn(b, string, b->block, TYPE_STRING)->is_flat = true;
    return string;
}

static Node *get_from_string(Builder *b, Node *string, Node *key) {
    build_check_type(b, string, TYPE_STRING);
    build_prepare_text(b, string);
    Node *length = build_string_length(b, string);
    Node *index = build_index(b, key);
    if (!has_missed(b)) {
        build_check(b, ask_in_bounds(b, index, length), EXIT_CHECK);
        return build_unit_string(b, build_code_unit(b, string, index));
    }
    Join join = {.width = 1};
    Path outside = build_if(b, ask_in_bounds(b, index, length));
    join_value(b, &join, build_unit_string(b, build_code_unit(b, string, index)));
    path_enter(b, outside);
    check_clear(b, FIELD(ir_pinned(b, PINNED_CONTEXT), Context, has_indexed_prototypes, MEMORY_LAYOUT), 1);
    build_check(b, ask_integers(b, IF_GREATER_EQUAL, index, ir_int(b, 0)), EXIT_CHECK);
    join_value(b, &join, ir_value(b, VALUE_UNDEFINED));
    return join_result(b, &join);
}

/* ---- Elements ---- */

static Node *element_count(Builder *b, Node *object) {
    return build_load(b, FIELD(object, Cell, count, MEMORY_BOUNDS));
}
static Node *elements_of(Builder *b, Node *object) {
    return build_load(b, FIELD(object, Object, elements, MEMORY_BOUNDS));
}

Place place_of_element(Builder *b, Node *object, Node *index) {
    return (Place){.base = elements_of(b, object),
                   .index = index,
                   .owner = object,
                   .shift = 3,
                   .width = W64,
                   .memory = MEMORY_ELEMENTS};
}

static Node *load_element(Builder *b, Node *object, Node *index) {
    return build_load_value(b, place_of_element(b, object, index), TYPE_VALUE | TYPE_HOLE);
}

Node *build_array_length(Builder *b, Node *array) {
    Node *length = build_load(b, FIELD(array, Array, length, MEMORY_BOUNDS));
    if (*b->instruction == OP_GET_LENGTH && build_is_cautious(b, CAUTION_DYNAMIC))
        return ir_unary(b, IR_UINT_TO_DOUBLE, REP_DOUBLE, length);
    build_check(b, ask_integers(b, IF_GREATER_EQUAL, length, ir_int(b, 0)), EXIT_OVERFLOW);
    return length;
}

int32_t build_known_length(Builder *b, Node *array) {
    if (!array->fresh || array->fresh->has_escaped || array->type != TYPE_ARRAY) return -1;
    Node *length = build_load(b, FIELD(array, Array, length, MEMORY_BOUNDS));
    return node_is_constant(length) ? node_int(length) : -1;
}

void build_prepare_elements(Builder *b, Node *object) {
    build_check_type(b, object, TYPE_OBJECT);
    element_count(b, object);
    elements_of(b, object);
}

Node *build_element_load(Builder *b, Node *object, Node *index) {
    build_prepare_elements(b, object);
    build_check(b, ask_in_bounds(b, index, element_count(b, object)), EXIT_CHECK);
    Node *element = load_element(b, object, index);
    build_check(b, question_not(ask_type(b, element, TYPE_HOLE)), EXIT_CHECK);
    return element;
}

static void check_holes_are_absent(Builder *b, Node *object, ShapeFlag forbidden) {
    Node *shape = build_load(b, FIELD(object, Object, shape, MEMORY_TRANSITION));
    check_clear(b, FIELD(shape, Cell, flags, MEMORY_LAYOUT), SHAPE_HAS_INDEX_KEYS | forbidden);
    check_clear(b, FIELD(ir_pinned(b, PINNED_CONTEXT), Context, has_indexed_prototypes, MEMORY_LAYOUT), 1);
}

static Node *get_element(Builder *b, Node *object, Node *key) {
    build_prepare_elements(b, object);
    Node *index = build_index(b, key);
    if (!has_missed(b)) return build_element_load(b, object, index);
    Join found = {.width = 1}, missing = {0};
    join_add(b, &missing, build_if(b, ask_in_bounds(b, index, element_count(b, object))), NULL);
    Node *element = load_element(b, object, index);
    join_add(b, &missing, build_if(b, question_not(ask_type(b, element, TYPE_HOLE))), NULL);
    join_value(b, &found, element);
    join_finish(b, &missing, NULL);
    build_check(b, ask_integers(b, IF_GREATER_EQUAL, index, ir_int(b, 0)), EXIT_CHECK);
    build_check(b, ask_memory(b, FIELD(object, Cell, kind, MEMORY_FIXED), IF_BELOW_EQUAL, ir_int(b, KIND_ARRAY)),
                EXIT_CHECK);
    check_holes_are_absent(b, object, 0);
    join_value(b, &found, ir_value(b, VALUE_UNDEFINED));
    return join_result(b, &found);
}

void build_check_growable(Builder *b, Node *array) {
    build_check_type(b, array, TYPE_ARRAY);
    check_clear(b, FIELD(array, Cell, flags, MEMORY_LAYOUT),
                OBJECT_FIXED_LENGTH | OBJECT_ELEMENTS_SEALED | OBJECT_ELEMENTS_FROZEN);
    check_holes_are_absent(b, array, SHAPE_NOT_EXTENSIBLE | SHAPE_PROTOTYPE);
}

Node *build_capacity(Builder *b, Node *array) {
    return build_load(b, (Place){.base = elements_of(b, array), .offset = -4, .width = W32, .memory = MEMORY_BOUNDS});
}

/* `index` is its count of elements. */
static void add_element(Builder *b, Node *array, Node *index, Node *length, Node *value) {
    if (build_ensure(b, ask_in_bounds(b, index, build_capacity(b, array)), help_make_room, array, index))
        memory_change(b, MEMORY_BOUNDS);
    Node *count = ir_integer(b, IR_ADD, REP_INT32, index, ir_int(b, 1));
    Place place = place_of_element(b, array, index);
    Node *elements = elements_of(b, array);
    build_store(b, FIELD(array, Array, length, MEMORY_BOUNDS),
                length ? ir_select(b, IF_ABOVE, length, count, length, count) : count);
    build_store(b, FIELD(array, Cell, count, MEMORY_BOUNDS), count);
    if (!length) build_assume(b, FIELD(array, Array, length, MEMORY_BOUNDS), count);
    build_assume(b, FIELD(array, Object, elements, MEMORY_BOUNDS), elements);
    build_store_value(b, place, array, value);
}

void build_append(Builder *b, Node *array, Node *value) { add_element(b, array, element_count(b, array), NULL, value); }

static void set_element(Builder *b, Node *object, Node *key, Node *value, bool may_add) {
    if (!may_add) {
        build_prepare_elements(b, object);
        check_clear(b, FIELD(object, Cell, flags, MEMORY_LAYOUT), OBJECT_ELEMENTS_FROZEN);
        Node *index = build_index(b, key);
        build_element_load(b, object, index);
        build_store_value(b, place_of_element(b, object, index), object, value);
        return;
    }
    build_check_growable(b, object);
    Node *index = build_index(b, key), *count = element_count(b, object);
    Join done = {0};
    Path beyond = build_if(b, ask_in_bounds(b, index, count));
    build_store_value(b, place_of_element(b, object, index), object, value);
    join_add(b, &done, path_leave(b), NULL);
    path_enter(b, beyond);
    if (build_ensure(b, ask_integers(b, IF_EQUAL, index, count), help_make_room, object, index))
        memory_change(b, MEMORY_BOUNDS);
    add_element(b, object, index, build_load(b, FIELD(object, Array, length, MEMORY_BOUNDS)), value);
    join_add(b, &done, path_leave(b), NULL);
    join_finish(b, &done, NULL);
}

/* ---- Typed arrays. Only a call can resize or detach a buffer. ---- */

Node *build_view_length(Builder *b, Node *view) {
    Node *buffer = build_load(b, FIELD(view, BufferView, buffer, MEMORY_FIXED));
    Node *end = build_load(b, FIELD(view, BufferView, byte_end, MEMORY_FIXED));
    build_check(b, ask_memory(b, FIELD(buffer, ArrayBuffer, byte_length, MEMORY_LAYOUT), IF_ABOVE_EQUAL, end),
                EXIT_CHECK);
    /* One that tracks its buffer has a fixed length of 0. This also keeps the length an int32. */
    Node *length = build_load(b, FIELD(view, BufferView, fixed_length, MEMORY_FIXED));
    Node *less_one = ir_integer(b, IR_SUB, REP_WORD, length, ir_int(b, 1));
    if (has_missed(b)) check_clear(b, FIELD(view, BufferView, tracks_length, MEMORY_FIXED), 1);
    build_check(b, ask_integers(b, IF_BELOW, has_missed(b) ? length : less_one, ir_bits(b, REP_WORD, INT32_MAX)),
                EXIT_CHECK);
    return ir_add(b, &(Node){.op = IR_OR, .rep = REP_INT32}, INPUTS(length, ir_int(b, 0)));
}

typedef struct View {
    Node *length;
    Place place; /* without its index */
} View;

static View check_view(Builder *b, Node *view, ElementType type) {
    build_check_type(b, view, TYPE_TYPED_ARRAY);
    build_check(b, ask_memory(b, FIELD(view, BufferView, type, MEMORY_FIXED), IF_EQUAL, ir_int(b, type)), EXIT_CHECK);
    Node *length = build_view_length(b, view), *buffer = build_load(b, FIELD(view, BufferView, buffer, MEMORY_FIXED));
    Node *data = ir_integer(b, IR_ADD, REP_WORD, build_load(b, FIELD(buffer, ArrayBuffer, data, MEMORY_LAYOUT)),
                            build_load(b, FIELD(view, BufferView, byte_offset, MEMORY_FIXED)));
    bool is_signed = type == ELEMENT_INT8 || type == ELEMENT_INT16;
    return (View){length,
                  {.base = data,
                   .owner = view,
                   .shift = (uint8_t)element_shift(type),
                   .width = element_shift(type),
                   .kind = element_is_float(type) ? ACCESS_FLOATING
                           : is_signed            ? ACCESS_SIGNED
                                                  : ACCESS_UNSIGNED,
                   .memory = MEMORY_VOLATILE}};
}

static Node *load_from_view(Builder *b, Place place, ElementType type) {
    Node *number = build_load(b, place);
    if (element_is_float(type)) return ir_unary(b, IR_PURIFY, REP_DOUBLE, number);
    if (type != ELEMENT_UINT32) return number;
    if ((b->note->flags & NOTE_OVERFLOWED) || build_is_cautious(b, CAUTION_ALONE))
        return ir_unary(b, IR_UINT_TO_DOUBLE, REP_DOUBLE, number);
    build_check(b, ask_integers(b, IF_GREATER_EQUAL, number, ir_int(b, 0)), EXIT_OVERFLOW);
    return number;
}

static Node *get_from_view(Builder *b, Node *object, Node *key, ElementType type) {
    View view = check_view(b, object, type);
    view.place.index = build_index(b, key);
    Question is_inside = ask_in_bounds(b, view.place.index, view.length);
    if (!has_missed(b)) {
        build_check(b, is_inside, EXIT_CHECK);
        return load_from_view(b, view.place, type);
    }
    Join join = {.width = 1};
    Path outside = build_if(b, is_inside);
    join_value(b, &join, load_from_view(b, view.place, type));
    path_enter(b, outside);
    join_value(b, &join, ir_value(b, VALUE_UNDEFINED));
    return join_result(b, &join);
}

static Node *clamp(Builder *b, Node *value, TypeSet seen) {
    if (!build_expects_int(b, value, seen))
        return ir_call_leaf(b, (AnyFunction *)leaf_clamp, REP_INT32, MEMORY_FIXED,
                            INPUTS(build_double(b, value, seen)));
    Node *number = build_int(b, value), *zero = ir_int(b, 0), *most = ir_int(b, UINT8_MAX);
    number = ir_select(b, IF_LESS, number, zero, zero, number);
    return ir_select(b, IF_GREATER, number, most, most, number);
}

static void set_in_view(Builder *b, Node *object, Node *key, Node *value, ElementType type) {
    View view = check_view(b, object, type);
    view.place.index = build_index(b, key);
    TypeSet seen = build_seen(b, 2);
    Node *number = element_is_float(type)          ? build_double(b, value, seen)
                   : type == ELEMENT_UINT8_CLAMPED ? clamp(b, value, seen)
                                                   : build_truncated(b, value, seen);
    Question is_inside = ask_in_bounds(b, view.place.index, view.length);
    Join done = {0};
    if (has_missed(b))
        join_add(b, &done, build_if(b, is_inside), NULL);
    else
        build_check(b, is_inside, EXIT_CHECK);
    build_store(b, view.place, number);
    join_add(b, &done, path_leave(b), NULL);
    join_finish(b, &done, NULL);
}

/* ---- The instructions ---- */

/* ELEMENT_TYPE_COUNT unless there has been just one, of plain numbers. */
static ElementType only_element_type(const Builder *b) {
    uint32_t types = b->note->element_types;
    ElementType type = __builtin_popcount(types) == 1 ? (ElementType)__builtin_ctz(types) : ELEMENT_TYPE_COUNT;
    return type == ELEMENT_FLOAT16 || type >= ELEMENT_BIGINT64 ? ELEMENT_TYPE_COUNT : type;
}

/* What a key that is held as a double may be depends on what has been seen. */
static bool expects_index(Builder *b, Node *key) {
    return types_only(build_seen(b, 1), TYPE_INT) && (ir_type(b, key) & TYPE_NUMBER) &&
           !(b->note->flags & NOTE_IRREGULAR);
}

static Node *get_keyed(Builder *b, Node *key) {
    if (build_peek(b, OPERAND(b, 2))->op == IR_ARGUMENTS && expects_index(b, key) && !has_missed(b))
        return build_argument_at(b, build_index(b, key));
    Node *base = build_operand(b, 2);
    TypeSet expected = ir_expect(b, base, build_seen(b, 0));
    if (expects_index(b, key)) {
        if (expected == TYPE_STRING) return get_from_string(b, base, key);
        if (types_within(expected, TYPE_OBJECT & ~TYPE_TYPED_ARRAY)) return get_element(b, base, key);
        if (expected == TYPE_TYPED_ARRAY && only_element_type(b) != ELEMENT_TYPE_COUNT)
            return get_from_view(b, base, key, only_element_type(b));
    }
    bool is_quiet = types_within(expected, TYPE_OBJECT) && types_only(build_seen(b, 1), TYPE_PRIMITIVE) &&
                    !(b->note->flags & NOTE_IRREGULAR) && !build_is_cautious(b, CAUTION_ALONE);
    return is_quiet ? build_help(b, help_get_keyed, TYPE_VALUE, base, key, NULL) : NULL;
}

static bool set_keyed(Builder *b) {
    Node *base = build_operand(b, 1), *key = build_operand(b, 2), *value = build_operand(b, 3);
    if (!expects_index(b, key)) return false;
    TypeSet expected = ir_expect(b, base, build_seen(b, 0));
    if (expected == TYPE_TYPED_ARRAY) {
        bool is_number = types_within(ir_expect(b, value, build_seen(b, 2)), TYPE_NUMBER | TYPE_ODDBALL);
        if (!is_number || only_element_type(b) == ELEMENT_TYPE_COUNT) return false;
        set_in_view(b, base, key, value, only_element_type(b));
        return true;
    }
    bool may_add = has_missed(b);
    if (may_add ? expected != TYPE_ARRAY : !types_within(expected, TYPE_OBJECT & ~TYPE_TYPED_ARRAY)) return false;
    set_element(b, base, key, value, may_add);
    return true;
}

bool build_element(Builder *b) {
    Opcode op = *b->instruction;
    if (op == OP_SET_KEYED) return set_keyed(b);
    if (op != OP_GET_KEYED && op != OP_GET_INDEX) return false;
    Node *value = get_keyed(b, op == OP_GET_KEYED ? build_operand(b, 3) : ir_int(b, OPERAND(b, 3)));
    if (value) build_result(b, value);
    return value != NULL;
}
