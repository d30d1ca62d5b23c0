/* compile_function.c: what each kind of function does before and after its statements. */
#include "bytecode/compiler.h"

/* Scripts and sloppy evals */

static void add_declaration(Compiler *c, const Variable *variable, DeclarationKind kind) {
    STACK_PUSH(c->session, &c->declarations, (Declaration){constant_string(c, variable->name), kind});
}

static void declare_externals(Compiler *c, const Block *block) {
    for (const Variable *variable = block->variables; variable; variable = variable->next) {
        if (!variable->is_external) continue;
        if (variable->kind != BINDING_VAR)
            add_declaration(c, variable, variable->kind == BINDING_CONST ? DECLARE_CONST : DECLARE_LET);
        else if (variable->is_annex_b_only)
            add_declaration(c, variable, DECLARE_BLOCK_FUNCTION);
    }
    /* Of several functions with one name, the last counts. */
    for (const Node *node = block->functions; node; node = node->function.next_hoisted)
        node->function.variable->offset = node->start;
    for (const Node *node = block->functions; node; node = node->function.next_hoisted) {
        const Variable *variable = node->function.variable;
        if (variable->is_external && variable->offset == node->start) add_declaration(c, variable, DECLARE_FUNCTION);
    }
    for (const Variable *variable = block->variables; variable; variable = variable->next)
        if (variable->is_external && variable->kind == BINDING_VAR && !variable->is_function &&
            !variable->is_annex_b_only)
            add_declaration(c, variable, DECLARE_VAR);
    if (c->declarations.count) EMIT_BARE(c, DECLARE);
}

/* Parameters */

static ArgumentsMode choose_arguments_mode(const Compiler *c) {
    const Function *function = c->function;
    if (!function->arguments || c->is_strict || !function->has_simple_parameters) return ARGUMENTS_UNMAPPED;
    bool could_observe =
        function->escaping_arguments || function->arguments->is_captured || function->arguments->is_assigned;
    for (const Node *node = function->parameters; node; node = node->next)
        could_observe |= node->name.variable->is_assigned;
    return could_observe && function->parameters ? ARGUMENTS_MAPPED : ARGUMENTS_COPIED;
}

static void create_arguments(Compiler *c, ArgumentsMode mode) {
    const Function *function = c->function;
    uint32_t position = 1;
    for (const Node *node = function->parameters; node && mode == ARGUMENTS_MAPPED; node = node->next, position++) {
        const Variable *variable = node->name.variable;
        STACK_PUSH(c->session, &c->parameter_slots, variable->position == position ? variable->index : UINT16_MAX);
    }
    Reg mark = c->next_register, object = variable_initial_register(c, function->arguments);
    EMIT(c, CREATE_ARGUMENTS, object, mode);
    variable_initialize(c, function->arguments, object);
    c->next_register = mark;
}

static void bind_parameters(Compiler *c) {
    Reg reg = REG_FIRST_PARAMETER, mark = c->next_register;
    for (const Node *node = c->function->parameters; node; node = node->next, reg++) {
        if (node->kind == NODE_IDENTIFIER) {
            const Variable *variable = node->name.variable;
            if (REG_FIRST_PARAMETER + variable->position - 1u == reg) variable_initialize(c, variable, reg);
            continue;
        }
        position_mark(c, node->start, MARK_NONE);
        if (node->kind == NODE_SPREAD) {
            const Node *target = node->operand;
            Reg rest = node_is_pattern(target) ? register_new(c) : variable_initial_register(c, target->name.variable);
            EMIT(c, CREATE_REST, rest);
            compile_binding(c, target, rest, true, NULL);
        } else {
            compile_binding(c, node, reg, true, NULL);
        }
        c->next_register = mark;
    }
}

/* When parameters have their own scope, a var starts with the value of the parameter that it shadows. */
static void copy_parameters_to_vars(Compiler *c) {
    const Function *function = c->function;
    Reg mark = c->next_register;
    for (Variable *variable = function->parameter_block->variables; variable; variable = variable->next)
        variable->name->variable = variable;
    for (const Variable *var = function->body_block->variables; var; var = var->next) {
        const Variable *parameter = var->name->variable;
        if (!parameter || var->kind != BINDING_VAR || var->is_function) continue;
        Reg value = variable_initial_register(c, var);
        place_load(c, place_of_variable(c, parameter), NULL, value);
        variable_initialize(c, var, value);
        c->next_register = mark;
    }
}

/* Constructors and initializers */

/* In a derived constructor, `this` is certain to be bound only after a statement of the body itself that calls super().
 */
static void find_where_this_is_bound(const Function *function) {
    function->this->ready_start = UINT32_MAX;
    for (const Node *node = function->body; node; node = node->next) {
        if (node->kind != NODE_EXPRESSION || node->operand->kind != NODE_SUPER_CALL) continue;
        function->this->ready_start = node->end;
        return;
    }
}

static void compile_default_derived_constructor(Compiler *c) {
    Reg parent = register_new(c), arguments = register_new(c);
    EMIT(c, CREATE_REST, arguments);
    EMIT(c, SUPER_CONSTRUCTOR, parent, REG_CALLEE);
    EMIT(c, CONSTRUCT_SPREAD, REG_THIS, parent, REG_NEW_TARGET, arguments);
    if (c->target->traits.has_fields) EMIT(c, INIT_FIELDS, REG_THIS, REG_CALLEE);
    c->next_register = parent;
}

static void add_brand(Compiler *c) {
    Reg value = register_new(c), brand = compile_value(c, c->function->brand, NO_REG);
    EMIT(c, LOAD_UNDEFINED, value);
    EMIT(c, DEFINE_PRIVATE, REG_THIS, brand, value, cache_new(c, NO_CONSTANT));
    c->next_register = value;
}

/* The whole */

static void compiler_init(Compiler *c, Session *session, const FunctionCode *target, Function *function) {
    Reg first_free = REG_FIRST_PARAMETER + function->parameter_count;
    *c = (Compiler){
        .session = session,
        .target = target,
        .function = function,
        .is_strict = target->is_strict,
        .is_reachable = true,
        .next_register = first_free,
        .register_count = first_free,
        .position = {.offset = target->parameters_start, .step_offset = target->parameters_start},
        .last_breakpoint = UINT32_MAX,
        .sites = TREE_ARRAY(session, ClosureSite, target->child_count),
        .scope = NO_SCOPE,
        .completion = NO_REG,
        .disposer = NO_REG,
        .chain_exit = NO_LABEL,
    };
    if (first_free > UINT16_MAX) compiler_fail_too_large(c, "Too many parameters in one function");
    if (target->kind == FUNCTION_SCRIPT || target->kind == FUNCTION_EVAL) c->completion = register_new(c);
    c->variable_top = c->next_register;
}

void compile_function(Compiler *c, Session *session, const FunctionCode *target, Function *function) {
    compiler_init(c, session, target, function);
    ArgumentsMode arguments_mode = choose_arguments_mode(c);
    if (arguments_mode == ARGUMENTS_MAPPED)
        for (const Node *node = function->parameters; node; node = node->next) node->name.variable->is_captured = true;
    if (target->kind == FUNCTION_DERIVED_CONSTRUCTOR && function->this) find_where_this_is_bound(function);

    if (c->completion != NO_REG) declare_externals(c, function->body_block);
    if (target->is_async && !target->is_generator) EMIT_BARE(c, START_ASYNC);
    if (function->this && !target->is_strict && target->kind < FUNCTION_SCRIPT) EMIT_BARE(c, COERCE_THIS);
    if (target->kind == FUNCTION_BASE_CONSTRUCTOR && target->traits.has_fields)
        EMIT(c, INIT_FIELDS, REG_THIS, REG_CALLEE);
    bool has_two_blocks = function->parameter_block != function->body_block;
    OpenBlock callee, parameters, body;
    block_allocate(c, &callee, function->callee_block, NO_REG);
    block_allocate(c, &parameters, has_two_blocks ? function->parameter_block : NULL, NO_REG);
    if (!has_two_blocks) block_allocate(c, &body, function->body_block, NO_REG);
    if (function->arguments) create_arguments(c, arguments_mode);
    bind_parameters(c);
    if (has_two_blocks) {
        position_mark(c, function->body_start, MARK_NONE);
        block_allocate(c, &body, function->body_block, NO_REG);
        copy_parameters_to_vars(c);
    }
    block_instantiate(c, &body);
    if (target->is_generator) EMIT_BARE(c, START_GENERATOR);
    if (function->brand) add_brand(c);
    c->main_pc = current_pc(c);

    if (target->kind == FUNCTION_DERIVED_CONSTRUCTOR && target->traits.is_default_constructor)
        compile_default_derived_constructor(c);
    compile_statements(c, function->body);
    if (function->body_block->has_using) disposal_end(c, &body.disposal, function->body_block->has_await_using);
    if (c->is_reachable) {
        if (target->kind >= FUNCTION_SCRIPT) position_mark(c, target->end, MARK_ENTRY);
        block_keep_registers(c, function->body_block);
        emit_return(c, c->completion);
    }
    emit_epilogue(c);
    block_release(c, &body);
    block_release(c, &parameters);
    block_release(c, &callee);
}
