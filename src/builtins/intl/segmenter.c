/* segmenter.c: Intl.Segmenter. https://tc39.es/ecma402/#segmenter-objects
 *
 * The boundaries are recorded, from the start of the text to as far as anyone has asked. ICU reads the text as far
 * ahead as its rules need, and polls as it does (chunked_text.h). Only its dictionaries cannot be interrupted. So to
 * find words it is given one piece at a time, with a bounded number of the characters that it looks up. */
#include "builtins/intl/chunked_text.h"
#include "builtins/intl/state.h"

#include <unicode/ubrk.h>
#include <unicode/uscript.h>

static const char *const granularity_names[] = {"grapheme", "word", "sentence", NULL};
typedef enum { BY_GRAPHEME, BY_WORD, BY_SENTENCE } Granularity;

enum {
    BATCH = 4096,         /* about how many units one search goes through */
    PIECE_LOOKUPS = 4096, /* characters of a piece that ICU looks up in a dictionary */
    MARGIN_LOOKUPS = 512, /* the last of those, among which the boundaries may depend on what follows the piece */
};

typedef struct Segmenter {
    State state;
    Granularity granularity;
} Segmenter;

/* What is known of one text. A Tuple of its first three fields. */
typedef struct Segmentation {
    Cell cell;
    Segmenter *segmenter;
    String *text;
    Cell *marks;                    /* bytes: the Marks of each position from 0 to the text's length, two bits each */
    uint32_t known_to;              /* the last boundary that has been found */
    uint32_t piece_end, trusted_to; /* ICU sees the text up to the first, and is believed up to the second */
} Segmentation;

typedef enum { MARK_BOUNDARY = 1 << 0, MARK_ENDS_WORD = 1 << 1 } Marks;

static uint8_t *marks_byte(const Segmentation *self, uint32_t position) {
    return (uint8_t *)(self->marks + 1) + position / 4;
}
static Marks marks_at(const Segmentation *self, uint32_t position) {
    return *marks_byte(self, position) >> position % 4 * 2 & 3;
}

static void mark_boundary(Segmentation *self, uint32_t position, bool ends_word) {
    *marks_byte(self, position) |= (MARK_BOUNDARY | (ends_word ? MARK_ENDS_WORD : 0)) << position % 4 * 2;
    self->known_to = position;
}

/* ---- Finding boundaries ---- */

static void *open_iterator(UNUSED Context *cx, const char *icu_locale, const char *granularity, UErrorCode *error) {
    static const UBreakIteratorType types[] = {UBRK_CHARACTER, UBRK_WORD, UBRK_SENTENCE};
    return ubrk_open(types[choice_find(granularity_names, granularity)], icu_locale, NULL, 0, error);
}

static void close_iterator(void *handle) { ubrk_close(handle); }

/* The scripts that are written without spaces. */
static bool is_looked_up(UChar32 c) {
    enum { FIRST_THAI = 0xE00 };
    if (c < FIRST_THAI) return false;
    int script = u_getIntPropertyValue(c, UCHAR_SCRIPT);
    return script == USCRIPT_HAN || script == USCRIPT_HIRAGANA ||
           u_getIntPropertyValue(c, UCHAR_WORD_BREAK) == U_WB_KATAKANA ||
           u_getIntPropertyValue(c, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
}

/* The piece starts at the last known boundary. */
static bool choose_piece(Context *cx, Segmentation *self) {
    Chars text = string_chars(self->text);
    bool may_look_up = self->segmenter->granularity == BY_WORD && text.is_wide;
    uint32_t end = may_look_up ? self->known_to : text.length, trusted_to = end;
    for (unsigned lookups = 0; end < text.length && lookups < PIECE_LOOKUPS;) {
        CHECK_OR(false, context_poll(cx));
        lookups += is_looked_up((UChar32)chars_next_code_point(text, &end));
        if (lookups <= PIECE_LOOKUPS - MARGIN_LOOKUPS) trusted_to = end;
    }
    self->piece_end = end;
    self->trusted_to = end == text.length ? end : trusted_to;
    return true;
}

/* Advances `known_to`, or else has the next search choose a new piece. */
static NOINLINE bool search(Context *cx, Segmentation *self) {
    static const HandleType iterator_type = {open_iterator, close_iterator, .size = 32 * KIB};
    Segmenter *segmenter = self->segmenter;
    UBreakIterator *iterator = state_handle(&segmenter->state, 0);
    if (!iterator)
        TRY_OR(false, iterator,
               state_open(cx, &segmenter->state, 0, &iterator_type, granularity_names[segmenter->granularity]));
    uint32_t start = self->known_to;
    bool is_new_piece = start >= self->trusted_to;
    if (is_new_piece) CHECK_OR(false, choose_piece(cx, self));

    ChunkedText piece = {cx, chars_slice(string_chars(self->text), start, self->piece_end)};
    UErrorCode error = U_ZERO_ERROR;
    chunked_text_give(&piece, iterator, &error);
    CHECK_OR(false, icu_check(cx, error));
    while (self->known_to < MIN(start + BATCH, self->trusted_to)) {
        int32_t at = ubrk_next(iterator);
        if (cx->unwind != UNWIND_NONE) return false;
        if (at == UBRK_DONE) return FAIL(false, throw_out_of_memory(cx)); /* only that stops ICU early */
        /* One segment that fills a whole piece has to be taken as it is. */
        bool must_take = is_new_piece && self->known_to == start;
        if (start + (uint32_t)at <= self->trusted_to || must_take)
            mark_boundary(self, start + (uint32_t)at, ubrk_getRuleStatus(iterator) >= UBRK_WORD_NONE_LIMIT);
        else
            self->trusted_to = self->known_to;
    }
    return true;
}

/* The segment that has the unit at `index`: https://tc39.es/ecma402/#sec-createsegmentdataobject */
static Value segment_at(Context *cx, Segmentation *self, uint32_t index, uint32_t *end) {
    while (self->known_to <= index) {
        CHECK(context_poll(cx));
        CHECK(search(cx, self));
    }
    uint32_t start = index;
    for (; start > 0 && !marks_at(self, start); start--) CHECK(context_poll(cx));
    for (*end = index + 1; !marks_at(self, *end); ++*end) CHECK(context_poll(cx));
    String *segment;
    TRY(segment, string_slice(cx, self->text, start, *end));
    Object *data = object_new(cx);
    put_value(cx, data, "segment", value_from_string(segment));
    put_int(cx, data, "index", (int)start);
    put_value(cx, data, "input", value_from_string(self->text));
    if (self->segmenter->granularity == BY_WORD)
        put_value(cx, data, "isWordLike", value_from_bool(marks_at(self, *end) & MARK_ENDS_WORD));
    return value_from_object(data);
}

/* ---- Segments, and their iterators ---- */

enum { FIELD_SEGMENTATION, FIELD_POSITION, FIELD_COUNT };

static const ObjectSpec segments_spec, segment_iterator_spec;

static Value holder_new(Context *cx, const ObjectSpec *spec, Segmentation *segmentation) {
    Instance *holder = instance_new(cx, spec, NULL, FIELD_COUNT);
    instance_set(cx, holder, FIELD_SEGMENTATION, value_from_internal(&segmentation->cell));
    instance_set(cx, holder, FIELD_POSITION, value_from_int(0));
    return value_from_object(&holder->object);
}

static Segmentation *segmentation_of_this(Context *cx, Args args, const ObjectSpec *spec) {
    const Instance *holder = value_as_instance(args_this(args), spec);
    if (holder) return (Segmentation *)value_as_cell(holder->fields[FIELD_SEGMENTATION]);
    return FAIL(NULL, throw_type_error(cx, "Method %s called on incompatible receiver %V",
                                       args_callee(args)->spec->name, args_this(args)));
}

static Value segments_containing(Context *cx, Args args) {
    Segmentation *self;
    double index;
    uint32_t end;
    TRY(self, segmentation_of_this(cx, args, &segments_spec));
    CHECK(value_to_integer(cx, args_get(args, 0), &index));
    return index < 0 || index >= string_length(self->text) ? VALUE_UNDEFINED
                                                           : segment_at(cx, self, (uint32_t)index, &end);
}

static Value segments_iterate(Context *cx, Args args) {
    Segmentation *self;
    TRY(self, segmentation_of_this(cx, args, &segments_spec));
    return holder_new(cx, &segment_iterator_spec, self);
}

static Value segment_iterator_next(Context *cx, Args args) {
    Segmentation *self;
    TRY(self, segmentation_of_this(cx, args, &segment_iterator_spec));
    Instance *iterator = (Instance *)value_as_object(args_this(args));
    uint32_t position = (uint32_t)value_as_int(iterator->fields[FIELD_POSITION]);
    if (position == string_length(self->text)) return iterator_result_new(cx, VALUE_UNDEFINED, true);
    Value segment;
    TRY(segment, segment_at(cx, self, position, &position));
    instance_set(cx, iterator, FIELD_POSITION, value_from_int((int32_t)position));
    return iterator_result_new(cx, segment, false);
}

static const PropertySpec segments_properties[] = {
    METHOD("containing", 1, segments_containing),
    METHOD("[Symbol.iterator]", 0, segments_iterate),
};
static const ObjectSpec segments_spec = {OBJECT_SPEC(segments_properties)};

static const PropertySpec segment_iterator_properties[] = {
    METHOD("next", 0, segment_iterator_next),
    TO_STRING_TAG("Segmenter String Iterator"),
};
static const ObjectSpec segment_iterator_spec = {OBJECT_SPEC(segment_iterator_properties),
                                                 .intrinsic_parent = INTRINSIC_ITERATOR_PROTOTYPE};

/* ---- The class ---- */

static State *segmenter_make(Context *cx, const Value arguments[2]) {
    Segmenter *self = STATE_NEW(cx, Segmenter);
    LocaleRequest request;
    Options options = locale_request_open(cx, &request, arguments, OPTIONS_STRICT, "Intl.Segmenter");
    locale_resolve(&request, &options, &self->state.locale);
    self->granularity = option_choice(&options, "granularity", granularity_names, BY_GRAPHEME);
    return options.has_failed ? NULL : &self->state;
}

static Value segmenter_segment(Context *cx, Args args) {
    Segmenter *self;
    String *text;
    Cell *marks;
    TRY(self, (Segmenter *)service_this(cx, args, &segmenter_service));
    TRY(text, value_to_string(cx, args_get(args, 0)));
    TRY(marks, cell_new(cx, KIND_BYTES, sizeof *marks + string_length(text) / 4 + 1));
    Segmentation *segmentation = CELL_NEW(cx, Segmentation, KIND_TUPLE);
    segmentation->cell.count = (offsetof(Segmentation, known_to) - sizeof(Cell)) / sizeof(Value);
    segmentation->segmenter = self;
    segmentation->text = text;
    segmentation->marks = marks;
    return holder_new(cx, &segments_spec, segmentation);
}

static Value segmenter_resolved_options(Context *cx, Args args) {
    const Segmenter *self;
    TRY(self, (Segmenter *)service_this(cx, args, &segmenter_service));
    Object *o = resolved_options_new(cx, &self->state);
    put_text(cx, o, "granularity", granularity_names[self->granularity]);
    return value_from_object(o);
}

/* clang-format off */
DEFINE_SERVICE(segmenter_service, "Segmenter", 0, (.make = segmenter_make),
    METHOD("resolvedOptions", 0, segmenter_resolved_options),
    METHOD("segment", 1, segmenter_segment));
/* clang-format on */
