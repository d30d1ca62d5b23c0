#include "features/messaging/cloning.h"

#include "features/messaging/port.h"

Value throw_data_clone_error(Context *cx, String *message) {
    Value error;
    TRY(error, library_call(cx, "internal/web/dom_exception", "dataCloneError", ARGS(value_from_string(message))));
    return throw_value(cx, error);
}

Value messaging_revive(Context *cx, String *module, String *name, Value state) {
    const char *module_text, *name_text;
    TRY(module_text, string_to_utf8(cx, module, NULL));
    TRY(name_text, string_to_utf8(cx, name, NULL));
    return library_call(cx, module_text, name_text, ARGS(state));
}

/* describeClass(prototype, describe, module, name, depart), as clone_describe_class(). */
static Value cloning_describe_class(Context *cx, Args args) {
    Object *prototype;
    TRY(prototype, value_to_object(cx, args_get(args, 0)));
    return result_from_success(clone_describe_class(cx, prototype, args_get(args, 1), args_get(args, 2),
                                                    args_get(args, 3), args_get(args, 4)));
}

static const PropertySpec cloning_natives[] = {METHOD("describeClass", 5, cloning_describe_class),
                                               METHOD("structuredClone", 1, messaging_structured_clone)};
DEFINE_BINDING(cloning, cloning_natives);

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
    return messaging_read_transfers(cx, transfers, &list) ? clone_write(cx, value, list, &port_clone_host) : NULL;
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
