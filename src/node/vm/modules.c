/* modules.c: binding('vm_module'). Each native but the two that make a module takes its wrapper first. */
#include "node/vm/contexts.h"

#include "vm/heap/weak.h"
#include "vm/module/module.h"

static void module_destroy(UNUSED void *data) {}
static const WrapperClass module_class = {.name = "Module", .destroy = module_destroy};

static Module *args_module(Context *cx, Args args, uint32_t index) {
    const Wrapper *wrapper = value_as_wrapper(args_get(args, index), &module_class);
    return wrapper ? value_as_module(wrapper->values[0]) : FAIL(NULL, throw_invalid_this(cx, "Module"));
}

static Module *parse_here(Context *cx, Args args) {
    SourceOrigin origin;
    Unit *unit;
    Script *script;
    Module *module;
    TRY_OR(NULL, unit, vm_compile(cx, args, 3, &(CompileOptions){.kind = UNIT_MODULE}, &origin));
    TRY_OR(NULL, script, script_from_unit(cx, unit, &origin));
    STORE(cx, script->source, host, args_get(args, 1));
    TRY_OR(NULL, module, module_new(cx, script));
    STORE(cx, module, host, args_get(args, 2));
    return module;
}

static Module *synthesize_here(Context *cx, Args args) {
    Array *names;
    Module *module;
    TRY_OR(NULL, names, list_from_array_like(cx, args_get(args, 1)));
    for (uint32_t i = 0; i < names->length; i++) {
        String *name;
        TRY_OR(NULL, name, value_to_string(cx, array_at(names, i)));
        object_set_element(cx, &names->object, i, value_from_string(name));
    }
    TRY_OR(NULL, module, module_new_synthetic(cx, names, args_get(args, 2)));
    return module_link(cx, module) ? module : NULL;
}

/* parse(context, host, initializeMeta, code, name, lineOffset, columnOffset), or with a variant,
 * synthesize(context, exportNames, evaluate). */
static Value make_module(Context *cx, Args args) {
    realm_enter(cx, vm_context_realm(cx, args_get(args, 0)));
    Module *module = args_variant(args) ? synthesize_here(cx, args) : parse_here(cx, args);
    realm_leave(cx);
    Wrapper *wrapper;
    CHECK(module);
    TRY(wrapper, wrapper_new(cx, &module_class, NULL, NULL));
    STORE(cx, wrapper, values[0], value_from_module(module));
    return value_from_object(&wrapper->object);
}

/* {status, error, isAsync} */
static Value describe_state(Context *cx, Args args) {
    static const char *const statuses[] = {"unlinked", "linking", "linked", "evaluating", "evaluated", "evaluated"};
    Module *module;
    TRY(module, args_module(cx, args, 0));
    bool has_failed = !value_is_hole(module->error);
    Object *state = object_new(cx);
    object_put_named(cx, state, "status", value_from_ascii(cx, has_failed ? "errored" : statuses[module->status]));
    object_put_named(cx, state, "error", has_failed ? module->error : VALUE_UNDEFINED);
    object_put_named(cx, state, "isAsync", value_from_bool(module->script && module->script->function->is_async));
    return value_from_object(state);
}

static Value list_requests(Context *cx, Args args) {
    Module *module;
    TRY(module, args_module(cx, args, 0));
    Array *list = array_new(cx, 0);
    for (uint32_t i = 0; i < module_request_count(module); i++) {
        String *specifier;
        Object *attributes, *request = object_new_with_prototype(cx, NULL);
        TRY(specifier, atom_from_name(cx, module_request(module, i)->specifier));
        TRY(attributes, module_request_attributes(cx, module_request(module, i)));
        object_put_named(cx, request, "specifier", value_from_string(specifier));
        object_put_named(cx, request, "attributes", value_from_object(attributes));
        object_put_named(cx, request, "phase", value_from_ascii(cx, "evaluation"));
        CHECK(array_push(cx, list, value_from_object(request)));
        CHECK(context_poll(cx));
    }
    return value_from_array(list);
}

/* setRequested(module, index, other) */
static Value set_requested(Context *cx, Args args) {
    Module *module, *other;
    int32_t index;
    TRY(module, args_module(cx, args, 0));
    CHECK(value_to_int32(cx, args_get(args, 1), &index));
    TRY(other, args_module(cx, args, 2));
    if (module->status == MODULE_UNLINKED && (uint32_t)index < module_request_count(module))
        module_set_requested(cx, module, (uint32_t)index, other);
    return VALUE_UNDEFINED;
}

/* module_link() needs every request in the graph to have been answered. */
static bool check_graph(Context *cx, Module *root) {
    WeakTable *seen = weak_table_new(cx, KIND_WEAK_SET, NULL);
    Array *pending = array_from_values(cx, (Value[]){value_from_module(root)}, 1);
    while (pending->length > 0) {
        Module *module = value_as_module(array_pop(pending));
        CHECK_OR(false, context_poll(cx));
        if (module->status != MODULE_UNLINKED || !value_is_hole(weak_table_get(seen, value_from_module(module))))
            continue;
        CHECK_OR(false, weak_table_set(cx, seen, value_from_module(module), VALUE_TRUE));
        for (uint32_t i = 0; i < module_request_count(module); i++) {
            if (module_requested(module, i)) {
                CHECK_OR(false, array_push(cx, pending, value_from_module(module_requested(module, i))));
                continue;
            }
            String *specifier;
            TRY_OR(false, specifier, atom_from_name(cx, module_request(module, i)->specifier));
            return FAIL(false,
                        throw_coded_error(cx, "ERR_VM_MODULE_LINK_FAILURE",
                                          "request for '%S' can not be resolved on module '%S' that is not linked",
                                          specifier, module->script->source->name));
        }
    }
    return true;
}

static Value link_module(Context *cx, Args args) {
    Module *module;
    TRY(module, args_module(cx, args, 0));
    if (module->status != MODULE_UNLINKED) return VALUE_UNDEFINED;
    CHECK(check_graph(cx, module));
    realm_enter(cx, module->realm);
    bool has_linked = module_link(cx, module);
    realm_leave(cx);
    return result_from_success(has_linked);
}

static Module *args_linked_module(Context *cx, Args args) {
    Module *module;
    TRY_OR(NULL, module, args_module(cx, args, 0));
    return module->status >= MODULE_LINKED
               ? module
               : FAIL(NULL, throw_coded_error(cx, "ERR_VM_MODULE_STATUS", "Module status must be linked"));
}

static Value evaluate_here(Context *cx, Args args) {
    return result_from_object((Object *)module_evaluate(cx, args_module(cx, args, 0)));
}

static Value pass_outcome(Context *cx, Job *reaction) {
    Promise *promise = value_as_promise(reaction->data[0]);
    return result_from_success(
        (reaction_is_rejection(reaction) ? promise_reject : promise_resolve)(cx, promise, reaction->argument));
}

/* evaluate(module, timeout, breakOnSigint) */
static Value evaluate_module(Context *cx, Args args) {
    Module *module;
    Value inner;
    TRY(module, args_linked_module(cx, args));
    TRY(inner, vm_run(cx, module->realm, evaluate_here, args));
    if (!module->realm->jobs) return inner;
    /* Awaiting that promise would queue a job in its context, where nothing would run it. */
    Job *reaction = job_new(cx, pass_outcome);
    STORE(cx, reaction, data[0], value_from_promise(promise_new(cx, NULL)));
    promise_add_reaction(cx, value_as_promise(inner), reaction);
    return reaction->data[0];
}

static Value get_namespace(Context *cx, Args args) {
    Module *module;
    TRY(module, args_linked_module(cx, args));
    return result_from_object(module_namespace(cx, module));
}

/* setExport(module, name, value) */
static Value set_export(Context *cx, Args args) {
    Module *module;
    String *name;
    TRY(module, args_module(cx, args, 0));
    TRY(name, args_string(cx, args, 1, "name"));
    TRY(name, atom_from_string(cx, name));
    if (!module->script && module_set_export(cx, module, name, args_get(args, 2))) return VALUE_UNDEFINED;
    return throw_reference_error(cx, "Export '%S' is not defined in module", name);
}

static const PropertySpec module_natives[] = {
    METHOD("evaluate", 2, evaluate_module),
    METHOD("link", 1, link_module),
    METHOD("namespaceOf", 1, get_namespace),
    METHOD("parse", 7, make_module),
    METHOD("requestsOf", 1, list_requests),
    METHOD("setExport", 3, set_export),
    METHOD("setRequested", 3, set_requested),
    METHOD("stateOf", 1, describe_state),
    METHOD("synthesize", 3, make_module, .variant = true),
};
DEFINE_BINDING(vm_module, module_natives);
