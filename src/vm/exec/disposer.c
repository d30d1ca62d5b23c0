/* disposer.c: https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources */
#include "vm/exec/disposer.h"

#include "vm/exec/error.h"
#include "vm/exec/promise.h"
#include "vm/object/function.h"
#include "vm/realm/realm.h"

typedef enum { DISPOSE_SYNC, DISPOSE_ASYNC, DISPOSE_SYNC_AS_ASYNC } DisposeMode;

enum { RESOURCE_SIZE = 3 };

Disposer *disposer_new(Context *cx) {
    Array *resources = array_new(cx, RESOURCE_SIZE);
    Disposer *disposer = CELL_NEW(cx, Disposer, KIND_DISPOSER);
    disposer->resources = resources;
    disposer->error = VALUE_HOLE;
    return disposer;
}

static bool push(Context *cx, Disposer *disposer, Value receiver, Value method, DisposeMode mode) {
    Array *list = disposer->resources;
    return array_grow(cx, list, RESOURCE_SIZE) && array_push(cx, list, receiver) && array_push(cx, list, method) &&
           array_push(cx, list, value_from_int(mode));
}

bool disposer_add(Context *cx, Disposer *disposer, Value resource, bool is_async) {
    if (value_is_nullish(resource))
        return !is_async || push(cx, disposer, VALUE_UNDEFINED, VALUE_UNDEFINED, DISPOSE_ASYNC);
    if (!value_is_object(resource))
        return FAIL(false, throw_type_error(cx, "An object is expected with `using` declarations"));
    Value method = VALUE_UNDEFINED;
    if (is_async) TRY_OR(false, method, value_get_method(cx, resource, SYMBOL_KEY(asyncDispose)));
    if (!value_is_undefined(method)) return push(cx, disposer, resource, method, DISPOSE_ASYNC);
    TRY_OR(false, method, value_get_method(cx, resource, SYMBOL_KEY(dispose)));
    if (value_is_undefined(method))
        return FAIL(false, throw_type_error(cx, "%K is not a function",
                                            is_async ? SYMBOL_KEY(asyncDispose) : SYMBOL_KEY(dispose)));
    return push(cx, disposer, resource, method, is_async ? DISPOSE_SYNC_AS_ASYNC : DISPOSE_SYNC);
}

bool disposer_add_callback(Context *cx, Disposer *disposer, Value callback, bool is_async) {
    return push(cx, disposer, VALUE_UNDEFINED, callback, is_async ? DISPOSE_ASYNC : DISPOSE_SYNC);
}

bool disposer_record_error(Context *cx, Disposer *disposer, Value error) {
    if (!value_is_hole(disposer->error)) {
        Object *both;
        TRY_OR(false, both,
               error_new(cx, intrinsic(cx, INTRINSIC_SUPPRESSED_ERROR_PROTOTYPE),
                         string_from_ascii(cx, "An error was suppressed during disposal"), NULL));
        object_add(cx, both, KEY(error), error, ATTR_HIDDEN);
        object_add(cx, both, KEY(suppressed), disposer->error, ATTR_HIDDEN);
        error = value_from_object(both);
    }
    STORE(cx, disposer, error, error);
    return true;
}

Value disposer_step(Context *cx, Disposer *disposer) {
    for (Array *list = disposer->resources;;) {
        DisposeMode mode =
            list->length == 0 ? DISPOSE_SYNC : (DisposeMode)value_as_int(array_at(list, list->length - 1));
        if (mode == DISPOSE_SYNC && disposer->needs_await && !disposer->has_awaited) {
            disposer->needs_await = false;
            return VALUE_UNDEFINED;
        }
        if (list->length == 0) return VALUE_HOLE;
        Value receiver = array_at(list, list->length - 3), method = array_at(list, list->length - 2), error;
        CHECK(array_resize(cx, list, list->length - RESOURCE_SIZE));
        if (value_is_undefined(method)) {
            disposer->needs_await = true;
            continue;
        }
        Value result = call_function(cx, method, receiver, NO_ARGS);
        if (mode == DISPOSE_SYNC_AS_ASYNC)
            result = FAILED(result) ? promise_reject_caught(cx, promise_new(cx, NULL)) : VALUE_UNDEFINED;
        if (FAILED(result)) {
            CHECK(error_catch(cx, &error));
            CHECK(disposer_record_error(cx, disposer, error));
        } else if (mode != DISPOSE_SYNC) {
            disposer->has_awaited = true;
            return result;
        }
    }
}
