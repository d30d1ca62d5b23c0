/* unicode.h: what case mapping, normalisation and collation share: handing text to ICU.
 *
 * ICU cannot be interrupted, so it is given text in pieces, or through an iterator that polls. */
#pragma once

#include "builtins/string/methods.h"

#include <unicode/unorm2.h>

enum {
    UNICODE_PIECE = 1 << 14, /* units between polls */
    LOCAL_UNITS = 256,       /* so few are kept on the stack */
};

/* Latin-1 text is widened into `local` if it fits. */
const UChar *unicode_widen(Context *cx, Chars chars, UChar local[LOCAL_UNITS]);
/* Whether the text is narrow and all ASCII, and if so whether it has a letter of the alphabet that starts at `a`. */
Maybe unicode_scan_ascii(Context *cx, Chars text, uint8_t a, bool *has_letter);

/* A normalisation if there is a normalizer, and otherwise a case mapping. */
typedef struct Mapping {
    const UNormalizer2 *normalizer;
    const char *locale;
    bool to_upper;
} Mapping;

/* Maps a piece in one call of ICU. */
MUST_USE bool unicode_append_mapped(StringBuilder *builder, const Mapping *mapping, Chars piece);

/* ---- normalize.c ---- */

String *unicode_normalize(Context *cx, const UNormalizer2 *normalizer, bool composes, Chars text);
/* Whether the text has so long a run of combining marks that ICU must not be left to put them in order. */
Maybe unicode_has_long_segment(Context *cx, const UNormalizer2 *normalizer, Chars text);
