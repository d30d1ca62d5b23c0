/* layouts.c: what is known of an object's shape.
 *
 * The first access to an object guards its shape. A later one that has seen the same shapes makes no guard of its own,
 * but adds its fact to the first. So `p.x + p.y` costs one comparison, though no shape is known when it is compiled. */
#include "jit/build/builder.h"

#include "jit/run/helpers.h"

static bool is_unshared(const Node *object) { return object->fresh && !object->fresh->has_escaped; }

Layout *layout_attach(Builder *b, Node *object, Layout layout) {
    Layout *attached = GRAPH_NEW(b->graph, Layout);
    *attached = layout;
    attached->layout_version = b->memory.versions[MEMORY_LAYOUT];
    attached->transition_version = b->memory.versions[MEMORY_TRANSITION];
    bool is_from_guard = !layout.is_complete && !layout.base;
    ir_learn(b, object, is_from_guard ? layout.guard->block : b->block, TYPE_OBJECT)->layout = attached;
    return attached;
}

static bool is_current(const Builder *b, const Layout *layout) {
    return layout->layout_version == b->memory.versions[MEMORY_LAYOUT];
}

static bool knows_absence(const Builder *b, const Node *object, const Layout *layout) {
    bool may_come_round = b->loop && object->block->index < b->loop->loop.header->index;
    return layout->transition_version == b->memory.versions[MEMORY_TRANSITION] ||
           (is_unshared(object) && !may_come_round);
}

static Knowledge *newest_layout(const Builder *b, const Node *object) {
    Knowledge *known = object->knowledge;
    while ((known = ir_knowledge(b, known)) && !known->layout) known = known->older;
    return known;
}

Layout *build_complete_layout(Builder *b, Node *object) {
    const Knowledge *known = newest_layout(b, object);
    if (!known || !known->layout->is_complete) return NULL;
    bool may_come_round = b->loop && object->block->index < b->loop->loop.header->index;
    if (!is_current(b, known->layout) && (!is_unshared(object) || may_come_round)) return NULL;
    ir_rely_on(b, known->block);
    return known->layout;
}

int32_t build_known_slot(Builder *b, Node *object, KeyName key) {
    const Layout *layout = build_complete_layout(b, object);
    for (const OwnKey *own = layout ? layout->keys : NULL; own; own = own->older)
        if (!own->private_name && key_name_is(own->key, key)) return own->slot;
    return SLOT_NOT_FOUND;
}

/* ---- Accesses ---- */

static void add_to_access(Access *access, const Seen *seen) {
    if (access->kinds == 0) access->slot = seen->slot;
    access->has_one_slot = access->slot == seen->slot && (access->has_one_slot || access->kinds == 0);
    access->kinds |= SEEN_BIT(seen->kind);
}

/* Fails unless this instruction has seen every shape that the layout allows. */
static bool match_layout(const Layout *layout, const Record *record, Access *access) {
    for (uint32_t i = 0; i < layout->fingerprint_count; i++) {
        bool is_seen = false;
        for (const Seen *seen = record->seen; seen < record->seen + record->count; seen++) {
            if (seen->id != layout->fingerprints[i]) continue;
            add_to_access(access, seen);
            is_seen = true;
        }
        if (!is_seen) return false;
    }
    return layout->fingerprint_count != 0;
}

/* The key is not among its own. */
static bool match_complete(const Layout *layout, const Record *record, Access *access) {
    access->kinds = record->kinds & (SEEN_BIT(SEEN_INHERITED) | SEEN_BIT(SEEN_ADDED) | SEEN_BIT(SEEN_ACCESSOR));
    access->has_one_slot = true;
    access->slot = layout->slot_count;
    return __builtin_popcount(access->kinds) == 1 && layout->slot_count < SHAPE_SHARED_LIMIT;
}

static bool reuse_layout(Builder *b, Node *object, const Record *record, Access *access) {
    const Knowledge *known = newest_layout(b, object);
    if (!known || build_is_cautious(b, CAUTION_ALONE)) return false;
    Layout *layout = access->layout = known->layout;
    if (!is_current(b, layout) || layout->is_closed || layout->guard->guard->fact_count >= MAX_FACTS) return false;
    if (!(layout->is_complete ? match_complete : match_layout)(layout, record, access)) return false;
    bool is_about_absence = access->kinds & ~(SEEN_BIT(SEEN_OWN) | SEEN_BIT(SEEN_OWN_ACCESSOR) | SEEN_BIT(SEEN_BRAND));
    if (is_about_absence && !knows_absence(b, object, layout)) return false;
    ir_rely_on(b, known->block);
    return true;
}

Access build_access(Builder *b, Node *object, const Record *record) {
    Access access = {0};
    if (reuse_layout(b, object, record, &access)) return access;
    access = (Access){0};
    if (record->has_overflowed) return access;
    build_check_type(b, object, TYPE_OBJECT);
    Layout layout = {.is_closed = build_is_cautious(b, CAUTION_ALONE), .fingerprint_count = record->count};
    for (uint32_t i = 0; i < record->count; i++) {
        layout.fingerprints[i] = record->seen[i].id;
        add_to_access(&access, &record->seen[i]);
    }
    if (layout.is_closed && access.kinds == SEEN_BIT(SEEN_OWN)) access.has_one_slot = false;
    Guard *guard = guard_new(b, GUARD_SHAPE, layout.is_closed ? MAX_SEEN : record->count, 0);
    layout.guard = build_guard(b, guard, build_tagged(b, object), NULL);
    access.layout = layout_attach(b, object, layout);
    return access;
}

const Fact *layout_add_fact(Builder *b, const Layout *layout, FactKind kind, KeyName key, uint32_t slot) {
    return guard_add_fact(b, layout->guard->guard,
                          (Fact){.kind = kind, .slot = (uint16_t)slot, .base = layout->base, .key = key});
}

MemoryClass memory_of_private(uint32_t slot) { return MEMORY_FIRST_SLOT + slot % SLOT_CLASSES; }

Place place_of_slot(Builder *b, Node *object, uint32_t slot, MemoryClass memory) {
    Place place = place_of_value(build_load(b, FIELD(object, Object, slots, MEMORY_SLOTS)),
                                 (int32_t)(slot * sizeof(Value)), memory);
    place.owner = object;
    return place;
}

/* ---- Transitions ---- */

/* One check makes room for a whole run of additions. */
static Node *reserve_slot(Builder *b, Node *object, const Layout *layout, uint32_t slot) {
    Node *last = ir_int(b, (int32_t)slot), *reservation = layout->reservation;
    if (layout->is_complete && slot < layout->capacity) return NULL;
    if (reservation) {
        if (node_int(reservation->inputs[3]) < (int32_t)slot) reservation->inputs[1] = reservation->inputs[3] = last;
        return reservation;
    }
    ir_escape(object);
    Node form = {.variant = ASK_INTEGERS,
                 .condition = IF_ABOVE,
                 .width = W8,
                 .is_in_memory = true,
                 .constant = offsetof(Cell, small)};
    reservation = build_ensure(b, (Question){form, object, last, MAYBE_FAILED}, help_reserve_slot, object, last);
    memory_change(b, MEMORY_SLOTS);
    return reservation;
}

void build_transition(Builder *b, Node *object, const Layout *layout, const Fact *fact, Node *private_name,
                      Node *value) {
    Layout next = *layout;
    next.reservation = reserve_slot(b, object, layout, fact->slot);
    MemoryClass memory = private_name ? memory_of_private(fact->slot) : memory_of_key(fact->key);
    Node *shape = build_detail(b, layout->guard, fact->detail, REP_TAGGED);
    Place place = place_of_slot(b, object, fact->slot, memory);
    /* A shape in a link table has been marked, so it needs no barrier. */
    build_store(b, FIELD(object, Object, shape, MEMORY_TRANSITION), shape);
    build_store_value(b, place, object, value);

    next.base = fact;
    for (uint32_t i = 0; i < next.fingerprint_count; i++)
        next.fingerprints[i] += fingerprint_term(fact->slot, private_name ? 0 : key_name_hash(fact->key));
    if (next.is_complete) {
        next.keys = GRAPH_NEW(b->graph, OwnKey);
        *next.keys = (OwnKey){layout->keys, fact->key, private_name, next.slot_count++};
    }
    layout_attach(b, object, next);
}
