/* functions.c: host functions, calling into scripts, and exceptions. */
#include "api/loans.h"

#include "vm/heap/wrapper.h"

#include <stdio.h>

/* A host function's NativeSpec lies in a cell that the function keeps as its first datum. */
typedef struct HostFunction {
    Cell cell;
    NativeSpec spec;
    mf_native *native;
    void *data;
    bool has_wrapper; /* as its second datum, whose data stands for `data` */
    char name[];
} HostFunction;

static Value call_host(Context *cx, Args args) {
    const HostFunction *host = (HostFunction *)value_as_cell(args_data(args, 0));
    if (current_realm(cx)->is_closed)
        return throw_type_error(cx, "Cannot call %s: its realm has been freed", host->name);
    if (host->spec.is_constructor) CHECK(args_require_new(cx, args));
    CHECK(context_check_stack(cx));
    mf_call call = {public_value(value_from_object(&args_callee(args)->object)),
                    public_value(args_this(args)),
                    public_value(args_new_target(args)),
                    args.count,
                    (const mf_value *)args.values,
                    host->has_wrapper ? ((Wrapped *)((Wrapper *)value_as_object(args_data(args, 1)))->data)->data
                                      : host->data};
    Borrower borrower;
    borrower_enter(cx, &borrower);
    mf_value result = host->native(public_context(cx), &call);
    borrower_leave(cx, &borrower);
    return host->spec.is_constructor ? result_from_object(api_accept_object(cx, result)) : api_accept(cx, result);
}

Value api_call_task(Context *cx, mf_task *task, void *data) {
    Borrower borrower;
    borrower_enter(cx, &borrower);
    mf_value result = task(public_context(cx), data);
    borrower_leave(cx, &borrower);
    return api_accept(cx, result);
}

/* It keeps `owner` alive, which is a Resource, a wrapper or undefined. */
static Object *host_function_new(Context *cx, const char *name, unsigned length, mf_native *native, void *data,
                                 bool is_constructor, Value owner) {
    name = name ? name : "";
    HostFunction *host;
    TRY_OR(NULL, host, (HostFunction *)cell_new(cx, KIND_BYTES, sizeof *host + strlen(name) + 1));
    host->spec = (NativeSpec){.call = call_host,
                              .name = memcpy(host->name, name, strlen(name) + 1),
                              .length = (uint8_t)MIN(length, UINT8_MAX),
                              .is_constructor = is_constructor};
    host->native = native;
    host->data = data;
    host->has_wrapper = value_is_kind(owner, KIND_WRAPPER);
    const Value kept[] = {value_from_internal(&host->cell), owner};
    return native_closure_new(cx, &host->spec, value_is_undefined(owner) ? 1 : 2, kept);
}

mf_value mf_argument(const mf_call *call, size_t index) {
    return index < call->count ? call->arguments[index] : mf_undefined();
}

mf_value mf_function(mf_context *context, const char *name, unsigned length, mf_native *native, void *data) {
    API_BEGIN(mf_failure());
    return public_value(result_from_object(host_function_new(cx, name, length, native, data, false, VALUE_UNDEFINED)));
}

mf_value mf_function_owning(mf_context *context, const char *name, unsigned length, mf_native *native, void *data,
                            void (*destroy)(void *data)) {
    Context *cx = context_of(context);
    if (!api_ready(cx)) return FAIL(mf_failure(), destroy(data));
    Resource *owner = resource_new(cx, data, destroy, 0, RESOURCE_PRIVATE);
    return public_value(result_from_object(
        host_function_new(cx, name, length, native, data, false, value_from_internal(&owner->cell))));
}

mf_value mf_function_wrapping(mf_context *context, const char *name, unsigned length, mf_native *native,
                              const mf_class *type, void *data) {
    mf_value owner = mf_wrap(context, type, mf_object(context), data);
    API_BEGIN(mf_failure(), owner);
    return public_value(result_from_object(host_function_new(cx, name, length, native, NULL, false, value_of(owner))));
}

mf_value mf_constructor(mf_context *context, const char *name, unsigned length, mf_native *native, void *data,
                        mf_value prototype) {
    API_BEGIN(mf_failure(), prototype);
    mf_value function =
        public_value(result_from_object(host_function_new(cx, name, length, native, data, true, VALUE_UNDEFINED)));
    mf_define(context, function, "prototype", prototype, 0);
    return mf_define(context, prototype, "constructor", function, MF_WRITABLE | MF_CONFIGURABLE) ? function
                                                                                                 : mf_failure();
}

static bool accept_arguments(Context *cx, size_t count, const mf_value *arguments) {
    return count <= ARGUMENTS_MAX ? api_accept_all(cx, count, arguments) : FAIL(false, throw_stack_overflow(cx));
}

mf_value mf_call_function(mf_context *context, mf_value function, mf_value receiver, size_t count,
                          const mf_value *arguments) {
    API_BEGIN(mf_failure(), function, receiver);
    CHECK_OR(mf_failure(), accept_arguments(cx, count, arguments));
    return public_value(
        call_function(cx, value_of(function), value_of(receiver), (uint32_t)count, (const Value *)arguments));
}

mf_value mf_call_method(mf_context *cx, mf_value object, const char *name, size_t count, const mf_value *arguments) {
    mf_value method = mf_get(cx, object, name);
    return mf_type_of(method) == MF_FUNCTION ? mf_call_function(cx, method, object, count, arguments)
                                             : mf_throw_error(cx, MF_TYPE_ERROR, "%s is not a function", name);
}

mf_value mf_construct(mf_context *context, mf_value constructor, size_t count, const mf_value *arguments) {
    API_BEGIN(mf_failure(), constructor);
    CHECK_OR(mf_failure(), accept_arguments(cx, count, arguments));
    return public_value(
        call_constructor(cx, value_of(constructor), value_of(constructor), (uint32_t)count, (const Value *)arguments));
}

static Value run_unit(Context *cx, Unit *unit, String *name) {
    Script *script;
    TRY(script, script_from_unit(cx, unit, &(SourceOrigin){.name = name}));
    return script_run(cx, script, NULL);
}

mf_value mf_eval(mf_context *context, const char *text, size_t size, const char *name) {
    API_BEGIN(mf_failure());
    String *source, *origin;
    Unit *unit;
    TRY_OR(mf_failure(), source, string_from_utf8(cx, text, size));
    TRY_OR(mf_failure(), origin, name ? string_from_utf8(cx, name, strlen(name)) : ATOM(empty));
    TRY_OR(mf_failure(), unit,
           unit_from_text(cx, source_without_mark(source), &(CompileOptions){.kind = UNIT_SCRIPT},
                          &(SourceOrigin){.name = origin}));
    return public_value(run_unit(cx, unit, origin));
}

mf_value mf_run_code(mf_context *context, mf_code *code) {
    API_BEGIN(mf_failure());
    if (!code) return public_value(throw_type_error(cx, "The host gave NULL for code"));
    String *name = string_from_utf8(cx, code->name, strlen(code->name));
    return name ? public_value(run_unit(cx, unit_retain(code->unit), name)) : mf_failure();
}

mf_value mf_throw(mf_context *context, mf_value exception) {
    API_BEGIN(mf_failure(), exception);
    return public_value(throw_value(cx, value_of(exception)));
}

mf_value mf_throw_error(mf_context *context, mf_error_kind kind, const char *format, ...) {
    static const IntrinsicId prototypes[] = {INTRINSIC_ERROR_PROTOTYPE, INTRINSIC_TYPE_ERROR_PROTOTYPE,
                                             INTRINSIC_RANGE_ERROR_PROTOTYPE, INTRINSIC_SYNTAX_ERROR_PROTOTYPE,
                                             INTRINSIC_REFERENCE_ERROR_PROTOTYPE};
    API_BEGIN(mf_failure());
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *message;
    TRY_OR(mf_failure(), message, (char *)bytes_new(cx, (size_t)MAX(length, 0) + 1));
    va_start(arguments, format);
    vsnprintf(message, (size_t)MAX(length, 0) + 1, format, arguments);
    va_end(arguments);
    return public_value(
        throw_error(cx, prototypes[(size_t)kind < COUNT_OF(prototypes) ? kind : MF_ERROR], "%s", message));
}

mf_value mf_catch(mf_context *context) {
    Value exception = VALUE_UNDEFINED;
    return api_ready(context_of(context)) || error_catch(context_of(context), &exception) ? public_value(exception)
                                                                                          : mf_failure();
}

bool mf_poll(mf_context *context) { return api_ready(context_of(context)) && context_poll(context_of(context)); }

void mf_collect(mf_context *context) { collect_and_finalize(context_of(context)); }
