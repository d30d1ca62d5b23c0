/* properties.c: named and private properties, and instanceof. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"
#include "vm/object/function.h"
#include "vm/realm/intrinsics.h"

enum {
    KINDS_OF_DATA = SEEN_BIT(SEEN_OWN) | SEEN_BIT(SEEN_INHERITED),
    KINDS_OF_STORE = SEEN_BIT(SEEN_OWN) | SEEN_BIT(SEEN_ADDED),
};

static bool has_only(uint32_t kinds, uint32_t allowed) { return kinds != 0 && (kinds & ~allowed) == 0; }

/* With no layout if shapes are not to be guarded. */
static Access access_of(Builder *b, Node *object, const Record *record) {
    return build_is_cautious(b, CAUTION_DYNAMIC) ? (Access){0} : build_access(b, object, record);
}

static Node *add_detail(Builder *b, const Layout *layout, FactKind kind, KeyName key, uint32_t slot) {
    return build_detail(b, layout->guard, layout_add_fact(b, layout, kind, key, slot)->detail, REP_WORD);
}

static Place place_at(Node *address, Node *object, KeyName key) {
    Place place = place_of_value(address, 0, memory_of_key(key));
    place.owner = object;
    return place;
}

static Place place_at_offset(Builder *b, Node *object, Node *offset, KeyName key) {
    Place place = place_of_slot(b, object, 0, memory_of_key(key));
    place.index = offset;
    return place;
}

/* ---- Accessors ---- */

static bool is_accessor_record(const Builder *b, const Record *record) {
    if (record->has_overflowed || build_is_cautious(b, CAUTION_DYNAMIC)) return false;
    for (uint32_t i = 0; i < record->count; i++)
        if (record->seen[i].slot != record->seen[0].slot) return false;
    return record->kinds == SEEN_BIT(SEEN_ACCESSOR) || record->kinds == SEEN_BIT(SEEN_OWN_ACCESSOR);
}

/* `value` is NULL to get. */
static Node *call_accessor(Builder *b, Node *object, Node *receiver, Access access, KeyName key, Node *value) {
    Place place;
    if (access.kinds == SEEN_BIT(SEEN_OWN_ACCESSOR)) {
        layout_add_fact(b, access.layout, FACT_OWN_ACCESSOR, key, access.slot);
        place = place_of_slot(b, object, access.slot, memory_of_key(key));
    } else {
        place = place_at(add_detail(b, access.layout, FACT_ACCESSOR, key, 0), object, key);
    }
    int32_t offset = (value ? offsetof(Accessor, setter) : offsetof(Accessor, getter)) - TAG_INTERNAL;
    Node *function = build_load_value(b, place_of_value(build_load(b, place), offset, MEMORY_FIXED), TYPE_CALLABLE);
    build_check(b, ask_integers(b, IF_NOT_EQUAL, function, ir_bits(b, REP_WORD, 0)), EXIT_CHECK);
    return build_call(b, (Call){.callee = function,
                                .receiver = receiver,
                                .arguments = &value,
                                .count = value != NULL,
                                .delivery = build_delivery(b, value ? FRAME_DISCARD : 0)});
}

/* ---- Getting ---- */

static Place place_of_data(Builder *b, Node *object, Access access, KeyName key) {
    if (access.kinds == SEEN_BIT(SEEN_INHERITED))
        return place_at(add_detail(b, access.layout, FACT_INHERITED, key, 0), object, key);
    if (access.kinds == SEEN_BIT(SEEN_OWN) && access.has_one_slot) {
        layout_add_fact(b, access.layout, FACT_OWN, key, access.slot);
        return place_of_slot(b, object, access.slot, memory_of_key(key));
    }
    if (access.kinds == SEEN_BIT(SEEN_OWN))
        return place_at_offset(b, object, add_detail(b, access.layout, FACT_OWN_ANYWHERE, key, 0), key);
    Node *detail = add_detail(b, access.layout, FACT_FOUND, key, 0);
    Node *own = ir_integer(b, IR_ADD, REP_WORD, build_load(b, FIELD(object, Object, slots, MEMORY_SLOTS)), detail);
    return place_at(ir_select(b, IF_BELOW, detail, ir_bits(b, REP_WORD, LEAST_ADDRESS), own, detail), object, key);
}

/* The prototype of an object that is never made is kept by the link table, until the next call. */
static Node *load_data(Builder *b, Node *object, Place place) {
    if (place.owner == object && object->fresh && place.base->op == IR_DETAIL) place.owner = NULL;
    return build_load_value(b, place, TYPE_VALUE);
}

static Node *get_from_object(Builder *b, Node *object, const Record *record, KeyName key) {
    int32_t slot = build_known_slot(b, object, key);
    if (slot != SLOT_NOT_FOUND)
        return build_load_value(b, place_of_slot(b, object, (uint32_t)slot, memory_of_key(key)), TYPE_VALUE);
    Access access = access_of(b, object, record);
    if (access.layout && has_only(access.kinds, KINDS_OF_DATA))
        return load_data(b, object, place_of_data(b, object, access, key));
    if (access.layout && is_accessor_record(b, record)) return call_accessor(b, object, object, access, key, NULL);
    build_check_type(b, object, TYPE_OBJECT);
    Node *atom = build_string_constant(b, key.name);
    return ir_add(b, &(Node){.op = IR_LOOK_UP, .rep = REP_TAGGED, .type = TYPE_VALUE},
                  INPUTS(build_tagged(b, object), atom));
}

static Node *get_from_special(Builder *b, Node *base, TypeSet type, KeyName key) {
    if (type == TYPE_ARRAY) return build_array_length(b, base);
    if (type == TYPE_STRING && *b->instruction == OP_GET_LENGTH) return build_string_length(b, base);
    IntrinsicId prototype = type == TYPE_STRING ? INTRINSIC_STRING_PROTOTYPE : INTRINSIC_NUMBER_PROTOTYPE;
    return build_load_value(b, place_at(build_linked(b, GUARD_BUILTIN, prototype, key), NULL, key), TYPE_VALUE);
}

static bool get_named(Builder *b) {
    bool is_length = *b->instruction == OP_GET_LENGTH;
    if (is_length && build_peek(b, OPERAND(b, 2))->op == IR_ARGUMENTS) {
        build_result(b, build_argument_count(b));
        return true;
    }
    Node *base = build_operand(b, 2);
    KeyName key = build_key(b, 3);
    const Record *record = build_record(b, b->note->shapes);
    const TypeSet specials[] = {is_length ? TYPE_ARRAY : TYPE_NONE, TYPE_STRING, TYPE_NUMBER};
    TypeSet expected = ir_expect(b, base, b->note->types[0] & ~TYPE_NULLISH),
            ordinary = expected & TYPE_OBJECT & ~specials[0];
    bool is_known = build_known_slot(b, base, key) != SLOT_NOT_FOUND;
    bool is_regular = record && (has_only(record->kinds, KINDS_OF_DATA) || is_accessor_record(b, record));
    if (!is_known && ((b->note->flags & NOTE_IRREGULAR) || (ordinary && !is_regular))) return false;
    if (!types_only(expected, TYPE_OBJECT | TYPE_STRING | TYPE_NUMBER)) return false;

    Join join = {.width = 1};
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (!(expected & specials[i])) continue;
        expected &= ~specials[i];
        Path rest = {0};
        if (expected == TYPE_NONE)
            build_check_type(b, base, specials[i]);
        else
            rest = build_if(b, ask_type(b, base, specials[i]));
        join_value(b, &join, get_from_special(b, base, specials[i], key));
        path_enter(b, rest);
    }
    if (ordinary && b->block) join_value(b, &join, get_from_object(b, base, record, key));
    build_result(b, join_result(b, &join));
    return true;
}

/* ---- Setting ---- */

/* For shapes of which some have the key and some lack it, or that add it in different slots. */
static void put_anywhere(Builder *b, Node *object, const Layout *layout, KeyName key, Node *value) {
    uint32_t detail = layout_add_fact(b, layout, FACT_PUT, key, 0)->detail;
    Node *offset = build_detail(b, layout->guard, detail, REP_WORD);
    Node *slot = ir_integer(b, IR_SHR, REP_INT32, offset, ir_int(b, 3));
    Node *capacity = build_load(b, FIELD(object, Cell, small, MEMORY_SLOTS));
    build_ensure(b, ask_integers(b, IF_ABOVE, capacity, slot), help_reserve_slot, object, slot);
    memory_change(b, MEMORY_SLOTS);
    build_store(b, FIELD(object, Object, shape, MEMORY_TRANSITION),
                build_detail(b, layout->guard, detail + 1, REP_TAGGED));
    build_store_value(b, place_at_offset(b, object, offset, key), object, value);
}

static void put_by_table(Builder *b, Node *object, KeyName key, Node *value) {
    build_check_type(b, object, TYPE_OBJECT);
    build_help(b, help_put, TYPE_UNDEFINED, object, build_string_constant(b, key.name), value);
    memory_change(b, memory_of_key(key));
    memory_change(b, MEMORY_TRANSITION);
    memory_change(b, MEMORY_SLOTS);
}

static bool set_named(Builder *b, bool defines) {
    Node *object = build_operand(b, 1), *value = build_operand(b, 4);
    KeyName key = build_key(b, 2);
    int32_t slot = build_known_slot(b, object, key);
    if (slot != SLOT_NOT_FOUND) {
        build_store_value(b, place_of_slot(b, object, (uint32_t)slot, memory_of_key(key)), object, value);
        return true;
    }
    const Record *record = build_record(b, b->note->shapes);
    if (!record || (b->note->flags & NOTE_IRREGULAR) ||
        !types_only(ir_expect(b, object, b->note->types[0]), TYPE_OBJECT))
        return false;
    bool is_accessor = !defines && is_accessor_record(b, record);
    if (!is_accessor && !has_only(record->kinds, KINDS_OF_STORE)) return false;
    Access access = access_of(b, object, record);
    const Layout *layout = access.layout;
    if (layout && access.kinds == SEEN_BIT(SEEN_ADDED) && access.has_one_slot && access.slot < SHAPE_SHARED_LIMIT) {
        build_transition(b, object, layout,
                         layout_add_fact(b, layout, defines ? FACT_DEFINE : FACT_ADD, key, access.slot), NULL, value);
    } else if (defines || (!layout && is_accessor)) {
        return false;
    } else if (!layout) {
        put_by_table(b, object, key, value);
    } else if (is_accessor) {
        call_accessor(b, object, object, access, key, value);
    } else if (access.kinds != SEEN_BIT(SEEN_OWN)) {
        put_anywhere(b, object, layout, key, value);
    } else if (access.has_one_slot) {
        layout_add_fact(b, layout, FACT_WRITABLE, key, access.slot);
        build_store_value(b, place_of_slot(b, object, access.slot, memory_of_key(key)), object, value);
    } else {
        build_store_value(b, place_at_offset(b, object, add_detail(b, layout, FACT_WRITABLE_ANYWHERE, key, 0), key),
                          object, value);
    }
    return true;
}

/* ---- Private names, which are values: each evaluation of a class has its own ---- */

static const Record *private_record(const Builder *b, SeenKind kind) {
    const Record *record = build_record(b, b->note->shapes);
    bool is_regular = record && !(b->note->flags & NOTE_IRREGULAR) && !build_is_cautious(b, CAUTION_DYNAMIC);
    if (!is_regular || record->kinds != SEEN_BIT(kind)) return NULL;
    for (uint32_t i = 0; kind != SEEN_ADDED && i < record->count; i++)
        if (record->seen[i].slot != record->seen[0].slot) return NULL;
    return record;
}

/* Checks that `key` is in the slot that the record has seen it in. */
static bool find_private(Builder *b, Node *object, Node *key, const Record *record) {
    uint32_t slot = record->seen[0].slot;
    const Layout *complete = build_complete_layout(b, object);
    Node *expected = NULL;
    for (const OwnKey *own = complete ? complete->keys : NULL; own; own = own->older)
        if (own->slot == slot) expected = own->private_name;
    if (!expected) {
        Access access = build_access(b, object, record);
        if (!access.layout) return false;
        expected = add_detail(b, access.layout, FACT_PRIVATE, (KeyName){0}, slot);
    }
    build_check(b, ask_integers(b, IF_EQUAL, key, expected), EXIT_CHECK);
    return true;
}

static bool get_private(Builder *b) {
    Node *object = build_operand(b, 2), *name = build_operand(b, 3);
    const Record *record = private_record(b, SEEN_OWN);
    if (record) {
        if (!find_private(b, object, name, record)) return false;
        uint32_t slot = record->seen[0].slot;
        build_result(b, build_load_value(b, place_of_slot(b, object, slot, memory_of_private(slot)), TYPE_VALUE));
        return true;
    }
    if (!(record = private_record(b, SEEN_BRAND))) return false;
    build_check_type(b, name, TYPE_SYMBOL);
    Node *method =
        build_load_value(b, place_of_value(name, offsetof(Symbol, method) - TAG_SYMBOL, MEMORY_LAYOUT), TYPE_ANY);
    Node *brand = build_load(b, place_of_value(name, offsetof(Symbol, brand) - TAG_SYMBOL, MEMORY_LAYOUT));
    if (!find_private(b, object, ir_integer(b, IR_ADD, REP_WORD, brand, ir_int(b, TAG_SYMBOL)), record)) return false;
    build_check_type(b, method, TYPE_OBJECT);
    build_result(b, method);
    return true;
}

static bool set_private(Builder *b) {
    Node *object = build_operand(b, 1);
    const Record *record = private_record(b, SEEN_OWN);
    if (!record || !find_private(b, object, build_operand(b, 2), record)) return false;
    uint32_t slot = record->seen[0].slot;
    build_store_value(b, place_of_slot(b, object, slot, memory_of_private(slot)), object, build_operand(b, 3));
    return true;
}

static bool define_private(Builder *b) {
    Node *object = build_operand(b, 1), *name = build_operand(b, 2);
    const Record *record = private_record(b, SEEN_ADDED);
    if (!record) return false;
    const Layout *complete = build_complete_layout(b, object);
    Layout layout =
        complete ? *complete : (Layout){.slot_count = record->seen[0].slot, .fingerprint_count = record->count};
    for (uint32_t i = 0; !complete && i < record->count; i++) {
        if (record->has_overflowed || record->seen[i].slot != layout.slot_count) return false;
        layout.fingerprints[i] = record->seen[i].id;
    }
    if (layout.slot_count >= SHAPE_SHARED_LIMIT) return false;
    build_check_type(b, object, TYPE_OBJECT);
    layout.is_closed = build_is_cautious(b, CAUTION_ALONE);
    Guard *guard = guard_new(b, GUARD_KEYED, layout.is_closed ? MAX_SEEN : complete ? 1 : record->count, 0);
    layout.guard = build_guard(b, guard, build_load(b, FIELD(object, Object, shape, MEMORY_TRANSITION)), name);
    layout.base = NULL;
    layout.reservation = NULL;
    const Fact *fact = layout_add_fact(b, &layout, FACT_ADD_PRIVATE, (KeyName){0}, layout.slot_count);
    build_transition(b, object, &layout, fact, name, build_operand(b, 3));
    return true;
}

/* ---- instanceof and super ---- */

static bool instance_of(Builder *b) {
    Node *constructor = build_operand(b, 3);
    const Record *record = private_record(b, SEEN_OWN);
    if (!record) return false;
    build_check_type(b, constructor, TYPE_CALLABLE);
    Access access = build_access(b, constructor, record);
    if (!access.layout) return false;
    KeyName key = key_name_fixed(KEY(prototype));
    uint32_t slot = record->seen[0].slot;
    layout_add_fact(b, access.layout, FACT_INSTANCE_OF, key, slot);
    Node *prototype = build_load_value(b, place_of_slot(b, constructor, slot, memory_of_key(key)), TYPE_VALUE);
    build_check_type(b, prototype, TYPE_OBJECT);
    Node *value = build_tagged(b, build_operand(b, 2));
    Node form = {.op = IR_INHERITS,
                 .rep = REP_TAGGED,
                 .memory = b->memory.versions[MEMORY_LAYOUT],
                 .type = TYPE_BOOLEAN,
                 .known = {ir_type(b, value)}};
    build_result(b, ir_add(b, &form, INPUTS(value, prototype)));
    return true;
}

/* Fails unless it is a string constant that cannot be an index. */
static bool constant_key(const Node *name, KeyName *key) {
    bool is_linked = name->op == IR_GUARD && name->guard->kind == GUARD_ATOM;
    if (!is_linked && !(node_is_constant(name) && name->type == TYPE_STRING)) return false;
    const String *fixed = is_linked ? NULL : value_as_string((Value){(uint64_t)name->constant});
    Chars text = fixed ? string_chars(fixed) : name->guard->first->key.name->chars;
    if (text.length == 0 || (chars_at(text, 0) >= '0' && chars_at(text, 0) <= '9')) return false;
    *key = fixed ? key_name_fixed(key_from_atom(fixed)) : name->guard->first->key;
    return true;
}

static bool get_super_property(Builder *b) {
    const Record *record = build_record(b, b->note->shapes);
    KeyName key;
    if (!record || (b->note->flags & NOTE_IRREGULAR) || !constant_key(build_operand(b, 3), &key)) return false;
    Node *base = build_operand(b, 2);
    Access access = access_of(b, base, record);
    if (access.layout && has_only(access.kinds, KINDS_OF_DATA))
        build_result(b, load_data(b, base, place_of_data(b, base, access, key)));
    else if (access.layout && is_accessor_record(b, record))
        build_result(b, call_accessor(b, base, build_operand(b, 4), access, key, NULL));
    else
        return false;
    return true;
}

static bool get_super(Builder *b) {
    ir_rely_on_callee(b);
    Node *object = build_operand(b, 2);
    if (*b->instruction == OP_SUPER_BASE) object = build_load(b, FIELD(object, Function, home, MEMORY_LAYOUT));
    Node *shape = build_load(b, FIELD(object, Object, shape, MEMORY_TRANSITION));
    Node *prototype = build_load_value(b, FIELD(shape, Shape, prototype, MEMORY_LAYOUT), TYPE_OBJECT);
    build_check(b, ask_integers(b, IF_NOT_EQUAL, prototype, ir_bits(b, REP_WORD, 0)), EXIT_CHECK);
    build_result(b, prototype);
    return true;
}

bool build_property(Builder *b) {
    switch (*b->instruction) {
    case OP_GET_NAMED:
    case OP_GET_METHOD:
    case OP_GET_LENGTH: return get_named(b);
    case OP_SET_NAMED: return set_named(b, false);
    case OP_DEFINE_NAMED: return set_named(b, true);
    case OP_GET_PRIVATE: return get_private(b);
    case OP_SET_PRIVATE: return set_private(b);
    case OP_DEFINE_PRIVATE: return define_private(b);
    case OP_INSTANCEOF: return instance_of(b);
    case OP_GET_SUPER: return get_super_property(b);
    case OP_SUPER_CONSTRUCTOR:
    case OP_SUPER_BASE: return get_super(b);
    default: return false;
    }
}
