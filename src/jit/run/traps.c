#include "jit/run/traps.h"

#include "gc/alloc.h"
#include "jit/operands.h"
#include "jit/run/frames.h"
#include "jit/run/links.h"
#include "jit/run/visits.h"
#include "jit/settings.h"
#include "jit/tiers.h"
#include "vm/exec/call.h"
#include "vm/exec/error.h"

static const Site *current_site(const LinkTable *links, const char *machine) {
    return &links->code->sites.items[*(const uint32_t *)(machine + MACHINE_SITE)];
}

/* ---- Leaving ---- */

static void deliver(Frame *frame, Delivery delivery, Value result) {
    if (FAILED(result)) return;
    if (!(delivery.flags & FRAME_DISCARD)) frame->registers[delivery.result_register] = result;
    if (frame->script) frame->pc += delivery.length;
}

static Value finish_frames(Context *cx) {
    cx->frame->flags |= FRAME_RETURNED;
    return interpret(cx);
}

/* The interpreter cannot return into an array method, so each one that was under way is finished here, newest first. */
static bool leave(const Stop *stop) {
    Context *cx = stop->cx;
    for (Frame *frame = cx->frame; frame != stop->frame; frame = frame->caller) {
        if (frame->script) continue;
        if (frame != cx->frame) deliver(frame, (Delivery){.result_register = VISIT_ANSWER}, finish_frames(cx));
        Value result = cx->unwind == UNWIND_NONE ? visit_finish(cx, frame) : VALUE_EXCEPTION;
        cx->frame = frame->caller;
        deliver(cx->frame, (Delivery){frame->result_register, frame->flags, frame->caller_length}, result);
    }
    cx->frame->flags |= FRAME_RETURNED;
    return false;
}

static bool is_about_to_throw(const Frame *frame) {
    return frame->script && (*frame->pc == OP_THROW || *frame->pc == OP_RETHROW);
}

/* What a helper has thrown, the interpreter will throw again, with the whole stack. */
static bool exit_before_instruction(const Stop *stop, ExitReason reason) {
    Context *cx = stop->cx;
    Value ignored;
    if (cx->unwind == UNWIND_THROW && !error_catch(cx, &ignored)) reason = EXIT_PLANNED;
    stop_rebuild(stop);
    if (reason != EXIT_PLANNED && cx->unwind == UNWIND_NONE) tiers_note_exit(cx, stop->links, stop->site, stop->frame);
    if (reason == EXIT_PLANNED && is_about_to_throw(cx->frame)) tiers_note_throw(cx, stop->frame);
    if (stop->links->fuse == 0 || stop->links->fuse > INT32_MAX) stop->links->fuse = jit_settings()->exit_period;
    return leave(stop);
}

/* ---- After a call ---- */

static void complete_step(Frame *frame, Value jumps) {
    if (FAILED(jumps)) return;
    const uint16_t *instruction = frame->script->code->bytecode + frame_pc(frame);
    frame->pc += value_as_bool(jumps) ? instruction_jump(instruction, 0) : (int32_t)instruction_length(instruction);
}

static bool after_call(const Stop *stop) {
    Context *cx = stop->cx;
    Frame *newest = stop_newest_frame(stop);
    uint64_t *place = saved_register(stop->saved, GPR_RESULT);
    Value result = {*place};
    bool is_unfinished = FAILED(result) && stop->site->kind == SITE_CALL && cx->frame > newest;
    if (is_unfinished) result = interpret(cx);
    cx->frame = newest;
    if (stop->frame->native && !FAILED(result)) {
        *place = result.bits;
        return true;
    }
    if (stop->frame->native) stop_rebuild(stop);
    if (cx->unwind == UNWIND_THROW) tiers_note_throw(cx, stop->frame);
    if (stop->site->kind == SITE_STEP)
        complete_step(newest, result);
    else
        deliver(newest, stop->site->delivery, result);
    return leave(stop);
}

/* ---- Traps that may resume ---- */

static bool serve_poll(const Stop *stop) {
    Context *cx = stop->cx;
    if (jit_settings()->flushes_at_poll) links_flush(cx);
    bool goes_on = context_poll(cx) && !(atomic_load(&cx->safepoint.pending) & INTERRUPT_DEBUGGER);
    if (goes_on) return true;
    stop_rebuild(stop);
    return leave(stop);
}

static bool serve_guard(const Stop *stop) {
    const Site *site = stop->site;
    const LinkGuard *guard = &stop->links->code->guards.items[site->guard];
    RelinkResult result =
        relink(stop->cx, stop->links, guard, stop_value(stop, site->operands[0]), stop_value(stop, site->operands[1]));
    if (result == RELINK_THRASHING) tiers_note_thrashing(stop->links);
    return result == RELINK_DONE ||
           exit_before_instruction(stop, result == RELINK_INTERRUPTED ? EXIT_PLANNED : EXIT_LINK);
}

static bool serve_help(const Stop *stop) {
    const Site *site = stop->site;
    Value result = site->helper(stop->cx, stop_value(stop, site->operands[0]), stop_value(stop, site->operands[1]),
                                VALUE_UNDEFINED);
    if (FAILED(result) || value_is_hole(result)) return exit_before_instruction(stop, site->reason);
    if (site->result != NO_REGISTER) *saved_register(stop->saved, site->result) = result.bits;
    return true;
}

static bool serve_allocation(const Stop *stop) {
    const Site *site = stop->site;
    Cell *cell = gc_alloc_from_holes(&stop->cx->heap, (uint8_t)site->size, site->size >> 8);
    if (!cell) {
        stop_publish(stop);
        cell = gc_alloc_slow(&stop->cx->heap, (uint8_t)site->size, site->size >> 8);
    }
    *saved_register(stop->saved, site->result) = (uintptr_t)cell;
    return true;
}

bool native_trap(uint64_t *saved, char *machine) {
    LinkTable *links = (LinkTable *)*saved_register(saved, PINNED_LINKS);
    const Site *site = current_site(links, machine);
    Stop stop = {(Context *)*saved_register(saved, PINNED_CONTEXT),
                 (Frame *)*saved_register(saved, PINNED_FRAME),
                 links,
                 site,
                 machine,
                 saved};
    if (site->kind >= SITE_CALL) return after_call(&stop);
    if (site->kind == SITE_ALLOCATE) return serve_allocation(&stop);
    stop_publish(&stop);
    switch (site->kind) {
    case SITE_GUARD: return serve_guard(&stop);
    case SITE_POLL: return serve_poll(&stop);
    case SITE_HELP: return serve_help(&stop);
    default: return exit_before_instruction(&stop, site->reason);
    }
}

/* ---- For the collector and the debugger ---- */

/* Only the newest run of native code can be between a guard and the use of its details: any other is at a call. */
void native_trace(Marker *marker) {
    Context *cx = heap_context(marker_heap(marker));
    links_flush(cx);
    Frame *frame = cx->may_have_native_frames ? cx->frame : NULL;
    while (frame && !(frame->native & NATIVE_OUTERMOST)) frame = frame->caller;
    const LinkTable *links = frame ? stop_of_frame(cx, frame).links : NULL;
    for (uint32_t i = links ? links->guard_count : 0; links && i < links->cell.count; i++)
        gc_mark_address(marker, links->words[i]);
}

void native_withdraw_all(Context *cx) {
    links_flush(cx);
    for (Frame *frame = cx->may_have_native_frames ? cx->frame : NULL; frame; frame = frame->caller) {
        if (!(frame->native & NATIVE_OUTERMOST)) continue;
        Stop stop = stop_of_frame(cx, frame);
        stop.site = current_site(stop.links, stop.machine);
        ASSERT(stop.site->kind >= SITE_CALL);
        stop_rebuild(&stop);
    }
    cx->may_have_native_frames = false;
}
