/* list_format.c: Intl.ListFormat. https://tc39.es/ecma402/#listformat-objects
 *
 * ICU cannot be interrupted, so it formats only a sample of up to four stand-ins. That shows the text at the start of a
 * list, in its middle and at its end, and the real items are joined here. */
#include "builtins/intl/list_format.h"

static const char *const type_names[] = {"conjunction", "disjunction", "unit", NULL}; /* by UListFormatterType */

enum { STAND_IN = 0xE000 /* for private use, so no pattern has it */, LAST_ITEM_SHOWN = 32 };

typedef struct ListFormat {
    State state;
    UListFormatterType type;
    Width width;
} ListFormat;

/* The details are two digits: the type and the width. */
static void *open_formatter(UNUSED Context *cx, const char *icu_locale, const char *details, UErrorCode *error) {
    static const UListFormatterWidth widths[] = {ULISTFMT_WIDTH_WIDE, ULISTFMT_WIDTH_SHORT, ULISTFMT_WIDTH_NARROW};
    return ulistfmt_openForType(icu_locale, details[0] - '0', widths[details[1] - '0'], error);
}

static void close_formatter(void *handle) { ulistfmt_close(handle); }

bool list_literals_find(Context *cx, const State *state, UListFormatterType type, Width width, uint32_t count,
                        Chars last, ListLiterals *out) {
    static const HandleType formatter_type = {open_formatter, close_formatter, .size = KIB};
    const Resource *formatter;
    TRY_OR(
        false, formatter,
        handle_get(cx, &formatter_type, state->locale.base, (char[]){(char)('0' + type), (char)('0' + width), '\0'}));

    UChar last_stand_in[LAST_ITEM_SHOWN + 2];
    int32_t shown = 0, sample_count = (int32_t)MIN(count, LIST_SAMPLE_ITEMS);
    for (; shown < (int32_t)MIN(last.length, LAST_ITEM_SHOWN) && chars_at(last, shown) != STAND_IN; shown++)
        last_stand_in[shown] = chars_at(last, shown);
    last_stand_in[shown++] = ' ';
    last_stand_in[shown++] = STAND_IN;
    const UChar *items[LIST_SAMPLE_ITEMS];
    int32_t lengths[LIST_SAMPLE_ITEMS];
    for (int32_t i = 0; i < sample_count; i++) {
        lengths[i] = i == sample_count - 1 ? shown : 1;
        items[i] = last_stand_in + shown - lengths[i];
    }
    UErrorCode error = U_ZERO_ERROR;
    int32_t length =
        ulistfmt_format(formatter->data, items, lengths, sample_count, out->sample, LIST_SAMPLE_SIZE, &error);
    CHECK_OR(false, icu_check(cx, error));

    int32_t start = 0, found = 0;
    memset(out->before, 0, sizeof out->before);
    for (int32_t i = 0; i < length && found < sample_count; i++) {
        if (out->sample[i] != STAND_IN) continue;
        out->before[found] = chars_utf16(out->sample + start, MAX(i + 1 - lengths[found] - start, 0));
        found++;
        start = i + 1;
    }
    out->before[sample_count] = chars_utf16(out->sample + start, length - start);
    out->count = count;
    return true;
}

Chars list_literal_before(const ListLiterals *literals, uint32_t index) {
    enum { MIDDLE = 2 };
    uint32_t from_end = literals->count - index;
    if (literals->count <= LIST_SAMPLE_ITEMS || index < MIDDLE) return literals->before[index];
    return literals->before[from_end < MIDDLE ? LIST_SAMPLE_ITEMS - from_end : MIDDLE];
}

/* So that a list of Latin-1 items stays narrow. */
static void append_literal(StringBuilder *builder, Chars literal) {
    for (uint32_t i = 0; i < literal.length; i++) builder_append_unit(builder, chars_at(literal, i));
}

Value list_join(Context *cx, const ListLiterals *literals, const Array *items) {
    StringBuilder builder = {.cx = cx};
    for (uint32_t i = 0; i < items->length; i++) {
        CHECK(context_poll(cx));
        append_literal(&builder, list_literal_before(literals, i));
        CHECK(builder_append_string(&builder, value_as_string(array_at(items, i))));
    }
    append_literal(&builder, list_literal_before(literals, items->length));
    return result_from_string(builder_finish(&builder));
}

bool list_add_literal(Context *cx, Array *parts, const ListLiterals *literals, uint32_t index) {
    Chars literal = list_literal_before(literals, index);
    return literal.length == 0 || part_add(cx, parts, "literal", literal);
}

static State *list_format_make(Context *cx, const Value arguments[2]) {
    ListFormat *self = STATE_NEW(cx, ListFormat);
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_STRICT, "Intl.ListFormat");
    locale_resolve(&request, &options, &self->state.locale);
    self->type = option_choice(&options, "type", type_names, ULISTFMT_TYPE_AND);
    self->width = option_choice(&options, "style", width_names, WIDTH_LONG);
    return options.has_failed ? NULL : &self->state;
}

/* https://tc39.es/ecma402/#sec-createstringlistfromiterable */
static Array *strings_from_iterable(Context *cx, Value iterable) {
    Array *items = array_new(cx, 4);
    if (value_is_undefined(iterable)) return items;
    Iterator iterator;
    CHECK_OR(NULL, iterator_open(cx, iterable, &iterator));
    for (;;) {
        Value item;
        TRY_OR(NULL, item, iterator_step(cx, &iterator));
        if (value_is_hole(item)) return items;
        if (!value_is_string(item)) throw_type_error(cx, "Iterable yielded %V which is not a string", item);
        if (!value_is_string(item) || !string_flatten(cx, value_as_string(item)) || !array_push(cx, items, item))
            return FAIL(NULL, iterator_abort(cx, &iterator));
    }
}

static Value list_format_format(Context *cx, Args args) {
    const ListFormat *self;
    Array *items;
    TRY(self, (ListFormat *)service_this(cx, args, &list_format_service));
    TRY(items, strings_from_iterable(cx, args_get(args, 0)));
    if (items->length == 0) return args_variant(args) == AS_TEXT ? ATOM_VALUE(empty) : value_from_array(items);
    ListLiterals literals;
    Chars last = string_chars(value_as_string(array_at(items, items->length - 1)));
    CHECK(list_literals_find(cx, &self->state, self->type, self->width, items->length, last, &literals));
    if (args_variant(args) == AS_TEXT) return list_join(cx, &literals, items);
    Array *parts = array_new(cx, 4);
    for (uint32_t i = 0; i < items->length; i++) {
        CHECK(list_add_literal(cx, parts, &literals, i));
        CHECK(part_add(cx, parts, "element", string_chars(value_as_string(array_at(items, i)))));
    }
    CHECK(list_add_literal(cx, parts, &literals, items->length));
    return value_from_array(parts);
}

static Value list_format_resolved_options(Context *cx, Args args) {
    const ListFormat *self;
    TRY(self, (ListFormat *)service_this(cx, args, &list_format_service));
    Object *o = resolved_options_new(cx, &self->state);
    put_text(cx, o, "type", type_names[self->type]);
    put_text(cx, o, "style", width_names[self->width]);
    return value_from_object(o);
}

/* clang-format off */
DEFINE_SERVICE(list_format_service, "ListFormat", 0, (.make = list_format_make),
    METHOD("resolvedOptions", 0, list_format_resolved_options),
    METHOD("format", 1, list_format_format, .variant = AS_TEXT),
    METHOD("formatToParts", 1, list_format_format, .variant = AS_PARTS));
/* clang-format on */
