/* outcome.c: why a worker has ended, and where it was. */
#include "host/host.h"

#include "base/memory.h"
#include "profile/names.h"
#include "vm/exec/script.h"

#include <stdio.h>

Ending host_ending(const HostWorker *worker) {
    const Context *cx = &worker->worker.cx;
    switch (cx->stop_reason) {
    case STOP_TERMINATED: return ENDING_TERMINATED;
    case STOP_OUT_OF_CPU: return ENDING_OUT_OF_CPU;
    case STOP_OUT_OF_MEMORY:
        if (worker->worker.task.stack_failure != STACK_FAILURE_NONE && !cx->is_out_of_memory) return ENDING_NO_STACK;
        return heap_usage(&cx->heap).last_failure == HEAP_FAILURE_CAP ? ENDING_OVER_CAP : ENDING_MEMORY_REFUSED;
    default: return ENDING_EXIT;
    }
}

enum { FRAMES_SHOWN = 10, LONGEST_PART = 200, LONGEST_LINE = 2 * LONGEST_PART + 64 };

static void cut_to_utf8(Chars text, char out[LONGEST_PART]) {
    out[chars_to_utf8(chars_slice(text, 0, MIN(text.length, LONGEST_PART)), out, LONGEST_PART - 1, NULL)] = '\0';
}

static size_t describe_frame(const Frame *frame, char *out) {
    char function[LONGEST_PART], file[LONGEST_PART] = "";
    const Script *script = frame->script;
    cut_to_utf8(name_of_code(script->function), function);
    if (string_is_flat(script->source->name)) cut_to_utf8(string_chars(script->source->name), file);
    SourceLocation place = source_location(script->source, code_position_at(script->code, frame_pc(frame)).offset);
    return (size_t)snprintf(out, LONGEST_LINE, *function ? "    at %s (%s:%u:%u)\n" : "    at %s%s:%u:%u\n", function,
                            file, place.line, place.column);
}

char *host_describe_stack(const Context *cx) {
    char text[FRAMES_SHOWN * LONGEST_LINE];
    size_t size = 0, count = 0;
    for (const Frame *frame = cx->frame; frame && count < FRAMES_SHOWN; frame = frame->caller) {
        if (!frame->script || frame->script->source->is_hidden) continue;
        size += describe_frame(frame, text + size);
        count++;
    }
    if (size == 0) return NULL;
    text[size - 1] = '\0';
    return mem_copy_string(text);
}
