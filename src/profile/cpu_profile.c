/* cpu_profile.c: a sampling profiler. The scheduler raises INTERRUPT_SAMPLE, and the worker reads its own stack at its
 * next poll or return, so nothing here is shared between threads.
 *
 * Time is dealt out in whole ticks, from three clocks: the worker's CPU time goes to the stack, or as far as the heap
 * has paused, to the collector; and the rest of real time is idle. So a late sample loses no time, and a wait adds none
 * to a function. Every sample that is written lasts one tick, so tools that count samples agree with those that add
 * times.
 *
 * It is not charged to the worker, which profiling should not end, but is bounded instead. The tick doubles whenever
 * there are too many, and a tree that is full grows no more. */
#include "base/clock.h"
#include "base/machine.h"
#include "profile/json_writer.h"
#include "profile/names.h"
#include "sched/sched.h"
#include "vm/exec/error.h"
#include "vm/hooks/probe.h"
#include "vm/realm/realm.h"

enum { MAX_DEPTH = 256, MIN_INTERVAL = 50000, NS_PER_MICROSECOND = 1000 };
/* With these, a profile's JSON fits in what an inspector's session may add to the worker's cap. */
enum { MOST_TICKS = 1000000, LEAST_ROOM = 50000, CAP_FOR_A_NODE = 4096, TEXT_FOR_A_NODE = 64 };

/* The first functions, each with a node of the same index. No node has the root as a child or a sibling. */
enum { ROOT, PROGRAM, IDLE, COLLECTOR, TRUNCATED, SPECIAL_COUNT };
static const char *const special_names[SPECIAL_COUNT] = {"(root)", "(program)", "(idle)", "(garbage collector)",
                                                         "(truncated)"};

typedef struct ProfiledFunction {
    uint32_t name, url; /* texts */
    uint32_t source_id;
    SourceLocation place;
} ProfiledFunction;

/* One path of calls from the root. */
typedef struct CallNode {
    uint32_t function, first_child, next_sibling;
    uint32_t first_line; /* 1 + an index into CpuProfile.lines, or 0 */
    uint64_t ticks;
} CallNode;

typedef struct LineTicks {
    int32_t line;
    uint32_t next; /* as CallNode.first_line */
    uint64_t ticks;
} LineTicks;

typedef struct Run {
    uint32_t node;
    uint64_t ticks;
} Run;

struct CpuProfile {
    Probe probe;
    Context *cx; /* NULL once it has stopped */
    uint64_t start_time;
    int64_t tick;                                     /* the interval, times a power of two */
    uint64_t tick_count;                              /* in all the runs */
    size_t room;                                      /* for nodes, and as much again for lines */
    uint64_t last_time, last_cpu, last_pause;         /* the three clocks at the latest sample */
    int64_t owed_idle, owed_collector, owed_function; /* time that has not yet made up a tick */
    Texts texts;
    VEC(ProfiledFunction) functions;
    VEC(CallNode) nodes;
    VEC(LineTicks) lines;
    VEC(Run) runs;
    WordMap function_indices; /* by a source's id and the function's place in its unit; or by 1 + a native's name */
    WordMap node_indices;     /* by parent and function */
};

/* ---- The tree. If it is full or memory runs out, a new function's time goes to its caller. ---- */

static bool is_full(const CpuProfile *profile) {
    return profile->nodes.count >= profile->room || profile->texts.bytes.count / TEXT_FOR_A_NODE >= profile->room;
}

/* ROOT if there is no room for it. */
static uint32_t function_index(CpuProfile *profile, const Frame *frame) {
    Texts *texts = &profile->texts;
    const Script *script = frame->script;
    if (!script && is_full(profile)) return ROOT; /* even to look for it would add its name */
    uint32_t name = script ? 0 : texts_add(texts, name_of_function(value_as_object(frame->registers[REG_CALLEE])));
    uint64_t key =
        script ? (uint64_t)script->source->id << 32 | (script->function - script->source->unit->functions) : name + 1;
    if (is_full(profile)) return word_map_get(&profile->function_indices, key);
    uint32_t *place = word_map_place(&profile->function_indices, key);
    if (!place) return ROOT;
    if (*place) return *place;
    ProfiledFunction function = {.name = name};
    if (script) {
        function.name = texts_add(texts, name_of_code(script->function));
        function.source_id = script->source->id;
        function.place = place_of_script(script);
        texts_append_url(texts, name_of_source(script->source));
    }
    function.url = texts_finish(texts);
    if (texts->has_failed || !VEC_PUSH(&profile->functions, function)) return ROOT;
    return *place = (uint32_t)profile->functions.count - 1;
}

/* ROOT if there is no room for it. */
static uint32_t child_node(CpuProfile *profile, uint32_t parent, uint32_t function) {
    uint64_t key = (uint64_t)parent << 32 | function;
    if (function == ROOT) return ROOT;
    if (is_full(profile)) return word_map_get(&profile->node_indices, key);
    uint32_t *place = word_map_place(&profile->node_indices, key);
    if (place && *place) return *place;
    CallNode child = {.function = function, .next_sibling = profile->nodes.items[parent].first_child};
    if (!place || !VEC_PUSH(&profile->nodes, child)) return ROOT;
    return *place = profile->nodes.items[parent].first_child = (uint32_t)profile->nodes.count - 1;
}

static bool is_user_script(const Frame *frame) { return frame && frame->script && !frame->script->source->is_hidden; }

/* A built-in or a function of the library is shown only if a script has called it, and then has the time of all that it
 * does inside. */
static bool is_shown(const Frame *frame) {
    if (is_user_script(frame)) return true;
    return is_user_script(frame->caller) &&
           (frame->script ||
            (frame->top != frame->registers && value_is_kind(frame->registers[REG_CALLEE], KIND_NATIVE_FUNCTION)));
}

static void charge_line(CpuProfile *profile, CallNode *node, const Frame *frame, uint64_t ticks) {
    const Script *script = frame->script;
    int32_t line = source_location(script->source, code_position_at(script->code, frame_pc(frame)).offset).line;
    uint32_t link = node->first_line;
    while (link != 0 && profile->lines.items[link - 1].line != line) link = profile->lines.items[link - 1].next;
    if (link != 0)
        profile->lines.items[link - 1].ticks += ticks;
    else if (profile->lines.count < profile->room &&
             VEC_PUSH(&profile->lines, (LineTicks){line, node->first_line, ticks}))
        node->first_line = (uint32_t)profile->lines.count;
}

static void charge(CpuProfile *profile, uint32_t node, uint64_t ticks) {
    if (ticks == 0) return;
    if (profile->runs.count != 0 && profile->runs.items[profile->runs.count - 1].node == node)
        profile->runs.items[profile->runs.count - 1].ticks += ticks;
    else if (!VEC_PUSH(&profile->runs, (Run){node, ticks}))
        return;
    profile->nodes.items[node].ticks += ticks;
    profile->tick_count += ticks;
}

static void charge_stack(CpuProfile *profile, const Frame *frame, uint64_t ticks) {
    if (ticks == 0) return;
    const Frame *shown[MAX_DEPTH];
    uint32_t depth = 0;
    for (; frame; frame = frame->caller) {
        if (!is_shown(frame)) continue;
        if (depth == MAX_DEPTH) break;
        shown[depth++] = frame;
    }
    uint32_t node = frame ? TRUNCATED : ROOT;
    for (uint32_t child;
         depth > 0 && (child = child_node(profile, node, function_index(profile, shown[depth - 1]))) != ROOT; depth--)
        node = child;
    charge(profile, node == ROOT ? PROGRAM : node, ticks);
    if (depth == 0 && node >= SPECIAL_COUNT && is_user_script(shown[0]))
        charge_line(profile, &profile->nodes.items[node], shown[0], ticks);
}

/* ---- Time ---- */

/* `time` is a little below 0 when the clocks disagree. */
static uint64_t take_ticks(const CpuProfile *profile, int64_t *owed, int64_t time) {
    *owed += time;
    int64_t ticks = MAX(*owed, 0) / profile->tick;
    *owed -= ticks * profile->tick;
    return (uint64_t)ticks;
}

/* Keeps every second tick, in the runs and in each node's lines. */
static void double_tick(CpuProfile *profile) {
    for (size_t i = 0; i < profile->nodes.count; i++) profile->nodes.items[i].ticks = 0;
    size_t run_count = profile->runs.count;
    profile->runs.count = profile->tick_count = 0;
    for (uint64_t i = 0, odd = 0; i < run_count; i++) {
        Run run = profile->runs.items[i];
        charge(profile, run.node, (run.ticks + odd) / 2);
        odd = (run.ticks + odd) % 2;
    }
    for (size_t i = 0; i < profile->nodes.count; i++) {
        uint64_t left = profile->nodes.items[i].ticks, odd = 1;
        for (uint32_t link = profile->nodes.items[i].first_line; link != 0;
             link = profile->lines.items[link - 1].next) {
            LineTicks *line = &profile->lines.items[link - 1];
            uint64_t ticks = line->ticks + odd;
            left -= line->ticks = MIN(ticks / 2, left);
            odd = ticks % 2;
        }
    }
    profile->tick *= 2;
}

static void deal_time(CpuProfile *profile, const Frame *frame) {
    uint64_t now = clock_monotonic(), cpu = task_cpu_time(profile->cx->task), pause = profile->cx->heap.total_pause;
    int64_t passed = (int64_t)(now - profile->last_time), used = (int64_t)(cpu - profile->last_cpu);
    int64_t collecting = MIN((int64_t)(pause - profile->last_pause), used);
    profile->last_time = now;
    profile->last_cpu = cpu;
    profile->last_pause = pause;
    charge(profile, IDLE, take_ticks(profile, &profile->owed_idle, passed - used));
    charge(profile, COLLECTOR, take_ticks(profile, &profile->owed_collector, collecting));
    charge_stack(profile, frame, take_ticks(profile, &profile->owed_function, used - collecting));
    while (profile->tick_count > MOST_TICKS) double_tick(profile);
}

static void take_sample(Probe *probe) {
    CpuProfile *profile = CONTAINER_OF(probe, CpuProfile, probe);
    const Frame *frame = profile->cx->frame;
    /* The inspector works on top of whichever script it has interrupted. */
    deal_time(profile, frame && frame->realm->is_invisible && profile->cx->inspector ? NULL : frame);
}

static bool add_special_nodes(CpuProfile *profile) {
    for (uint32_t i = 0; i < SPECIAL_COUNT; i++) {
        uint32_t name = texts_add_ascii(&profile->texts, special_names[i]), url = texts_finish(&profile->texts);
        if (!VEC_PUSH(&profile->functions, (ProfiledFunction){.name = name, .url = url})) return false;
        if (i == ROOT ? !VEC_PUSH(&profile->nodes, (CallNode){0}) : child_node(profile, ROOT, i) != i) return false;
    }
    return !profile->texts.has_failed;
}

CpuProfile *cpu_profile_start(Context *cx, uint64_t interval) {
    CpuProfile *profile = MEM_NEW(CpuProfile);
    if (!profile) return FAIL(NULL, throw_out_of_memory(cx));
    profile->probe.sample = take_sample;
    profile->probe.interval = interval == 0 ? NS_PER_MS : MAX(interval - interval % NS_PER_MICROSECOND, MIN_INTERVAL);
    profile->tick = (int64_t)profile->probe.interval;
    profile->room = MAX(MIN(cx->heap.cap, machine_memory()) / CAP_FOR_A_NODE, LEAST_ROOM);
    if (!add_special_nodes(profile) || !probe_add(cx, &profile->probe)) {
        cpu_profile_free(profile);
        return FAIL(NULL, throw_out_of_memory(cx));
    }
    profile->cx = cx;
    profile->start_time = profile->last_time = clock_monotonic();
    profile->last_cpu = task_cpu_time(cx->task);
    profile->last_pause = cx->heap.total_pause;
    profile->owed_function = profile->tick / 2; /* rounds to the nearest tick */
    return profile;
}

void cpu_profile_stop(CpuProfile *profile) {
    if (!profile->cx) return;
    deal_time(profile, NULL);
    if (profile->runs.count == 0) charge(profile, PROGRAM, 1); /* DevTools refuses a profile without samples */
    probe_remove(profile->cx, &profile->probe);
    profile->cx = NULL;
}

void cpu_profile_free(CpuProfile *profile) {
    cpu_profile_stop(profile);
    texts_free(&profile->texts);
    VEC_FREE(&profile->functions);
    VEC_FREE(&profile->nodes);
    VEC_FREE(&profile->lines);
    VEC_FREE(&profile->runs);
    word_map_free(&profile->function_indices);
    word_map_free(&profile->node_indices);
    mem_free(profile);
}

/* ---- The protocol's Profiler.Profile, in which ids start at 1, and a function's line and column at 0 ---- */

static void write_node(const CpuProfile *profile, JsonWriter *out, uint32_t index) {
    const CallNode *node = &profile->nodes.items[index];
    const ProfiledFunction *function = &profile->functions.items[node->function];
    json_number(out, index == ROOT ? "{\"id\":" : ",\n{\"id\":", index + 1);
    json_text(out, ",\"callFrame\":{\"functionName\":", &profile->texts, function->name);
    json_number(out, ",\"scriptId\":\"", function->source_id);
    json_text(out, "\",\"url\":", &profile->texts, function->url);
    json_number(out, ",\"lineNumber\":", (int64_t)function->place.line - 1);
    json_number(out, ",\"columnNumber\":", (int64_t)function->place.column - 1);
    json_number(out, "},\"hitCount\":", (int64_t)node->ticks);
    json_raw(out, ",\"children\":[");
    for (uint32_t child = node->first_child; child != 0; child = profile->nodes.items[child].next_sibling)
        json_number(out, child == node->first_child ? "" : ",", child + 1);
    for (uint32_t link = node->first_line; link != 0; link = profile->lines.items[link - 1].next) {
        const LineTicks *line = &profile->lines.items[link - 1];
        json_number(out, link == node->first_line ? "],\"positionTicks\":[{\"line\":" : ",{\"line\":", line->line);
        json_number(out, ",\"ticks\":", (int64_t)line->ticks);
        json_raw(out, "}");
    }
    json_raw(out, "]}");
}

bool cpu_profile_write(const CpuProfile *profile, JsonSink *sink) {
    JsonWriter out = {.sink = sink};
    json_raw(&out, "{\"nodes\":[");
    for (uint32_t i = 0; i < profile->nodes.count; i++) write_node(profile, &out, i);
    json_raw(&out, "],\n\"samples\":[");
    int64_t count = 0, tick = profile->tick / NS_PER_MICROSECOND;
    for (size_t i = 0; i < profile->runs.count; i++) {
        const Run *run = &profile->runs.items[i];
        for (uint64_t j = 0; j < run->ticks; j++) json_number(&out, count++ == 0 ? "" : ",", run->node + 1);
    }
    json_raw(&out, "],\n\"timeDeltas\":[");
    for (int64_t i = 0; i < count; i++) json_number(&out, i == 0 ? "" : ",", i == 0 ? 0 : tick);
    int64_t start = (int64_t)profile->start_time / NS_PER_MICROSECOND;
    json_number(&out, "],\n\"startTime\":", start);
    json_number(&out, ",\"endTime\":", start + count * tick);
    json_raw(&out, "}");
    return json_finish(&out);
}
