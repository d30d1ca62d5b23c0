/* options.h: reading the options of Intl's constructors, and writing those of resolvedOptions().
 *
 * Failure is sticky: after the first, every read gives its fallback and runs no script. So a constructor reads its
 * options in the standard's order, and tests `has_failed` once. */
#pragma once

#include "builtins/builtin.h"

typedef struct Options {
    Context *cx;
    Object *object;    /* NULL if there are none */
    const char *owner; /* for messages */
    bool has_failed;
} Options;

/* The older constructors take any value that can be made an object, and the newer ones only objects. */
typedef enum { OPTIONS_COERCED, OPTIONS_STRICT } OptionsRule;
Options options_open(Context *cx, Value value, OptionsRule rule, const char *owner);

/* Throws, unless something has already failed. */
#define OPTIONS_FAIL(options, throw, ...) \
    ((options)->has_failed = (options)->has_failed || FAILED(throw((options)->cx, __VA_ARGS__)))

/* A list of names that ends with NULL, in the order of some enum. */
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
enum { NOT_GIVEN = -1 };

/* The index of `text` among the choices, or NOT_GIVEN. */
int choice_find(const char *const *choices, const char *text);

Value option_value(Options *options, const char *name);
/* NULL if it is undefined. */
String *option_string(Options *options, const char *name);
int option_choice(Options *options, const char *name, const char *const *choices, int fallback);
/* The same, for a value that has already been read. */
int option_choice_of(Options *options, Value value, const char *name, const char *const *choices, int fallback);
/* 0 or 1, or the fallback. */
int option_bool(Options *options, const char *name, int fallback);
int option_number(Options *options, const char *name, int least, int most, int fallback);
int option_number_of(Options *options, Value value, const char *name, int least, int most, int fallback);

/* Copies it with a NUL. Returns false, leaving it empty, if it does not fit or is not all printable ASCII. */
bool string_to_ascii(const String *s, char *text, size_t size);

/* Copies three letters, as capitals. Returns false if it is anything else. */
bool string_to_currency(const String *s, char code[4]);

typedef enum { WIDTH_LONG, WIDTH_SHORT, WIDTH_NARROW } Width;
extern const char *const width_names[];

/* These add to a new object with few properties, and so cannot fail. */
void put_value(Context *cx, Object *o, const char *name, Value value);
void put_text(Context *cx, Object *o, const char *name, const char *text);
void put_int(Context *cx, Object *o, const char *name, int number);

/* Adds to a list, as a string. */
MUST_USE bool list_add_text(Context *cx, Array *list, const char *text);
/* Sorts a short list of flat strings by code unit, and drops repeats. */
Value list_sort_unique(Context *cx, Array *list);
