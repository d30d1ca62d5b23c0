/* collation.c: String.prototype.localeCompare(). Printable ASCII is compared here, and the rest by ICU.
 *
 * Opening a collator costs many comparisons, so a worker keeps the last few that it used. No other worker sees them. */
#include "builtins/string/unicode.h"

#include <unicode/ucol.h>

/* The place of a printable ASCII character in the root collation, whatever its case; 0 for anything else. */
static uint32_t ascii_weight(uint16_t unit) {
    static const char punctuation[] = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    if (digit_value(unit) < 36) return sizeof punctuation + digit_value(unit);
    return unit >= ' ' && unit <= '~' ? strchr(punctuation, unit) - punctuation + 1 : 0;
}

/* Letters decide first, then length, then lower case before upper. Returns false if it takes ICU to tell. */
static bool collate_ascii(Chars a, Chars b, int *order) {
    uint32_t shared = MIN(a.length, b.length);
    *order = 0;
    for (uint32_t i = 0; i < shared; i++) {
        uint16_t x = chars_at(a, i), y = chars_at(b, i);
        uint32_t x_weight = ascii_weight(x), y_weight = ascii_weight(y);
        if (!x_weight || !y_weight || i == UNICODE_PIECE) return false;
        if (x_weight != y_weight) {
            *order = x_weight < y_weight ? -1 : 1;
            return true;
        }
        if (*order == 0) *order = (x < y) - (x > y);
    }
    if (a.length == b.length) return true;
    *order = a.length < b.length ? -1 : 1;
    return ascii_weight(chars_at(a.length < b.length ? b : a, shared));
}

/* Those of Intl.Collator's options that affect the order. UCOL_DEFAULT leaves one to the locale. */
typedef struct Collation {
    UColAttributeValue numeric, case_first, strength, case_level, alternate;
} Collation;

/* 1 + the index of the option's value among `choices`, which end with NULL, or 0 if it is undefined. */
static bool read_choice(Context *cx, Object *options, const char *name, const char *const *choices, int *choice) {
    Value value;
    String *text;
    *choice = 0;
    TRY_OR(false, value, object_get(cx, options, key_from_ascii(cx, name)));
    if (value_is_undefined(value)) return true;
    TRY_OR(false, text, value_to_string(cx, value));
    while (choices[*choice])
        if (string_equals_ascii(text, choices[(*choice)++])) return true;
    return FAIL(false,
                throw_range_error(cx, "Value %S out of range for String.prototype.localeCompare options property %s",
                                  text, name));
}

static bool read_collation(Context *cx, Value options_value, Collation *collation) {
    static const UColAttributeValue case_orders[] = {UCOL_DEFAULT, UCOL_UPPER_FIRST, UCOL_LOWER_FIRST, UCOL_OFF};
    static const UColAttributeValue strengths[] = {UCOL_DEFAULT, UCOL_PRIMARY, UCOL_SECONDARY, UCOL_PRIMARY,
                                                   UCOL_TERTIARY};
    Object *options;
    Value flag;
    int choice;
    TRY_OR(false, options, value_to_object(cx, options_value));
    TRY_OR(false, flag, object_get(cx, options, key_from_ascii(cx, "numeric")));
    if (value_is_truthy(flag)) collation->numeric = UCOL_ON;
    CHECK_OR(false,
             read_choice(cx, options, "caseFirst", (const char *const[]){"upper", "lower", "false", NULL}, &choice));
    collation->case_first = case_orders[choice];
    CHECK_OR(false, read_choice(cx, options, "sensitivity",
                                (const char *const[]){"base", "accent", "case", "variant", NULL}, &choice));
    collation->strength = strengths[choice];
    if (choice == 3) collation->case_level = UCOL_ON;
    TRY_OR(false, flag, object_get(cx, options, key_from_ascii(cx, "ignorePunctuation")));
    if (value_is_truthy(flag)) collation->alternate = UCOL_SHIFTED;
    return true;
}

/* ---- The worker's collators ---- */

enum {
    COLLATORS_KEPT = 4,
    COLLATOR_SIZE = 2048, /* about what ICU allocates for one. The tables behind it are shared by the process. */
};

/* Context.collators holds these, or 0 where there is none yet. */
typedef struct Collator {
    Cell cell;      /* a Tuple of the next two */
    Value tag;      /* as unicode_read_tag() gives it */
    Value resource; /* owns the UCollator */
    Collation collation;
    char locale[ULOC_FULLNAME_CAPACITY];
} Collator;

static Collator *kept_collator(const Context *cx, uint32_t index) {
    return cx->collators && index < COLLATORS_KEPT ? (Collator *)value_as_cell(cx->collators->items[index]) : NULL;
}

static UCollator *collator_handle(const Collator *collator) {
    return ((Resource *)value_as_cell(collator->resource))->data;
}

static bool collator_has_tag(const Collator *collator, Value tag) {
    if (!value_is_string(tag) || !value_is_string(collator->tag)) return value_is(tag, collator->tag);
    return chars_equal(string_chars(value_as_string(tag)), string_chars(value_as_string(collator->tag)));
}

/* unicode_locale_of(), which is slow, unless a collator already has the answer. */
static bool find_locale(Context *cx, Value tag, char locale[ULOC_FULLNAME_CAPACITY]) {
    const Collator *kept;
    for (uint32_t i = 0; (kept = kept_collator(cx, i)); i++) {
        if (!collator_has_tag(kept, tag)) continue;
        memcpy(locale, kept->locale, ULOC_FULLNAME_CAPACITY);
        return true;
    }
    return unicode_locale_of(cx, tag, locale);
}

static void close_collator(void *handle) { ucol_close(handle); }

static Collator *collator_new(Context *cx, Value tag, const char *locale, const Collation *collation) {
    UErrorCode error = U_ZERO_ERROR;
    UCollator *handle = ucol_open(locale, &error);
    ucol_setAttribute(handle, UCOL_NORMALIZATION_MODE, UCOL_ON, &error);
    ucol_setAttribute(handle, UCOL_NUMERIC_COLLATION, collation->numeric, &error);
    ucol_setAttribute(handle, UCOL_CASE_FIRST, collation->case_first, &error);
    ucol_setAttribute(handle, UCOL_STRENGTH, collation->strength, &error);
    ucol_setAttribute(handle, UCOL_CASE_LEVEL, collation->case_level, &error);
    ucol_setAttribute(handle, UCOL_ALTERNATE_HANDLING, collation->alternate, &error);
    if (U_FAILURE(error)) {
        ucol_close(handle);
        if (error == U_MEMORY_ALLOCATION_ERROR) return FAIL(NULL, throw_out_of_memory(cx));
        return FAIL(NULL, throw_range_error(cx, "Incorrect locale information provided"));
    }
    Resource *resource = resource_new(cx, handle, close_collator, COLLATOR_SIZE);
    Collator *collator = CELL_NEW(cx, Collator, KIND_TUPLE);
    collator->cell.count = 2;
    collator->tag = tag;
    collator->resource = value_from_internal(&resource->cell);
    collator->collation = *collation;
    memcpy(collator->locale, locale, ULOC_FULLNAME_CAPACITY);
    return collator;
}

/* Finds or opens one, and makes it the most recently used. */
static Collator *collator_for(Context *cx, Value tag, const char *locale, const Collation *collation) {
    uint32_t index = 0;
    Collator *collator;
    while ((collator = kept_collator(cx, index)) &&
           !(collator_has_tag(collator, tag) && memcmp(&collator->collation, collation, sizeof *collation) == 0))
        index++;
    if (collator && index == 0) return collator;
    if (!collator) TRY_OR(NULL, collator, collator_new(cx, tag, locale, collation));
    if (!cx->collators) cx->collators = tuple_new(cx, COLLATORS_KEPT);
    Value *items = cx->collators->items;
    memmove(items + 1, items, MIN(index, COLLATORS_KEPT - 1) * sizeof *items);
    tuple_set(cx, cx->collators, 0, value_from_internal(&collator->cell));
    return collator;
}

/* ---- Long texts ---- */

/* Text that polls as ICU reads it, and seems to end if the worker is to stop. ICU holds no lock while it compares.
 *
 * ICU keeps the weights of all that it has read since the texts first differed, in memory from malloc. So that is
 * charged to the worker just ahead of the reading. */
typedef struct PolledText {
    UCharIterator iterator;
    UCharIteratorNext *next;
    UCharIteratorPrevious *previous;
    Context *cx;
    const UNormalizer2 *compatibility; /* NFKD, which tells about how many weights a character has */
    int32_t counted_from, counted_to;  /* the units whose weights are in `needed` */
    size_t needed, charged;            /* in bytes */
} PolledText;

static bool charge_for_unit(PolledText *text, UChar32 unit) {
    enum { WEIGHT_SIZE = 3 * 8 /* in a buffer that is doubled by copying */, STEP = 1 << 16 };
    UErrorCode error = U_ZERO_ERROR;
    int32_t parts = unit < 0x80 ? 0 : unorm2_getDecomposition(text->compatibility, unit, NULL, 0, &error);
    text->needed += (size_t)(1 + (parts < 0 ? 1 : parts)) * WEIGHT_SIZE;
    if (text->needed < text->charged + STEP) return true;
    if (!safepoint_charge(&text->cx->safepoint, STEP)) return FAIL(false, throw_out_of_memory(text->cx));
    text->charged += STEP;
    return true;
}

/* Passes on the unit that has been read at `index`, unless the worker is to stop. */
static UChar32 polled_text_serve(PolledText *text, int32_t index, UChar32 unit) {
    bool is_new = unit != U_SENTINEL && (index < text->counted_from || index >= text->counted_to);
    if (is_new) {
        text->counted_from = MIN(text->counted_from, index);
        text->counted_to = MAX(text->counted_to, index + 1);
    }
    if (text->cx->unwind == UNWIND_NONE && context_poll(text->cx) && (!is_new || charge_for_unit(text, unit)))
        return unit;
    text->iterator.start = text->iterator.limit = text->iterator.index;
    return unit;
}

static UChar32 polled_text_next(UCharIterator *iterator) {
    PolledText *text = (PolledText *)iterator;
    int32_t index = iterator->index;
    UChar32 unit = text->next(iterator);
    return polled_text_serve(text, MAX(index, text->counted_from), unit); /* the shared start is only passed over */
}

static UChar32 polled_text_previous(UCharIterator *iterator) {
    PolledText *text = (PolledText *)iterator;
    UChar32 unit = text->previous(iterator);
    return polled_text_serve(text, iterator->index, unit);
}

/* The first `shared` units are the same in the other text. */
static void polled_text_init(PolledText *text, Context *cx, const UNormalizer2 *compatibility, const UChar *units,
                             uint32_t length, uint32_t shared) {
    *text = (PolledText){
        .cx = cx, .compatibility = compatibility, .counted_from = (int32_t)shared, .counted_to = (int32_t)shared};
    uiter_setString(&text->iterator, units, (int32_t)length);
    text->next = text->iterator.next;
    text->previous = text->iterator.previous;
    text->iterator.next = polled_text_next;
    text->iterator.previous = polled_text_previous;
}

/* ICU would put a long run of marks in order itself, in quadratic time and without reading. The order of texts does not
 * depend on their normal form, so such a one is decomposed beforehand. */
static bool tame_marks(Context *cx, const UNormalizer2 *canonical, Chars *text) {
    Maybe is_wild;
    String *decomposed;
    TRY_OR(false, is_wild, unicode_has_long_segment(cx, canonical, *text));
    if (!is_wild) return true;
    TRY_OR(false, decomposed, unicode_normalize(cx, canonical, false, *text));
    *text = string_chars(decomposed);
    return true;
}

static Value collate_long(Context *cx, const UCollator *handle, Chars a, Chars b) {
    UErrorCode error = U_ZERO_ERROR;
    const UNormalizer2 *canonical = unorm2_getNFDInstance(&error), *compatibility = unorm2_getNFKDInstance(&error);
    if (U_FAILURE(error)) return throw_out_of_memory(cx);
    CHECK(tame_marks(cx, canonical, &a));
    CHECK(tame_marks(cx, canonical, &b));
    UChar local_a[LOCAL_UNITS], local_b[LOCAL_UNITS];
    const UChar *a_units, *b_units;
    TRY(a_units, unicode_widen(cx, a, local_a));
    TRY(b_units, unicode_widen(cx, b, local_b));
    uint32_t shared = 0;
    for (; shared < MIN(a.length, b.length) && a_units[shared] == b_units[shared]; shared++) CHECK(context_poll(cx));
    PolledText left, right;
    polled_text_init(&left, cx, compatibility, a_units, a.length, shared);
    polled_text_init(&right, cx, compatibility, b_units, b.length, shared);
    int order = ucol_strcollIter(handle, &left.iterator, &right.iterator, &error);
    safepoint_refund(&cx->safepoint, left.charged + right.charged);
    if (cx->unwind != UNWIND_NONE) return VALUE_EXCEPTION;
    return U_SUCCESS(error) ? value_from_int(order) : throw_out_of_memory(cx);
}

static NOINLINE Value collate(Context *cx, const Collator *collator, Chars a, Chars b) {
    if (a.length > LOCAL_UNITS || b.length > LOCAL_UNITS) return collate_long(cx, collator_handle(collator), a, b);
    UChar local_a[LOCAL_UNITS], local_b[LOCAL_UNITS];
    return value_from_int(ucol_strcoll(collator_handle(collator), unicode_widen(cx, a, local_a), (int32_t)a.length,
                                       unicode_widen(cx, b, local_b), (int32_t)b.length));
}

/* https://tc39.es/ecma262/#sec-string.prototype.localecompare */
Value string_builtin_locale_compare(Context *cx, Args args) {
    String *a, *b;
    TRY(a, string_this(cx, args));
    TRY(b, value_to_string(cx, args_get(args, 0)));
    Value locales = args_get(args, 1), options = args_get(args, 2);
    int order;
    if (value_is_undefined(locales) && value_is_undefined(options) &&
        collate_ascii(string_chars(a), string_chars(b), &order))
        return value_from_int(order);
    Value tag;
    char locale[ULOC_FULLNAME_CAPACITY];
    Collation collation = {UCOL_DEFAULT, UCOL_DEFAULT, UCOL_DEFAULT, UCOL_DEFAULT, UCOL_DEFAULT};
    const Collator *collator;
    TRY(tag, unicode_read_tag(cx, locales));
    CHECK(find_locale(cx, tag, locale));
    if (!value_is_undefined(options)) CHECK(read_collation(cx, options, &collation));
    TRY(collator, collator_for(cx, tag, locale, &collation));
    return collate(cx, collator, string_chars(a), string_chars(b));
}
