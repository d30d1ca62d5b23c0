/* unicode.c: handing text to ICU. */
#include "builtins/string/unicode.h"

#include "vm/value/text_buffer.h"

#include <unicode/ustring.h>

const UChar *unicode_widen(Context *cx, Chars chars, UChar local[LOCAL_UNITS]) {
    if (chars.is_wide) return chars.utf16;
    UChar *units = chars.length <= LOCAL_UNITS ? local : bytes_new(cx, chars.length * sizeof(UChar));
    return units && text_copy(cx, (uint8_t *)units, true, chars) ? units : NULL;
}

Maybe unicode_scan_ascii(Context *cx, Chars text, uint8_t a, bool *has_letter) {
    if (text.is_wide) return MAYBE_NO;
    uint8_t all = 0, letters = 0;
    for (uint32_t start = 0; start < text.length && all < 0x80; start += UNICODE_PIECE) {
        CHECK_OR(MAYBE_FAILED, context_poll(cx));
        for (uint32_t i = start, end = MIN(text.length, start + UNICODE_PIECE); i < end; i++) {
            all |= text.latin1[i];
            letters |= (uint8_t)(text.latin1[i] - a) < 26;
        }
    }
    *has_letter = letters;
    return maybe_from_bool(all < 0x80);
}

static int32_t map_units(const Mapping *mapping, const UChar *units, int32_t length, UChar *out, int32_t capacity,
                         UErrorCode *error) {
    *error = U_ZERO_ERROR;
    if (mapping->normalizer) return unorm2_normalize(mapping->normalizer, units, length, out, capacity, error);
    return (mapping->to_upper ? u_strToUpper : u_strToLower)(out, capacity, units, length, mapping->locale, error);
}

bool unicode_append_mapped(StringBuilder *builder, const Mapping *mapping, Chars piece) {
    Context *cx = builder->cx;
    UChar local_in[LOCAL_UNITS], local_out[LOCAL_UNITS], *out = local_out;
    const UChar *units;
    TRY_OR(false, units, unicode_widen(cx, piece, local_in));
    int32_t capacity = LOCAL_UNITS, length = (int32_t)piece.length;
    UErrorCode error;
    do {
        if (length > capacity) {
            capacity = length;
            TRY_OR(false, out, bytes_new(cx, capacity * sizeof(UChar)));
        }
        length = map_units(mapping, units, (int32_t)piece.length, out, capacity, &error);
    } while (error == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(error)) return FAIL(false, throw_out_of_memory(cx));
    return builder_append_chars(builder, chars_utf16(out, length));
}
