/* collation.c: printable ASCII is compared here, and the rest by ICU, which is made to poll as it reads. */
#include "builtins/intl/collation.h"

#include "builtins/string/unicode.h"

/* The place of a printable ASCII character in the root collation, whatever its case; 0 for anything else. */
static uint32_t ascii_weight(uint16_t unit) {
    static const char punctuation[] = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    if (digit_value(unit) < 36) return sizeof punctuation + digit_value(unit);
    return unit >= ' ' && unit <= '~' ? strchr(punctuation, unit) - punctuation + 1 : 0;
}

/* Letters decide first, then length, then lower case before upper. */
bool collate_ascii(Chars a, Chars b, int *order) {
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

Value collate(Context *cx, const UCollator *handle, Chars a, Chars b) {
    if (a.length > LOCAL_UNITS || b.length > LOCAL_UNITS) return collate_long(cx, handle, a, b);
    UChar local_a[LOCAL_UNITS], local_b[LOCAL_UNITS];
    return value_from_int(ucol_strcoll(handle, unicode_widen(cx, a, local_a), (int32_t)a.length,
                                       unicode_widen(cx, b, local_b), (int32_t)b.length));
}
