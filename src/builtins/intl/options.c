/* options.c: https://tc39.es/ecma402/#sec-getoption and its kin. */
#include "builtins/intl/options.h"

#include "builtins/intl/tag.h"

#include <math.h>
#include <stdlib.h>

const char *const width_names[] = {"long", "short", "narrow", NULL};

Options options_open(Context *cx, Value value, OptionsRule rule, const char *owner) {
    Options options = {.cx = cx, .owner = owner};
    if (value_is_undefined(value)) return options;
    if (rule == OPTIONS_STRICT && !value_is_object(value))
        OPTIONS_FAIL(&options, throw_type_error, "The options of %s must be an object", owner);
    else
        options.has_failed = FAILED(options.object = value_to_object(cx, value));
    return options;
}

int choice_find(const char *const *choices, const char *text) {
    for (int i = 0; choices[i]; i++)
        if (strcmp(choices[i], text) == 0) return i;
    return NOT_GIVEN;
}

bool string_to_ascii(const String *s, char *text, size_t size) {
    Chars chars = string_chars(s);
    bool is_plain = chars.length < size;
    for (uint32_t i = 0; is_plain && i < chars.length; i++) {
        is_plain = chars_at(chars, i) >= ' ' && chars_at(chars, i) <= '~';
        text[i] = (char)chars_at(chars, i);
    }
    text[is_plain ? chars.length : 0] = '\0';
    return is_plain;
}

bool string_to_currency(const String *s, char code[4]) {
    if (!string_to_ascii(s, code, 4)) return false;
    ascii_upper(code);
    return strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 3;
}

Value option_value(Options *options, const char *name) {
    if (!options->object || options->has_failed) return VALUE_UNDEFINED;
    Value value = object_get(options->cx, options->object, key_from_ascii(options->cx, name));
    options->has_failed = FAILED(value);
    return options->has_failed ? VALUE_UNDEFINED : value;
}

static String *string_of(Options *options, Value value) {
    if (value_is_undefined(value) || options->has_failed) return NULL;
    String *text = value_to_string(options->cx, value);
    options->has_failed = FAILED(text);
    return text;
}

String *option_string(Options *options, const char *name) { return string_of(options, option_value(options, name)); }

int option_choice_of(Options *options, Value value, const char *name, const char *const *choices, int fallback) {
    String *given = string_of(options, value);
    if (!given) return fallback;
    char text[32];
    int choice = string_to_ascii(given, text, sizeof text) ? choice_find(choices, text) : NOT_GIVEN;
    if (choice != NOT_GIVEN) return choice;
    OPTIONS_FAIL(options, throw_range_error, "Value %S out of range for %s options property %s", given, options->owner,
                 name);
    return fallback;
}

int option_choice(Options *options, const char *name, const char *const *choices, int fallback) {
    return option_choice_of(options, option_value(options, name), name, choices, fallback);
}

int option_bool(Options *options, const char *name, int fallback) {
    Value value = option_value(options, name);
    return value_is_undefined(value) ? fallback : value_is_truthy(value);
}

int option_number_of(Options *options, Value value, const char *name, int least, int most, int fallback) {
    if (value_is_undefined(value) || options->has_failed) return fallback;
    double number = NAN;
    options->has_failed = !value_to_number(options->cx, value, &number);
    if (!options->has_failed && number >= least && number <= most) return (int)floor(number);
    OPTIONS_FAIL(options, throw_range_error, "%s value is out of range.", name);
    return fallback;
}

int option_number(Options *options, const char *name, int least, int most, int fallback) {
    return option_number_of(options, option_value(options, name), name, least, most, fallback);
}

void put_value(Context *cx, Object *o, const char *name, Value value) {
    object_add(cx, o, key_from_ascii(cx, name), value, ATTR_ALL);
}

void put_text(Context *cx, Object *o, const char *name, const char *text) {
    put_value(cx, o, name, value_from_string(string_from_ascii(cx, text)));
}

void put_int(Context *cx, Object *o, const char *name, int number) { put_value(cx, o, name, value_from_int(number)); }

bool list_add_text(Context *cx, Array *list, const char *text) {
    String *s = string_from_ascii(cx, text);
    return s && array_push(cx, list, value_from_string(s));
}

static int compare_texts(const void *a, const void *b) {
    return chars_compare(string_chars(value_as_string(*(const Value *)a)),
                         string_chars(value_as_string(*(const Value *)b)));
}

Value list_sort_unique(Context *cx, Array *list) {
    Value *items = list->object.elements;
    qsort(items, list->length, sizeof *items, compare_texts);
    Array *unique;
    barrier(cx, &list->object.cell);
    TRY(unique, array_new(cx, list->length));
    for (uint32_t i = 0; i < list->length; i++) {
        bool is_repeat = i > 0 && compare_texts(&list->object.elements[i - 1], &list->object.elements[i]) == 0;
        if (!is_repeat) CHECK(array_push(cx, unique, array_at(list, i)));
    }
    return value_from_array(unique);
}
