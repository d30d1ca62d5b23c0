/* chunked_text.c: a provider for ICU's UText. Its `context` is the ChunkedText, and its extra space holds one chunk.
 * A break iterator holds no lock and nothing of its thread's while it reads, so a poll may move it to another thread.
 */
#include "builtins/intl/chunked_text.h"

#include <unicode/ustring.h>

enum { CHUNK_UNITS = 256 };

static int64_t text_length(UText *self) { return ((const ChunkedText *)self->context)->chars.length; }

/* Loads the chunk that has the unit at `index`, or if not `is_forward`, the unit before it. */
static UBool text_access(UText *self, int64_t index, UBool is_forward) {
    const ChunkedText *text = self->context;
    int64_t length = text->chars.length;
    index = MIN(MAX(index, 0), length);
    bool has_unit = is_forward ? index < length : index > 0;
    int64_t unit = is_forward && has_unit ? index : MAX(index - 1, 0);
    uint32_t start = (uint32_t)(unit - unit % CHUNK_UNITS), end = MIN(start + CHUNK_UNITS, text->chars.length);
    /* ICU cannot be told to stop, but every segment ends at a line break. */
    if (text->cx->unwind == UNWIND_NONE && context_poll(text->cx))
        chars_copy_to_utf16(self->pExtra, chars_slice(text->chars, start, end));
    else
        u_memset(self->pExtra, '\n', CHUNK_UNITS);
    self->chunkContents = self->pExtra;
    self->chunkNativeStart = start;
    self->chunkNativeLimit = end;
    self->chunkLength = self->nativeIndexingLimit = (int32_t)(end - start);
    self->chunkOffset = (int32_t)(index - start);
    return has_unit;
}

static UText *text_clone(UText *place, const UText *original, UNUSED UBool is_deep, UErrorCode *error) {
    UText *self = utext_setup(place, CHUNK_UNITS * sizeof(UChar), error);
    if (U_FAILURE(*error)) return self;
    self->pFuncs = original->pFuncs;
    self->context = original->context;
    text_access(self, utext_getNativeIndex(original), true);
    return self;
}

void chunked_text_give(const ChunkedText *text, UBreakIterator *iterator, UErrorCode *error) {
    static const UTextFuncs functions = {
        .tableSize = sizeof functions, .clone = text_clone, .nativeLength = text_length, .access = text_access};
    /* The iterator reads only from its own clone of this. */
    UText model = UTEXT_INITIALIZER;
    model.pFuncs = &functions;
    model.context = text;
    ubrk_setUText(iterator, &model, error);
}
