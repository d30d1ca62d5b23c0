/* module_evaluation.c: Evaluate, with top-level await; and import(). https://tc39.es/ecma262/#sec-moduleevaluation */
#include "vm/exec/error.h"
#include "vm/hooks/host.h"
#include "vm/module/module.h"
#include "vm/object/array.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"
#include "vm/value/convert.h"

#include <stdlib.h>

static bool has_await(const Module *module) { return module->script && module->script->function->is_async; }
static bool has_failed(const Module *module) { return !value_is_hole(module->error); }

static Value execute(Context *cx, Module *module) {
    if (module->script) return script_run(cx, module->script, module->env);
    return value_is_undefined(module->evaluator) ? VALUE_UNDEFINED
                                                 : call_function(cx, module->evaluator, module->host, NO_ARGS);
}

/* AsyncModuleExecutionRejected. */
static bool async_rejected(Context *cx, Module *module, Value error) {
    if (module->status == MODULE_EVALUATED) return true;
    CHECK_OR(false, context_check_stack(cx));
    STORE(cx, module, error, error);
    module->status = MODULE_EVALUATED;
    module->async_order = 0;
    if (module->promise) CHECK_OR(false, promise_reject(cx, module->promise, error));
    for (uint32_t i = 0; module->async_parents && i < module->async_parents->length; i++)
        CHECK_OR(false, async_rejected(cx, value_as_module(array_at(module->async_parents, i)), error));
    return true;
}

static bool finish_async(Context *cx, Module *module) {
    module->async_order = 0;
    module->status = MODULE_EVALUATED;
    return !module->promise || promise_resolve(cx, module->promise, VALUE_UNDEFINED);
}

/* GatherAvailableAncestors, breadth first: the caller sorts them. */
static bool gather_ancestors(Context *cx, Module *module, Array *ready) {
    for (uint32_t next = 0; module; module = next < ready->length ? value_as_module(array_at(ready, next++)) : NULL) {
        if (next != 0 && has_await(module)) continue;
        for (uint32_t i = 0; module->async_parents && i < module->async_parents->length; i++) {
            Module *parent = value_as_module(array_at(module->async_parents, i));
            if (has_failed(parent) || has_failed(parent->cycle_root) || parent->pending_dependencies == 0) continue;
            if (--parent->pending_dependencies == 0) CHECK_OR(false, array_push(cx, ready, value_from_module(parent)));
        }
    }
    return true;
}

static int compare_async_order(const void *a, const void *b) {
    return value_as_module(*(const Value *)a)->async_order < value_as_module(*(const Value *)b)->async_order ? -1 : 1;
}

static bool execute_async(Context *cx, Module *module);

/* AsyncModuleExecutionFulfilled. */
static bool async_fulfilled(Context *cx, Module *module) {
    if (module->status == MODULE_EVALUATED) return true;
    Array *ready = array_new(cx, 0);
    if (!finish_async(cx, module) || !gather_ancestors(cx, module, ready)) return false;
    qsort(ready->object.elements, ready->length, sizeof(Value), compare_async_order);
    barrier(cx, &ready->object.cell);
    for (uint32_t i = 0; i < ready->length; i++) {
        Module *next = value_as_module(array_at(ready, i));
        Value error;
        if (next->status == MODULE_EVALUATED) continue;
        if (has_await(next))
            CHECK_OR(false, execute_async(cx, next));
        else if (!FAILED(execute(cx, next)))
            CHECK_OR(false, finish_async(cx, next));
        else if (!error_catch(cx, &error) || !async_rejected(cx, next, error))
            return false;
    }
    return true;
}

static Value async_settled(Context *cx, Job *job) {
    Module *module = value_as_module(job->data[0]);
    return result_from_success(reaction_is_rejection(job) ? async_rejected(cx, module, job->argument)
                                                          : async_fulfilled(cx, module));
}

static bool execute_async(Context *cx, Module *module) {
    Value promise;
    TRY_OR(false, promise, execute(cx, module));
    Job *reaction = job_new(cx, async_settled);
    reaction->data[0] = value_from_module(module);
    return promise_await(cx, promise, reaction);
}

static bool depend_on(Context *cx, Module *module, Module *required) {
    if (required->status == MODULE_EVALUATING) {
        module->dfs_ancestor_index = MIN(module->dfs_ancestor_index, required->dfs_ancestor_index);
    } else {
        required = required->cycle_root;
        if (has_failed(required)) return FAIL(false, throw_again(cx, required->error));
    }
    if (required->async_order == 0) return true;
    module->pending_dependencies++;
    if (!required->async_parents) STORE(cx, required, async_parents, array_new(cx, 0));
    return array_push(cx, required->async_parents, value_from_module(module));
}

/* InnerModuleEvaluation. */
static bool evaluate_inner(Context *cx, Module *module, Array *stack, uint32_t *index) {
    if (module->status != MODULE_LINKED) return !has_failed(module) || FAIL(false, throw_again(cx, module->error));
    if (!context_check_stack(cx) || !array_push(cx, stack, value_from_module(module))) return false;
    module->status = MODULE_EVALUATING;
    module->dfs_index = module->dfs_ancestor_index = (*index)++;
    STORE(cx, module, cycle_root, module);
    for (uint32_t i = 0; i < module_request_count(module); i++) {
        if (!evaluate_inner(cx, module_requested(module, i), stack, index) ||
            !depend_on(cx, module, module_requested(module, i)))
            return false;
    }
    CHECK_OR(false, module_confirm_imports(cx, module));
    if (module->pending_dependencies == 0 && !has_await(module)) {
        CHECK_OR(false, execute(cx, module));
    } else {
        module->async_order = ++cx->module_clock;
        if (module->pending_dependencies == 0) CHECK_OR(false, execute_async(cx, module));
    }
    for (Module *done = NULL; module->dfs_ancestor_index == module->dfs_index && done != module;) {
        done = value_as_module(array_pop(stack));
        done->status = done->async_order == 0 ? MODULE_EVALUATED : MODULE_EVALUATING_ASYNC;
        STORE(cx, done, cycle_root, module);
    }
    return true;
}

Promise *module_evaluate(Context *cx, Module *module) {
    ASSERT(module->status >= MODULE_LINKED);
    if (module->status >= MODULE_EVALUATING_ASYNC) module = module->cycle_root;
    if (module->promise) return module->promise;
    STORE(cx, module, promise, promise_new(cx, NULL));
    Array *stack = array_new(cx, 0);
    uint32_t index = 0;
    if (evaluate_inner(cx, module, stack, &index))
        return module->status != MODULE_EVALUATED || promise_resolve(cx, module->promise, VALUE_UNDEFINED)
                   ? module->promise
                   : NULL;

    /* If scripts were stopped, as by a timeout, the modules under way have failed with null. */
    Value error = VALUE_NULL;
    bool is_caught = error_catch(cx, &error);
    while (stack->length != 0) {
        Module *failed = value_as_module(array_pop(stack));
        failed->status = MODULE_EVALUATED;
        STORE(cx, failed, error, error);
    }
    module->promise->is_handled |= !is_caught;
    return promise_reject(cx, module->promise, error) ? module->promise : NULL;
}

/* The `with` of import()'s second argument. */
static Object *read_attributes(Context *cx, Value options) {
    Object *attributes = object_new_with_prototype(cx, NULL);
    if (value_is_undefined(options)) return attributes;
    if (!value_is_object(options))
        return FAIL(NULL, throw_type_error(cx, "The second argument of import() must be an object"));
    Value given;
    TRY_OR(NULL, given, object_get(cx, value_as_object(options), KEY(with)));
    if (value_is_undefined(given)) return attributes;
    if (!value_is_object(given)) return FAIL(NULL, throw_type_error(cx, "The 'with' option must be an object"));
    Array *keys;
    TRY_OR(NULL, keys, object_own_keys(cx, value_as_object(given), KEYS_STRINGS | KEYS_ENUMERABLE));
    for (uint32_t i = 0; i < keys->length; i++) {
        PropertyKey key;
        Value value;
        TRY_OR(NULL, key, value_to_key(cx, array_at(keys, i)));
        TRY_OR(NULL, value, object_get(cx, value_as_object(given), key));
        if (!value_is_string(value)) return FAIL(NULL, throw_type_error(cx, "Import attribute values must be strings"));
        CHECK_OR(NULL, object_put(cx, attributes, key, value, ATTR_ALL));
    }
    return attributes;
}

static Value ask_host_to_import(Context *cx, Source *referrer, Value specifier, Value options) {
    String *name;
    Object *attributes;
    TRY(name, value_to_string(cx, specifier));
    TRY(attributes, read_attributes(cx, options));
    if (!cx->host || !cx->host->import_dynamically)
        return throw_type_error(cx, "Cannot import '%S': this host has no module loader", name);
    while (referrer->introducer) referrer = referrer->introducer->source;
    return cx->host->import_dynamically(cx, referrer, name, attributes);
}

Value module_import_dynamically(Context *cx, Source *referrer, Value specifier, Value options) {
    Value result = ask_host_to_import(cx, referrer, specifier, options);
    if (value_is_kind(result, KIND_PROMISE) && object_realm(value_as_object(result)) == current_realm(cx))
        return result;
    Promise *promise = promise_new(cx, NULL);
    if (FAILED(result)) return promise_reject_caught(cx, promise);
    return promise_resolve(cx, promise, result) ? value_from_promise(promise) : VALUE_EXCEPTION;
}

Value module_import_meta(Context *cx, Module *module) {
    if (!module->meta) {
        Object *meta = object_new_with_prototype(cx, NULL);
        if (cx->host && cx->host->init_import_meta) CHECK(cx->host->init_import_meta(cx, module, meta));
        STORE(cx, module, meta, meta);
    }
    return value_from_object(module->meta);
}
