/* cloning.c: structuredClone(), and the arguments and errors of any postMessage(). */
#include "web/web.h"

Value throw_data_clone_error(Context *cx, String *message) {
    Value error;
    TRY(error, node_call(cx, "internal/dom_exception", "dataCloneError", ARGS(value_from_string(message))));
    return throw_value(cx, error);
}

bool messaging_read_transfers(Context *cx, Value transfers, Array **out) {
    Value iterator;
    *out = NULL;
    if (value_is_nullish(transfers)) return true;
    if (!value_is_object(transfers))
        return FAIL(false, throw_coded_type_error(cx, "ERR_INVALID_ARG_TYPE",
                                                  "Optional transferList argument must be an iterable"));
    TRY_OR(false, iterator, object_get(cx, value_as_object(transfers), SYMBOL_KEY(iterator)));
    if (!value_is_callable(iterator)) {
        TRY_OR(false, transfers, object_get_named(cx, value_as_object(transfers), "transfer"));
        if (value_is_undefined(transfers)) return true;
        if (value_is_object(transfers))
            TRY_OR(false, iterator, object_get(cx, value_as_object(transfers), SYMBOL_KEY(iterator)));
        if (!value_is_callable(iterator))
            return FAIL(false, throw_coded_type_error(cx, "ERR_INVALID_ARG_TYPE",
                                                      "Optional options.transfer argument must be an iterable"));
    }
    *out = array_new(cx, 1);
    return iterable_append_to(cx, transfers, *out);
}

Clone *messaging_write(Context *cx, Value value, Value transfers) {
    Array *list;
    return messaging_read_transfers(cx, transfers, &list) ? clone_write(cx, value, list, web_host(cx)->clone) : NULL;
}

Value messaging_read(Context *cx, Clone *clone) {
    Value value = clone_read(cx, clone, NULL);
    clone_release(clone);
    return value;
}

Value messaging_structured_clone(Context *cx, Args args) {
    if (args.count == 0)
        return throw_coded_type_error(cx, "ERR_MISSING_ARGS", "The \"value\" argument must be specified");
    Clone *clone;
    TRY(clone, messaging_write(cx, args.values[0], args_get(args, 1)));
    return messaging_read(cx, clone);
}
