/* unit.c: the life of a Unit, the records of its functions, its module tables and its lines. */
#include "bytecode/unit.h"

#include "base/memory.h"
#include "bytecode/compiler.h"

#include <string.h>

Unit *unit_new(Chars source) {
    bool is_wide = source.is_wide && !chars_fit_latin1(source);
    size_t size = sizeof(Unit) + ((size_t)source.length << is_wide);
    Unit *unit = mem_alloc(size);
    if (!unit) return NULL;
    void *text = unit + 1;
    *unit = (Unit){.references = 1,
                   .size = size,
                   .source = is_wide ? chars_utf16(text, source.length) : chars_latin1(text, source.length)};
    if (is_wide)
        chars_copy_to_utf16(text, source);
    else if (source.length)
        chars_copy_to_latin1(text, source);
    return unit;
}

Unit *unit_retain(Unit *unit) {
    atomic_fetch_add_explicit(&unit->references, 1, memory_order_relaxed);
    return unit;
}

bool unit_try_retain(Unit *unit) {
    size_t count = atomic_load(&unit->references);
    while (count != 0 && !atomic_compare_exchange_weak(&unit->references, &count, count + 1)) continue;
    return count != 0;
}

void unit_release(Unit *unit) {
    if (atomic_fetch_sub_explicit(&unit->references, 1, memory_order_acq_rel) != 1) return;
    for (uint32_t i = 0; i < unit->function_count; i++) {
        Attachment *attachment = atomic_load(&unit->functions[i].attachment);
        if (attachment) attachment->release(attachment);
        mem_free((void *)atomic_load(&unit->functions[i].code));
    }
    mem_free(atomic_load(&unit->lines));
    arena_free(&unit->arena);
    mem_free(unit);
}

/* From outlines to function records */

typedef struct Builder {
    Unit *unit;
    Session *session;
} Builder;

static void *allocate(const Builder *builder, size_t size) {
    if (!size) return NULL;
    return memset(session_alloc(builder->session, &builder->unit->arena, size), 0, size);
}

#define ALLOCATE(builder, Type, count) ((Type *)allocate(builder, sizeof(Type) * (count)))

static const Name *keep_text(const Builder *builder, Chars text) {
    Name *name = allocate(builder, sizeof *name + name_storage_size(builder->unit, text));
    name_store(name, builder->unit, text, name + 1);
    return name;
}

static const Name *keep_word(const Builder *builder, Word *word) {
    if (!word) return NULL;
    WordUse *use = word_use(builder->session, word);
    if (!use->unit_name) use->unit_name = keep_text(builder, word->text);
    return use->unit_name;
}

static void keep_free_names(const Builder *builder, FunctionCode *function, const Outline *outline) {
    uint32_t back = function->free_name_count = outline->free_names.count;
    function->free_names = ALLOCATE(builder, const Name *, back);
    for (uint32_t i = 0; i < outline->free_names.count; i++) {
        FreeName free_name = outline->free_names.items[i];
        function->free_names[free_name.is_assigned ? function->assigned_name_count++ : --back] =
            keep_word(builder, free_name.name);
    }
}

static void keep_outline(const Builder *builder, FunctionCode *function, const Outline *outline) {
    function->unit = builder->unit;
    function->name = outline->name && outline->name->text.length ? keep_word(builder, outline->name) : NULL;
    function->display_name = keep_word(builder, outline->display_name);
    function->start = outline->start;
    function->end = outline->end;
    function->parameters_start = outline->parameters_start;
    function->length = outline->length;
    function->kind = outline->kind;
    function->is_strict = outline->traits.context & EVAL_STRICT;
    function->is_generator = outline->is_generator;
    function->is_async = outline->is_async;
    function->has_computed_name = outline->has_computed_name;
    function->index = outline->index;
    function->traits = outline->traits;
    function->child_count = outline->children.count;
    function->children = ALLOCATE(builder, FunctionCode *, function->child_count);
    function->piece_count = outline->pieces.count;
    size_t size = function->piece_count * sizeof(Piece);
    if (size) function->pieces = memcpy(allocate(builder, size), outline->pieces.items, size);
    keep_free_names(builder, function, outline);
}

static const Name *keep_url(const Builder *builder, Chars url) { return url.length ? keep_text(builder, url) : NULL; }

void unit_add_functions(Unit *unit, Session *session, const ParsedUnit *parsed) {
    const Builder builder = {unit, session};
    STACK(const Outline *) outlines = {0};
    STACK_PUSH(session, &outlines, parsed->root->outline);
    for (uint32_t i = 0; i < outlines.count; i++) {
        const Outline *outline = outlines.items[i];
        for (uint32_t j = 0; j < outline->children.count; j++)
            STACK_PUSH(session, &outlines, outline->children.items[j]);
    }
    unit->root = unit->functions = ALLOCATE(&builder, FunctionCode, outlines.count);
    unit->function_count = outlines.count;
    FunctionCode *next_child = unit->functions + 1;
    for (uint32_t i = 0; i < outlines.count; i++) {
        FunctionCode *function = &unit->functions[i];
        keep_outline(&builder, function, outlines.items[i]);
        for (uint32_t j = 0; j < function->child_count; j++) {
            next_child->parent = function;
            function->children[j] = next_child++;
        }
        session_poll(session);
    }
    unit->source_url = keep_url(&builder, parsed->urls.source);
    unit->source_map_url = keep_url(&builder, parsed->urls.source_map);
    unit->debugger_url = keep_url(&builder, parsed->debugger_urls.source);
    unit->debugger_map_url = keep_url(&builder, parsed->debugger_urls.source_map);
}

/* And back */

static Outline *restore_outline(const FunctionCode *function, Session *session) {
    Outline *outline = TREE_NEW(session, Outline);
    *outline = (Outline){
        .name = function->traits.binds_own_name ? word_intern(session, function->name->chars) : NULL,
        .pieces = {(Piece *)function->pieces, function->piece_count, function->piece_count},
        .index = function->index,
        .start = function->start,
        .end = function->end,
        .parameters_start = function->parameters_start,
        .kind = function->kind,
        .is_generator = function->is_generator,
        .is_async = function->is_async,
        .traits = function->traits,
    };
    return outline;
}

Outline *function_code_outline(const FunctionCode *function, Session *session) {
    Outline *outline = restore_outline(function, session);
    outline->children.items = TREE_ARRAY(session, Outline *, function->child_count);
    outline->children.count = outline->children.capacity = function->child_count;
    for (uint32_t i = 0; i < function->child_count; i++) {
        const FunctionCode *child = function->children[i];
        Outline *restored = outline->children.items[i] = restore_outline(child, session);
        restored->free_names.items = TREE_ARRAY(session, FreeName, child->free_name_count);
        restored->free_names.count = restored->free_names.capacity = child->free_name_count;
        for (uint32_t j = 0; j < child->free_name_count; j++)
            restored->free_names.items[j] =
                (FreeName){word_intern(session, child->free_names[j]->chars), j < child->assigned_name_count};
        session_poll(session);
    }
    return outline;
}

/* Modules */

static const ModuleEntry *keep_entries(const Builder *builder, const EntryList *list, uint32_t *count) {
    ModuleEntry *entries = ALLOCATE(builder, ModuleEntry, *count = list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const EntrySyntax *entry = &list->items[i];
        entries[i] = (ModuleEntry){
            .request = entry->request, .slot = entry->variable ? entry->variable->index : 0, .offset = entry->offset};
        entries[i].import_name = keep_word(builder, entry->import_name);
        entries[i].export_name = keep_word(builder, entry->export_name);
    }
    return entries;
}

static ModuleRequest keep_request(const Builder *builder, const RequestSyntax *request) {
    ImportAttribute *attributes = ALLOCATE(builder, ImportAttribute, request->attribute_count);
    for (uint32_t i = 0; i < request->attribute_count; i++) {
        attributes[i].key = keep_word(builder, request->attributes[i].key);
        attributes[i].value = keep_word(builder, request->attributes[i].value);
    }
    return (ModuleRequest){keep_word(builder, request->specifier), attributes, request->attribute_count,
                           request->offset};
}

void unit_add_module_tables(Unit *unit, Session *session, const ParsedUnit *parsed) {
    const Builder builder = {unit, session};
    const ModuleSyntax *syntax = &parsed->module;
    ModuleTables *tables = ALLOCATE(&builder, ModuleTables, 1);
    ModuleRequest *requests = ALLOCATE(&builder, ModuleRequest, tables->request_count = syntax->requests.count);
    for (uint32_t i = 0; i < syntax->requests.count; i++)
        requests[i] = keep_request(&builder, &syntax->requests.items[i]);
    tables->requests = requests;
    tables->imports = keep_entries(&builder, &syntax->imports, &tables->import_count);
    tables->local_exports = keep_entries(&builder, &syntax->local_exports, &tables->local_export_count);
    tables->indirect_exports = keep_entries(&builder, &syntax->indirect_exports, &tables->indirect_export_count);
    tables->star_exports = keep_entries(&builder, &syntax->star_exports, &tables->star_export_count);
    const Node *first = parsed->root->body_block->functions;
    for (const Node *node = first; node; node = node->function.next_hoisted) tables->function_count++;
    HoistedFunction *next = ALLOCATE(&builder, HoistedFunction, tables->function_count);
    tables->functions = next;
    for (const Node *node = first; node; node = node->function.next_hoisted)
        *next++ = (HoistedFunction){node->function.outline->index, node->function.variable->index};
    unit->module = tables;
}

/* Lines */

static bool ends_line(Chars source, uint32_t offset) {
    uint16_t unit = chars_at(source, offset);
    return is_line_terminator(unit) &&
           !(unit == '\r' && offset + 1 < source.length && chars_at(source, offset + 1) == '\n');
}

static const uint32_t *unit_lines(Unit *unit) {
    uint32_t *lines = atomic_load_explicit(&unit->lines, memory_order_acquire), *none = NULL;
    if (lines) return lines;
    uint32_t count = 1;
    for (uint32_t i = 0; i < unit->source.length; i++) count += ends_line(unit->source, i);
    size_t size = ((size_t)count + 1) * sizeof *lines;
    if (!(lines = mem_alloc(size))) return NULL;
    uint32_t *next = lines;
    *next++ = count;
    *next++ = 0;
    for (uint32_t i = 0; i < unit->source.length; i++)
        if (ends_line(unit->source, i)) *next++ = i + 1;
    if (atomic_compare_exchange_strong(&unit->lines, &none, lines)) {
        atomic_fetch_add(&unit->size, size);
        return lines;
    }
    mem_free(lines);
    return none;
}

LineColumn source_locate(Chars source, uint32_t offset) {
    LineColumn place = {0};
    for (uint32_t i = 0; i < MIN(offset, source.length); i++)
        if (ends_line(source, i)) place = (LineColumn){.line = place.line + 1, .line_start = i + 1};
    place.column = offset - place.line_start;
    return place;
}

LineColumn unit_locate(Unit *unit, uint32_t offset) {
    const uint32_t *lines = unit_lines(unit);
    if (!lines) return source_locate(unit->source, offset);
    const uint32_t *starts = lines + 1;
    uint32_t low = 0, high = lines[0];
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return (LineColumn){low, offset - starts[low], starts[low]};
}
