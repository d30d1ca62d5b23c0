/* compile.c: runs the parser and the compiler in a session, and publishes what they make. */
#include "bytecode/compile.h"

#include "base/memory.h"
#include "bytecode/compiler.h"
#include "bytecode/unit.h"

/* Everything that a run needs. It lives in the caller of run(), so that longjmp leaves it determinate. */
typedef struct Job {
    Session session;
    Unit *unit;
    const CompileOptions *options;
    FunctionCode *function;
} Job;

static NOINLINE bool run(Job *job, void (*work)(Job *job), Safepoint *safepoint, CompileError *error) {
    session_init(&job->session, safepoint);
    if (setjmp(job->session.escape)) {
        *error = job->session.error;
        session_free(&job->session);
        return false;
    }
    work(job);
    session_free(&job->session);
    return true;
}

/* Threads that compile one function at once make the same code, so the loser's can go. */
static void compile_and_publish(Session *session, FunctionCode *function, Function *tree) {
    Compiler compiler;
    compile_function(&compiler, session, function, tree);
    size_t size;
    Code *code = compiler_pack(&compiler, &size);
    const Code *none = NULL;
    if (atomic_compare_exchange_strong(&function->code, &none, code))
        atomic_fetch_add(&function->unit->size, size);
    else
        mem_free(code);
}

static void compile_root(Job *job) {
    Unit *unit = job->unit;
    ParsedUnit parsed = parse_unit(&job->session, unit->source, job->options);
    unit_add_functions(unit, &job->session, &parsed);
    compile_and_publish(&job->session, unit->root, parsed.root);
    if (job->options->kind == UNIT_MODULE) unit_add_module_tables(unit, &job->session, &parsed);
    atomic_fetch_add(&unit->size, unit->arena.total_size);
}

Unit *unit_compile(Chars source, const CompileOptions *options, Safepoint *safepoint, CompileError *error) {
    Unit *unit = unit_new(source);
    if (!unit) {
        *error = (CompileError){.failure = COMPILE_NO_MEMORY};
        return NULL;
    }
    unit->has_dynamic_scope = options->has_dynamic_scope || options->kind == UNIT_DIRECT_EVAL;
    unit->is_function_body = options->kind == UNIT_FUNCTION_BODY;
    unit->parameters_end = options->kind == UNIT_FUNCTION ? options->parameters_end : 0;
    Job job = {.unit = unit, .options = options};
    if (run(&job, compile_root, safepoint, error)) return unit;
    unit_release(unit);
    return NULL;
}

static void compile_inner_function(Job *job) {
    Outline *outline = function_code_outline(job->function, &job->session);
    Function *tree = parse_again(&job->session, job->unit->source, job->unit->module != NULL, outline);
    compile_and_publish(&job->session, job->function, tree);
}

static const Code *published_code(const FunctionCode *function) {
    return atomic_load_explicit(&function->code, memory_order_acquire);
}

const Code *function_code_compile(FunctionCode *function, Safepoint *safepoint, CompileError *error) {
    while (!published_code(function)) {
        /* A function is compiled against its parent's scopes. Only a debugger asks for one whose parent has not run. */
        FunctionCode *outermost = function;
        while (!published_code(outermost->parent)) outermost = outermost->parent;
        Job job = {.unit = function->unit, .function = outermost};
        if (!run(&job, compile_inner_function, safepoint, error)) return NULL;
    }
    return published_code(function);
}
