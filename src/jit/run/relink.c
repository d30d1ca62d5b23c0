/* relink.c: checking a guard's facts against this worker's own cells. All that keeps shared code right is here. */
#include "jit/feedback/observe.h"
#include "jit/run/links.h"
#include "vm/exec/call.h"
#include "vm/exec/names.h"
#include "vm/interp/cache.h"
#include "vm/object/array.h"

typedef struct Linking {
    Context *cx;
    LinkTable *links;
    const LinkGuard *guard;
    const LinkFact *facts;
    Value subject, second;
    bool is_disturbed;
    uint32_t way; /* for GUARD_SCRIPT */
    uint64_t word;
    uint64_t details[2 * MAX_FACTS + 2]; /* on the machine stack, where they keep what they point to */
} Linking;

static String *atom_of(const Linking *l, const LinkFact *fact) {
    Chars text = {.latin1 = l->links->code->text.items + fact->text, .length = fact->length, .is_wide = fact->is_wide};
    return atom_from_chars(l->cx, text, fact->hash);
}

static PropertyKey key_of(const Linking *l, const LinkFact *fact) {
    if (!key_is_none(fact->static_key)) return fact->static_key;
    const String *atom = atom_of(l, fact);
    return atom ? key_from_atom(atom) : KEY_NONE;
}

/* ---- Facts about shapes ---- */

typedef struct Finding {
    bool is_own;
    Lookup lookup;
} Finding;

/* `object` is NULL for a shape that is still to come, which then has nothing lazy or exotic about it. */
static Finding find(const Linking *l, Object *object, const Shape *shape, PropertyKey key) {
    if (object) {
        Lookup lookup = cache_look_up(l->cx, object, key);
        return (Finding){lookup.holder == object, lookup};
    }
    if (shape->cell.small != 0 && (shape->cell.small != KIND_ARRAY || key_is_index_or_length(key))) return (Finding){0};
    int32_t slot = shape_find(shape, key);
    if (slot != SLOT_NOT_FOUND)
        return (Finding){true, {true, NULL, (uint32_t)slot, shape_entry(shape, (uint32_t)slot)->attributes}};
    if (!shape->prototype) return (Finding){false, {.is_cacheable = true}};
    Lookup lookup = cache_look_up(l->cx, shape->prototype, key);
    shape->prototype->shape->cell.flags |= SHAPE_WATCHED;
    return (Finding){false, lookup};
}

static uint64_t address_of_value(Lookup lookup) {
    return (uintptr_t)(lookup.holder ? &lookup.holder->slots[lookup.slot] : &cache_undefined_slot);
}

static bool add_transition(const Linking *l, Shape *shape, PropertyKey key, Attributes attributes, uint64_t *detail) {
    if (shape_has(shape, SHAPE_UNIQUE | SHAPE_NOT_EXTENSIBLE | SHAPE_LAZY_FUNCTION) ||
        shape_slot_count(shape) >= SHAPE_SHARED_LIMIT)
        return false;
    return (*detail = (uintptr_t)shape_with(l->cx, shape, key, attributes)) != 0;
}

static bool holds_of_private(const Linking *l, const LinkFact *fact, Shape *shape, uint64_t *detail) {
    if (fact->kind == FACT_ADD_PRIVATE) {
        PropertyKey key = {l->second.bits};
        return value_is_symbol(l->second) && !key_as_symbol(key)->brand && shape_slot_count(shape) == fact->slot &&
               shape_find(shape, key) == SLOT_NOT_FOUND && add_transition(l, shape, key, ATTR_WRITABLE, detail);
    }
    if (fact->slot >= shape_slot_count(shape)) return false;
    *detail = shape_entry(shape, fact->slot)->key.bits;
    return *detail != 0 && key_is_private((PropertyKey){*detail});
}

static bool holds(Linking *l, const LinkFact *fact, Object *object, Shape *shape) {
    uint64_t *detail = &l->details[fact->detail];
    if (fact->kind == FACT_PRIVATE || fact->kind == FACT_ADD_PRIVATE) return holds_of_private(l, fact, shape, detail);
    if (fact->kind == FACT_INSTANCE_OF) return object && usual_instance_of_slot(l->cx, object) == fact->slot;
    PropertyKey key;
    TRY_OR(false, key, key_of(l, fact));
    Finding found = find(l, object, shape, key);
    Lookup lookup = found.lookup;
    if (!lookup.is_cacheable) return false;
    bool is_accessor = lookup.attributes & ATTR_ACCESSOR, is_own_data = found.is_own && !is_accessor;
    bool is_own_writable = is_own_data && (lookup.attributes & ATTR_WRITABLE);
    bool may_add = !found.is_own && !is_accessor && (!lookup.holder || (lookup.attributes & ATTR_WRITABLE));
    uint64_t offset = lookup.slot * sizeof(Value);
    bool is_written = fact->kind == FACT_WRITABLE || fact->kind == FACT_WRITABLE_ANYWHERE || fact->kind == FACT_PUT;
    if (is_written && is_own_writable && object) object->cell.flags &= ~OBJECT_UNTOUCHED;
    if (fact_detail_count(fact->kind) != 0) *detail = found.is_own ? offset : address_of_value(lookup);
    switch (fact->kind) {
    case FACT_OWN: return is_own_data && lookup.slot == fact->slot;
    case FACT_WRITABLE: return is_own_writable && lookup.slot == fact->slot;
    case FACT_OWN_ACCESSOR: return found.is_own && is_accessor && lookup.slot == fact->slot;
    case FACT_PLAIN_ARRAY: return !found.is_own && shape->prototype == intrinsic(l->cx, INTRINSIC_ARRAY_PROTOTYPE);
    case FACT_OWN_ANYWHERE: return is_own_data;
    case FACT_WRITABLE_ANYWHERE: return is_own_writable;
    case FACT_INHERITED: return !found.is_own && !is_accessor;
    case FACT_FOUND: return !is_accessor && offset < LEAST_ADDRESS;
    case FACT_ACCESSOR: return !found.is_own && is_accessor;
    case FACT_ADD:
    case FACT_DEFINE:
        return (fact->kind == FACT_ADD ? may_add : !found.is_own) && shape_slot_count(shape) == fact->slot &&
               add_transition(l, shape, key, ATTR_ALL, detail);
    case FACT_PUT:
        detail[0] = found.is_own ? offset : shape_slot_count(shape) * sizeof(Value);
        detail[1] = (uintptr_t)shape;
        return found.is_own ? is_own_writable : may_add && add_transition(l, shape, key, ATTR_ALL, detail + 1);
    default: return false;
    }
}

static bool all_hold(Linking *l, Object *object, Shape *shape) {
    for (const LinkFact *fact = l->facts; fact < l->facts + l->guard->fact_count; fact++) {
        if (fact->kind == FACT_LITERAL_KEY) continue;
        Shape *later = fact->base != 0 ? (Shape *)l->details[l->facts[fact->base - 1].detail] : NULL;
        if (!holds(l, fact, later ? NULL : object, later ? later : shape)) return false;
    }
    return true;
}

/* ---- Each kind of guard ---- */

static bool link_shape(Linking *l) {
    Object *object = value_as_object(l->subject);
    /* A function gets its own properties, and a new shape, when one is first looked for or added. */
    for (const LinkFact *fact = l->facts; fact < l->facts + l->guard->fact_count; fact++) {
        bool adds = fact->kind == FACT_ADD || fact->kind == FACT_DEFINE || fact->kind == FACT_PUT;
        if (adds && shape_has(object->shape, SHAPE_LAZY_FUNCTION)) function_reify(l->cx, object);
    }
    Shape *shape;
    bool is_true;
    do is_true = all_hold(l, object, shape = object->shape);
    while (object->shape != shape && l->cx->unwind == UNWIND_NONE);
    if (shape_has(shape, SHAPE_UNIQUE)) shape->cell.flags |= SHAPE_CACHED;
    l->word = (uintptr_t)shape;
    return is_true;
}

static bool link_prototype(Linking *l) {
    if (!value_is_object(l->subject)) return false;
    Object *prototype = value_as_object(l->subject);
    l->is_disturbed = !shape_has(prototype->shape, SHAPE_PROTOTYPE); /* it is about to get a new shape */
    Shape *root = shape_for_prototype(l->cx, current_realm(l->cx), prototype, KIND_OBJECT);
    l->details[0] = (uintptr_t)root;
    return all_hold(l, NULL, root);
}

static bool link_literal(Linking *l) {
    Shape *shape = realm_shape(l->cx, MEMO_OBJECT_SHAPE, INTRINSIC_OBJECT_PROTOTYPE, KIND_OBJECT);
    for (const LinkFact *fact = l->facts; fact < l->facts + l->guard->fact_count && fact->kind == FACT_LITERAL_KEY;
         fact++) {
        PropertyKey key;
        TRY_OR(false, key, key_of(l, fact));
        TRY_OR(false, shape, shape_with(l->cx, shape, key, ATTR_ALL));
    }
    l->word = (uintptr_t)shape;
    return all_hold(l, NULL, shape);
}

static bool link_script(Linking *l, Script *script) {
    const Profile *profile = profile_of(script->function);
    for (l->way = 0; profile && l->way < l->guard->fact_count; l->way++) {
        if (l->facts[l->way].serial != profile->serial) continue;
        return script_may_inline(l->links->script, script) && script_prepare(l->cx, script);
    }
    return false;
}

static bool link_child(Linking *l) {
    Script *child = script_child(l->cx, (Script *)value_as_cell(l->subject), l->guard->argument);
    l->details[0] = (uintptr_t)child;
    l->details[1] = (uintptr_t)function_new(l->cx, child, NULL)->object.shape;
    child->closure_count = 2;
    return true;
}

static bool link_global(Linking *l) {
    PropertyKey key;
    TRY_OR(false, key, key_of(l, l->facts));
    const Script *script = l->links->script; /* what is inlined in it sees the same globals */
    const Value *slot = global_slot(l->cx, script, key, l->guard->argument);
    l->word = l->guard->kind == GUARD_GLOBAL ? (uintptr_t)slot : (uintptr_t)global_holder(script, key);
    return slot != NULL;
}

static bool link_builtin(Linking *l) {
    PropertyKey key;
    TRY_OR(false, key, key_of(l, l->facts));
    Object *builtin = intrinsic(l->cx, l->guard->argument);
    Lookup lookup = cache_look_up(l->cx, builtin, key);
    builtin->shape->cell.flags |= SHAPE_WATCHED;
    l->word = address_of_value(lookup);
    return lookup.is_cacheable && !(lookup.attributes & ATTR_ACCESSOR);
}

static bool link(Linking *l) {
    Value subject = l->subject;
    l->word = subject.bits;
    switch (l->guard->kind) {
    case GUARD_SHAPE: return link_shape(l);
    case GUARD_KEYED: l->details[0] = l->second.bits; return all_hold(l, NULL, (Shape *)value_as_cell(subject));
    case GUARD_PROTOTYPE: return link_prototype(l);
    case GUARD_FUNCTION:
        return value_is_kind(subject, KIND_FUNCTION) &&
               link_script(l, function_script(l->cx, (Function *)value_as_object(subject)));
    case GUARD_SCRIPT:
        l->is_disturbed = value_as_cell(subject)->gc_state & GC_STATE_STATIC; /* a stand-in, which a call replaces */
        return !l->is_disturbed && link_script(l, (Script *)value_as_cell(subject));
    case GUARD_SHORTCUT:
        return value_is_kind(subject, KIND_NATIVE_FUNCTION) &&
               object_realm(value_as_object(subject)) == current_realm(l->cx) &&
               ((NativeFunction *)value_as_object(subject))->spec->shortcut == l->guard->argument;
    case GUARD_CHILD: return link_child(l);
    case GUARD_LITERAL: return link_literal(l);
    case GUARD_ARRAY:
        l->word = (uintptr_t)realm_shape(l->cx, MEMO_ARRAY_SHAPE, INTRINSIC_ARRAY_PROTOTYPE, KIND_ARRAY);
        return true;
    case GUARD_GLOBAL:
    case GUARD_HOLDER: return link_global(l);
    case GUARD_BUILTIN: return link_builtin(l);
    case GUARD_ATOM: l->word = result_from_string(atom_of(l, l->facts)).bits; return l->word != VALUE_EXCEPTION.bits;
    }
    UNREACHABLE();
}

/* ---- Filling in ---- */

static uint32_t choose_way(const Linking *l) {
    const LinkGuard *guard = l->guard;
    if (guard->kind == GUARD_SCRIPT) return l->way;
    const uint64_t *words = l->links->words + guard->word;
    for (uint32_t way = 0; way < guard->ways; way++)
        if (words[way] == 0 || words[way] == l->word) return way;
    return l->links->replacements % guard->ways;
}

/* What an address leads into is kept by the shape or the realm that it was found from. */
static void shade_cells(const Linking *l) {
    Heap *heap = &l->cx->heap;
    GuardKind kind = l->guard->kind;
    if (kind != GUARD_GLOBAL && kind != GUARD_BUILTIN) gc_shade(heap, word_as_cell(l->word));
    for (uint32_t i = 0; i < guard_own_detail_count(kind); i++) gc_shade(heap, word_as_cell(l->details[i]));
    for (const LinkFact *fact = l->facts; fact < l->facts + l->guard->fact_count; fact++)
        if (fact->kind >= FACT_PRIVATE)
            gc_shade(heap, word_as_cell(l->details[fact->detail + (fact->kind == FACT_PUT)]));
}

RelinkResult relink(Context *cx, LinkTable *links, const LinkGuard *guard, Value subject, Value second) {
    enum { MAX_REPLACEMENTS = 200 };
    static const LinkFact no_facts[1]; /* an empty table is a null pointer, to which not even 0 may be added */
    Linking l;
    l.cx = cx;
    l.links = links;
    l.guard = guard;
    l.facts = guard->fact_count == 0 ? no_facts : &links->code->facts.items[guard->first_fact];
    l.subject = subject;
    l.second = second;
    l.is_disturbed = false;
    uint32_t epoch = cx->prototype_epoch;
    bool is_true = link(&l);
    if (cx->unwind != UNWIND_NONE || cx->prototype_epoch != epoch || l.is_disturbed)
        return ++links->interruptions == UINT8_MAX ? RELINK_THRASHING : RELINK_INTERRUPTED;
    if (!is_true) return RELINK_REFUTED;

    links_activate(cx, links);
    uint32_t way = choose_way(&l);
    if (links->words[guard->word + way] != 0 && ++links->replacements >= MAX_REPLACEMENTS) {
        links->replacements = 0;
        return RELINK_THRASHING;
    }
    shade_cells(&l);
    links->words[guard->word + way] = l.word;
    memcpy(links->words + guard->detail + way * guard->detail_count, l.details,
           guard->detail_count * sizeof *l.details);
    return RELINK_DONE;
}
