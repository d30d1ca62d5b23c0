/* realms.c: realms and wrappers, over vm/heap/wrapper.h. */
#include "api/loans.h"

#include "base/memory.h"
#include "debug/debug.h"
#include "vm/exec/call.h"
#include "vm/heap/wrapper.h"
#include "vm/hooks/debug_hooks.h"

static Realm *accept_realm(Context *cx, mf_value global) {
    Object *o;
    TRY_OR(NULL, o, api_accept_object(cx, global));
    return object_realm(o)->global == o
               ? object_realm(o)
               : FAIL(NULL, throw_type_error(cx, "%V is not a realm's global object", value_from_object(o)));
}

mf_value mf_realm_new(mf_context *context, void *data) {
    API_BEGIN(mf_failure());
    Realm *realm = realm_new(cx, (RealmOptions){0});
    realm->forbids_eval = api_worker(cx)->options.forbids_eval;
    RealmRecord *record;
    if (data) {
        TRY_OR(mf_failure(), record, realm_record(cx, realm));
        record->host = data;
    }
    return realm_announce(cx, realm) ? public_value(value_from_object(realm->global)) : mf_failure();
}

mf_value mf_realm_run(mf_context *context, mf_value global, mf_task *task, void *data) {
    Context *cx = context_of(context);
    Realm *realm;
    TRY_OR(mf_failure(), realm, accept_realm(cx, global));
    if (realm->is_closed) return public_value(throw_type_error(cx, "The realm has been freed"));
    CHECK_OR(mf_failure(), context_check_stack(cx));
    CHECK_OR(mf_failure(), frame_make_room(cx, cx->frame->top));
    realm_enter(cx, realm);
    Value result = api_call_task(cx, task, data);
    realm_leave(cx);
    return public_value(result);
}

bool mf_realm_free(mf_context *context, mf_value global) {
    Context *cx = context_of(context);
    Realm *realm;
    TRY_OR(false, realm, accept_realm(cx, global));
    if (realm == worker_realm(context_worker(cx)))
        return FAIL(false, throw_type_error(cx, "A worker's first realm ends only with the worker"));
    CHECK_OR(false, frame_make_room(cx, cx->frame->top));
    realm_enter(cx, realm);
    realm_end(cx, realm);
    realm_leave(cx);
    debug_forget_realm(cx, realm);
    features_prune(cx);
    return api_ready(cx);
}

bool mf_grant_debugger(mf_context *context) {
    API_BEGIN(false);
    Object *constructor;
    TRY_OR(false, constructor, debug_constructor_new(cx));
    Descriptor descriptor = descriptor_for_data(value_from_object(constructor), ATTR_HIDDEN);
    return object_define_or_throw(cx, current_realm(cx)->global, key_from_ascii(cx, "Debugger"), &descriptor);
}

typedef struct HostHook {
    CleanupHook hook;
    void (*run)(mf_context *cx, void *data);
    void *data;
} HostHook;

static void run_hook(CleanupHook *hook, RealmRecord *record) {
    HostHook *host = (HostHook *)hook;
    Context *cx = record->cx;
    bool can_run_script = cx->frame && current_realm(cx) == record->realm && cx->stop_reason == STOP_NONE;
    Borrower borrower;
    borrower_enter(cx, &borrower);
    host->run(can_run_script ? public_context(cx) : NULL, host->data);
    borrower_leave(cx, &borrower);
    mem_free(host);
}

bool mf_realm_on_cleanup(mf_context *context, void (*hook)(mf_context *cx, void *data), void *data) {
    API_BEGIN(false);
    RealmRecord *record;
    TRY_OR(false, record, realm_record(cx, current_realm(cx)));
    HostHook *host = MEM_NEW(HostHook);
    if (!host) return FAIL(false, throw_out_of_memory(cx));
    *host = (HostHook){.hook.run = run_hook, .run = hook, .data = data};
    list_push_front(&record->hooks, &host->hook.link);
    return true;
}

void *mf_realm_data(const mf_realm *realm) {
    const RealmRecord *record = (const RealmRecord *)realm;
    const mf_worker *worker = api_worker(record->cx);
    return record->realm == worker_realm(&worker->worker) ? worker->options.data : record->host;
}

/* ---- Wrappers ---- */

/* One that cannot be read has no callbacks. */
static mf_class read_class(const mf_class *given) {
    mf_class type = {.name = "Object"};
    return sized_read(&type, sizeof type, given) ? type : (mf_class){.name = "Object"};
}

static bool accept_class(Context *cx, const mf_class *given) {
    mf_class type;
    return api_ready(cx) &&
           (sized_read(&type, sizeof type, given) ||
            FAIL(false,
                 throw_type_error(cx, "The host gave an mf_class that lacks MF_SIZED, or is of a later version")));
}

static void clean_wrapped(RealmRecord *realm, void *data) {
    const Wrapped *wrapped = data;
    mf_class type = read_class(wrapped->type);
    if (type.clean) type.clean((mf_realm *)realm, wrapped->data);
}

static void destroy_data(const mf_class *given, void *data) {
    mf_class type = read_class(given);
    if (type.destroy) type.destroy(data);
}

static void destroy_wrapped(void *data) {
    Wrapped wrapped = *(Wrapped *)data;
    mem_free(data);
    destroy_data(wrapped.type, wrapped.data);
}

static void trace_wrapped(Marker *marker, void *data) {
    const Wrapped *wrapped = data;
    mf_class type = read_class(wrapped->type);
    if (type.trace) type.trace((mf_tracer *)marker, wrapped->data);
}

static const char *name_of_wrapped(const void *data) { return read_class(((const Wrapped *)data)->type).name; }

static bool can_copy_wrapped(const void *data) {
    mf_class type = read_class(((const Wrapped *)data)->type);
    return type.copy && !type.trace;
}

static void *copy_wrapped(void *data) {
    const Wrapped *wrapped = data;
    Wrapped *copy = MEM_NEW(Wrapped);
    if (copy) *copy = (Wrapped){.type = wrapped->type, .data = read_class(wrapped->type).copy(wrapped->data)};
    return copy && copy->data ? copy : FAIL(NULL, mem_free(copy));
}

static const WrapperClass host_class = {.name = "host",
                                        .clean = clean_wrapped,
                                        .destroy = destroy_wrapped,
                                        .trace = trace_wrapped,
                                        .copy = copy_wrapped,
                                        .can_copy = can_copy_wrapped,
                                        .name_of = name_of_wrapped};

static Wrapper *accept_wrapper(Context *cx, mf_value value) {
    CHECK_OR(NULL, api_accept(cx, value));
    Wrapper *wrapper = value_as_wrapper(value_of(value), &host_class);
    return wrapper ? wrapper : FAIL(NULL, throw_type_error(cx, "%Q is not a wrapper", value_of(value)));
}

static bool is_released(const Wrapper *wrapper) { return !wrapper->node || ((Wrapped *)wrapper->data)->is_released; }

static mf_value dispose(mf_context *cx, const mf_call *call) {
    const Wrapper *wrapper = value_as_wrapper(value_of(call->receiver), &host_class);
    if (wrapper && is_released(wrapper)) return mf_undefined();
    return mf_unwrap(cx, call->receiver, call->data) && mf_release(cx, call->receiver) ? mf_undefined() : mf_failure();
}

mf_value mf_class_prototype(mf_context *cx, const mf_class *type) {
    CHECK_OR(mf_failure(), accept_class(context_of(cx), type));
    mf_value prototype = mf_object(cx);
    mf_define(cx, prototype, "[Symbol.toStringTag]", mf_string(cx, read_class(type).name), MF_CONFIGURABLE);
    return mf_define(cx, prototype, "[Symbol.dispose]", mf_function(cx, "[Symbol.dispose]", 0, dispose, (void *)type),
                     MF_WRITABLE | MF_CONFIGURABLE)
               ? prototype
               : mf_failure();
}

mf_value mf_wrap(mf_context *context, const mf_class *type, mf_value prototype, void *data) {
    Context *cx = context_of(context);
    Object *parent = accept_class(cx, type) ? api_accept_object(cx, prototype) : NULL;
    Wrapped *wrapped = parent ? MEM_NEW(Wrapped) : NULL;
    if (parent && !wrapped) throw_out_of_memory(cx);
    if (wrapped) {
        *wrapped = (Wrapped){.type = type, .data = data};
        Wrapper *wrapper = wrapper_new(cx, &host_class, parent, wrapped);
        if (wrapper) return public_value(value_from_object(&wrapper->object));
    }
    mem_free(wrapped);
    destroy_data(type, data);
    return mf_failure();
}

void *mf_unwrap(mf_context *context, mf_value value, const mf_class *type) {
    API_BEGIN(NULL, value);
    Wrapper *wrapper = value_as_wrapper(value_of(value), &host_class);
    if (wrapper && is_released(wrapper))
        return FAIL(NULL, throw_type_error(cx, "This %s has been released", read_class(type).name));
    if (wrapper && !wrapper_is_usable(wrapper))
        return FAIL(NULL, throw_type_error(cx, "The realm of this %s has been freed", read_class(type).name));
    if (!wrapper || ((Wrapped *)wrapper->data)->type != type)
        return FAIL(NULL, throw_type_error(cx, "%Q is not a %s", value_of(value), read_class(type).name));
    return lend_wrapper(cx, wrapper) ? ((Wrapped *)wrapper->data)->data : NULL;
}

bool mf_release(mf_context *context, mf_value value) {
    Wrapper *wrapper = accept_wrapper(context_of(context), value);
    if (wrapper) release_unless_lent(context_of(context), wrapper);
    return wrapper != NULL;
}

bool mf_set_external_size(mf_context *context, mf_value value, size_t size) {
    Wrapper *wrapper = accept_wrapper(context_of(context), value);
    if (wrapper && wrapper->node) wrapper_set_external_size(context_of(context), wrapper, size);
    return wrapper != NULL;
}

bool mf_store(mf_context *context, mf_value owner, mf_value *field, mf_value value) {
    API_BEGIN(false, value);
    Wrapper *wrapper;
    TRY_OR(false, wrapper, accept_wrapper(cx, owner));
    *field = value;
    barrier(cx, &wrapper->object.cell);
    return true;
}

void mf_trace(mf_tracer *tracer, mf_value value) { gc_mark_word((Marker *)tracer, value.opaque); }
