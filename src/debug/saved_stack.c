/* saved_stack.c: stacks kept for later: where an exception was thrown, or an object allocated. They hold only text and
 * numbers, so they keep no realm alive. */
#include "debug/internal.h"

enum { SAVED_SOURCE, SAVED_NAME, SAVED_LINE, SAVED_COLUMN, SAVED_SIZE };
enum { MAX_SAVED_FRAMES = 128 };

static const Frame *shown_from(const Frame *frame) {
    while (frame && (!frame->script || frame->script->source->is_hidden)) frame = frame->caller;
    return frame;
}

Tuple *saved_stack_new(Context *cx) {
    uint32_t count = 0;
    for (const Frame *frame = shown_from(cx->frame); frame && count < MAX_SAVED_FRAMES;
         frame = shown_from(frame->caller))
        count++;
    Tuple *stack;
    TRY_OR(NULL, stack, tuple_new(cx, count * SAVED_SIZE));
    const Frame *frame = shown_from(cx->frame);
    for (uint32_t at = 0; at < stack->cell.count; at += SAVED_SIZE, frame = shown_from(frame->caller)) {
        const Script *script = frame->script;
        SourceLocation location =
            source_location(script->source, code_position_at(script->code, frame_pc(frame)).offset);
        Value name;
        TRY_OR(NULL, name, script_display_name(cx, script));
        tuple_set(cx, stack, at + SAVED_SOURCE, value_from_string(debug_source_file(script->source)));
        tuple_set(cx, stack, at + SAVED_NAME, value_is_undefined(name) ? VALUE_NULL : name);
        tuple_set(cx, stack, at + SAVED_LINE, value_from_int(location.line));
        tuple_set(cx, stack, at + SAVED_COLUMN, value_from_int(location.column));
    }
    return stack;
}

Value saved_stack_text(Context *cx, const Tuple *stack) {
    StringBuilder text = {.cx = cx};
    for (const Value *saved = stack->items; saved < stack->items + stack->cell.count; saved += SAVED_SIZE)
        CHECK(builder_format(&text, "%V@%S:%V:%V\n", saved[SAVED_NAME], value_as_string(saved[SAVED_SOURCE]),
                             saved[SAVED_LINE], saved[SAVED_COLUMN]));
    return result_from_string(builder_finish(&text));
}

Value saved_stack_mirror(Context *cx, Debugger *debugger, Tuple *stack) {
    if (!stack) return VALUE_NULL;
    Value chain = weak_table_get(debugger->mirrors, value_from_internal(&stack->cell));
    if (!value_is_hole(chain)) return chain;
    chain = VALUE_NULL;
    for (uint32_t at = stack->cell.count; at != 0; at -= SAVED_SIZE) {
        const Value *saved = stack->items + at - SAVED_SIZE;
        TRY(chain,
            OBJECT_OF(cx, {"source", saved[SAVED_SOURCE]}, {"line", saved[SAVED_LINE]}, {"column", saved[SAVED_COLUMN]},
                      {"functionDisplayName", saved[SAVED_NAME]}, {"parent", chain}));
    }
    CHECK(weak_table_set(cx, debugger->mirrors, value_from_internal(&stack->cell), chain));
    return chain;
}
