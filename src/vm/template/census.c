/* census.c: finds the cells that go into a template, and whatever keeps the worker from becoming one.
 *
 * It follows a full collection, so weak fields lead only to live cells, and are followed like strong ones. */
#include "vm/template/internal.h"

#include "base/sort.h"
#include "vm/object/native.h"

#include <stdio.h>

Value throw_template_obstacle(Context *cx, const char *obstacle) {
    return throw_type_error(cx, "This worker cannot become a template: it has %s", obstacle);
}

static bool refuse_worker(Context *cx, const char *obstacle, const char *name) {
    char text[200];
    snprintf(text, sizeof text, name ? "%s (%s)" : "%s", obstacle, name);
    return FAIL(false, throw_template_obstacle(cx, text));
}

Member *capture_find(const Capture *capture, const void *address) {
    size_t low = 0, high = capture->members.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)capture->members.items[middle].cell <= (uintptr_t)address)
            low = middle;
        else
            high = middle;
    }
    Member *member = &capture->members.items[low];
    return (uintptr_t)address - (uintptr_t)member->cell < gc_cell_size(member->cell) ? member : NULL;
}

const Member *capture_find_kept(const Capture *capture, const void *address) {
    const Member *member = capture_find(capture, address);
    return member && member->fate != FATE_LEFT_OUT ? member : NULL;
}

void capture_visit_fields(Context *cx, Cell *cell, FieldVisitor *visitor) {
    cell_visit_fields(cx, cell, visitor);
    if (cell->kind != KIND_NATIVE_FUNCTION) return;
    /* A host's function keeps its spec, and the spec's name, in a cell among its data. */
    const NativeFunction *function = (NativeFunction *)cell;
    for (uint32_t i = 0; i < function->data_count; i++) {
        Cell *holder = value_is_internal(function->data[i]) ? value_as_cell(function->data[i]) : NULL;
        if (holder && holder->kind == KIND_BYTES &&
            (uintptr_t)function->spec->name - (uintptr_t)holder < gc_cell_size(holder))
            visitor->visit(visitor, (CellField){(uint64_t *)&function->spec->name, holder, FIELD_INTERIOR, NULL});
    }
}

/* ---- Listing ---- */

typedef struct Lister {
    CellVisitor visitor;
    Safepoint pauses; /* for the sort, whose polls must not collect */
    Capture *capture;
    bool has_failed;
} Lister;

static void list_cell(CellVisitor *visitor, Cell *cell) {
    Lister *lister = CONTAINER_OF(visitor, Lister, visitor);
    Capture *capture = lister->capture;
    if (lister->has_failed) return;
    bool has_room =
        VEC_PUSH(&capture->members, (Member){.cell = cell}) || FAIL(false, throw_out_of_memory(capture->cx));
    lister->has_failed = !has_room || !template_pause(capture->cx);
}

static int compare_members(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const Member *)a)->cell, second = (uintptr_t)((const Member *)b)->cell;
    return (first > second) - (first < second);
}

static bool pause_sorting(Safepoint *pauses) {
    return template_pause(CONTAINER_OF(pauses, Lister, pauses)->capture->cx);
}

static bool list_cells(Capture *capture) {
    Lister lister = {{list_cell}, {.pending = INTERRUPT_SLICE, .serve = pause_sorting}, capture, false};
    gc_visit_cells(&capture->cx->heap, &lister.visitor);
    return !lister.has_failed && sort_polling(capture->members.items, capture->members.count, sizeof(Member),
                                              compare_members, &lister.pauses);
}

/* ---- Reaching ---- */

typedef struct Search {
    FieldVisitor visitor;
    Capture *capture;
    VEC(Cell *) waiting; /* with room for every member */
    const Cell *owner;
    const char *obstacle, *name; /* the first that was found */
} Search;

static void note_obstacle(Search *search, const char *obstacle, const char *name) {
    if (search->obstacle) return;
    search->obstacle = obstacle;
    search->name = name;
}

/* Whether it goes into the template. */
static bool accept_resource(Search *search, const Resource *resource) {
    switch ((ResourceSharing)resource->cell.small) {
    case RESOURCE_IMMUTABLE:
    case RESOURCE_SHARED:
    case RESOURCE_BORROWED: return true;
    case RESOURCE_REMADE: break;
    case RESOURCE_OF_CALL:
        if (!search->capture->is_harmless(resource))
            note_obstacle(search, "a promise or timer left by a call that was cut short", NULL);
        break;
    case RESOURCE_PRIVATE:
        if (search->owner->kind == KIND_NATIVE_FUNCTION)
            note_obstacle(search, "a function that owns native data", ((NativeFunction *)search->owner)->spec->name);
        else
            note_obstacle(search, "a native resource", NULL);
        break;
    }
    return false;
}

static bool can_copy(const Wrapper *wrapper) {
    return wrapper->type->copy && (!wrapper->type->can_copy || wrapper->type->can_copy(wrapper->data));
}

static void check_wrapper(Search *search, const Wrapper *wrapper) {
    bool is_destroyed = !wrapper->node;
    if (!is_destroyed && !(wrapper_is_usable(wrapper) && can_copy(wrapper)))
        note_obstacle(search, "a wrapper", wrapper_name(wrapper));
}

static void reach(Search *search, Cell *cell) {
    if (!cell || cell_is_static(cell)) return;
    Member *member = capture_find(search->capture, cell);
    ASSERT(member && member->cell == cell);
    if (member->fate != FATE_LEFT_OUT) return;
    if (cell->kind == KIND_RESOURCE && !accept_resource(search, (Resource *)cell)) return;
    if (cell->kind == KIND_SHARED_ARRAY_BUFFER) note_obstacle(search, "a SharedArrayBuffer", NULL);
    if (cell->kind == KIND_WRAPPER) check_wrapper(search, (Wrapper *)cell);
    member->fate = FATE_COPIED;
    search->waiting.items[search->waiting.count++] = cell;
}

static void reach_field(FieldVisitor *visitor, CellField field) {
    reach(CONTAINER_OF(visitor, Search, visitor), field.target);
}

/* These may have work to come though no script can reach them, as a port that is listening has. */
static void check_realm_records(Search *search) {
    LIST_FOR_EACH (link, &search->capture->cx->realms) {
        RealmRecord *record = CONTAINER_OF(link, RealmRecord, link);
        LIST_FOR_EACH (node, &record->wrappers) {
            const Wrapper *wrapper = CONTAINER_OF(node, WrapperNode, link)->wrapper;
            if (wrapper) check_wrapper(search, wrapper);
        }
        if (!list_is_empty(&record->hooks)) note_obstacle(search, "a cleanup hook, or an Atomics.waitAsync()", NULL);
    }
}

bool capture_take_census(Capture *capture) {
    Context *cx = capture->cx;
    if (!list_cells(capture) || !capture_trim_scripts(capture)) return false;
    Search search = {.visitor = {reach_field}, .capture = capture};
    if (!VEC_RESERVE(&search.waiting, capture->members.count)) return FAIL(false, throw_out_of_memory(cx));
    for (size_t i = 0; i < ROOT_COUNT; i++) reach(&search, capture->roots[i]);
    bool goes_on = true;
    while (search.waiting.count > 0 && !search.obstacle && (goes_on = template_pause(cx))) {
        Cell *cell = search.waiting.items[--search.waiting.count];
        search.owner = cell;
        capture_visit_fields(cx, cell, &search.visitor);
    }
    VEC_FREE(&search.waiting);
    if (!goes_on) return false;
    check_realm_records(&search);
    return !search.obstacle || refuse_worker(cx, search.obstacle, search.name);
}
