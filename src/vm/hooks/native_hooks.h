/* native_hooks.h: the one table through which the VM reaches the native tier, and the one kind of cell that it has.
 *
 * A hook that runs native code returns what its frame returned, which the caller then pops; or a hole if the
 * interpreter is to go on with Context.frame, which may be a newer frame, and may have an exception pending. */
#pragma once

#include "vm/exec/script.h"

/* One worker's side of a piece of shared machine code: the shapes, functions and addresses that satisfy what the code
 * assumes. Cell.count is the number of words. They hold nothing alive, since a major collection flushes the table. */
struct LinkTable {
    Cell cell;
    Script *script;
    LinkTable *sibling; /* for another way into the same script */
    const void *entry;  /* what a native caller calls: the code, or else a way into the interpreter */
    struct NativeCode *code;
    LinkTable *next_active; /* on Context.active_links, which is not traced */
    uint16_t guard_count;   /* the first words, which a flush zeroes. Each of the rest is read only after a guard. */
    uint16_t replacements;  /* of guard words that were in use, since the last flush */
    uint32_t exits;
    uint32_t fuse;         /* for tests: guards until the next forced exit */
    uint8_t interruptions; /* of linking, each of which has cost an exit */
    bool is_active;
    bool is_retired; /* it has failed this worker too often */
    uint64_t words[];
};

/* A guard word, and the words that are good only along with it. */
typedef struct LinkWay {
    uint32_t word, first_detail, detail_count;
    uint32_t guard; /* for finding the next */
} LinkWay;

struct NativeHooks {
    /* Script.countdown has run out at a call, which is staged and has its `this`. Besides the usual results, it returns
     * VALUE_EXCEPTION if it has popped the frame, and VALUE_LAZY to decline. */
    Value (*call)(Context *cx, Frame *staged, Script *script);
    /* It has run out at the head of a loop, or where a coroutine starts or resumes. */
    Value (*resume)(Context *cx, Frame *frame);
    /* The frame's instruction is about to run, and its script is being profiled. */
    bool (*observe)(Context *cx, Frame *frame);
    void (*flush)(Context *cx);
    /* At each scan of the roots in a major collection. */
    void (*trace)(Marker *marker);
    void (*withdraw)(Context *cx);
    /* For templates. The first is for a table whose words have been filled in. The second describes the way that has
     * `way->word`, for each word in turn, starting from a zeroed LinkWay. */
    void (*activate)(Context *cx, LinkTable *links);
    void (*describe_way)(const LinkTable *links, LinkWay *way);
};

/* After a change to a prototype's layout: native code must check its assumptions again. */
static inline void native_flush(Context *cx) {
    if (cx->active_links) cx->native->flush(cx);
}

/* Before a debugger looks at frames, or changes how scripts run: every frame becomes the interpreter's, and each
 * script is asked again before it next runs natively. It may collect. */
static inline void native_withdraw(Context *cx) {
    if (cx->native) cx->native->withdraw(cx);
}

/* For a worker that only interprets, and a script that is not to be asked about soon. */
static inline void script_stay_cold(Script *script) {
    script->countdown = INT16_MAX;
    script->dispatch_offset = 0;
}

/* An exception has reached an interpreted frame. If that is waiting to go back to native code, it starts again. */
static inline void script_note_throw(Script *script) {
    if (script->links && script->countdown > 0 && script->dispatch_offset == 0)
        script->countdown = MAX(script->countdown, script->batch);
}
