/* The parser and the compiler, through compile.h: errors, limits, laziness and the tables of the code. */
#include "../unit.h"

#include "base/fault.h"
#include "base/memory.h"
#include "bytecode/compile.h"

#include <pthread.h>
#include <string.h>

static bool refuse(Safepoint *safepoint UNUSED) { return false; }

static Safepoint new_safepoint(void) {
    return (Safepoint){.stack_limit = (uintptr_t)__builtin_frame_address(0) - 512 * KIB, .serve = refuse};
}

static bool compile_every_function(Unit *unit, CompileError *error) {
    Safepoint safepoint = new_safepoint();
    for (uint32_t i = unit->function_count; i-- > 0;)
        if (!function_code_compile(&unit->functions[i], &safepoint, error)) return false;
    return true;
}

static Unit *compile_root(const char *text, UnitKind kind, CompileError *error) {
    Safepoint safepoint = new_safepoint();
    return unit_compile(chars_from_ascii(text), &(CompileOptions){.kind = kind}, &safepoint, error);
}

static Unit *compile_all(const char *text, UnitKind kind) {
    CompileError error;
    Unit *unit = compile_root(text, kind, &error);
    if (!unit || !compile_every_function(unit, &error)) fail_msg("failure %d: %s", error.failure, error.message);
    return unit;
}

static unsigned count_opcode(const FunctionCode *function, Opcode opcode) {
    const Code *code = function->code;
    unsigned count = 0;
    for (uint32_t pc = 0; pc < code->length; pc += instruction_length(code->bytecode + pc))
        count += code->bytecode[pc] == opcode;
    return count;
}

/* `head`, `count` times `open`, `middle`, then `count` times `close`. */
static char *nest(const char *head, const char *open, const char *middle, const char *close, size_t count) {
    char *text = mem_alloc(strlen(head) + strlen(middle) + count * (strlen(open) + strlen(close)) + 1);
    char *next = stpcpy(text, head);
    for (size_t i = 0; i < count; i++) next = stpcpy(next, open);
    next = stpcpy(next, middle);
    for (size_t i = 0; i < count; i++) next = stpcpy(next, close);
    return text;
}

static const char varied_module[] =
    "import d, {a as b} from 'm' with {type: 'json'}; export * from 'n'; export {b};\n"
    "export default class extends d { #p = () => this; static { var v; } [b] = 1; get #q() { return super.q; } }\n"
    "export async function* f({x, y: [z = x, ...w]}) { await using r = z; for await (const v of w) yield* `\\n${v}`; "
    "}\n"
    "try { switch (b?.(/a/g, 1n)) { case 1: let t = (u = () => t) => eval('u'); } } finally { d`x`; }";

static void syntax_errors_name_their_place(void **state UNUSED) {
    static const struct {
        const char *text, *message;
        uint32_t start, end;
    } cases[] = {
        {"f(1))", "Unexpected token ')'", 4, 5},
        {"let x; { var x; }", "Identifier 'x' has already been declared", 13, 14},
        {"function f() {", "Unexpected end of input", 14, 14},
        {"a = 'b\n'", "Invalid or unexpected token", 4, 6},
        {"x = {a = 1}.a", "Invalid shorthand property initializer", 7, 8},
        {"() => { a.#b }", "Private field '#b' must be declared in an enclosing class", 10, 12},
        {"function f(a, a) { 'use strict' }", "Duplicate parameter name not allowed in this context", 14, 15},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CompileError error;
        assert_null(compile_root(cases[i].text, UNIT_SCRIPT, &error));
        assert_int_equal(error.failure, COMPILE_SYNTAX_ERROR);
        assert_string_equal(error.message, cases[i].message);
        assert_int_equal(error.start, cases[i].start);
        assert_int_equal(error.end, cases[i].end);
    }
}

static void function_text_cannot_close_its_parameters_early(void **state UNUSED) {
    Safepoint safepoint = new_safepoint();
    CompileError error;
    CompileOptions options = {.kind = UNIT_FUNCTION, .parameters_end = 14};
    Unit *unit = unit_compile(chars_from_ascii("function f(a,b) {}"), &options, &safepoint, &error);
    assert_int_equal(unit->root->length, 2);
    unit_release(unit);
    assert_null(unit_compile(chars_from_ascii("function f(/* ) { */) {}"), &options, &safepoint, &error));
    assert_string_equal(error.message, "Arg string terminates parameters early");
}

static void only_captured_variables_leave_registers(void **state UNUSED) {
    Unit *unit = compile_all("function f(a, b) { let c, d; return () => () => b + d; }", UNIT_SCRIPT);
    const Scope *scope = &unit->root->children[0]->code->scopes[0];
    assert_int_equal(scope->binding_count, 4);
    for (uint32_t i = 0; i < 4; i++) assert_int_equal(scope->bindings[i].in_env, i % 2);
    unit_release(unit);
}

static void a_closure_checks_only_what_may_be_uninitialised(void **state UNUSED) {
    Unit *unit = compile_all("{ () => x; let x = 1; () => x; function hoisted() { x } }", UNIT_SCRIPT);
    assert_int_equal(count_opcode(unit->root->children[0], OP_GET_ENV_CHECKED), 1);
    assert_int_equal(count_opcode(unit->root->children[1], OP_GET_ENV_CHECKED), 0);
    assert_int_equal(count_opcode(unit->root->children[2], OP_GET_ENV_CHECKED), 1);
    unit_release(unit);
}

static void an_operand_is_copied_only_if_it_is_assigned_before_its_use(void **state UNUSED) {
    Unit *unit = compile_all("(a, i) => a[i] + i++; (a) => a + (a = 1); (a) => { a[a++]++ }", UNIT_SCRIPT);
    assert_int_equal(count_opcode(unit->root->children[0], OP_MOVE), 0);
    assert_int_equal(count_opcode(unit->root->children[1], OP_MOVE), 1);
    assert_int_equal(count_opcode(unit->root->children[2], OP_MOVE), 1);
    unit_release(unit);
}

static void long_chains_need_no_stack(void **state UNUSED) {
    static const char *const links[] = {"a + ", "a || ", "a, ", "if (a) b; else "};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        char *text = nest("", links[i], "a", "", 100000);
        Unit *unit = compile_all(text, UNIT_SCRIPT);
        const Code *code = unit->root->code;
        assert_in_range(code->register_count, 1, 8);
        assert_int_equal(code_position_at(code, code->length - 1).offset, strlen(text));
        unit_release(unit);
        mem_free(text);
    }
}

static void deep_nesting_is_refused(void **state UNUSED) {
    static const char *const forms[][3] = {
        {"", "(", ")"},
        {"", "[", "]"},
        {"", "{", "}"},
        {"", "new ", ""},
        {"", "a => ", ""},
        {"", "a = ", ""},
        {"", "a ? ", " : a"},
        {"", "a[", "]"},
        {"", "a(", ")"},
        {"", "`${", "}`"},
        {"var ", "[", "]"},
        {"", "function f() {", "}"},
        {"(", "class extends ", " {}"},
        {"function* g() {", "yield ", ""},
        {"", "a ** ", ""},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text = nest(forms[i][0], forms[i][1], "a", forms[i][2], 50000);
        CompileError error;
        assert_null(compile_root(text, UNIT_SCRIPT, &error));
        assert_int_equal(error.failure, COMPILE_TOO_DEEP);
        mem_free(text);
    }
}

/* Reading each level twice would take 2^60 steps. */
static void arrows_nested_in_parameters_finish(void **state UNUSED) {
    char *text = nest("", "(a = ", "1", ") => a", 60);
    Unit *unit = compile_all(text, UNIT_SCRIPT);
    assert_int_equal(unit->function_count, 61);
    unit_release(unit);
    mem_free(text);
}

static void a_failed_poll_stops_the_parser(void **state UNUSED) {
    Safepoint safepoint = new_safepoint();
    safepoint_raise(&safepoint, INTERRUPT_TERMINATE);
    CompileError error;
    assert_null(unit_compile(chars_from_ascii("a"), &(CompileOptions){.kind = UNIT_SCRIPT}, &safepoint, &error));
    assert_int_equal(error.failure, COMPILE_STOPPED);
}

static void any_failed_allocation_is_reported(void **state UNUSED) {
    bool injected = true;
    for (unsigned n = 1; injected; n++) {
        CompileError error;
        fault_arm(FAULT_MALLOC, n);
        Unit *unit = compile_root(varied_module, UNIT_MODULE, &error);
        bool succeeded = unit && compile_every_function(unit, &error);
        injected = fault_disarm(FAULT_MALLOC);
        assert_int_equal(succeeded, !injected);
        if (injected) assert_int_equal(error.failure, COMPILE_NO_MEMORY);
        if (unit) unit_release(unit);
    }
}

static void a_reexported_import_is_indirect(void **state UNUSED) {
    Unit *unit = compile_all(varied_module, UNIT_MODULE);
    const ModuleTables *module = unit->module;
    assert_int_equal(module->request_count, 2);
    assert_int_equal(module->local_export_count, 2);
    assert_int_equal(module->indirect_export_count, 1);
    assert_true(chars_equal(module->indirect_exports[0].import_name->chars, chars_from_ascii("a")));
    assert_int_equal(unit_locate(unit, unit->root->children[module->functions[0].child]->start).line, 2);
    unit_release(unit);
}

static void *compile_in_thread(void *unit) {
    CompileError error;
    return compile_every_function(unit, &error) ? unit : NULL;
}

static void racing_threads_keep_one_code_for_each_function(void **state UNUSED) {
    Unit *alone = compile_all(varied_module, UNIT_MODULE);
    for (unsigned round = 0; round < 20; round++) {
        CompileError error;
        Unit *unit = compile_root(varied_module, UNIT_MODULE, &error);
        pthread_t threads[4];
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, compile_in_thread, unit), 0);
        for (size_t i = 0; i < COUNT_OF(threads); i++) {
            void *result;
            pthread_join(threads[i], &result);
            assert_non_null(result);
        }
        assert_int_equal(unit->size, alone->size);
        unit_release(unit);
    }
    unit_release(alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syntax_errors_name_their_place),
        cmocka_unit_test(function_text_cannot_close_its_parameters_early),
        cmocka_unit_test(only_captured_variables_leave_registers),
        cmocka_unit_test(a_closure_checks_only_what_may_be_uninitialised),
        cmocka_unit_test(an_operand_is_copied_only_if_it_is_assigned_before_its_use),
        cmocka_unit_test(long_chains_need_no_stack),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(arrows_nested_in_parameters_finish),
        cmocka_unit_test(a_failed_poll_stops_the_parser),
        cmocka_unit_test(any_failed_allocation_is_reported),
        cmocka_unit_test(a_reexported_import_is_indirect),
        cmocka_unit_test(racing_threads_keep_one_code_for_each_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
