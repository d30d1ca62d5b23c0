/* source_text.c: places in source text, as messages show them. */
#include "vm/exec/script.h"

SourceLocation source_location(const Source *source, uint32_t offset) {
    LineColumn place = unit_locate(source->unit, offset);
    return (SourceLocation){(int32_t)(place.line + 1 + (uint32_t)source->line_offset),
                            (int32_t)(place.column + 1 + (place.line == 0 ? (uint32_t)source->column_offset : 0))};
}

String *source_excerpt(Context *cx, Chars text, const SourceOrigin *origin, uint32_t start, uint32_t end) {
    enum { CONTEXT = 200 }; /* of a minified line, only this much is shown on either side */
    start = MIN(start, text.length);
    uint32_t line = 1 + (uint32_t)origin->line_offset, line_start = 0, line_end = start;
    for (uint32_t i = 0; i < start; i++) {
        uint16_t unit = chars_at(text, i);
        if (!is_line_terminator(unit)) continue;
        line += unit != '\n' || i == 0 || chars_at(text, i - 1) != '\r';
        line_start = i + 1;
    }
    line_start = MAX(line_start, start > CONTEXT ? start - CONTEXT : 0);
    while (line_end < MIN(text.length, start + CONTEXT) && !is_line_terminator(chars_at(text, line_end))) line_end++;

    StringBuilder out = {.cx = cx};
    builder_format(&out, "%S:%d\n", origin->name, (int)line);
    builder_append_chars(&out, chars_slice(text, line_start, line_end));
    builder_append_unit(&out, '\n');
    for (uint32_t i = line_start; i < start; i++) builder_append_unit(&out, chars_at(text, i) == '\t' ? '\t' : ' ');
    for (uint32_t i = start; i == start || i < MIN(end, line_end); i++) builder_append_unit(&out, '^');
    builder_append_unit(&out, '\n');
    return builder_finish(&out);
}

String *current_subject_text(Context *cx) {
    enum { LONGEST = 120 };
    const Frame *frame = cx->frame;
    if (!frame->script) return NULL;
    Position position = code_position_at(frame->script->code, frame_pc(frame));
    if (position.subject_start == position.subject_end) return NULL;
    Chars text = chars_slice(frame->script->source->unit->source, position.subject_start, position.subject_end);
    /* As V8 does, this drops the line breaks in a chain and the arguments of calls. */
    StringBuilder out = {.cx = cx};
    uint32_t depth = 0;
    for (uint32_t i = 0; i < text.length && out.length <= LONGEST; i++) {
        uint16_t unit = chars_at(text, i);
        if (unit == '(' && i > 0 && depth++ == 0) builder_append_ascii(&out, "(...");
        if (unit == ')' && depth > 0) depth--;
        if (depth == 0 && is_line_terminator(unit)) {
            while (i + 1 < text.length && is_white_space(chars_at(text, i + 1))) i++;
        } else if (depth == 0) {
            builder_append_unit(&out, unit);
        }
    }
    return out.length > LONGEST || depth != 0 ? string_from_ascii(cx, "(intermediate value)") : builder_finish(&out);
}
