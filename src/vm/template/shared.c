/* shared.c: the part of a template that its forks use in place.
 *
 * Invariants:
 *  - A shared cell refers only to static ones, since the collector does not trace it.
 *  - Nothing has cause to write to one: a string has its hash, a TextBuffer is no longer marked as one to append to,
 *    and a property table is full and has no owner. Its pages are read-only, so a mistake is a crash and not a leak. */
#include "vm/template/internal.h"

#include "base/memory.h"

/* A cell of each stage may refer to those of earlier ones. */
typedef enum { STAGE_DATA, STAGE_SYMBOLS, STAGE_TABLES, STAGE_COUNT } Stage;

/* Whether the word is no reference, or one to a cell that is or will be static. */
static bool is_constant(const Capture *capture, uint64_t word) {
    if (word == 0 || !word_is_cell(word) || cell_is_static(word_as_cell(word))) return true;
    return capture_find(capture, word_as_cell(word))->fate == FATE_SHARED;
}

/* Such a word, as a fork sees it. */
static uint64_t shared_word(const Capture *capture, uint64_t word) {
    if (word == 0 || !word_is_cell(word) || cell_is_static(word_as_cell(word))) return word;
    const Member *member = capture_find(capture, word_as_cell(word));
    return (uintptr_t)member->shared + (word - (uintptr_t)member->cell);
}

static bool has_constant_keys(const Capture *capture, const PropertyTable *table) {
    for (uint32_t i = 0; i < table->cell.count; i++) {
        if (!is_constant(capture, table->entries[i].key.bits)) return false;
    }
    return true;
}

static bool can_share(const Capture *capture, const Member *member, Stage stage) {
    const Cell *cell = member->cell;
    switch (cell->kind) {
    case KIND_STRING:
    case KIND_BIGINT: return stage == STAGE_DATA;
    case KIND_SCRIPT: return stage == STAGE_DATA && !((const Script *)cell)->data && !member->needs_identity;
    case KIND_BYTES: return stage == STAGE_DATA && cell->small == 1; /* a TextBuffer */
    case KIND_SYMBOL:
        return stage == STAGE_SYMBOLS && !(cell->flags & SYMBOL_IS_PRIVATE) &&
               is_constant(capture, (uintptr_t)((const Symbol *)cell)->description);
    case KIND_PROPERTY_TABLE: return stage == STAGE_TABLES && has_constant_keys(capture, (const PropertyTable *)cell);
    default: return false;
    }
}

static size_t shared_size_of(const Cell *cell) {
    return cell->kind == KIND_PROPERTY_TABLE ? align_up(property_table_size(cell->count), CELL_ALIGNMENT)
                                             : gc_cell_size(cell);
}

static void copy_table(const Capture *capture, PropertyTable *copy, const PropertyTable *table) {
    copy->cell = (Cell){.kind = KIND_PROPERTY_TABLE, .flags = table->cell.flags & ~TABLE_OWNED};
    property_table_init(copy, table->cell.count);
    for (const PropertyEntry *entry = table->entries; entry < table->entries + table->cell.count; entry++)
        property_table_append(copy, (PropertyKey){shared_word(capture, entry->key.bits)}, entry->attributes);
}

static void copy_cell(const Capture *capture, const Member *member) {
    Cell *copy = member->shared;
    const Cell *cell = member->cell;
    if (cell->kind == KIND_PROPERTY_TABLE) {
        copy_table(capture, (PropertyTable *)copy, (const PropertyTable *)cell);
    } else {
        memcpy(copy, cell, gc_cell_size(cell));
        copy->flags |= CELL_IN_TEMPLATE;
    }
    copy->gc_state = GC_STATE_STATIC;
    if (cell->kind == KIND_BYTES) {
        copy->small = 0;
    } else if (cell->kind == KIND_SCRIPT) {
        capture_make_stand_in((Script *)copy, member);
    } else if (cell->kind == KIND_SYMBOL) {
        Symbol *symbol = (Symbol *)copy;
        symbol->description = (String *)word_as_cell(shared_word(capture, (uintptr_t)symbol->description));
    } else if (cell->kind == KIND_STRING) {
        String *s = (String *)copy;
        size_t offset = (uintptr_t)s->text - (uintptr_t)cell;
        if (offset <= gc_cell_size(cell)) s->text = (const uint8_t *)copy + offset;
        string_hash(s);
    }
}

static bool is_shared_atom(const Member *member) {
    return member->fate == FATE_SHARED && member->cell->kind == KIND_STRING && string_is_atom((String *)member->cell);
}

static bool list_atoms(Capture *capture) {
    const AtomTable *inherited = capture->cx->atoms.inherited;
    AtomTable *table = &capture->template->atoms;
    size_t most = (size_t)capture->cx->atoms.count + (inherited ? inherited->count : 0);
    for (table->capacity = 2; table->capacity <= most * 2;) table->capacity *= 2;
    if (!(table->entries = mem_alloc_zeroed(table->capacity * sizeof *table->entries))) return false;
    for (uint32_t i = 0; inherited && i < inherited->capacity; i++) {
        if (inherited->entries[i]) atom_table_insert(table, inherited->entries[i]);
    }
    for (size_t i = 0; i < capture->members.count; i++) {
        const Member *member = &capture->members.items[i];
        if (is_shared_atom(member)) atom_table_insert(table, (String *)member->shared);
    }
    return true;
}

/* Each gets its address before any is copied, since one may refer to another. */
static bool place_cells(Capture *capture, size_t size) {
    Template *template = capture->template;
    template->shared_size = align_up(MAX(size, 1), vmem_page_size());
    template->shared = vmem_reserve(template->shared_size, 0);
    if (!template->shared || !vmem_commit(template->shared, template->shared_size)) return false;
    char *next = template->shared;
    for (size_t i = 0; i < capture->members.count; i++) {
        Member *member = &capture->members.items[i];
        if (member->fate != FATE_SHARED) continue;
        member->shared = (Cell *)next;
        next += shared_size_of(member->cell);
    }
    return true;
}

bool capture_share(Capture *capture) {
    Context *cx = capture->cx;
    Member *first = capture->members.items, *end = first + capture->members.count;
    size_t size = 0;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (Member *member = first; member < end; member++) {
            CHECK_OR(false, template_pause(cx));
            if (member->fate != FATE_COPIED || !can_share(capture, member, stage)) continue;
            member->fate = FATE_SHARED;
            size += shared_size_of(member->cell);
        }
    }
    if (!place_cells(capture, size)) return FAIL(false, throw_out_of_memory(cx));
    for (const Member *member = first; member < end; member++) {
        CHECK_OR(false, template_pause(cx));
        if (member->fate == FATE_SHARED) copy_cell(capture, member);
    }
    return (list_atoms(capture) && vmem_seal(capture->template->shared, capture->template->shared_size)) ||
           FAIL(false, throw_out_of_memory(cx));
}

bool template_cell_is_foreign(const Context *cx, const Cell *cell) {
    if (!cell_is_static(cell) || !(cell->flags & CELL_IN_TEMPLATE)) return false;
    for (const Template *template = cx->origin; template; template = template->parent) {
        if ((uintptr_t)cell - (uintptr_t) template->shared < template->shared_size) return false;
    }
    return true;
}
