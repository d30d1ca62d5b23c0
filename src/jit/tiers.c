/* tiers.c: a function is cold until all workers together have run it often, is then profiled until nothing new has
 * been seen for a while, and is then compiled by the next worker to run it.
 *
 * Each worker counts its own exits, and one that has too many leaves that version for a later one, which it compiles
 * if need be. The others stay where they are. A new worker starts at the first version that has served most of its
 * users, so one tenant's odd values do not decide what the rest run. */
#include "jit/tiers.h"

#include "jit/compile.h"
#include "jit/feedback/observe.h"
#include "jit/operands.h"
#include "jit/run/links.h"
#include "jit/run/thunks.h"
#include "jit/run/traps.h"
#include "jit/settings.h"
#include "vm/exec/call.h"
#include "vm/exec/coroutine.h"
#include "vm/exec/error.h"

#include <stdio.h>

enum {
    /* In calls and turns of loops */
    WARM_HEAT = 400,
    QUIET_HEAT = 64,
    MAX_HEAT = 1 << 30,
    LOOP_TURNS = 100, /* in one call, to be worth a way in of its own */
    MAX_BATCH = 61,
    RETRY_COUNTDOWN = 997,
    MAX_COMPILERS = 8, /* at once in the process, which bounds their memory */
};

/* ---- Counting ---- */

static uint32_t heat_of(const FunctionCode *function) {
    return atomic_load_explicit(&function->heat, memory_order_relaxed);
}

/* Two workers may lose each other's additions, which costs less than agreeing would. */
static uint32_t add_heat(const Script *script) {
    uint32_t heat = MIN(heat_of(script->function) + MAX(script->batch, 1u), MAX_HEAT);
    atomic_store_explicit(&script->function->heat, heat, memory_order_relaxed);
    return heat;
}

static void interpret_for(Script *script, uint32_t count, bool is_profiled) {
    script->batch = (uint8_t)MIN(count, MAX_BATCH);
    script->countdown = (int16_t)count;
    script->dispatch_offset = is_profiled ? OP_COUNT : 0;
}

static void restart_profiling(Profile *profile) {
    atomic_store_explicit(&profile->heat_at_news, heat_of(profile->function), memory_order_relaxed);
}

static bool is_settled(const Profile *profile, uint32_t heat, uint32_t warm_heat) {
    if (jit_settings()->is_eager) return heat > jit_settings()->warm_heat;
    return heat >= MAX(warm_heat, atomic_load_explicit(&profile->heat_at_news, memory_order_relaxed)) + QUIET_HEAT ||
           heat == MAX_HEAT;
}

/* ---- Versions ---- */

static bool is_superseded(const NativeCode *code) {
    return atomic_load_explicit(&code->exits, memory_order_relaxed) >= code->exit_limit &&
           2 * atomic_load_explicit(&code->leavers, memory_order_relaxed) >
               atomic_load_explicit(&code->adopters, memory_order_relaxed);
}

/* Under the lock. */
static NativeCode *choose_version(const Entry *entry, uint32_t least) {
    if (least >= entry->version_count) return NULL;
    while (least + 1 < entry->version_count && is_superseded(entry->versions[least])) least++;
    return entry->versions[least];
}

static COLD void trace_refusal(const Profile *profile, uint32_t pc, const char *why) {
    char name[128];
    describe_function(name, sizeof name, profile->function, pc);
    fprintf(stderr, "jit: left %s to the interpreter, since %s\n", name, why);
}

/* Under the lock. */
static void note_refusal(Entry *entry, CompilerRefusal refusal) {
    switch (refusal.obstacle) {
    case OBSTACLE_FUNCTION: entry->is_refused = true; break;
    case OBSTACLE_CAP: entry->room_wanted = 2 * refusal.memory; break;
    case OBSTACLE_SHORTAGE: entry->budget_wanted = MAX(2 * entry->budget_wanted, 4 * KIB); break;
    case OBSTACLE_TURN: break;
    }
}

/* Under the lock. */
static bool can_afford(const Context *cx, const Entry *entry) {
    const CodeBudget *budget = jit_budget();
    return worker_may_add_code(cx) && gc_has_room(&cx->heap, entry->room_wanted) &&
           atomic_load(&budget->used) + entry->budget_wanted <= budget->limit;
}

/* Entry.is_compiling is this worker's. */
static NativeCode *add_version(Context *cx, Profile *profile, Entry *entry, uint32_t version) {
    static atomic_uint compilers;
    CompilerRefusal refusal = {.obstacle = OBSTACLE_TURN};
    NativeCode *code = NULL;
    if (atomic_fetch_add(&compilers, 1) < MAX_COMPILERS) code = compile_version(cx, profile, entry, version, &refusal);
    atomic_fetch_sub(&compilers, 1);
    size_t size = code ? native_code_trim(code) : 0;
    if (code) worker_add_code(cx, size + code->piece.size);
    profile_lock(profile);
    bool is_kept = code && profile_charge(profile, size);
    if (is_kept) {
        entry->versions[entry->version_count++] = code;
        entry->room_wanted = entry->budget_wanted = 0;
        atomic_store_explicit(&profile->table_size, code->word_count + 1u, memory_order_relaxed);
    } else {
        if (code) refusal = (CompilerRefusal){OBSTACLE_SHORTAGE, "there is no room for its tables", 0};
        note_refusal(entry, refusal);
    }
    entry->is_compiling = false;
    profile_unlock(profile);
    if (refusal.why && jit_settings()->traces) trace_refusal(profile, entry->pc, refusal.why);
    if (!is_kept) native_code_free(code);
    return is_kept ? code : NULL;
}

/* Entering and leaving costs as much as interpreting a dozen instructions. */
static bool is_worth_entering(const Code *code, uint32_t pc) {
    enum { ENOUGH = 16 };
    for (unsigned count = 0; count < ENOUGH; count++) {
        const uint16_t *instruction = code->bytecode + pc;
        Opcode op = *instruction;
        if (op == OP_YIELD || op == OP_YIELD_DELEGATED || op == OP_AWAIT ||
            (op != OP_JUMP && !opcode_falls_through(op)))
            return false;
        bool jumps =
            instruction_jump_count(instruction) != 0 && (op == OP_JUMP || instruction_jump(instruction, 0) <= 0);
        pc += jumps ? (uint32_t)instruction_jump(instruction, 0) : instruction_length(instruction);
    }
    return true;
}

static bool is_declined(Profile *profile, uint32_t pc) {
    if (pc == ENTRY_AT_CALL || jit_settings()->is_eager) return false;
    atomic_bool *place = &profile->is_declined[profile->note_index[pc]];
    if (atomic_load_explicit(place, memory_order_relaxed)) return true;
    if (is_worth_entering(profile->code, pc)) return false;
    atomic_store_explicit(place, true, memory_order_relaxed);
    return true;
}

/* A new worker interprets for about as long as linking would take, since a short job may end before that has paid. */
static bool waits_to_link(Script *script) {
    enum { TURNS_PER_WORD = 3, MAX_WAIT = 2000 };
    const Profile *profile = script->batch == 0 && !script->links ? profile_of(script->function) : NULL;
    uint32_t size = profile ? atomic_load_explicit(&profile->table_size, memory_order_relaxed) : 0;
    if (size == 0 || jit_settings()->is_eager) return false;
    interpret_for(script, MIN(TURNS_PER_WORD * size, MAX_WAIT), false);
    return true;
}

/* Sets the script's countdown if it returns NULL. */
static NativeCode *find_code(Context *cx, Script *script, uint32_t pc, uint32_t least_version) {
    if (waits_to_link(script)) return NULL;
    bool is_eager = jit_settings()->is_eager;
    uint32_t heat = add_heat(script), warm_heat = is_eager ? 0 : WARM_HEAT;
    Profile *profile = heat >= warm_heat ? profile_ensure(cx, script->function) : profile_of(script->function);
    if (heat < warm_heat) {
        bool is_profiled = profile && !is_settled(profile, heat, 0); /* for a caller that may inline it */
        return FAIL(NULL, interpret_for(script, is_profiled ? 4 : MIN(2u * script->batch + 1, MAX_BATCH), is_profiled));
    }
    if (!profile) return FAIL(NULL, script_stay_cold(script));
    bool is_ripe = is_settled(profile, heat, warm_heat);
    if (is_declined(profile, pc))
        return FAIL(NULL, interpret_for(script, script->links || !is_ripe ? 1 : MAX_BATCH, !is_ripe));

    bool is_wanted =
        is_ripe && (pc == ENTRY_AT_CALL || is_eager || (script->turns += MAX(script->batch, 1)) >= LOOP_TURNS);
    profile_lock(profile);
    Entry *entry = is_wanted ? profile_entry(profile, pc) : profile_find_entry(profile, pc);
    NativeCode *code = entry ? choose_version(entry, least_version) : NULL;
    bool is_hopeless = entry ? entry->is_refused || entry->version_count == MAX_VERSIONS : is_wanted;
    bool compiles = !code && is_wanted && !is_hopeless && !entry->is_compiling && can_afford(cx, entry);
    uint32_t version = entry ? entry->version_count : 0;
    if (compiles) entry->is_compiling = true;
    profile_unlock(profile);
    if (compiles) code = add_version(cx, profile, entry, version);
    if (code) return code;
    if (is_hopeless || is_wanted)
        interpret_for(script, is_hopeless ? RETRY_COUNTDOWN : MAX_BATCH, false);
    else
        interpret_for(script, is_ripe && !script->links ? MAX_BATCH : 1, !is_ripe);
    return NULL;
}

static bool has_stack(const Context *cx) { return (uintptr_t)__builtin_frame_address(0) > cx->native_stack_limit; }

static LinkTable *find_links(Context *cx, Script *script, uint32_t pc) {
    if (script->debug || script->realm->is_observed || !has_stack(cx))
        return FAIL(NULL, interpret_for(script, MAX_BATCH, false));
    LinkTable *links = links_find(script, pc);
    if (!links || links->is_retired) {
        NativeCode *code;
        TRY_OR(NULL, code, find_code(cx, script, pc, links ? links->code->version + 1u : 0));
        if (!(links = links_new(cx, script, code))) return FAIL(NULL, interpret_for(script, RETRY_COUNTDOWN, false));
    }
    links_activate(cx, links);
    return links;
}

/* ---- Exits ---- */

static COLD void trace_exit(const LinkTable *links, const Site *site, const Profile *blamed) {
    static const char *const reasons[] = {[EXIT_UNREACHED] = "it reached code that had never run",
                                          [EXIT_CHECK] = "a check failed",
                                          [EXIT_OVERFLOW] = "a number was no int32",
                                          [EXIT_LINK] = "it met another shape or function",
                                          [EXIT_DECLINED] = "script had to run"};
    char name[128], place[128] = "?";
    describe_function(name, sizeof name, links->script->function, links->code->entry->pc);
    uint32_t pc = 0, line = 0;
    if (blamed) {
        while (pc + 1 < blamed->code->length && blamed->note_index[pc] != site->blame.note) pc++;
        describe_function(place, sizeof place, blamed->function, ENTRY_AT_CALL);
        line = unit_locate(blamed->function->unit, code_position_at(blamed->code, pc).offset).line + 1;
    }
    fprintf(stderr, "jit: exit from %s, version %u, since %s: %s in %s, on line %u\n", name, links->code->version + 1u,
            reasons[site->reason], blamed ? opcode_name(blamed->code->bytecode[pc]) : "?", place, line);
}

static void blame(const LinkTable *links, const Site *site) {
    Profile *profile = profile_find(site->blame.profile_id);
    bool is_there = profile && site->blame.note < profile->note_count;
    if (jit_settings()->traces && (links->exits == 1 || links->exits == links->code->exit_limit))
        trace_exit(links, site, is_there ? profile : NULL);
    if (is_there) {
        profile_lock(profile);
        Note *note = &profile->notes[site->blame.note];
        if (note->revision == site->blame.revision) note->flags |= NOTE_SUSPECT;
        profile_unlock(profile);
    }
    if (profile) unit_release(profile->function->unit);
}

void tiers_note_thrashing(LinkTable *links) {
    NativeCode *code = links->code;
    if (links->exits == 0) atomic_fetch_add_explicit(&code->leavers, 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&code->exits, code->exit_limit, memory_order_relaxed);
    links->exits = MAX(links->exits, code->exit_limit - 1);
}

void tiers_note_exit(Context *cx, LinkTable *links, const Site *site, const Frame *outermost) {
    enum { LAST_VERSION_PATIENCE = 64 }; /* it has no successor, and is still likely to beat the interpreter */
    NativeCode *code = links->code;
    for (const Frame *frame = cx->frame; frame != outermost->caller; frame = frame->caller)
        if (frame->script) interpret_for(frame->script, 1, true);
    if (links->exits++ == 0) atomic_fetch_add_explicit(&code->leavers, 1, memory_order_relaxed);
    if (atomic_load_explicit(&code->exits, memory_order_relaxed) < code->exit_limit)
        atomic_fetch_add_explicit(&code->exits, 1, memory_order_relaxed);
    blame(links, site);
    bool is_last = code->version + 1 == MAX_VERSIONS;
    bool has_failed = is_last ? links->exits >= code->exit_limit * LAST_VERSION_PATIENCE
                              : links->exits >= code->exit_limit || is_superseded(code);
    if (!has_failed || links->is_retired) return;
    links->is_retired = true;
    links->entry = native_thunks.idle;
    restart_profiling(code->profile);
}

/* Leaving native code costs as much as interpreting some hundreds of instructions. So each function goes on in the
 * interpreter for about that long, and for longer if it goes on throwing (script_note_throw()). */
void tiers_note_throw(Context *cx, const Frame *outermost) {
    enum { EXIT_COST = 1024 /* in units of bytecode */, MAX_TURNS = 16 };
    if (jit_settings()->is_eager) return;
    for (const Frame *frame = cx->frame; frame != outermost->caller; frame = frame->caller) {
        uint32_t turns = frame->script ? MIN(EXIT_COST / frame->script->code->length, MAX_TURNS) : 0;
        if (turns > 1) interpret_for(frame->script, turns, false);
    }
}

/* ---- The hooks ---- */

static Value run(Context *cx, Frame *frame, LinkTable *links) {
    Script *script = links->script;
    script->countdown = 0;
    script->dispatch_offset = 0;
    cx->may_have_native_frames = true;
    return native_thunks.enter(cx, frame, links, links->code->piece.start);
}

static NOINLINE LinkTable *find_links_for_call(Context *cx, Script *script) {
    const FunctionCode *function = script->function;
    if (!function->is_async && !function->is_generator) {
        script->turns = 0;
        return find_links(cx, script, ENTRY_AT_CALL);
    }
    script->countdown = 1; /* it is asked about again once it has its coroutine */
    return NULL;
}

static Value call_hook(Context *cx, Frame *staged, Script *script) {
    LinkTable *links = script->links;
    if (UNLIKELY(!links || links->entry == native_thunks.idle || !has_stack(cx))) {
        CHECK(script_prepare(cx, script));
        links = find_links_for_call(cx, script);
        if (!links) return cx->unwind == UNWIND_NONE ? VALUE_LAZY : VALUE_EXCEPTION;
    }
    Value result = run(cx, staged, links);
    return FAILED(result) && cx->frame >= staged ? VALUE_HOLE : result;
}

static Value resume_hook(Context *cx, Frame *frame) {
    Script *script = frame->script;
    bool starts_top_level = frame_pc(frame) == 0 && script->kind >= FUNCTION_SCRIPT && !jit_settings()->is_eager;
    bool lacks_coroutine =
        (script->function->is_async || script->function->is_generator) && !(frame->flags & FRAME_COROUTINE);
    if (starts_top_level || lacks_coroutine || (frame->flags & FRAME_DEBUGGEE) ||
        safepoint_is_pending(&cx->safepoint)) {
        script->countdown = 1;
        return VALUE_HOLE;
    }
    LinkTable *links = find_links(cx, script, frame_pc(frame));
    if (!links) return VALUE_HOLE;
    script->countdown = 0;
    if (!frame_fits(cx, (Value *)((char *)frame + links->code->extent)) ||
        frame_extra_count(frame) > native_extra_room(links->code->profile))
        return VALUE_HOLE;
    Value result = run(cx, frame, links);
    if (FAILED(result)) return VALUE_HOLE;
    cx->frame = frame;
    return result;
}

static const NativeHooks hooks = {
    .call = call_hook,
    .resume = resume_hook,
    .observe = observe_instruction,
    .flush = links_flush,
    .trace = native_trace,
    .withdraw = native_withdraw_all,
    .activate = links_activate,
    .describe_way = links_describe_way,
};

void jit_attach(Context *cx) { cx->native = jit_settings()->is_off ? NULL : &hooks; }
