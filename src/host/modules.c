/* modules.c: the registry, graphs and import(). */
#include "host/host.h"

#include "vm/exec/call.h"

static RealmSlot registry;

Value modules_lookup(Context *cx, PropertyKey key) {
    Value entry = object_peek_own(cx, slot_table(cx, &registry), key);
    return value_is_hole(entry) ? entry : array_at(value_as_array(entry), 0);
}

/* A property's value cannot be an internal cell, so each is in a list of one. */
bool modules_register(Context *cx, PropertyKey key, Value module) {
    return object_put(cx, slot_table(cx, &registry), key, value_from_array(array_from_values(cx, &module, 1)),
                      ATTR_ALL);
}

static String *location_of(const Source *source) {
    return value_is_string(source->host) ? value_as_string(source->host) : source->name;
}

/* ---- Graphs ---- */

static Value find_requested(Context *cx, const Module *importer, uint32_t index) {
    const ModuleRequest *request = module_request(importer, index);
    ModuleQuery query = {.location = location_of(importer->script->source), .importer = importer, .index = index};
    TRY(query.specifier, atom_from_name(cx, request->specifier));
    if (request->attribute_count != 0) TRY(query.attributes, module_request_attributes(cx, request));
    return host_of(cx)->find_module(cx, &query);
}

/* Module.host marks those that this walk has met. */
Array *modules_load_graph(Context *cx, Module *root, Array *awaited) {
    Array *found = array_from_values(cx, (Value[]){value_from_module(root)}, root->script != NULL);
    Value mark = value_from_object(object_new(cx));
    STORE(cx, root, host, mark);
    for (uint32_t next = 0; next < found->length; next++) {
        Module *module = value_as_module(array_at(found, next));
        for (uint32_t i = 0; i < module_request_count(module); i++) {
            CHECK_OR(NULL, context_poll(cx));
            if (!module_requested(module, i)) {
                Value answer;
                TRY_OR(NULL, answer, find_requested(cx, module, i));
                if (value_is_object(answer)) {
                    CHECK_OR(NULL, array_push(cx, awaited, answer));
                    continue;
                }
                if (!module_requested(module, i)) module_set_requested(cx, module, i, value_as_module(answer));
            }
            Module *requested = module_requested(module, i);
            if (!requested->script || requested->status == MODULE_EVALUATED || value_is(requested->host, mark))
                continue;
            STORE(cx, requested, host, mark);
            CHECK_OR(NULL, array_push(cx, found, value_from_module(requested)));
        }
    }
    return found;
}

Value modules_evaluate(Context *cx, Module *root) {
    CHECK(module_link(cx, root));
    return result_from_object((Object *)module_evaluate(cx, root));
}

/* ---- import(). Each job has a Tuple of these as its first datum. ---- */

enum { IMPORT_PROMISE, IMPORT_LOCATION, IMPORT_SPECIFIER, IMPORT_ATTRIBUTES, IMPORT_ROOT, IMPORT_AWAITED, IMPORT_SIZE };

static Tuple *import_of(const Job *job) { return (Tuple *)value_as_cell(job->data[0]); }
static Promise *promise_of(const Job *job) { return value_as_promise(import_of(job)->items[IMPORT_PROMISE]); }

static Job *import_job_new(Context *cx, const Tuple *import, JobRun *run) {
    Job *job = job_new(cx, run);
    job->data[0] = value_from_internal(&import->cell);
    return job;
}

static Value finish_import(Context *cx, Job *reaction) {
    Promise *promise = promise_of(reaction);
    if (reaction_is_rejection(reaction)) return result_from_success(promise_reject(cx, promise, reaction->argument));
    Object *namespace = module_namespace(cx, value_as_module(import_of(reaction)->items[IMPORT_ROOT]));
    return namespace ? result_from_success(promise_resolve(cx, promise, value_from_object(namespace)))
                     : promise_reject_caught(cx, promise);
}

/* Goes as far as the host's answers allow, and adds what it has to wait for to the import's list. */
static bool load_for_import(Context *cx, Tuple *import, Array *awaited) {
    if (!import->items[IMPORT_ROOT].bits) {
        ModuleQuery query = {.specifier = value_as_string(import->items[IMPORT_SPECIFIER]),
                             .attributes = value_as_object(import->items[IMPORT_ATTRIBUTES]),
                             .location = value_as_string(import->items[IMPORT_LOCATION])};
        Value answer;
        TRY_OR(false, answer, host_of(cx)->find_module(cx, &query));
        if (value_is_object(answer)) return array_push(cx, awaited, answer);
        tuple_set(cx, import, IMPORT_ROOT, answer);
    }
    return modules_load_graph(cx, value_as_module(import->items[IMPORT_ROOT]), awaited);
}

/* All that one walk of the graph has asked for is awaited before the next, so there are as many walks as it is deep. */
static Value advance_import(Context *cx, Job *job) {
    Tuple *import = import_of(job);
    if (reaction_is_rejection(job)) return result_from_success(promise_reject(cx, promise_of(job), job->argument));
    Array *awaited = value_as_array(import->items[IMPORT_AWAITED]);
    if (awaited->length == 0 && !load_for_import(cx, import, awaited))
        return promise_reject_caught(cx, promise_of(job));
    if (awaited->length != 0) {
        Promise *last = value_as_promise(array_at(awaited, awaited->length - 1));
        CHECK(array_resize(cx, awaited, awaited->length - 1));
        promise_add_reaction(cx, last, import_job_new(cx, import, advance_import));
        return VALUE_UNDEFINED;
    }
    Value evaluation = modules_evaluate(cx, value_as_module(import->items[IMPORT_ROOT]));
    if (FAILED(evaluation)) return promise_reject_caught(cx, promise_of(job));
    promise_add_reaction(cx, value_as_promise(evaluation), import_job_new(cx, import, finish_import));
    return VALUE_UNDEFINED;
}

Value modules_import(Context *cx, Realm *realm, String *location, String *specifier, Object *attributes) {
    CHECK(string_flatten(cx, specifier));
    Value promise = value_from_promise(promise_new(cx, NULL)), awaited = value_from_array(array_new(cx, 0));
    Tuple *import = tuple_new(cx, IMPORT_SIZE);
    import->items[IMPORT_PROMISE] = promise;
    import->items[IMPORT_LOCATION] = value_from_string(location);
    import->items[IMPORT_SPECIFIER] = value_from_string(specifier);
    import->items[IMPORT_ATTRIBUTES] = attributes ? value_from_object(attributes) : (Value){0};
    import->items[IMPORT_AWAITED] = awaited;
    Job *job = import_job_new(cx, import, advance_import);
    job->realm = realm;
    job_enqueue(cx, job);
    return promise;
}

Value modules_import_from(Context *cx, Source *referrer, String *specifier, Object *attributes) {
    return modules_import(cx, current_realm(cx), referrer ? location_of(referrer) : ATOM(empty), specifier, attributes);
}
