/* decoders.c: binding('decoders'): the Encoding Standard's decoders, but for UTF-8's.
 * https://encoding.spec.whatwg.org/#legacy-single-byte-encodings and the sections after it. */
#include "features/encoding/indexes.h"
#include "host/library.h"
#include "vm/object/buffer.h"

/* What a handler gives, if not a code point; and what it is given after the last byte. */
enum { CONTINUE = -1, INVALID = -2, END = -3 };

typedef enum { JP_ASCII, JP_ROMAN, JP_KATAKANA, JP_LEAD, JP_TRAIL, JP_ESCAPE_START, JP_ESCAPE } JapaneseMode;

/* Zeroed at the start of a stream. */
typedef struct Progress {
    uint8_t held[3], held_count;         /* the start of a character */
    uint8_t restored[3], restored_count; /* to be read again, from the last to the first */
    uint16_t extra_output;               /* Big5 has a few pairs of code points */
    JapaneseMode mode, text_mode;        /* ISO-2022-JP's "state" and "output state" */
    bool follows_escape;                 /* and its "output" flag */
} Progress;

typedef struct Decoder Decoder;
typedef int32_t ByteHandler(const Decoder *decoder, Progress *at, int byte);

struct Decoder {
    ByteHandler *handle;
    Index *index, *second_index; /* each may be NULL */
    bool is_fatal, is_big_endian;
    Progress progress;
};

static bool in_range(int byte, int first, int last) { return byte >= first && byte <= last; }

static int32_t hold(Progress *at, int byte) {
    ASSERT(at->held_count < COUNT_OF(at->held));
    at->held[at->held_count++] = (uint8_t)byte;
    return CONTINUE;
}

static void restore(Progress *at, int byte) {
    ASSERT(at->restored_count < COUNT_OF(at->restored));
    if (byte != END) at->restored[at->restored_count++] = (uint8_t)byte;
}

static int32_t or_invalid(uint32_t code_point) { return code_point == NO_CODE_POINT ? INVALID : (int32_t)code_point; }

/* Ends a character at `byte`. An ASCII byte is never swallowed by an error, lest that hide a delimiter. */
static int32_t complete(Progress *at, int byte, uint32_t code_point) {
    at->held_count = 0;
    if (code_point == NO_CODE_POINT && byte < 0x80) restore(at, byte);
    return or_invalid(code_point);
}

/* For the first byte of a character, in the encodings where most that are not ASCII can lead. */
static int32_t begin(Progress *at, int byte, bool leads) {
    return byte < 0x80 ? byte : leads ? hold(at, byte) : INVALID;
}

/* The pointer of a pair, or one that no index has. */
static uint32_t pointer_if(bool is_valid, int row, int row_size, int column) {
    return is_valid ? (uint32_t)(row * row_size + column) : UINT32_MAX;
}

static int32_t handle_single_byte(const Decoder *decoder, UNUSED Progress *at, int byte) {
    return byte < 0x80 ? byte : or_invalid(index_get(decoder->index, (uint32_t)byte - 0x80));
}

static int32_t handle_four_byte_gb18030(const Decoder *decoder, Progress *at, int byte) {
    enum { FIRST_ASTRAL = 189000, LAST_ASTRAL = 1237575 };
    const uint8_t *held = at->held;
    if (at->held_count == 2 && in_range(byte, 0x81, 0xFE)) return hold(at, byte);
    if (at->held_count == 2 || !in_range(byte, '0', '9')) {
        restore(at, byte);
        while (--at->held_count > 0) restore(at, held[at->held_count]);
        return INVALID;
    }
    at->held_count = 0;
    int pointer = (((held[0] - 0x81) * 10 + held[1] - '0') * 126 + held[2] - 0x81) * 10 + byte - '0';
    if (in_range(pointer, FIRST_ASTRAL, LAST_ASTRAL)) return 0x10000 + pointer - FIRST_ASTRAL;
    return or_invalid(index_get(decoder->second_index, (uint32_t)pointer));
}

static int32_t handle_gb18030(const Decoder *decoder, Progress *at, int byte) {
    if (at->held_count == 0) return byte == 0x80 ? 0x20AC : begin(at, byte, byte != 0xFF);
    if (at->held_count > 1) return handle_four_byte_gb18030(decoder, at, byte);
    if (in_range(byte, '0', '9')) return hold(at, byte);
    bool trails = in_range(byte, 0x40, 0xFE) && byte != 0x7F;
    uint32_t pointer = pointer_if(trails, at->held[0] - 0x81, 190, byte - (byte < 0x7F ? 0x40 : 0x41));
    return complete(at, byte, index_get(decoder->index, pointer));
}

static int32_t handle_big5(const Decoder *decoder, Progress *at, int byte) {
    if (at->held_count == 0) return begin(at, byte, in_range(byte, 0x81, 0xFE));
    bool trails = in_range(byte, 0x40, 0x7E) || in_range(byte, 0xA1, 0xFE);
    uint32_t pointer = pointer_if(trails, at->held[0] - 0x81, 157, byte - (byte < 0x7F ? 0x40 : 0x62));
    if (pointer == 1133 || pointer == 1164) at->extra_output = 0x0304;
    if (pointer == 1135 || pointer == 1166) at->extra_output = 0x030C;
    if (at->extra_output) return complete(at, byte, pointer <= 1135 ? 0xCA : 0xEA);
    return complete(at, byte, index_get(decoder->index, pointer));
}

static int32_t handle_euc_kr(const Decoder *decoder, Progress *at, int byte) {
    if (at->held_count == 0) return begin(at, byte, in_range(byte, 0x81, 0xFE));
    uint32_t pointer = pointer_if(in_range(byte, 0x41, 0xFE), at->held[0] - 0x81, 190, byte - 0x41);
    return complete(at, byte, index_get(decoder->index, pointer));
}

enum { HALFWIDTH_KATAKANA = 0xFF61 };

static int32_t handle_euc_jp(const Decoder *decoder, Progress *at, int byte) {
    enum { KATAKANA_SHIFT = 0x8E, JIS0212_SHIFT = 0x8F };
    bool is_graphic = in_range(byte, 0xA1, 0xFE);
    if (at->held_count == 0) return begin(at, byte, is_graphic || byte == KATAKANA_SHIFT || byte == JIS0212_SHIFT);
    int lead = at->held[at->held_count - 1];
    if (lead == KATAKANA_SHIFT && in_range(byte, 0xA1, 0xDF))
        return complete(at, byte, (uint32_t)(HALFWIDTH_KATAKANA + byte - 0xA1));
    if (lead == JIS0212_SHIFT && is_graphic) return hold(at, byte);
    uint32_t pointer = pointer_if(is_graphic && lead >= 0xA1, lead - 0xA1, 94, byte - 0xA1);
    return complete(at, byte, index_get(at->held_count == 2 ? decoder->second_index : decoder->index, pointer));
}

static int32_t handle_shift_jis(const Decoder *decoder, Progress *at, int byte) {
    enum { FIRST_PRIVATE = 8836, LAST_PRIVATE = 10715 };
    if (at->held_count == 0) {
        if (in_range(byte, 0xA1, 0xDF)) return HALFWIDTH_KATAKANA + byte - 0xA1;
        return byte == 0x80 ? byte : begin(at, byte, byte != 0xA0 && byte <= 0xFC);
    }
    int lead = at->held[0];
    bool trails = in_range(byte, 0x40, 0xFC) && byte != 0x7F;
    uint32_t pointer = pointer_if(trails, lead - (lead < 0xA0 ? 0x81 : 0xC1), 188, byte - (byte < 0x7F ? 0x40 : 0x41));
    bool is_private = pointer >= FIRST_PRIVATE && pointer <= LAST_PRIVATE;
    return complete(at, byte, is_private ? 0xE000 + pointer - FIRST_PRIVATE : index_get(decoder->index, pointer));
}

/* The mode that an escape sequence selects, or JP_ESCAPE if it is none. */
static JapaneseMode selected_mode(int lead, int byte) {
    if (lead == '$') return byte == '@' || byte == 'B' ? JP_LEAD : JP_ESCAPE;
    return byte == 'B' ? JP_ASCII : byte == 'J' ? JP_ROMAN : byte == 'I' ? JP_KATAKANA : JP_ESCAPE;
}

static int32_t handle_japanese_escape(Progress *at, int byte) {
    if (at->mode == JP_ESCAPE_START && (byte == '$' || byte == '(')) {
        at->held[0] = (uint8_t)byte;
        at->mode = JP_ESCAPE;
        return CONTINUE;
    }
    JapaneseMode selected = at->mode == JP_ESCAPE ? selected_mode(at->held[0], byte) : JP_ESCAPE;
    bool is_redundant = at->follows_escape;
    at->follows_escape = selected != JP_ESCAPE;
    if (selected != JP_ESCAPE) {
        at->mode = at->text_mode = selected;
        return is_redundant ? INVALID : CONTINUE;
    }
    restore(at, byte);
    if (at->mode == JP_ESCAPE) restore(at, at->held[0]);
    at->mode = at->text_mode;
    return INVALID;
}

/* Its modes say what it holds, so it leaves `held_count` at 0. */
static int32_t handle_iso_2022_jp(const Decoder *decoder, Progress *at, int byte) {
    enum { ESCAPE = 0x1B, SHIFT_OUT = 0x0E, SHIFT_IN = 0x0F };
    JapaneseMode mode = at->mode;
    if (mode == JP_ESCAPE_START || mode == JP_ESCAPE) return handle_japanese_escape(at, byte);
    if (byte == ESCAPE) {
        at->mode = JP_ESCAPE_START;
        return mode == JP_TRAIL ? INVALID : CONTINUE;
    }
    bool is_graphic = in_range(byte, 0x21, 0x7E);
    if (mode == JP_TRAIL) {
        at->mode = JP_LEAD;
        return or_invalid(index_get(decoder->index, pointer_if(is_graphic, at->held[0] - 0x21, 94, byte - 0x21)));
    }
    if (byte == END) return END;
    at->follows_escape = false;
    if (mode == JP_KATAKANA) return in_range(byte, 0x21, 0x5F) ? HALFWIDTH_KATAKANA + byte - 0x21 : INVALID;
    if (mode == JP_LEAD) {
        if (!is_graphic) return INVALID;
        at->held[0] = (uint8_t)byte;
        at->mode = JP_TRAIL;
        return CONTINUE;
    }
    if (mode == JP_ROMAN && (byte == '\\' || byte == '~')) return byte == '\\' ? 0xA5 : 0x203E;
    return byte < 0x80 && byte != SHIFT_OUT && byte != SHIFT_IN ? byte : INVALID;
}

static int32_t handle_utf16(const Decoder *decoder, Progress *at, int byte) {
    if (byte == END) return END;
    if (at->held_count % 2 == 0) return hold(at, byte);
    int first = at->held[at->held_count - 1], high = decoder->is_big_endian ? 0 : 1;
    uint32_t unit = (uint32_t)(decoder->is_big_endian ? first << 8 | byte : byte << 8 | first);
    if (at->held_count == 1 && is_lead_surrogate(unit)) return hold(at, byte);
    bool follows_lead = at->held_count == 3;
    at->held_count = 0;
    if (!follows_lead) return is_trail_surrogate(unit) ? INVALID : (int32_t)unit;
    if (is_trail_surrogate(unit))
        return (int32_t)surrogates_join((uint32_t)(at->held[high] << 8 | at->held[1 - high]), unit);
    restore(at, byte);
    restore(at, first);
    return INVALID;
}

/* Every handler gives END for END, once it holds nothing. */
static int32_t step(Decoder *decoder, int byte) {
    Progress *at = &decoder->progress;
    if (byte != END || at->held_count == 0) return decoder->handle(decoder, at, byte);
    at->held_count = 0;
    return INVALID;
}

static const struct {
    const char *name;
    Decoder decoder;
} multi_byte_decoders[] = {
    {"big5", {.handle = handle_big5, .index = &big5_index}},
    {"euc-jp", {.handle = handle_euc_jp, .index = &jis0208_index, .second_index = &jis0212_index}},
    {"euc-kr", {.handle = handle_euc_kr, .index = &euc_kr_index}},
    {"gb18030", {.handle = handle_gb18030, .index = &gb18030_index, .second_index = &gb18030_ranges_index}},
    {"gbk", {.handle = handle_gb18030, .index = &gb18030_index, .second_index = &gb18030_ranges_index}},
    {"iso-2022-jp", {.handle = handle_iso_2022_jp, .index = &jis0208_index}},
    {"shift_jis", {.handle = handle_shift_jis, .index = &jis0208_index}},
    {"utf-16be", {.handle = handle_utf16, .is_big_endian = true}},
    {"utf-16le", {.handle = handle_utf16}},
};

/* A handle is an Instance whose one field is an ArrayBuffer that holds a Decoder. No script sees either. */
static ObjectState handle_state;
static const ObjectSpec handle_spec = {.state = &handle_state};

/* open(name, isFatal): a handle, or undefined if there is no such decoder. */
static Value decoders_open(Context *cx, Args args) {
    String *name;
    const char *text;
    ArrayBuffer *storage;
    TRY(name, args_string(cx, args, 0, "encoding"));
    TRY(text, string_to_utf8(cx, name, NULL));
    Decoder decoder = {.index = index_of_single_bytes(text)};
    if (decoder.index) decoder.handle = handle_single_byte;
    for (size_t i = 0; i < COUNT_OF(multi_byte_decoders); i++) {
        if (strcmp(multi_byte_decoders[i].name, text) == 0) decoder = multi_byte_decoders[i].decoder;
    }
    IndexOutcome outcome = decoder.index ? index_load(decoder.index) : INDEX_LOADED;
    if (outcome == INDEX_LOADED && decoder.second_index) outcome = index_load(decoder.second_index);
    if (outcome == INDEX_NO_MEMORY) return throw_out_of_memory(cx);
    if (!decoder.handle || outcome != INDEX_LOADED) return VALUE_UNDEFINED;
    decoder.is_fatal = value_is_truthy(args_get(args, 1));
    TRY(storage, array_buffer_new(cx, sizeof decoder));
    memcpy(storage->data, &decoder, sizeof decoder);
    Instance *handle = instance_new(cx, &handle_spec, NULL, 1);
    handle->fields[0] = value_from_object(&storage->object);
    return value_from_object(&handle->object);
}

/* MAYBE_NO if a fatal decoder meets bad input. */
static Maybe run(Decoder *decoder, const BufferView *input, bool is_last, StringBuilder *text) {
    Progress *at = &decoder->progress;
    size_t size = view_byte_length(input), next = 0;
    const uint8_t *bytes = size > 0 ? view_data(input) : NULL;
    while (at->restored_count > 0 || next < size || is_last) {
        int byte = at->restored_count > 0 ? at->restored[--at->restored_count] : next < size ? bytes[next++] : END;
        int32_t result = step(decoder, byte);
        if (result == END) break;
        if (result == CONTINUE) continue; /* never more than five times in a row */
        if (result == INVALID && decoder->is_fatal) return MAYBE_NO;
        if (result > 0xFFFF)
            builder_append_code_point(text, (uint32_t)result);
        else
            builder_append_unit(text, result == INVALID ? 0xFFFD : (uint16_t)result);
        if (at->extra_output) builder_append_unit(text, at->extra_output);
        at->extra_output = 0;
        if (text->has_failed || !context_poll(text->cx)) return MAYBE_FAILED;
    }
    return MAYBE_YES;
}

/* decode(handle, view, isLast): undefined if a fatal decoder meets bad input. The rest of that input is dropped. */
static Value decoders_decode(Context *cx, Args args) {
    const Instance *handle = value_as_instance(args_get(args, 0), &handle_spec);
    if (!handle || !value_is_view(args_get(args, 1))) return throw_invalid_this(cx, "TextDecoder");
    uint8_t *stored = value_as_buffer(handle->fields[0])->data;
    Decoder decoder;
    memcpy(&decoder, stored, sizeof decoder);
    StringBuilder text = {.cx = cx};
    bool is_last = value_is_truthy(args_get(args, 2));
    Maybe is_valid = run(&decoder, value_as_view(args.values[1]), is_last, &text);
    decoder.progress.restored_count = 0;
    if (is_last) decoder.progress = (Progress){0};
    memcpy(stored, &decoder, sizeof decoder);
    CHECK(is_valid);
    return is_valid == MAYBE_YES ? result_from_string(builder_finish(&text)) : VALUE_UNDEFINED;
}

static const PropertySpec natives[] = {METHOD("decode", 3, decoders_decode), METHOD("open", 2, decoders_open)};

const BindingSpec decoders_binding = {.name = "decoders", PROPERTIES(natives), .slot = &(RealmSlot){0}};
