/* environment.c: an Environment points at an immutable Table, and every change swaps in a new one. */
#include "node/environment.h"

#include "builtins/intl/defaults.h"

#include <unistd.h>

/* The size of an environment that the kernel would still pass to a program. It bounds the cost of a change. */
#define MAX_TABLE_SIZE (2 * MIB)

typedef struct Table {
    atomic_uint references;
    size_t size;
    char text[]; /* "NAME=value", each with its NUL */
} Table;

struct Environment {
    atomic_uint references;
    Mutex lock;   /* guards `table` */
    Table *table; /* NULL if it is empty */
};

static Table *table_new(size_t size) {
    Table *table = mem_alloc(sizeof *table + size);
    if (table) *table = (Table){.references = 1, .size = size};
    return table;
}

static void table_release(Table *table) {
    if (table && atomic_fetch_sub(&table->references, 1) == 1) mem_free(table);
}

static Table *current_table(Environment *environment) {
    mutex_lock(&environment->lock);
    Table *table = environment->table;
    if (table) atomic_fetch_add(&table->references, 1);
    mutex_unlock(&environment->lock);
    return table;
}

static const char *next_entry(const Table *table, const char *entry) {
    if (!table) return NULL;
    entry = entry ? entry + strlen(entry) + 1 : table->text;
    return entry < table->text + table->size ? entry : NULL;
}

static const char *find_entry(const Table *table, const char *name, size_t length) {
    const char *entry = next_entry(table, NULL);
    while (entry && (strncmp(entry, name, length) != 0 || entry[length] != '=')) entry = next_entry(table, entry);
    return entry;
}

Environment *environment_new_empty(void) {
    Environment *environment = MEM_NEW(Environment);
    return environment ? environment_retain(environment) : NULL;
}

Environment *environment_of_process(void) {
    size_t size = 0;
    for (char **entry = environ; *entry; entry++) size += strchr(*entry, '=') ? strlen(*entry) + 1 : 0;
    Table *table = table_new(size);
    Environment *environment = table ? environment_new_empty() : NULL;
    if (!environment) return FAIL(NULL, table_release(table));
    char *end = table->text;
    for (char **entry = environ; *entry; entry++) {
        if (strchr(*entry, '=')) end = stpcpy(end, *entry) + 1;
    }
    environment->table = table;
    return environment;
}

Environment *environment_copy(Environment *environment) {
    Environment *copy = environment_new_empty();
    if (copy) copy->table = current_table(environment);
    return copy;
}

Environment *environment_retain(Environment *environment) {
    atomic_fetch_add(&environment->references, 1);
    return environment;
}

void environment_release(Environment *environment) {
    if (atomic_fetch_sub(&environment->references, 1) != 1) return;
    table_release(environment->table);
    mem_free(environment);
}

/* `entry` is "NAME=value", or "NAME" to remove the variable. */
static bool change(Context *cx, Environment *environment, const char *entry) {
    size_t name_length = strcspn(entry, "="), added = entry[name_length] ? strlen(entry) + 1 : 0;
    if (name_length == 0) return true;
    mutex_lock(&environment->lock);
    Table *old = environment->table;
    const char *text = old ? old->text : "", *found = find_entry(old, entry, name_length);
    size_t old_size = old ? old->size : 0, before = found ? (size_t)(found - text) : old_size;
    size_t after = found ? old_size - before - strlen(found) - 1 : 0, size = before + added + after;
    bool fits = size <= MAX(MAX_TABLE_SIZE, old_size);
    Table *table = fits ? table_new(size) : NULL;
    if (table) {
        memcpy(mempcpy(mempcpy(table->text, text, before), entry, added), text + old_size - after, after);
        environment->table = table;
    }
    mutex_unlock(&environment->lock);
    if (!table)
        return FAIL(false, fits ? throw_out_of_memory(cx)
                                : throw_range_error(cx, "The environment is too large: the most is %d MiB",
                                                    (int)(MAX_TABLE_SIZE / MIB)));
    table_release(old);
    return true;
}

bool environment_fill(Context *cx, Environment *environment, Array *entries) {
    for (uint32_t i = 0; i < entries->length; i++) {
        String *entry;
        const char *text;
        CHECK_OR(false, context_poll(cx));
        Value item;
        TRY_OR(false, item, object_get_index(cx, &entries->object, i));
        TRY_OR(false, entry, value_to_string(cx, item));
        TRY_OR(false, text, string_to_utf8(cx, entry, NULL));
        CHECK_OR(false, change(cx, environment, text));
    }
    return true;
}

/* ---- The variables that the engine heeds ---- */

static const char *read_variable(const void *table, const char *name) {
    const char *entry = find_entry(table, name, strlen(name));
    return entry ? entry + strlen(name) + 1 : NULL;
}

/* NULL means the system's zone. */
static bool use_time_zone(Context *cx, const char *value) {
    TimeZone zone;
    return time_zone_from_variable(value, false, &zone) && defaults_set_time_zone(cx, &zone);
}

bool environment_choose_defaults(Context *child, Environment *environment) {
    Table *table = current_table(environment);
    const char *zone = read_variable(table, "TZ"), *locale = defaults_locale_variable(read_variable, table);
    bool is_done = (!zone || use_time_zone(child, zone)) && (!locale || defaults_set_posix_locale(child, locale));
    table_release(table);
    return is_done;
}

/* As change(), for the worker's own variables. A new TZ is the time zone of this worker, and of no other. */
static Maybe change_own(Context *cx, const char *entry) {
    CHECK_OR(MAYBE_FAILED, change(cx, node_worker(cx)->environment, entry));
    bool sets_zone = strncmp(entry, "TZ=", strlen("TZ=")) == 0;
    if (!sets_zone && strcmp(entry, "TZ") != 0) return MAYBE_YES;
    return use_time_zone(cx, sets_zone ? entry + strlen("TZ=") : NULL) ? MAYBE_YES
                                                                       : FAIL(MAYBE_FAILED, throw_out_of_memory(cx));
}

/* ---- process.env ---- */

static char *key_to_utf8(Context *cx, PropertyKey key) {
    String *name = value_to_string(cx, key_to_value(cx, key));
    return name ? string_to_utf8(cx, name, NULL) : NULL;
}

static Maybe env_get_own(Context *cx, UNUSED Object *o, PropertyKey key, Descriptor *out) {
    if (key_is_symbol(key)) return MAYBE_NO;
    const char *name;
    TRY_OR(MAYBE_FAILED, name, key_to_utf8(cx, key));
    Table *table = current_table(node_worker(cx)->environment);
    const char *entry = find_entry(table, name, strlen(name));
    Value value = entry ? value_from_utf8(cx, entry + strlen(name) + 1) : VALUE_UNDEFINED;
    table_release(table);
    CHECK_OR(MAYBE_FAILED, value);
    *out = descriptor_for_data(value, ATTR_ALL);
    return maybe_from_bool(entry != NULL);
}

static Maybe env_define(Context *cx, UNUSED Object *o, PropertyKey key, const Descriptor *descriptor) {
    if (!descriptor->has_value)
        return FAIL(MAYBE_FAILED,
                    throw_coded_type_error(
                        cx, "ERR_INVALID_OBJECT_DEFINE_PROPERTY",
                        "'process.env' only accepts a configurable, writable, and enumerable data descriptor"));
    const char *name, *entry;
    String *value, *joined;
    TRY_OR(MAYBE_FAILED, name, key_to_utf8(cx, key));
    TRY_OR(MAYBE_FAILED, value, value_to_string(cx, descriptor->value));
    if (strchr(name, '=')) return MAYBE_YES;
    TRY_OR(MAYBE_FAILED, joined, string_format(cx, "%s=%S", name, value));
    TRY_OR(MAYBE_FAILED, entry, string_to_utf8(cx, joined, NULL));
    return change_own(cx, entry);
}

static Maybe env_remove(Context *cx, UNUSED Object *o, PropertyKey key) {
    if (key_is_symbol(key)) return MAYBE_YES;
    const char *name;
    TRY_OR(MAYBE_FAILED, name, key_to_utf8(cx, key));
    return strchr(name, '=') ? MAYBE_YES : change_own(cx, name);
}

static Array *env_own_keys(Context *cx, UNUSED Object *o) {
    Array *keys = array_new(cx, 0);
    Table *table = current_table(node_worker(cx)->environment);
    for (const char *entry = NULL; keys && (entry = next_entry(table, entry));) {
        String *name = string_from_utf8(cx, entry, strcspn(entry, "="));
        if (!name || !array_push(cx, keys, value_from_string(name))) keys = NULL;
    }
    table_release(table);
    return keys;
}

static Maybe env_prevent_extensions(Context *cx, UNUSED Object *o) { return refuse(cx, REFUSED_REDEFINITION); }

Object *environment_object_new(Context *cx) {
    static const ExoticMethods methods = {.get_own = env_get_own,
                                          .define = env_define,
                                          .remove = env_remove,
                                          .own_keys = env_own_keys,
                                          .prevent_extensions = env_prevent_extensions};
    HostExotic *o = OBJECT_NEW(cx, HostExotic, KIND_HOST_EXOTIC, intrinsic(cx, INTRINSIC_OBJECT_PROTOTYPE));
    o->methods = &methods;
    return &o->object;
}
