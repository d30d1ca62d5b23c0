/* caches.c: carries inline caches into a template. Its collection flushes them, so they are noted before it, and put
 * into the image if their cells have lived. */
#include "vm/template/internal.h"

#include "vm/heap/weak.h"

_Static_assert(offsetof(PropertyCache, slot) == CACHE_WORDS * sizeof(uint64_t), "a cache starts with its references");

static const PropertyCache *caches_of(const ScriptData *data) {
    return (const PropertyCache *)(data->values + data->cell.count);
}

typedef struct NoteTaker {
    CellVisitor visitor;
    Context *cx;
    CacheNotes *notes;
    bool has_stopped;
} NoteTaker;

static void note_caches(CellVisitor *visitor, Cell *cell) {
    NoteTaker *taker = CONTAINER_OF(visitor, NoteTaker, visitor);
    taker->has_stopped = taker->has_stopped || !template_pause(taker->cx);
    if (cell->kind != KIND_SCRIPT_DATA || taker->has_stopped) return;
    const ScriptData *data = (ScriptData *)cell;
    for (const PropertyCache *cache = caches_of(data); cache < caches_of(data) + data->cache_count; cache++) {
        if (cache->shape == 0) continue;
        NotedCache note = {cache, *cache, {0}};
        const uint64_t words[CACHE_WORDS] = {cache->shape, (uintptr_t)cache->holder, cache->key.bits};
        for (size_t i = 0; i < CACHE_WORDS; i++) {
            if (words[i] != 0 && word_is_cell(words[i]) && !cell_is_static(word_as_cell(words[i])))
                note.targets[i] = word_as_cell(words[i]);
        }
        if (!VEC_PUSH(taker->notes, note)) return; /* forks will only be slower */
    }
}

bool caches_note(Context *cx, CacheNotes *notes) {
    NoteTaker taker = {{note_caches}, cx, notes, false};
    notes->count = 0;
    gc_visit_cells(&cx->heap, &taker.visitor);
    return !taker.has_stopped;
}

/* ---- The shapes of objects that live only during a job. Without these, each fork would have to make them again. ----
 */

enum { SHAPES_IN_A_CACHE = 2 /* its first two words */, BYTES_TO_HOLD_A_SHAPE = 96 };

static bool is_worth_holding(const Cell *cell) {
    const Shape *shape = (const Shape *)cell;
    return cell && cell->kind == KIND_SHAPE && !shape_has(shape, SHAPE_UNIQUE) && shape->realm &&
           (!shape->prototype || object_realm(shape->prototype) == shape->realm);
}

bool caches_hold_shapes(Context *cx, CacheNotes *notes, Value *holder) {
    CHECK_OR(false, caches_note(cx, notes));
    size_t most = notes->count * SHAPES_IN_A_CACHE, count = 0;
    for (const LinkTable *links = cx->active_links; links; links = links->next_active) most += links->cell.count;
    if (most == 0 || most > UINT32_MAX || !gc_has_room(&cx->heap, most * BYTES_TO_HOLD_A_SHAPE)) return true;
    Tuple *shapes;
    TRY_OR(false, shapes, tuple_new(cx, (uint32_t)most));
    CHECK_OR(false, caches_note(cx, notes)); /* again, since that may have collected */
    for (size_t i = 0; i < notes->count * SHAPES_IN_A_CACHE && count < most; i++) {
        const Cell *cell = notes->items[i / SHAPES_IN_A_CACHE].targets[i % SHAPES_IN_A_CACHE];
        if (is_worth_holding(cell)) tuple_set(cx, shapes, (uint32_t)count++, value_from_internal(cell));
    }
    LinkNotes words = {0};
    links_note(cx, &words);
    for (size_t i = 0; i < words.count && count < most; i++) {
        const Cell *cell = words.items[i].is_in_heap ? gc_cell_at(&cx->heap, words.items[i].word) : NULL;
        if (is_worth_holding(cell)) tuple_set(cx, shapes, (uint32_t)count++, value_from_internal(cell));
    }
    VEC_FREE(&words);

    /* From each prototype to a list of shapes, so that a shape does not keep a dead class, and all that it refers to.
     */
    WeakTable *table = weak_table_new(cx, KIND_WEAK_MAP, NULL);
    for (size_t i = 0; i < count; i++) {
        CHECK_OR(false, context_poll(cx));
        const Shape *shape = (Shape *)value_as_cell(shapes->items[i]);
        Value key = shape->prototype ? value_from_object(shape->prototype) : value_from_internal(&shape->realm->cell);
        Tuple *link = tuple_new(cx, 2);
        link->items[0] = shapes->items[i];
        link->items[1] = weak_table_get(table, key);
        CHECK_OR(false, weak_table_set(cx, table, key, value_from_internal(&link->cell)));
    }
    *holder = value_from_object(&table->object);
    return true;
}

/* Nothing has been allocated since it was noted, so an address that is a live cell's is the same cell's. */
void capture_restore_cache(const Capture *capture, const NotedCache *note) {
    const Member *owner = capture_find_kept(capture, note->address), *targets[CACHE_WORDS] = {0};
    if (!owner || ((ScriptData *)owner->cell)->cache_count == 0) return;
    for (size_t i = 0; i < CACHE_WORDS; i++) {
        if (note->targets[i] && !(targets[i] = capture_find_kept(capture, note->targets[i]))) return;
    }
    ImagePlace place = place_in(owner, note->address);
    uint64_t words[CACHE_WORDS];
    memcpy(words, &note->entry, sizeof words);
    memcpy(image_at(&capture->template->image, place), &note->entry, sizeof note->entry);
    for (size_t i = 0; i < CACHE_WORDS; i++) {
        if (targets[i]) capture_translate(capture, place + i * sizeof *words, words[i], targets[i]);
    }
}
