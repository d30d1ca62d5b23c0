#include "jit/feedback/observe.h"

#include "jit/feedback/profile.h"
#include "jit/operands.h"
#include "vm/exec/call.h"
#include "vm/exec/names.h"
#include "vm/interp/cache.h"
#include "vm/object/element_access.h"
#include "vm/object/iterator.h"

#include <math.h>

/* What one run of an instruction adds to its note. It is gathered first, since that may allocate. */
typedef struct Sighting {
    Context *cx;
    Frame *frame;
    const uint16_t *pc;
    uint8_t flags;
    TypeSet types[3];
    uint16_t element_types;
    bool has_shape;
    uint8_t target_count;
    Seen shape, targets[2];
} Sighting;

#define R(operand) (s->frame->registers[s->pc[operand]])

static Value normalized(Value v) {
    return value_is_number(v) && !value_is_int(v) ? value_from_number(value_as_double(v)) : v;
}
static TypeSet type_seen(Value v) { return type_held_by(normalized(v)); }

/* ---- Arithmetic ---- */

static bool is_int32(double number) { return value_is_int(value_from_number(number)); }

static void observe_arithmetic(Sighting *s, Opcode op, Value left, Value right) {
    if (!value_is_number(left) || !value_is_number(right)) return;
    double a = value_as_number(left), b = value_as_number(right);
    bool fits;
    switch (op) {
    case OP_ADD: fits = is_int32(a + b); break;
    case OP_SUB: fits = is_int32(a - b); break;
    case OP_MUL: fits = is_int32(a * b); break;
    case OP_DIV: fits = is_int32(a / b); break;
    case OP_MOD: fits = b > 0 && is_int32(a) && is_int32(b) && (a >= 0 || (int32_t)a % (int32_t)b != 0); break;
    case OP_POW: fits = is_int32(number_pow(a, b)); break;
    default: fits = double_to_int32(a) >= 0 || (double_to_int32(b) & 31) != 0; break;
    }
    if (!fits) s->flags |= NOTE_OVERFLOWED;
}

static bool is_quick_string(const String *s) { return string_is_flat(s) && string_length(s) <= QUICK_STRING_LIMIT; }

static void observe_equality(Sighting *s, Value a, Value b) {
    if (!value_is_string(a) || !value_is_string(b) || value_is(a, b)) return;
    const String *left = value_as_string(a), *right = value_as_string(b);
    if (string_length(left) == string_length(right) && !(is_quick_string(left) && is_quick_string(right)))
        s->flags |= NOTE_IRREGULAR;
}

/* ---- Callees ---- */

static Seen script_callee(const Sighting *s, Script *script) {
    Profile *profile = script->data ? profile_of(script->function) : NULL;
    if (!profile && script->data && (profile = profile_ensure(s->cx, script->function))) {
        script->dispatch_offset = OP_COUNT; /* so that it has feedback by the time that it might be inlined */
        script->batch = 1;
        script->countdown = 1;
    }
    if (!profile || !script_may_inline(s->frame->script, script)) return (Seen){.kind = SEEN_OTHER};
    return (Seen){profile->id, script->instance_slots, script->closure_count > 1 ? SEEN_CLOSURES : SEEN_FUNCTION,
                  false};
}

static Seen callee_seen(const Sighting *s, Value callee) {
    if (value_is_kind(callee, KIND_FUNCTION)) return script_callee(s, ((Function *)value_as_object(callee))->script);
    if (!value_is_kind(callee, KIND_NATIVE_FUNCTION)) return (Seen){.kind = SEEN_OTHER};
    const NativeSpec *spec = ((NativeFunction *)value_as_object(callee))->spec;
    if (spec->shortcut != SHORTCUT_NONE && object_realm(value_as_object(callee)) == s->frame->realm)
        return (Seen){.id = spec->shortcut, .kind = SEEN_SHORTCUT};
    return (Seen){.kind = spec->forwarding == FORWARD_NONE ? SEEN_NATIVE : SEEN_OTHER};
}

static Seen observe_callee(Sighting *s, Value callee) {
    /* A function that has never run has no code to profile yet. The next call will say what it is. */
    if (value_is_kind(callee, KIND_FUNCTION) && !((Function *)value_as_object(callee))->script->data)
        return (Seen){.kind = SEEN_OTHER};
    return s->targets[s->target_count++] = callee_seen(s, callee);
}

static void observe_forwarded(Sighting *s, Value callee) {
    uint8_t before = s->target_count;
    observe_callee(s, callee);
    if (s->target_count > before) s->targets[before].is_forwarded = true;
}

static void observe_call(Sighting *s, Value receiver, uint32_t list) {
    uint32_t count = s->pc[list];
    Value first = count > 0 ? R(list + 1) : VALUE_UNDEFINED;
    s->types[0] = type_seen(receiver);
    s->types[1] = type_seen(first);
    s->types[2] = type_seen(count > 1 ? R(list + 2) : VALUE_UNDEFINED);
    Seen callee = observe_callee(s, R(2));
    bool has_other_target = *s->pc == OP_CONSTRUCT && value_is_kind(receiver, KIND_FUNCTION) && s->target_count != 0;
    if (has_other_target) s->targets[0].slot = ((Function *)value_as_object(receiver))->script->instance_slots;
    if (callee.kind != SEEN_SHORTCUT) return;
    if (callee.id == SHORTCUT_FUNCTION_CALL || callee.id == SHORTCUT_FUNCTION_APPLY) observe_forwarded(s, receiver);
    bool reads_unit = callee.id == SHORTCUT_STRING_CHAR_AT || callee.id == SHORTCUT_STRING_CHAR_CODE_AT;
    if (reads_unit && value_is_string(receiver) && value_is_int(first) &&
        (uint32_t)value_as_int(first) >= string_length(value_as_string(receiver)))
        s->flags |= NOTE_MISSED;
    if (callee.id >= SHORTCUT_ARRAY_EVERY) observe_forwarded(s, first);
}

/* ---- Properties ---- */

static uint32_t key_text_hash(PropertyKey key) { return key_is_atom(key) ? key_as_atom(key)->hash : 0; }

/* A prototype is told from others by its first few keys, and by the code of the functions under them. */
static uint32_t prototype_fingerprint(const Object *prototype) {
    enum { TELLING_SLOTS = 3 };
    uint32_t sum = 0;
    for (uint32_t i = 0; prototype && i < MIN(shape_slot_count(prototype->shape), TELLING_SLOTS); i++) {
        Value value = prototype->slots[i];
        sum = sum * 31 + key_text_hash(shape_entry(prototype->shape, i)->key);
        if (value_is_kind(value, KIND_FUNCTION))
            sum += (uint32_t)(uintptr_t)((Function *)value_as_object(value))->script->function;
    }
    return sum;
}

static uint32_t fingerprint(const Shape *shape) {
    enum { UNIQUE_KEYS = 2 }; /* such a shape goes on growing */
    uint32_t sum = prototype_fingerprint(shape->prototype) + shape->cell.small;
    uint32_t count = shape_slot_count(shape);
    if (shape_has(shape, SHAPE_UNIQUE)) count = MIN(count, UNIQUE_KEYS);
    for (uint32_t i = 0; i < count; i++) sum += fingerprint_term(i, key_text_hash(shape_entry(shape, i)->key));
    return sum + (shape->cell.flags & (SHAPE_UNIQUE | SHAPE_NOT_EXTENSIBLE | SHAPE_LAZY_FUNCTION));
}

static void saw_shape(Sighting *s, const Object *o, SeenKind kind, uint32_t slot) {
    s->has_shape = true;
    s->shape =
        slot <= UINT16_MAX ? (Seen){fingerprint(o->shape), (uint16_t)slot, kind, false} : (Seen){.kind = SEEN_OTHER};
}

static void saw_accessor(Sighting *s, const Object *o, Lookup found, bool is_store) {
    const Accessor *accessor = (Accessor *)value_as_cell(found.holder->slots[found.slot]);
    Object *function = is_store ? accessor->setter : accessor->getter;
    bool is_own = found.holder == o;
    saw_shape(s, o, !function ? SEEN_OTHER : is_own ? SEEN_OWN_ACCESSOR : SEEN_ACCESSOR, is_own ? found.slot : 0);
    if (function) observe_callee(s, value_from_object(function));
}

static PropertyKey cache_key(const Sighting *s, uint32_t operand) {
    Script *script = s->frame->script;
    return script_key(s->cx, script, script->code->cache_keys[operand_32(s->pc + operand)]);
}

static bool observe_get(Sighting *s, Value base) {
    if (*s->pc == OP_GET_LENGTH && (value_is_kind(base, KIND_ARRAY) || value_is_string(base))) return true;
    if (value_is_nullish(base) || (*s->pc == OP_GET_SUPER && !value_is_string(R(3)))) return true;
    PropertyKey key;
    TRY_OR(false, key, *s->pc == OP_GET_SUPER ? value_to_key(s->cx, R(3)) : cache_key(s, 3));
    if (key_is_index(key)) return true;
    Object *o = value_is_object(base) ? value_as_object(base) : primitive_prototype(s->cx, base);
    Lookup found = cache_look_up(s->cx, o, key);
    bool is_accessor = found.attributes & ATTR_ACCESSOR;
    if (!found.is_cacheable || (is_accessor && !value_is_object(base)))
        s->flags |= NOTE_IRREGULAR;
    else if (is_accessor)
        saw_accessor(s, o, found, false);
    else if (value_is_object(base))
        saw_shape(s, o, found.holder == o ? SEEN_OWN : SEEN_INHERITED, found.holder == o ? found.slot : 0);
    return true;
}

static bool can_transition(const Object *o) {
    return !shape_has(o->shape, SHAPE_UNIQUE | SHAPE_NOT_EXTENSIBLE | SHAPE_LAZY_FUNCTION) &&
           shape_slot_count(o->shape) < SHAPE_SHARED_LIMIT;
}

static bool observe_set(Sighting *s, Value base) {
    if (!value_is_object(base)) return true;
    PropertyKey key;
    TRY_OR(false, key, cache_key(s, 2));
    Object *o = value_as_object(base);
    Lookup found = cache_look_up(s->cx, o, key);
    bool defines = *s->pc == OP_DEFINE_NAMED;
    bool is_allowed = defines ? found.holder != o : !found.holder || (found.attributes & ATTR_WRITABLE);
    if (found.is_cacheable && !defines && (found.attributes & ATTR_ACCESSOR))
        saw_accessor(s, o, found, true);
    else if (!found.is_cacheable || !is_allowed || (found.holder != o && !can_transition(o)))
        s->flags |= NOTE_IRREGULAR;
    else if (found.holder == o)
        saw_shape(s, o, SEEN_OWN, found.slot);
    else
        saw_shape(s, o, SEEN_ADDED, shape_slot_count(o->shape));
    return true;
}

static void observe_private(Sighting *s, Value base, Value name) {
    if (!value_is_object(base)) return;
    const Object *o = value_as_object(base);
    const Symbol *symbol = value_as_symbol(name);
    int32_t slot = shape_find(o->shape, key_from_symbol(symbol->brand ? symbol->brand : symbol));
    bool is_there = slot != SLOT_NOT_FOUND;
    if (*s->pc == OP_DEFINE_PRIVATE && !is_there && can_transition(o))
        saw_shape(s, o, SEEN_ADDED, shape_slot_count(o->shape));
    else if (*s->pc != OP_DEFINE_PRIVATE && is_there && !symbol->brand)
        saw_shape(s, o, SEEN_OWN, (uint32_t)slot);
    else if (*s->pc == OP_GET_PRIVATE && is_there && value_is_object(symbol->method))
        saw_shape(s, o, SEEN_BRAND, (uint32_t)slot);
    else
        s->flags |= NOTE_IRREGULAR;
}

static bool observe_global(Sighting *s, uint32_t operand) {
    PropertyKey key;
    TRY_OR(false, key, cache_key(s, operand));
    Attributes required = *s->pc == OP_SET_GLOBAL ? ATTR_WRITABLE : ATTR_NONE;
    if (!global_slot(s->cx, s->frame->script, key, required)) s->flags |= NOTE_IRREGULAR;
    return true;
}

static void observe_instance_of(Sighting *s) {
    int32_t slot = value_is_object(R(3)) ? usual_instance_of_slot(s->cx, value_as_object(R(3))) : SLOT_NOT_FOUND;
    if (slot == SLOT_NOT_FOUND)
        s->flags |= NOTE_IRREGULAR;
    else
        saw_shape(s, value_as_object(R(3)), SEEN_OWN, (uint32_t)slot);
}

static void observe_keyed(Sighting *s, Value base, Value key) {
    key = normalized(key);
    uint32_t index = (uint32_t)value_as_int(key);
    if (!value_is_int(key)) return;
    if (value_as_int(key) < 0) s->types[1] |= TYPE_DOUBLE; /* like one, it names a property and not an element */
    if (value_is_string(base) && index >= string_length(value_as_string(base))) s->flags |= NOTE_MISSED;
    if (!value_is_object(base)) return;
    const Object *o = value_as_object(base);
    if (object_kind(o) == KIND_TYPED_ARRAY) {
        const BufferView *view = (const BufferView *)o;
        s->element_types |= 1u << view->type;
        if (!view_data_if_in_bounds(view, index))
            s->flags |= view->tracks_length ? NOTE_IRREGULAR : NOTE_MISSED;
        else if (view->type == ELEMENT_UINT32 && !value_is_int(view_get_quickly(view, index)))
            s->flags |= NOTE_OVERFLOWED;
    } else if (value_is_hole(object_peek_element(o, index))) {
        bool is_absent = !value_is_hole(missing_element_get_quickly(s->cx, o, (int32_t)(index & INT32_MAX)));
        s->flags |= is_absent ? NOTE_MISSED : NOTE_IRREGULAR;
    }
}

/* ---- Each instruction ---- */

static void observe_iterator(Sighting *s, const Iterator *iterator) {
    s->types[0] = type_held_by(iterator->object);
    s->types[1] = type_held_by(iterator->next);
    if (*s->pc != OP_ITER_STEP || value_as_bool(iterator->done)) return;
    if (!iterator_is_indexed(iterator)) {
        observe_callee(s, iterator->next);
        return;
    }
    const Array *a = value_as_array(iterator->object);
    uint32_t index = (uint32_t)value_as_int(iterator->next);
    if (index < a->length && value_is_hole(object_peek_element(&a->object, index))) s->flags |= NOTE_IRREGULAR;
}

static bool observe_particulars(Sighting *s) {
    Opcode op = *s->pc;
    switch (op) {
        /* clang-format off */
    case OP_ADD: case OP_SUB: case OP_MUL: case OP_DIV: case OP_MOD: case OP_POW: case OP_SHR:
        observe_arithmetic(s, op, R(2), R(3));
        break;
    case OP_ADD_INT: case OP_SUB_INT: case OP_MUL_INT: case OP_SHR_INT:
        observe_arithmetic(s, op == OP_SHR_INT ? OP_SHR : op - OP_ADD_INT + OP_ADD, R(2),
                           value_from_int((int32_t)operand_32(s->pc + 3)));
        break;
    case OP_INC: case OP_POST_INC: observe_arithmetic(s, OP_ADD, R(2), value_from_int(1)); break;
    case OP_DEC: case OP_POST_DEC: observe_arithmetic(s, OP_SUB, R(2), value_from_int(1)); break;
    case OP_NEGATE: observe_arithmetic(s, OP_MUL, R(2), value_from_int(-1)); break;
    case OP_EQ: case OP_NE: case OP_STRICT_EQ: case OP_STRICT_NE: observe_equality(s, R(2), R(3)); break;
    case OP_JUMP_EQ: case OP_JUMP_NE: case OP_JUMP_STRICT_EQ: case OP_JUMP_STRICT_NE:
        observe_equality(s, R(1), R(2));
        break;
    case OP_GET_NAMED: case OP_GET_METHOD: case OP_GET_LENGTH: case OP_GET_SUPER: return observe_get(s, R(2));
    case OP_SET_NAMED: case OP_DEFINE_NAMED: return observe_set(s, R(1));
    case OP_GET_GLOBAL: case OP_GET_GLOBAL_OR_UNDEFINED: return observe_global(s, 2);
    case OP_SET_GLOBAL: return observe_global(s, 1);
    case OP_GET_PRIVATE: observe_private(s, R(2), R(3)); break;
    case OP_SET_PRIVATE: case OP_DEFINE_PRIVATE: observe_private(s, R(1), R(2)); break;
    case OP_INSTANCEOF: observe_instance_of(s); break;
    case OP_GET_KEYED: observe_keyed(s, R(2), R(3)); break;
    case OP_GET_INDEX: s->types[1] = TYPE_INT; observe_keyed(s, R(2), value_from_int(s->pc[3])); break;
    case OP_SET_KEYED: observe_keyed(s, R(1), R(2)); break;
    case OP_CALL: observe_call(s, VALUE_UNDEFINED, 3); break;
    case OP_CALL_METHOD: case OP_CONSTRUCT: observe_call(s, R(3), 4); break;
    case OP_CALL_SPREAD: case OP_CONSTRUCT_SPREAD: observe_callee(s, R(2)); break;
    case OP_ITER_STEP: observe_iterator(s, (Iterator *)&R(2)); break;
    case OP_ITER_CLOSE: case OP_ITER_SKIP: observe_iterator(s, (Iterator *)&R(1)); break;
        /* clang-format on */
    case OP_ITER_OPEN:
        if (s->pc[3] != ITERATE_OPAQUE || !iterable_is_plain_array(s->cx, R(2))) s->flags |= NOTE_IRREGULAR;
        break;
    case OP_INIT_FIELDS: {
        const Object *initializer = ((Function *)value_as_object(R(2)))->initializer;
        if (initializer) observe_callee(s, value_from_object(initializer));
        break;
    }
    default: break;
    }
    return true;
}

static void note_news(Profile *profile, Note *note) {
    note->revision++;
    note->flags &= ~NOTE_SUSPECT;
    uint32_t heat = atomic_load_explicit(&profile->function->heat, memory_order_relaxed);
    atomic_store_explicit(&profile->heat_at_news, heat, memory_order_relaxed);
}

static void add_sighting(Profile *profile, Note *note, const Sighting *s) {
    bool is_news = (s->flags & ~note->flags) || (s->element_types & ~note->element_types);
    note->flags |= s->flags;
    note->element_types |= s->element_types;
    note->hits += note->hits < UINT16_MAX;
    for (size_t i = 0; i < COUNT_OF(s->types); i++) {
        is_news |= !types_within(s->types[i], note->types[i]);
        note->types[i] |= s->types[i];
    }
    if (s->has_shape) is_news |= profile_add_seen(profile, &note->shapes, s->shape);
    for (unsigned i = 0; i < s->target_count; i++) is_news |= profile_add_seen(profile, &note->targets, s->targets[i]);
    if (is_news) note_news(profile, note);
}

/* Which way a jump went shows only at the next instruction. */
static void add_arrival(Profile *profile, const uint16_t *branch, const uint16_t *pc) {
    const Code *code = profile->code;
    size_t from = ((uintptr_t)branch - (uintptr_t)code->bytecode) / sizeof *pc;
    if (from >= code->length || (from != 0 && profile->note_index[from] == 0)) return;
    branch = code->bytecode + from;
    uint8_t flags = branch + instruction_length(branch) == pc ? NOTE_FELL : 0;
    if (instruction_jump_count(branch) == 1 && branch + instruction_jump(branch, 0) == pc) flags |= NOTE_JUMPED;
    Note *note = profile_note(profile, (uint32_t)from);
    if (flags & ~note->flags) note_news(profile, note);
    note->flags |= flags;
}

bool observe_instruction(Context *cx, Frame *frame) {
    Profile *profile = profile_of(frame->script->function);
    if (!profile) return true;
    Sighting s = {.cx = cx, .frame = frame, .pc = profile->code->bytecode + frame_pc(frame), .flags = NOTE_REACHED};
    const Reads *reads = &profile->reads[profile->note_index[frame_pc(frame)]];
    for (uint32_t i = 0; i < reads->count; i++) s.types[i] = type_seen(frame->registers[reads->registers[i]]);
    CHECK_OR(false, observe_particulars(&s));

    const uint16_t *branch = cx->observed_branch;
    cx->observed_branch = instruction_jump_count(s.pc) != 0 ? s.pc : NULL;
    if (!profile_try_lock(profile)) return true; /* another worker is telling it the same */
    add_arrival(profile, branch, s.pc);
    add_sighting(profile, profile_note(profile, frame_pc(frame)), &s);
    profile_unlock(profile);
    return true;
}
