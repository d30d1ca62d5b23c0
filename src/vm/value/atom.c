/* atom.c: the static and per-worker atom tables, keys and symbols. */
#include "vm/value/atom.h"

#include "base/memory.h"
#include "vm/exec/error.h"
#include "vm/heap/weak.h"
#include "vm/object/object.h"
#include "vm/worker/interrupt.h"

enum { STATIC_TABLE_SIZE = 2048, MAX_TABLE_NAMES = 1280, POLL_INTERVAL = 1 << 14 };

String static_atoms[ATOM_COUNT], static_unit_atoms[256];
Symbol static_symbols[SYMBOL_COUNT];

static String table_names[MAX_TABLE_NAMES], symbol_descriptions[SYMBOL_COUNT];
static uint32_t table_name_count;
static uint8_t unit_text[256];
static String *static_table[STATIC_TABLE_SIZE];

/* Where the atom is, or would go. */
static inline String **probe(String **entries, uint32_t capacity, Chars chars, uint32_t hash) {
    for (uint32_t i = hash & (capacity - 1);; i = (i + 1) & (capacity - 1)) {
        String *atom = entries[i];
        if (!atom || (atom->hash == hash && chars_equal(string_chars(atom), chars))) return &entries[i];
    }
}

static bool chars_to_index(Chars chars, uint32_t *index) {
    if (chars.length == 0 || chars.length > 10 || (chars.length > 1 && chars_at(chars, 0) == '0')) return false;
    uint64_t number = 0;
    for (uint32_t i = 0; i < chars.length; i++) {
        if (!is_ascii_digit(chars_at(chars, i))) return false;
        number = number * 10 + (chars_at(chars, i) - '0');
    }
    *index = (uint32_t)number;
    return number <= MAX_ARRAY_INDEX;
}

static void mark_as_atom(String *s) {
    uint32_t index;
    s->cell.flags |= STRING_ATOM | (chars_to_index(string_chars(s), &index) ? STRING_INDEX : 0);
}

static void init_static_string(String *s, Chars chars, uint32_t hash) {
    s->cell = (Cell){.kind = KIND_STRING, .gc_state = GC_STATE_STATIC, .count = chars.length};
    s->text = chars.latin1;
    s->hash = hash;
}

/* Every start of the process makes some 1,300 of these, so each is hashed and looked up just once. `spare` becomes the
 * atom unless there already is one. */
static ALWAYS_INLINE String *intern_static(String *spare, Chars chars) {
    uint32_t hash = chars_hash(chars);
    String **place = probe(static_table, STATIC_TABLE_SIZE, chars, hash);
    if (*place) return *place;
    init_static_string(spare, chars, hash);
    spare->cell.flags = STRING_ATOM;
    if (chars.length != 0 && is_ascii_digit(chars.latin1[0])) mark_as_atom(spare);
    return *place = spare;
}

static void init_static_atom(String *s, Chars chars) {
    UNUSED const String *atom = intern_static(s, chars);
    ASSERT(atom == s);
}

void atoms_init(void) {
#define TEXT_OF_NAME(name) #name,
#define TEXT_OF_TEXT(name, text) text,
#define TEXT_OF_SYMBOL(name) "Symbol." #name,
    static const char *const names[] = {STATIC_NAMES(TEXT_OF_NAME) STATIC_TEXTS(TEXT_OF_TEXT)};
    static const char *const descriptions[] = {WELL_KNOWN_SYMBOLS(TEXT_OF_SYMBOL)};
    vmem_prefault(static_table, sizeof static_table);
    vmem_prefault(static_unit_atoms, sizeof static_unit_atoms);
    vmem_prefault(table_names, sizeof table_names / 3); /* about what a host takes */
    for (size_t i = 0; i < ATOM_COUNT; i++) init_static_atom(&static_atoms[i], chars_from_ascii(names[i]));
    for (size_t i = 0; i < COUNT_OF(unit_text); i++) {
        unit_text[i] = (uint8_t)i;
        init_static_atom(&static_unit_atoms[i], chars_latin1(&unit_text[i], 1));
    }
    for (size_t i = 0; i < SYMBOL_COUNT; i++) {
        bool is_hidden = i >= COUNT_OF(descriptions);
        static_symbols[i].cell =
            (Cell){.kind = KIND_SYMBOL, .gc_state = GC_STATE_STATIC, .flags = is_hidden ? SYMBOL_IS_PRIVATE : 0};
        if (is_hidden) continue;
        Chars description = chars_from_ascii(descriptions[i]);
        init_static_string(&symbol_descriptions[i], description, chars_hash(description));
        static_symbols[i].description = &symbol_descriptions[i];
    }
}

PropertyKey well_known_symbol_named(const char *name) {
    if (strncmp(name, "[Symbol.", strlen("[Symbol.")) != 0) return KEY_NONE;
    Chars inner = chars_latin1((const uint8_t *)name + 1, (uint32_t)strlen(name) - 2);
    for (size_t i = 0; i < SYMBOL_COUNT && static_symbols[i].description; i++) {
        const String *description = static_symbols[i].description;
        if (string_length(description) == inner.length && memcmp(description->text, inner.latin1, inner.length) == 0)
            return key_from_symbol(&static_symbols[i]);
    }
    return KEY_NONE;
}

PropertyKey key_from_static_name(const char *name) {
    PropertyKey symbol = name[0] == '[' ? well_known_symbol_named(name) : KEY_NONE;
    if (!key_is_none(symbol)) return symbol;
    if (table_name_count == MAX_TABLE_NAMES) PANIC("the built-ins have outgrown MAX_TABLE_NAMES");
    String *spare = &table_names[table_name_count], *atom = intern_static(spare, chars_from_ascii(name));
    table_name_count += atom == spare;
    return key_from_atom(atom);
}

static void insert_atom(String **entries, uint32_t capacity, String *atom) {
    uint32_t i = atom->hash & (capacity - 1);
    while (entries[i]) i = (i + 1) & (capacity - 1);
    entries[i] = atom;
}

void atom_table_insert(AtomTable *table, String *atom) {
    insert_atom(table->entries, table->capacity, atom);
    table->count++;
}

/* A walk of a large table would otherwise wait for memory at every atom. */
static inline void prefetch_ahead(const AtomTable *table, uint32_t index) {
    const String *atom = table->entries[(index + 32) & (table->capacity - 1)];
    __builtin_prefetch(atom ? atom : ATOM(empty));
}

/* A worker that is about to end makes do with a fuller table. Shrinking is part of a collection, so it runs through. */
static bool resize_table(Context *cx, uint32_t capacity) {
    AtomTable *table = &cx->atoms;
    bool may_pause = capacity > table->capacity && table->count < table->capacity / 4 * 3;
    /* Each new atom comes here again, so to start and then give up would take quadratic time. */
    if (may_pause && table->capacity >= POLL_INTERVAL && !context_share_carrier(cx)) return true;
    String **entries = mem_alloc_zeroed(capacity * sizeof *entries);
    if (!entries) return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (may_pause && i % POLL_INTERVAL == POLL_INTERVAL - 1 && !context_share_carrier(cx))
            return FAIL(true, mem_free(entries));
        prefetch_ahead(table, i);
        if (table->entries[i]) insert_atom(entries, capacity, table->entries[i]);
    }
    gc_remove_external(&cx->heap, table->capacity * sizeof *entries);
    gc_add_external(&cx->heap, capacity * sizeof *entries);
    mem_free(table->entries);
    table->entries = entries;
    table->capacity = capacity;
    return true;
}

static COLD String *find_spilled(const Context *cx, Chars chars) {
    for (const Tuple *link = cx->atoms.spilled; link; link = (Tuple *)value_as_cell(link->items[1])) {
        if (chars_equal(string_chars(value_as_string(link->items[0])), chars)) return value_as_string(link->items[0]);
    }
    return NULL;
}

/* The worker ends at its next poll. Until then it goes on correctly, because many callers cannot fail. */
static COLD String *spill(Context *cx, String *atom) {
    Tuple *link = tuple_new(cx, 2);
    link->items[0] = value_from_string(atom);
    if (cx->atoms.spilled) link->items[1] = value_from_internal(&cx->atoms.spilled->cell);
    cx->atoms.spilled = link;
    cx->is_out_of_memory = true;
    safepoint_raise(&cx->safepoint, INTERRUPT_MEMORY);
    return atom;
}

static inline String *find_atom(Context *cx, Chars chars, uint32_t hash) {
    String *atom = cx->atoms.capacity ? *probe(cx->atoms.entries, cx->atoms.capacity, chars, hash) : NULL;
    if (!atom) atom = *probe(static_table, STATIC_TABLE_SIZE, chars, hash);
    const AtomTable *inherited = cx->atoms.inherited;
    if (!atom && inherited) atom = *probe(inherited->entries, inherited->capacity, chars, hash);
    return atom || LIKELY(!cx->atoms.spilled) ? atom : find_spilled(cx, chars);
}

/* Cannot fail. */
static String *add_atom(Context *cx, String *s, uint32_t hash) {
    AtomTable *table = &cx->atoms;
    s->hash = hash;
    mark_as_atom(s);
    if (table->count * 2 >= table->capacity &&
        !resize_table(cx, table->capacity ? table->capacity * (table->capacity < 4096 ? 4 : 2) : 32))
        return spill(cx, s);
    atom_table_insert(table, s);
    gc_shade(&cx->heap, &s->cell); /* so that only a major collection has to prune the table */
    return s;
}

String *atom_from_chars(Context *cx, Chars chars, uint32_t hash) {
    String *atom = find_atom(cx, chars, hash);
    if (atom) return atom;
    TRY_OR(NULL, atom, string_from_chars(cx, chars));
    return add_atom(cx, atom, hash);
}

String *atom_from_string(Context *cx, String *s) {
    if (string_is_atom(s)) return s;
    CHECK_OR(NULL, string_flatten(cx, s));
    uint32_t hash = string_hash(s);
    /* A slice is copied, because a key should not keep a long text alive. */
    if (s->cell.kind != KIND_STRING || s->cell.gc_state == GC_STATE_STATIC)
        return atom_from_chars(cx, string_chars(s), hash);
    String *atom = find_atom(cx, string_chars(s), hash);
    return atom ? atom : add_atom(cx, s, hash);
}

void atom_table_prune(Context *cx) {
    AtomTable *table = &cx->atoms;
    if (table->count == 0) return;
    /* Starting at a gap, each survivor is put back before anything that probes past it is looked at. */
    uint32_t start = 0, mask = table->capacity - 1;
    while (table->entries[start]) start++;
    bool run_has_gap = false;
    for (uint32_t step = 1; step <= mask; step++) {
        String **place = &table->entries[(start + step) & mask], *atom = *place;
        prefetch_ahead(table, start + step);
        if (!atom) {
            run_has_gap = false;
        } else if (!gc_is_alive(&cx->heap, &atom->cell)) {
            *place = NULL;
            table->count--;
            run_has_gap = true;
        } else if (run_has_gap) {
            *place = NULL;
            insert_atom(table->entries, table->capacity, atom);
        }
    }
    uint32_t capacity = table->capacity;
    while (capacity > 128 && table->count * 16 < capacity) capacity /= 4;
    if (capacity < table->capacity) (void)resize_table(cx, capacity);
}

PropertyKey key_from_index_atom(const String *atom) {
    uint32_t index = 0;
    chars_to_index(string_chars(atom), &index);
    return key_from_index(index);
}

PropertyKey key_from_string(Context *cx, String *s) {
    if (!string_is_atom(s)) {
        uint32_t index;
        CHECK_OR(KEY_NONE, string_flatten(cx, s));
        if (chars_to_index(string_chars(s), &index)) return key_from_index(index);
        TRY_OR(KEY_NONE, s, atom_from_string(cx, s));
    }
    return key_from_atom(s);
}

PropertyKey key_from_chars(Context *cx, Chars chars) {
    uint32_t index;
    if (chars_to_index(chars, &index)) return key_from_index(index);
    String *atom = atom_from_chars(cx, chars, chars_hash(chars));
    return atom ? key_from_atom(atom) : KEY_NONE;
}

PropertyKey key_from_ascii(Context *cx, const char *name) {
    PropertyKey symbol = name[0] == '[' ? well_known_symbol_named(name) : KEY_NONE;
    return key_is_none(symbol) ? key_from_chars(cx, chars_from_ascii(name)) : symbol;
}

PropertyKey key_from_uint64(Context *cx, uint64_t index) {
    if (LIKELY(index <= MAX_ARRAY_INDEX)) return key_from_index((uint32_t)index);
    return key_from_string(cx, string_from_int(cx, (int64_t)index));
}

Value key_to_value(Context *cx, PropertyKey key) {
    return key_is_index(key) ? value_from_string(string_from_int(cx, key_as_index(key))) : (Value){key.bits};
}

Symbol *symbol_new(Context *cx, String *description) {
    Symbol *symbol = CELL_NEW(cx, Symbol, KIND_SYMBOL);
    symbol->description = description;
    return symbol;
}

/* The registry is a weak table whose keys are atoms. A symbol keeps its atom, so an entry goes only when no script
 * could tell: a registered symbol cannot be the target of anything weak. */
Symbol *symbol_for(Context *cx, String *description) {
    TRY_OR(NULL, description, atom_from_string(cx, description));
    if (!cx->symbol_registry) {
        /* It outlives any realm, so it belongs to none. */
        Shape *shape = shape_new_static(cx, NULL, NULL, NULL);
        cx->symbol_registry = object_alloc(cx, KIND_WEAK_MAP, shape, sizeof(WeakTable), 0);
    }
    WeakTable *registry = (WeakTable *)cx->symbol_registry;
    Value key = value_from_string(description), found = weak_table_get(registry, key);
    if (!value_is_hole(found)) return value_as_symbol(found);
    Symbol *symbol = symbol_new(cx, description);
    symbol->cell.flags = SYMBOL_IS_REGISTERED;
    return weak_table_set(cx, registry, key, value_from_symbol(symbol)) ? symbol : NULL;
}

String *symbol_to_string(Context *cx, const Symbol *symbol) {
    StringBuilder text = {.cx = cx};
    builder_format(&text, "Symbol(%S)", symbol->description ? symbol->description : ATOM(empty));
    return builder_finish(&text);
}
