/* scripts.c: leaves out of the image what a fork does not need of its scripts, which is a third of a large library.
 *
 *  - A function that has never run gets a stand-in for its Script (vm/object/function.h), if its environment leads to
 *    the script of the function around it, where the real one can be made when it is needed.
 *  - A script that can never run again, such as a module's top level or a wrapper that was called at once, loses its
 *    constants and caches. That is done to the worker itself, to which it makes no difference. */
#include "vm/template/internal.h"

#include "vm/module/module.h"
#include "vm/object/function.h"

static Script *child_of(const Script *script, uint32_t index) {
    return (Script *)value_as_object(script->data->values[index]);
}

static uint32_t child_count_of(const Script *script) { return script->data ? script->function->child_count : 0; }

static bool can_find_again(const Function *function, const Member *script) {
    const Script *outer = function->env ? function->env->script : NULL;
    return outer && script->child_index < child_count_of(outer) &&
           child_of(outer, script->child_index) == function->script;
}

typedef struct Survey {
    EdgeVisitor visitor;
    const Capture *capture;
    const Cell *owner; /* NULL for the roots */
} Survey;

/* Any holder that is not known to be harmless might run it. */
static void note_holder(EdgeVisitor *visitor, Cell *target, UNUSED EdgeKind kind) {
    if (target->kind != KIND_SCRIPT || cell_is_static(target)) return;
    const Survey *survey = CONTAINER_OF(visitor, Survey, visitor);
    const Cell *owner = survey->owner;
    Member *script = capture_find(survey->capture, target);
    bool is_parent = owner && owner->kind == KIND_SCRIPT_DATA, is_function = owner && owner->kind == KIND_FUNCTION;
    bool only_describes =
        owner && (owner->kind == KIND_ENV || owner->kind == KIND_SOURCE || owner->kind == KIND_LINK_TABLE ||
                  (owner->kind == KIND_MODULE && ((Module *)owner)->status == MODULE_EVALUATED));
    script->may_run |= !is_parent && !only_describes;
    script->needs_identity |= !is_parent && !(is_function && can_find_again((Function *)owner, script));
}

/* In a fork, another closure of the same function may have made the real script, which this one will come to share. */
static void note_stand_in(const Capture *capture, const Function *function) {
    const Script *real = child_of(function->env->script, function->script->cell.count);
    if (real) capture_find(capture, real)->may_run = true;
}

static bool survey_holders(const Capture *capture) {
    Context *cx = capture->cx;
    Member *first = capture->members.items, *end = first + capture->members.count;
    for (const Member *member = first; member < end; member++) {
        CHECK_OR(false, template_pause(cx));
        const Script *script = member->cell->kind == KIND_SCRIPT ? (Script *)member->cell : NULL;
        for (uint32_t i = 0; script && i < child_count_of(script); i++) {
            if (child_of(script, i)) capture_find(capture, child_of(script, i))->child_index = i;
        }
    }
    Survey survey = {{note_holder}, capture, NULL};
    gc_visit_roots(&cx->heap, &survey.visitor);
    for (const Member *member = first; member < end; member++) {
        CHECK_OR(false, template_pause(cx));
        const Function *function = member->cell->kind == KIND_FUNCTION ? (Function *)member->cell : NULL;
        if (function && function_has_stand_in(function)) note_stand_in(capture, function);
        survey.owner = member->cell;
        gc_visit_edges(&cx->heap, member->cell, &survey.visitor);
    }
    return true;
}

/* A script that may run may make closures of its children. */
static bool spread_may_run(const Capture *capture) {
    VEC(const Script *) waiting = {0};
    bool has_room = true, goes_on = true;
    for (size_t i = 0; i < capture->members.count && has_room; i++) {
        const Member *member = &capture->members.items[i];
        if (member->may_run) has_room = VEC_PUSH(&waiting, (Script *)member->cell);
    }
    while (waiting.count > 0 && has_room && (goes_on = template_pause(capture->cx))) {
        const Script *script = waiting.items[--waiting.count];
        for (uint32_t i = 0; i < child_count_of(script) && has_room; i++) {
            Member *child = child_of(script, i) ? capture_find(capture, child_of(script, i)) : NULL;
            if (!child || child->may_run) continue;
            child->may_run = true;
            has_room = VEC_PUSH(&waiting, (Script *)child->cell);
        }
    }
    VEC_FREE(&waiting);
    return has_room ? goes_on : FAIL(false, throw_out_of_memory(capture->cx));
}

bool capture_trim_scripts(Capture *capture) {
    if (!survey_holders(capture) || !spread_may_run(capture)) return false;
    for (size_t i = 0; i < capture->members.count; i++) {
        const Member *member = &capture->members.items[i];
        Script *script = member->cell->kind == KIND_SCRIPT ? (Script *)member->cell : NULL;
        if (!script || !script->data || member->may_run) continue;
        script->data->cell.count = script->function->child_count;
        script->data->cache_count = 0;
        script->links = NULL;
        script->caches = (PropertyCache *)(script->data->values + script->data->cell.count);
    }
    return true;
}

size_t capture_used_size(const Cell *cell) {
    if (cell->kind != KIND_SCRIPT_DATA) return gc_cell_size(cell);
    const ScriptData *data = (const ScriptData *)cell;
    return sizeof *data + cell->count * sizeof(Value) + data->cache_count * sizeof(PropertyCache);
}

void capture_make_stand_in(Script *copy, const Member *member) {
    /* So that what looks at any function's script in passing finds one that is neither observed nor to be shown. */
    static Realm no_realm = {.cell = {.kind = KIND_REALM, .gc_state = GC_STATE_STATIC}};
    static Source no_source = {.cell = {.kind = KIND_SOURCE, .gc_state = GC_STATE_STATIC}, .is_hidden = true};
    copy->cell.count = member->child_index;
    copy->realm = &no_realm;
    copy->source = &no_source;
}
