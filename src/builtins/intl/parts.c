/* parts.c: ICU's fields nest, as a group separator does in an integer, and parts do not. So each unit of the text is
 * marked with its innermost field, and a part is a run of like units. */
#include "builtins/intl/parts.h"

bool parts_init(Context *cx, Parts *parts, const UChar *units, int32_t length) {
    UChar *copy;
    TRY_OR(false, copy, bytes_new(cx, length * sizeof *copy));
    TRY_OR(false, parts->types, bytes_new(cx, length * sizeof *parts->types));
    TRY_OR(false, parts->sources, bytes_new(cx, length));
    parts->text = chars_utf16(memcpy(copy, units, length * sizeof *copy), length);
    return true;
}

void parts_mark(Parts *parts, const char *type, int32_t start, int32_t end) {
    bool is_outer = type && strcmp(type, "integer") == 0; /* the only one that has others inside it */
    for (int32_t i = start; type && i < end; i++)
        if (!is_outer || !parts->types[i]) parts->types[i] = type;
}

static bool is_range_span(int32_t category) {
    return category == UFIELD_CATEGORY_NUMBER_RANGE_SPAN || category == UFIELD_CATEGORY_DATE_INTERVAL_SPAN;
}

bool parts_from_formatted(Context *cx, Parts *parts, const UFormattedValue *formatted, FieldNamer *namer,
                          const void *subject) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t length = 0, start = 0, end = 0;
    const UChar *units = ufmtval_getString(formatted, &length, &error);
    CHECK_OR(false, icu_check(cx, error));
    CHECK_OR(false, parts_init(cx, parts, units, length));
    UConstrainedFieldPosition *position = ucfpos_open(&error);
    /* A field's name may depend on which end of a range it is in, so the ends are found first. */
    for (int pass = 0; pass < 2 && U_SUCCESS(error); pass++) {
        ucfpos_reset(position, &error);
        while (ufmtval_nextPosition(formatted, position, &error)) {
            int32_t category = ucfpos_getCategory(position, &error), field = ucfpos_getField(position, &error);
            ucfpos_getIndexes(position, &start, &end, &error);
            if (pass == 0 && is_range_span(category)) memset(parts->sources + start, SOURCE_START + field, end - start);
            if (pass == 1 && !is_range_span(category))
                parts_mark(parts, namer(subject, category, field, parts->sources[start]), start, end);
        }
    }
    ucfpos_close(position);
    return icu_check(cx, error);
}

bool parts_next(const Parts *parts, Part *part) {
    uint32_t start = part->end, end = start + 1;
    if (start >= parts->text.length) return false;
    while (end < parts->text.length && parts->types[end] == parts->types[start] &&
           parts->sources[end] == parts->sources[start])
        end++;
    *part = (Part){parts->types[start] ? parts->types[start] : "literal", start, end, parts->sources[start]};
    return true;
}

Object *part_add(Context *cx, Array *list, const char *type, Chars value) {
    String *text;
    CHECK_OR(NULL, context_poll(cx));
    TRY_OR(NULL, text, string_from_chars(cx, value));
    Object *part = object_new(cx);
    put_text(cx, part, "type", type);
    object_add(cx, part, KEY(value), value_from_string(text), ATTR_ALL);
    return array_push(cx, list, value_from_object(part)) ? part : NULL;
}

Value parts_to_output(Context *cx, const Parts *parts, Output output, bool is_range) {
    static const char *const source_names[] = {"shared", "startRange", "endRange"};
    if (output == AS_TEXT) return result_from_string(string_from_chars(cx, parts->text));
    Array *list = array_new(cx, 4);
    for (Part part = {0}; parts_next(parts, &part);) {
        Object *added;
        TRY(added, part_add(cx, list, part.type, chars_slice(parts->text, part.start, part.end)));
        if (is_range) put_text(cx, added, "source", source_names[part.source]);
    }
    return value_from_array(list);
}

Value formatted_to_string(Context *cx, const UFormattedValue *formatted) {
    UErrorCode error = U_ZERO_ERROR;
    int32_t length = 0;
    const UChar *units = ufmtval_getString(formatted, &length, &error);
    CHECK(icu_check(cx, error));
    return result_from_string(string_from_chars(cx, chars_utf16(units, length)));
}
