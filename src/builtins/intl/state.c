/* state.c: the worker's caches, and the steps that all of Intl's classes share. */
#include "builtins/intl/state.h"

bool icu_check(Context *cx, UErrorCode error) {
    if (U_SUCCESS(error)) return true;
    if (cx->unwind != UNWIND_NONE) return false; /* a handle's `open` has already thrown */
    if (error == U_MEMORY_ALLOCATION_ERROR) return FAIL(false, throw_out_of_memory(cx));
    return FAIL(false, throw_range_error(cx, "ICU cannot do this: %s", u_errorName(error)));
}

/* ---- The worker's caches ---- */

enum { HANDLES_KEPT = 32 };
/* So that what it no longer uses is a small part of even a small cap. */
#define HANDLE_BYTES_KEPT MIB

/* A Tuple of its Resource. */
typedef struct KeptHandle {
    Cell cell;
    Resource *resource;
    const HandleType *type;
    char key[]; /* the locale and the details, each with its NUL */
} KeptHandle;

/* Context.intl: a Tuple of all its fields. */
typedef struct Caches {
    Cell cell;
    KeptHandle *handles[HANDLES_KEPT]; /* the latest used first */
    struct {
        Value key;
        Cell *result;
    } recent[RECENT_COUNT];
} Caches;

static Caches *caches_of(Context *cx) {
    if (!cx->intl) cx->intl = tuple_new(cx, (sizeof(Caches) - sizeof(Cell)) / sizeof(Value));
    return (Caches *)cx->intl;
}

static bool handle_matches(const KeptHandle *kept, const HandleType *type, const char *icu_locale,
                           const char *details) {
    return kept->type == type && strcmp(kept->key, icu_locale) == 0 &&
           strcmp(kept->key + strlen(kept->key) + 1, details) == 0;
}

static KeptHandle *handle_open(Context *cx, const HandleType *type, const char *icu_locale, const char *details) {
    UErrorCode error = U_ZERO_ERROR;
    void *handle = type->open(cx, icu_locale, details, &error);
    if (!handle && U_SUCCESS(error)) error = U_MEMORY_ALLOCATION_ERROR;
    if (U_FAILURE(error) && handle) type->close(handle);
    CHECK_OR(NULL, icu_check(cx, error));
    size_t size = type->size + (strstr(icu_locale, "calendar=") ? type->calendar_size : 0);
    Resource *resource = resource_new(cx, handle, type->close, size, RESOURCE_REMADE);
    KeptHandle *kept =
        (KeptHandle *)gc_alloc(&cx->heap, KIND_TUPLE, sizeof *kept + strlen(icu_locale) + strlen(details) + 2);
    kept->cell.count = 1;
    kept->resource = resource;
    kept->type = type;
    stpcpy(stpcpy(kept->key, icu_locale) + 1, details);
    return kept;
}

Resource *handle_get(Context *cx, const HandleType *type, const char *icu_locale, const char *details) {
    Caches *caches = caches_of(cx);
    KeptHandle **handles = caches->handles;
    size_t index = 0;
    while (index < HANDLES_KEPT && handles[index] && !handle_matches(handles[index], type, icu_locale, details))
        index++;
    KeptHandle *kept = index < HANDLES_KEPT ? handles[index] : NULL;
    bool is_new = !kept;
    if (is_new) TRY_OR(NULL, kept, handle_open(cx, type, icu_locale, details)); /* which may get others */
    memmove(handles + 1, handles, (is_new ? HANDLES_KEPT - 1 : index) * sizeof(KeptHandle *));
    STORE(cx, caches, handles[0], kept);
    for (size_t i = 0, bytes = 0; is_new && i < HANDLES_KEPT && handles[i]; i++) {
        bytes += handles[i]->resource->external_size;
        if (bytes > MIN(HANDLE_BYTES_KEPT, cx->heap.cap / 8) && i > 0) handles[i] = NULL;
        if (!handles[i]) memset(handles + i, 0, (HANDLES_KEPT - i) * sizeof(KeptHandle *));
    }
    return kept->resource;
}

static bool is_recent_key(Value key) {
    return value_is_undefined(key) || (value_is_string(key) && string_is_flat(value_as_string(key)));
}

Cell *recent_find(const Context *cx, Recent kind, Value key) {
    const Caches *caches = (const Caches *)cx->intl;
    if (!caches || !caches->recent[kind].result || !is_recent_key(key)) return NULL;
    Value known = caches->recent[kind].key;
    bool is_same =
        value_is(known, key) || (value_is_string(known) && value_is_string(key) &&
                                 chars_equal(string_chars(value_as_string(known)), string_chars(value_as_string(key))));
    return is_same ? caches->recent[kind].result : NULL;
}

void recent_keep(Context *cx, Recent kind, Value key, Cell *result) {
    if (!is_recent_key(key)) return;
    Caches *caches = caches_of(cx);
    caches->recent[kind].key = key;
    STORE(cx, caches, recent[kind].result, result);
}

/* ---- States ---- */

State *state_new(Context *cx, size_t size) {
    State *state = (State *)gc_alloc(&cx->heap, KIND_TUPLE, size);
    state->cell.count = STATE_HANDLES;
    return state;
}

void *state_open(Context *cx, State *state, unsigned place, const HandleType *type, const char *details) {
    char icu_locale[ICU_LOCALE_SIZE];
    locale_for_icu(&state->locale, icu_locale);
    Resource *resource;
    TRY_OR(NULL, resource, handle_get(cx, type, icu_locale, details));
    STORE(cx, state, handles[place], resource);
    return resource->data;
}

State *state_for_call(Context *cx, Recent kind, StateMaker *make, Args args, uint32_t first) {
    const Value arguments[] = {args_get(args, first), args_get(args, first + 1)};
    if (!value_is_undefined(arguments[1])) return make(cx, arguments);
    State *state = (State *)recent_find(cx, kind, arguments[0]);
    if (!state && (state = make(cx, arguments))) recent_keep(cx, kind, arguments[0], &state->cell);
    return state;
}

/* ---- Objects ---- */

enum { OBJECT_STATE, OBJECT_BOUND_FUNCTION, OBJECT_FIELD_COUNT };

const PropertySpec service_statics[1] = {METHOD("supportedLocalesOf", 1, locale_builtin_supported_locales_of)};

static PropertyKey fallback_symbol(Context *cx) {
    static RealmSlot slot;
    if (value_is_undefined(slot_get(cx, &slot)))
        slot_set(cx, &slot, value_from_symbol(symbol_new(cx, string_from_ascii(cx, "IntlLegacyConstructedSymbol"))));
    return key_from_symbol(value_as_symbol(slot_get(cx, &slot)));
}

static Maybe inherits_from(Context *cx, Value v, const Service *service) {
    return ordinary_has_instance(cx, value_from_object(spec_constructor(cx, &service->spec)), v);
}

Value service_construct(Context *cx, Args args, const Service *service) {
    Object *prototype;
    State *state;
    if (!service->is_callable) CHECK(args_require_new(cx, args));
    TRY(prototype, spec_prototype_for(cx, args_new_target(args), &service->spec));
    TRY(state, service->make(cx, (Value[]){args_get(args, 0), args_get(args, 1)}));
    Instance *instance = instance_new(cx, &service->spec, prototype, OBJECT_FIELD_COUNT);
    instance_set(cx, instance, OBJECT_STATE, value_from_internal(&state->cell));
    Value made = value_from_object(&instance->object);
    Maybe chains = MAYBE_NO;
    if (service->has_legacy_mode && value_is_undefined(args_new_target(args)))
        TRY(chains, inherits_from(cx, args_this(args), service));
    if (!chains) return made;
    Descriptor descriptor = descriptor_for_data(made, ATTR_NONE);
    CHECK(object_define_or_throw(cx, value_as_object(args_this(args)), fallback_symbol(cx), &descriptor));
    return args_this(args);
}

static Instance *require_instance(Context *cx, Args args, Value v, const Service *service) {
    Instance *instance = value_as_instance(v, &service->spec);
    if (instance) return instance;
    return FAIL(NULL,
                throw_type_error(cx, "Method Intl.%s.prototype.%s called on incompatible receiver %V",
                                 service->spec.constructor->name, args_callee(args)->spec->name, args_this(args)));
}

static Instance *unwrap(Context *cx, Args args, const Service *service) {
    Value v = args_this(args);
    Maybe is_wrapped = MAYBE_NO;
    if (service->has_legacy_mode && !value_as_instance(v, &service->spec))
        TRY_OR(NULL, is_wrapped, inherits_from(cx, v, service));
    if (is_wrapped) TRY_OR(NULL, v, object_get(cx, value_as_object(v), fallback_symbol(cx)));
    return require_instance(cx, args, v, service);
}

static State *state_of(const Instance *instance) {
    return instance ? (State *)value_as_cell(instance->fields[OBJECT_STATE]) : NULL;
}

State *service_this(Context *cx, Args args, const Service *service) {
    return state_of(require_instance(cx, args, args_this(args), service));
}

State *service_unwrap(Context *cx, Args args, const Service *service) { return state_of(unwrap(cx, args, service)); }

Value service_bound_function(Context *cx, Args args, const Service *service, const NativeSpec *spec) {
    Instance *instance;
    TRY(instance, unwrap(cx, args, service));
    if (value_is_undefined(instance->fields[OBJECT_BOUND_FUNCTION])) {
        Object *function = native_closure_new(cx, spec, 1, &instance->fields[OBJECT_STATE]);
        instance_set(cx, instance, OBJECT_BOUND_FUNCTION, value_from_object(function));
    }
    return instance->fields[OBJECT_BOUND_FUNCTION];
}

Object *resolved_options_new(Context *cx, const State *state) {
    Object *o = object_new(cx);
    put_text(cx, o, "locale", state->locale.tag);
    return o;
}

void put_numbering_system(Context *cx, Object *o, const State *state) {
    char name[KEYWORD_VALUE_SIZE];
    put_text(cx, o, "numberingSystem", locale_numbering_system(&state->locale, name));
}
