/* state.h: what Intl's objects hold, and what a worker keeps of them between calls.
 *
 * Invariants:
 *  - An ICU object (a handle) is opened when it is first needed, belongs to one worker, and is charged to it. Objects
 *    with the same options share one, so nothing is left in a handle while script runs.
 *  - A State refers to no realm, so the worker's caches keep none alive. */
#pragma once

#include "builtins/intl/locales.h"
#include "vm/realm/slots.h"

#include <unicode/utypes.h>

/* Throws if ICU has failed. */
MUST_USE bool icu_check(Context *cx, UErrorCode error);

/* ---- Handles ---- */

typedef struct HandleType {
    /* Its arguments must say all that makes one handle of this type differ from another. */
    void *(*open)(Context *cx, const char *icu_locale, const char *details, UErrorCode *error);
    void (*close)(void *handle);
    size_t size;          /* about what ICU allocates for one, beyond the data that the process shares */
    size_t calendar_size; /* and how much more if the locale names a calendar, which may have hundreds of eras */
} HandleType;

/* Finds one that the worker has used lately, or opens one. The handle lasts as long as the Resource. */
Resource *handle_get(Context *cx, const HandleType *type, const char *icu_locale, const char *details);

/* ---- States: the internal slots of an object ---- */

enum { STATE_HANDLES = 3 };

/* A Tuple of its handles. A service's struct starts with one, and goes on with plain data. */
typedef struct State {
    Cell cell;
    Resource *handles[STATE_HANDLES]; /* NULL until they are needed */
    ResolvedLocale locale;
} State;

State *state_new(Context *cx, size_t size);
#define STATE_NEW(cx, Type) ((Type *)state_new(cx, sizeof(Type)))
/* Fills one of its places with the handle for its locale, and returns that. */
void *state_open(Context *cx, State *state, unsigned place, const HandleType *type, const char *details);
static inline void *state_handle(const State *state, unsigned place) {
    return state->handles[place] ? state->handles[place]->data : NULL;
}

/* ---- The last result of each kind, for calls that come again and again with one locale and no options ---- */

typedef enum {
    RECENT_TAG,
    RECENT_COLLATOR,
    RECENT_NUMBER,
    RECENT_DATE_TIME,
    RECENT_DATE,
    RECENT_TIME,
    RECENT_COUNT
} Recent;

/* Both do nothing unless `key` is undefined or a flat string. */
Cell *recent_find(const Context *cx, Recent kind, Value key);
void recent_keep(Context *cx, Recent kind, Value key, Cell *result);

/* Reads `locales` and `options`. */
typedef State *StateMaker(Context *cx, const Value arguments[2]);
/* For the toLocale methods, whose `locales` is the argument at `first`. */
State *state_for_call(Context *cx, Recent kind, StateMaker *make, Args args, uint32_t first);

/* ---- Objects ---- */

/* A class of Intl's whose objects have a State. */
typedef struct Service {
    ObjectSpec spec;
    StateMaker *make;
    bool is_callable;     /* without `new` */
    bool has_legacy_mode; /* https://tc39.es/ecma402/#legacy-constructor */
} Service;

Value service_construct(Context *cx, Args args, const Service *service);
/* The State of `this`, or a TypeError. */
State *service_this(Context *cx, Args args, const Service *service);
/* The same, but also for an object that the constructor has been called on, in its legacy mode. */
State *service_unwrap(Context *cx, Args args, const Service *service);
/* A getter that gives the object's own function, whose data is its State. */
Value service_bound_function(Context *cx, Args args, const Service *service, const NativeSpec *spec);
static inline State *bound_state(Args args) { return (State *)value_as_cell(args_data(args, 0)); }
/* The start of what resolvedOptions() gives: an object with `locale`. */
Object *resolved_options_new(Context *cx, const State *state);
void put_numbering_system(Context *cx, Object *o, const State *state);

extern const PropertySpec service_statics[1];

/* Defines `variable`, whose prototype has the properties that follow the Service's own fields, which are in brackets.
 */
/* clang-format off */
#define SERVICE_FIELDS(...) __VA_ARGS__
#define DEFINE_SERVICE(variable, name, length, fields, ...)                                                          \
    static Value variable##_construct(Context *cx, Args args) { return service_construct(cx, args, &(variable)); }   \
    COMPUTE(variable##_constructor, value_from_object(spec_constructor(cx, &(variable).spec)))                       \
    static const PropertySpec variable##_properties[] = {                                                            \
        COMPUTED_PROPERTY("constructor", variable##_constructor, ATTR_HIDDEN), __VA_ARGS__, TO_STRING_TAG("Intl." name)}; \
    const Service variable = {{OBJECT_SPEC(variable##_properties), STATICS(service_statics),                         \
                               .constructor = CONSTRUCTOR(name, length, variable##_construct)}, SERVICE_FIELDS fields}
/* clang-format on */

extern const Service collator_service, date_time_format_service, display_names_service, duration_format_service,
    list_format_service, number_format_service, plural_rules_service, relative_time_format_service, segmenter_service;
