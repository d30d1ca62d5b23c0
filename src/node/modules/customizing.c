/* customizing.c: what lib/internal/node/loaders/ and source maps need of the loaders, and what they tell them. */
#include "features/typescript/typescript.h"
#include "node/modules/evidence.h"
#include "node/modules/loader.h"
#include "node/read_file.h"

static RealmSlot asker_slot, import_hooks_slot, source_maps_slot;

Maybe loader_is_customized(Context *cx) {
    Value asker = slot_get(cx, &asker_slot), answer;
    if (LIKELY(value_is_undefined(asker))) return MAYBE_NO;
    TRY_OR(MAYBE_FAILED, answer, call_function(cx, asker, VALUE_UNDEFINED, NO_ARGS));
    return maybe_from_bool(value_is_truthy(answer));
}

bool loader_has_import_hooks(const Context *cx) { return !value_is_undefined(slot_get(cx, &import_hooks_slot)); }

bool loader_note_source_map(Context *cx, const Source *source) {
    Value table = slot_get(cx, &source_maps_slot);
    if (LIKELY(!value_is_object(table)) || !source->unit->source_map_url) return true;
    String *url;
    PropertyKey key;
    TRY_OR(false, url, string_from_chars(cx, source->unit->source_map_url->chars));
    TRY_OR(false, key, key_from_string(cx, source->name));
    return object_create_data(cx, value_as_object(table), key, value_from_string(url));
}

Value loader_map_place(Context *cx, const Source *source, uint32_t line, uint32_t column) {
    if (!source->unit->source_map_url) return VALUE_UNDEFINED;
    realm_enter(cx, worker_realm(context_worker(cx)));
    Value place =
        !value_is_object(slot_get(cx, &source_maps_slot))
            ? VALUE_UNDEFINED
            : library_call(cx, "internal/node/source_maps", "describePlace",
                           ARGS(value_from_string(source->name), value_from_int64(line), value_from_int64(column)));
    realm_leave(cx);
    return place;
}

Value loader_map_excerpt(Context *cx, String *excerpt) {
    if (!value_is_object(slot_get(cx, &source_maps_slot))) return value_from_string(excerpt);
    return library_call(cx, "internal/node/source_maps", "mapExcerpt", ARGS(value_from_string(excerpt)));
}

Value customizing_set(Context *cx, Args args) {
    RealmSlot *const slots[] = {[SETTING_ASKER] = &asker_slot,
                                [SETTING_IMPORT_HOOKS] = &import_hooks_slot,
                                [SETTING_SOURCE_MAPS] = &source_maps_slot};
    slot_set(cx, slots[args_variant(args)],
             args_variant(args) == SETTING_IMPORT_HOOKS ? VALUE_TRUE : args_get(args, 0));
    return VALUE_UNDEFINED;
}

Value customizing_read_source(Context *cx, Args args) {
    String *path;
    TRY(path, args_string(cx, args, 0, "path"));
    if (node_worker(cx)->files) return evidence_read(cx, path, READ_SOURCE);
    CHECK(host_check_access(cx, "files"));
    return read_file(cx, path, -1, READ_SOURCE, NULL);
}

Value customizing_strip_file(Context *cx, Args args) {
    String *path, *text;
    TRY(path, args_string(cx, args, 0, "path"));
    TRY(text, args_string(cx, args, 1, "text"));
    return result_from_string(typescript_to_javascript(cx, text, path));
}

Value customizing_require_builtin(Context *cx, Args args) {
    String *name;
    TRY(name, args_string(cx, args, 0, "id"));
    return library_require_public(cx, name);
}
