#include "jit/compile.h"

#include "base/clock.h"
#include "jit/build/builder.h"
#include "jit/emit/allocate.h"
#include "jit/emit/generator.h"
#include "jit/settings.h"

#include <stdio.h>

#define MAX_CODE_SIZE (2 * MIB)

void describe_function(char *text, size_t size, const FunctionCode *function, uint32_t entry_pc) {
    enum { MAX_NAME = 48 };
    char spelling[MAX_NAME + 1] = "(anonymous)";
    const Name *name = function->name ? function->name : function->display_name;
    for (uint32_t i = 0; name && i < MIN(name->chars.length, MAX_NAME); i++) {
        uint16_t unit = chars_at(name->chars, i);
        spelling[i] = unit >= ' ' && unit <= '~' ? (char)unit : '?';
        spelling[i + 1] = '\0';
    }
    unsigned line = unit_locate(function->unit, function->start).line + 1;
    snprintf(text, size, entry_pc == ENTRY_AT_CALL ? "%s:%u" : "%s:%u from pc %u", spelling, line, entry_pc);
}

/* Everything that a run holds, so that it can be freed wherever the run stops. */
typedef struct Run {
    Graph graph;
    Graph lasting; /* only its memory is used, for the plan */
    Plan plan;
    Assembler *as;
    NativeCode *code;
    unsigned passes;
} Run;

static void build(Run *run, Body *body) {
    Graph *graph = &run->graph;
    body_freeze(&run->lasting, body);
    if (!body_analyse(&run->lasting, body)) graph_give_up(graph, "it is too large");
    for (;;) {
        if (build_graph(graph, &run->plan, body, run->passes++)) return;
        if (run->passes == MAX_PASSES) graph_give_up(graph, "its loops do not settle");
        arena_free(&graph->arena);
        graph->first_block = graph->last_block = NULL;
        graph->guards = NULL;
        graph->node_count = 0;
    }
}

static void generate(Run *run, const Thunks *thunks) {
    enum { LEAST_EXITS = 16, BYTES_PER_EXIT = 256 };
    NativeCode *code = run->code;
    find_lifetimes(&run->graph);
    allocate_registers(&run->graph);
    generate_code(&run->graph, run->as, code, thunks);
    char name[128] = "";
    if (code_memory_has_perf_map()) describe_function(name, sizeof name, code->profile->function, code->entry->pc);
    if (!asm_finish(run->as, jit_budget(), name, &code->piece)) {
        if (asm_size(run->as) > MAX_CODE_SIZE / 2) graph_give_up(&run->graph, "its code is too large");
        graph_run_short(&run->graph, "there is no room for its code");
    }
    /* Leaving it should cost about as much as compiling it again. */
    code->exit_limit = (LEAST_EXITS + code->piece.size / BYTES_PER_EXIT) * (1 + code->version);
}

static NOINLINE bool try_to_compile(Run *run, Body *body, const Thunks *thunks) {
    if (setjmp(run->graph.escape)) return false;
    if (setjmp(run->lasting.escape)) {
        run->graph.refusal = run->lasting.refusal;
        return false;
    }
    build(run, body);
    generate(run, thunks);
    return true;
}

static void trace(const Run *run, uint64_t elapsed) {
    char name[128];
    const NativeCode *code = run->code;
    describe_function(name, sizeof name, code->profile->function, code->entry->pc);
    fprintf(stderr, "jit: compiled %s, version %u: %u bytes, %u link words, %u passes, %u us\n", name,
            code->version + 1u, code->piece.size, code->word_count, run->passes, (unsigned)(elapsed / 1000));
}

NativeCode *compile_version(Context *cx, Profile *profile, Entry *entry, uint32_t version, CompilerRefusal *refusal) {
    const JitSettings *settings = jit_settings();
    uint64_t start = settings->traces ? clock_monotonic() : 0;
    const Thunks *thunks = thunks_get();
    if (!thunks) {
        *refusal = (CompilerRefusal){OBSTACLE_SHORTAGE, "the system refuses executable memory", 0};
        return NULL;
    }
    Body body = {.profile = profile};
    bool has_no_feedback = settings->is_eager && settings->warm_heat == 0 && version == 0;
    Run run = {.graph = {.cx = cx, .other_arena = &run.lasting.arena},
               .lasting = {.cx = cx, .other_arena = &run.graph.arena},
               .as = asm_new(MAX_CODE_SIZE),
               .code = MEM_NEW(NativeCode)};
    run.plan = (Plan){&run.lasting, &body, NULL, entry->pc, has_no_feedback || version + 1 == MAX_VERSIONS};
    run.graph.refusal = (CompilerRefusal){OBSTACLE_SHORTAGE, "there is no memory", 0};
    bool is_compiled = run.as && run.code;
    if (is_compiled) {
        *run.code = (NativeCode){.profile = profile, .entry = entry, .version = (uint8_t)version};
        run.graph.can_round = asm_can_round(run.as);
        is_compiled = try_to_compile(&run, &body, thunks);
    }
    if (is_compiled && settings->traces) trace(&run, clock_monotonic() - start);
    for (const Body *other = run.plan.bodies; other != &body; other = other->next) unit_release(other->function->unit);
    arena_free(&run.graph.arena);
    arena_free(&run.lasting.arena);
    if (run.as) asm_free(run.as);
    if (is_compiled) return run.code;
    native_code_free(run.code);
    return FAIL(NULL, *refusal = run.graph.refusal);
}
