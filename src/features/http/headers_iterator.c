/* headers_iterator.c: iterating over Headers. Each step reads the sorted list afresh, as Web IDL has it. */
#include "features/http/internal.h"

enum { ITERATOR_HEADERS, ITERATOR_KIND, ITERATOR_INDEX, ITERATOR_FIELD_COUNT };

static const ObjectSpec iterator_spec;

Value headers_iterate(Context *cx, Args args) {
    CHECK(args_this_instance(cx, args, &headers_spec));
    Instance *iterator = instance_new(cx, &iterator_spec, NULL, ITERATOR_FIELD_COUNT);
    instance_set(cx, iterator, ITERATOR_HEADERS, args_this(args));
    instance_set(cx, iterator, ITERATOR_KIND, value_from_int(args_variant(args)));
    instance_set(cx, iterator, ITERATOR_INDEX, value_from_int(0));
    return value_from_instance(iterator);
}

static Value iterator_next(Context *cx, Args args) {
    Instance *iterator = value_as_instance(args_this(args), &iterator_spec);
    if (!iterator) return throw_invalid_this(cx, "Headers Iterator");
    const Array *lines;
    TRY(lines, headers_sorted(cx, value_as_instance(iterator->fields[ITERATOR_HEADERS], &headers_spec)));
    uint32_t index = (uint32_t)value_as_int(iterator->fields[ITERATOR_INDEX]);
    if (index >= lines->length) return iterator_result_new(cx, VALUE_UNDEFINED, true);
    iterator->fields[ITERATOR_INDEX] = value_from_int((int32_t)index + 2);
    const Value pair[] = {array_at(lines, index), array_at(lines, index + 1)};
    IterationKind kind = value_as_int(iterator->fields[ITERATOR_KIND]);
    if (kind == ITERATE_ENTRIES)
        return iterator_result_new(cx, value_from_array(array_from_values(cx, pair, COUNT_OF(pair))), false);
    return iterator_result_new(cx, pair[kind == ITERATE_VALUES], false);
}

Value headers_for_each(Context *cx, Args args) {
    Instance *headers;
    TRY(headers, args_this_instance(cx, args, &headers_spec));
    CHECK(require_callable(cx, args_get(args, 0)));
    for (uint32_t index = 0;; index += 2) {
        const Array *lines;
        TRY(lines, headers_sorted(cx, headers));
        if (index >= lines->length) return VALUE_UNDEFINED;
        CHECK(call_function(cx, args.values[0], args_get(args, 1),
                            ARGS(array_at(lines, index + 1), array_at(lines, index), args_this(args))));
    }
}

static const PropertySpec properties[] = {ENUMERABLE_METHOD("next", 0, iterator_next),
                                          TO_STRING_TAG("Headers Iterator")};
static const ObjectSpec iterator_spec = {OBJECT_SPEC(properties), .intrinsic_parent = INTRINSIC_ITERATOR_PROTOTYPE};
