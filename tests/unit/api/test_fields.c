/* cell_visit_fields(), checked against what the collector traces, on a heap that has every kind of cell. */
#include "fixture.h"

#include "vm/heap/fields.h"

/* CHECK_LAYOUT defines these, so this does not link if a kind's struct has gone unchecked. */
#define DECLARE_SIZE(name, Struct, ...) size_t checked_size_of_##Struct(void);
INTERNAL_KINDS(DECLARE_SIZE)
OBJECT_KINDS(DECLARE_SIZE)
#define SIZE_OF_KIND(name, Struct, ...) [KIND_##name] = checked_size_of_##Struct,
static size_t (*const struct_sizes[KIND_COUNT])(void) = {INTERNAL_KINDS(SIZE_OF_KIND) OBJECT_KINDS(SIZE_OF_KIND)};

static const char one_of_each[] =
    "var key = {}, long = 'x'.repeat(999), registry = new FinalizationRegistry(() => {});"
    "registry.register(key, {}, key);"
    "function* walk(o) { for (const k in o) { using held = { [Symbol.dispose]() {} }; yield k; } }"
    "var walker = walk({ a: 1 }); walker.next();"
    "(async () => { for await (const x of [key.pending = new Promise(() => {})]); })();"
    "var g = newRealm(), dbg = new Debugger(), debuggee = dbg.addDebuggee(g), mirrors = [dbg.memory, debuggee];"
    "dbg.onDebuggerStatement = (f) => { mirrors.push(f, f.arguments, f.environment, f.script, f.script.source);"
    "  f.script.setBreakpoint(f.offset, {}); };"
    "g.eval('(function (a) { debugger; })(1)');"
    "var all = [Symbol('s'), 2n ** 99n, long + long, long.slice(1), { get a() {} }, walk.bind(1, 2), new Proxy({}, {}),"
    "  Array.from({ length: 99 }, Object), Object.fromEntries(Array.from({ length: 300 }, (_, i) => ['k' + i, {}])),"
    "  new Uint8Array(8), new DataView(new SharedArrayBuffer(8)), ...[true, 1, 's', 1n, Symbol()].map(Object),"
    "  (function (a) { return arguments; })({}), (function () { 'use strict'; return arguments; })({}), new Error(),"
    "  (async function* () {})(), new Date(), /a/, 'a'.matchAll(/a/g), 'a'[Symbol.iterator](), JSON.rawJSON('1'),"
    "  [].keys(), new Map([[key, {}]]).keys(), new Set([key]).keys(), new WeakMap([[key, {}]]), new WeakSet([key]),"
    "  new WeakRef(key), [1].values().map(Object), Iterator.from({ next() {} }), new DisposableStack(),"
    "  new AsyncDisposableStack()]; 0";

typedef struct Survey {
    CellVisitor cells;
    FieldVisitor fields;
    EdgeVisitor edges;
    Context *cx;
    VEC(CellField) found;
    VEC(Cell *) traced;
    bool has_kind[KIND_COUNT];
    size_t count_by_field_kind[FIELD_INTERIOR + 1];
} Survey;

static void note_field(FieldVisitor *visitor, CellField field) {
    Survey *survey = CONTAINER_OF(visitor, Survey, fields);
    if (field.kind == FIELD_INTERIOR)
        assert_in_range(*field.address, (uintptr_t)field.target, (uintptr_t)field.target + gc_cell_size(field.target));
    else
        assert_ptr_equal(word_as_cell(*field.address), field.target);
    assert_true(gc_owns(&survey->cx->heap, field.target));
    for (size_t i = 0; i < survey->found.count; i++)
        assert_ptr_not_equal(survey->found.items[i].address, field.address);
    assert_true(VEC_PUSH(&survey->found, field));
    survey->count_by_field_kind[field.kind]++;
}

static void note_edge(EdgeVisitor *visitor, Cell *target, UNUSED EdgeKind kind) {
    assert_true(VEC_PUSH(&CONTAINER_OF(visitor, Survey, edges)->traced, target));
}

static bool has_field_to(const Survey *survey, const Cell *target) {
    for (size_t i = 0; i < survey->found.count; i++)
        if (survey->found.items[i].target == target) return true;
    return false;
}

static bool has_edge_to(const Survey *survey, const Cell *target) {
    for (size_t i = 0; i < survey->traced.count; i++)
        if (survey->traced.items[i] == target) return true;
    return false;
}

static void compare_cell(CellVisitor *visitor, Cell *cell) {
    Survey *survey = CONTAINER_OF(visitor, Survey, cells);
    survey->has_kind[cell->kind] = true;
    if (struct_sizes[cell->kind]) assert_true(gc_cell_size(cell) >= struct_sizes[cell->kind]());
    survey->found.count = survey->traced.count = 0;
    cell_visit_fields(survey->cx, cell, &survey->fields);
    gc_visit_edges(&survey->cx->heap, cell, &survey->edges);
    /* A list of frames has ephemerons whose keys are in the frames. */
    for (size_t i = 0; cell->kind != KIND_DEBUG_LIST && i < survey->traced.count; i++) {
        if (!has_field_to(survey, survey->traced.items[i]))
            fail_msg("no field of a %s holds its %s", kind_name(cell->kind), kind_name(survey->traced.items[i]->kind));
    }
    for (size_t i = 0; i < survey->found.count; i++) {
        CellField field = survey->found.items[i];
        if (field.kind == FIELD_STRONG && !has_edge_to(survey, field.target))
            fail_msg("a %s does not keep its %s", kind_name(cell->kind), kind_name(field.target->kind));
    }
}

static mf_value new_realm(mf_context *cx, UNUSED const mf_call *call) { return mf_realm_new(cx, NULL); }
static mf_value grant(mf_context *cx, UNUSED void *data) { return mf_boolean(mf_grant_debugger(cx)); }

static void test_fields_hold_what_the_collector_traces(UNUSED void **state) {
    mf_worker *worker = mf_worker_new(runtime, NULL);
    define_function(worker, "newRealm", new_realm, NULL);
    EXPECT_RESULT(mf_worker_run(worker, grant, NULL), MF_OK, "true");
    EXPECT_EVAL(worker, one_of_each, "0");
    collect_exactly(worker);

    Survey survey = {{compare_cell}, {note_field}, {note_edge}, .cx = &worker->worker.cx};
    gc_finish_sweeping(&survey.cx->heap);
    gc_visit_cells(&survey.cx->heap, &survey.cells);
    for (CellKind kind = 0; kind < KIND_COUNT; kind++) {
        bool needs_a_host = kind == KIND_HOST_EXOTIC || kind == KIND_JOB_QUEUE || kind == KIND_WRAPPER ||
                            kind == KIND_INSTANCE || kind == KIND_MODULE || kind == KIND_MODULE_NAMESPACE ||
                            kind == KIND_IMPORT_BINDING || kind == KIND_LINK_TABLE;
        if (!survey.has_kind[kind] && !needs_a_host) fail_msg("the heap has no %s", kind_name(kind));
    }
    for (FieldKind kind = 0; kind <= FIELD_INTERIOR; kind++) assert_true(survey.count_by_field_kind[kind] > 0);
    VEC_FREE(&survey.found);
    VEC_FREE(&survey.traced);
    mf_worker_free(worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {API_TEST(test_fields_hold_what_the_collector_traces)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
