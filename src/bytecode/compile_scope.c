/* compile_scope.c: gives variables their registers and slots, and finds the place of each name. */
#include "bytecode/compiler.h"

static bool has_dead_zone(const Variable *variable) {
    return variable->ready_start > 0 || variable->ready_end != UINT32_MAX;
}

bool block_has_env(const Block *block) {
    if (block->kind == SCOPE_WITH || block->kind == SCOPE_MODULE || block->has_eval_vars) return true;
    for (const Variable *variable = block->variables; variable; variable = variable->next)
        if (variable->is_captured && !variable->is_external) return true;
    return false;
}

/* The register in which a call delivers a variable that is no parameter, or NO_REG. */
static Reg delivery_register(const Compiler *c, const Variable *variable) {
    const Function *function = c->function;
    if (variable == function->this) return REG_THIS;
    if (variable == function->callee || variable->kind == BINDING_CALLEE) return REG_CALLEE;
    if (variable == function->new_target && !c->target->is_async && !c->target->is_generator) return REG_NEW_TARGET;
    return NO_REG;
}

static void allocate_slots(Compiler *c, const Block *block, Scope *scope, bool holes) {
    for (Variable *variable = block->variables; variable; variable = variable->next) {
        if (!variable->is_captured || variable->is_external || has_dead_zone(variable) != holes) continue;
        if (scope->env_size == UINT16_MAX - 1) compiler_fail_too_large(c, "Too many captured variables in one scope");
        variable->index = scope->env_size++;
    }
}

static bool is_in_register(const Variable *variable) { return !variable->is_captured && !variable->is_external; }

/* The functions of eval code outlive it, and a debugger that stops in one expects to find the top-level variables. */
static void allocate_kept_slots(const Compiler *c, const Block *block, Scope *scope) {
    if (c->target->kind != FUNCTION_EVAL || block != c->function->body_block || c->target->child_count == 0) return;
    uint32_t count = 0, total = 0;
    for (const Variable *variable = block->variables; variable; variable = variable->next, total++)
        count += is_in_register(variable);
    if (count == 0 || total >= UINT16_MAX - 1) return;
    scope->keeps_registers = scope->has_env = true;
    scope->env_size = (uint16_t)count;
}

void block_keep_registers(Compiler *c, const Block *block) {
    if (c->scope == NO_SCOPE || !c->scopes.items[c->scope].keeps_registers) return;
    uint32_t slot = 0;
    for (const Variable *variable = block->variables; variable; variable = variable->next)
        if (is_in_register(variable)) EMIT(c, SET_ENV, 0, slot++, variable->index);
}

static void allocate_register(Compiler *c, Variable *variable) {
    Reg reg = delivery_register(c, variable);
    if (variable->position && !variable->is_used_early) reg = REG_FIRST_PARAMETER + variable->position - 1u;
    variable->index = (uint16_t)(reg != NO_REG ? reg : register_new(c));
}

/* Whatever a variable needs before any code of its block runs. Registers from `first_fresh` on are still undefined. */
static void prepare_variable(Compiler *c, const Variable *variable, Reg first_fresh) {
    Reg delivered = delivery_register(c, variable);
    if (delivered != NO_REG) {
        place_write(c, place_of_variable(c, variable), delivered);
    } else if (variable->is_captured) {
        return;
    } else if (variable->is_used_early) {
        EMIT(c, LOAD_HOLE, variable->index);
    } else if (variable->kind == BINDING_VAR && !variable->is_function && variable->index < first_fresh) {
        EMIT(c, LOAD_UNDEFINED, variable->index);
    }
}

static void add_binding(Compiler *c, Variable *variable) {
    variable->binding = c->bindings.count;
    STACK_PUSH(c->session, &c->binding_names, name_index(c, variable->name));
    STACK_PUSH(c->session, &c->bindings,
               (Binding){.ready_pc = current_pc(c),
                         .ready_start = variable->ready_start,
                         .ready_end = variable->ready_end,
                         .index = variable->index,
                         .kind = variable->kind,
                         .in_env = variable->is_captured});
}

void block_allocate(Compiler *c, OpenBlock *open, Block *block, Reg object) {
    *open = (OpenBlock){.block = block,
                        .outer_scope = c->scope,
                        .outer_next_register = c->next_register,
                        .outer_variable_top = c->variable_top,
                        .outer_disposer = c->disposer};
    if (!block || (!block->variables && block->kind == SCOPE_BLOCK)) return;
    Scope scope = {.parent = (uint16_t)c->scope,
                   .kind = block->kind,
                   .has_env = block_has_env(block),
                   .has_eval_vars = block->has_eval_vars};
    allocate_kept_slots(c, block, &scope);
    allocate_slots(c, block, &scope, true);
    scope.hole_count = scope.env_size;
    allocate_slots(c, block, &scope, false);
    scope.env_size += block->has_eval_vars || block->kind == SCOPE_WITH;
    Reg first_fresh = c->register_count;
    for (Variable *variable = block->variables; variable; variable = variable->next) {
        if (variable->is_external) continue;
        if (!variable->is_captured) allocate_register(c, variable);
        add_binding(c, variable);
        scope.binding_count++;
    }
    if (!scope.binding_count && block->kind == SCOPE_BLOCK) return;
    if (c->scopes.count == NO_SCOPE) compiler_fail_too_large(c, "Too many scopes in one function");
    c->variable_top = c->next_register;
    c->scope = c->scopes.count;
    /* A module's frame starts in its environment. */
    if (scope.has_env && block->kind != SCOPE_MODULE) {
        if (block->kind == SCOPE_WITH)
            EMIT(c, PUSH_WITH, c->scope, object);
        else
            EMIT(c, PUSH_ENV, c->scope);
        c->env_depth++;
    }
    scope.env_depth = block->env_depth = (uint16_t)c->env_depth;
    scope.start_pc = current_pc(c);
    STACK_PUSH(c->session, &c->scopes, scope);
    for (const Variable *variable = block->variables; variable; variable = variable->next) {
        if (variable->is_external) continue;
        prepare_variable(c, variable, first_fresh);
        if (variable->is_captured || delivery_register(c, variable) != NO_REG || variable->kind == BINDING_VAR ||
            variable->is_used_early)
            c->bindings.items[variable->binding].ready_pc = current_pc(c);
        else if (!variable->position)
            c->bindings.items[variable->binding].ready_pc = UINT32_MAX;
    }
}

void closure_note_site(Compiler *c, const Outline *outline, uint32_t offset) {
    c->sites[outline->index] = (ClosureSite){offset, (uint16_t)c->scope};
}

void emit_closure(Compiler *c, Reg dst, const Outline *outline) {
    closure_note_site(c, outline, outline->start);
    EMIT(c, CLOSURE, dst, outline->index);
}

static void hoist_function(Compiler *c, const Block *block, const Node *declaration) {
    const Outline *outline = declaration->function.outline;
    const Variable *variable = declaration->function.variable;
    closure_note_site(c, outline, block->start);
    if (block->kind == SCOPE_MODULE) return;
    Reg mark = c->next_register, closure = variable_initial_register(c, variable);
    EMIT(c, CLOSURE, closure, outline->index);
    if (variable->is_external)
        EMIT(c, INIT_DECLARED, constant_string(c, variable->name), closure);
    else
        variable_initialize(c, variable, closure);
    c->next_register = mark;
}

void block_instantiate(Compiler *c, OpenBlock *open) {
    const Block *block = open->block;
    if (!block) return;
    for (const Node *node = block->functions; node; node = node->function.next_hoisted) hoist_function(c, block, node);
    if (!block->has_using) return;
    c->disposer = register_new(c);
    EMIT(c, NEW_DISPOSER, c->disposer);
    finally_begin(c, &open->disposal);
}

void block_enter(Compiler *c, OpenBlock *open, Block *block) {
    block_allocate(c, open, block, NO_REG);
    block_instantiate(c, open);
}

void block_release(Compiler *c, OpenBlock *open) {
    if (c->scope != open->outer_scope) {
        const Scope *scope = &c->scopes.items[c->scope];
        if (scope->has_env && scope->kind != SCOPE_MODULE) {
            if (c->is_reachable) EMIT_BARE(c, POP_ENV);
            c->env_depth--;
        }
        c->scopes.items[c->scope].end_pc = current_pc(c);
    }
    c->scope = open->outer_scope;
    c->next_register = open->outer_next_register;
    c->variable_top = open->outer_variable_top;
    c->disposer = open->outer_disposer;
}

void block_leave(Compiler *c, OpenBlock *open) {
    if (open->block && open->block->has_using) disposal_end(c, &open->disposal, open->block->has_await_using);
    block_release(c, open);
}

/* Places */

/* Searches the scopes in which the enclosing functions made the closures that lead here. */
static Place find_outer_place(const Compiler *c, const Word *word) {
    const Name name = {word->text, chars_hash(word->text)};
    bool is_pseudo = word_is_pseudo(word);
    uint32_t depth = 0;
    for (const FunctionCode *function = c->target; function->parent; function = function->parent) {
        const Code *code = atomic_load_explicit(&function->parent->code, memory_order_acquire);
        ClosureSite site = code->sites[function->index];
        for (uint32_t i = site.scope; i != NO_SCOPE; i = code->scopes[i].parent) {
            const Scope *scope = &code->scopes[i];
            if (!scope->has_env) continue;
            const Binding *binding = scope_find(scope, &name);
            if (binding) {
                ASSERT(binding->in_env);
                bool is_ready = site.offset >= binding->ready_start && site.offset < binding->ready_end;
                return (Place){PLACE_ENV, binding->kind, binding->index, depth, !is_ready};
            }
            if (!is_pseudo && (scope->kind == SCOPE_WITH || scope->has_eval_vars))
                return (Place){.where = PLACE_DYNAMIC};
            depth++;
        }
    }
    return (Place){.where = is_pseudo || c->target->unit->has_dynamic_scope ? PLACE_DYNAMIC : PLACE_GLOBAL};
}

Place place_of_variable(const Compiler *c, const Variable *variable) {
    ASSERT(!variable->is_external);
    if (!variable->is_captured)
        return (Place){.where = PLACE_REGISTER, .kind = variable->kind, .index = variable->index};
    return (Place){PLACE_ENV, variable->kind, variable->index, c->env_depth - variable->block->env_depth, false};
}

Place place_of(Compiler *c, const Node *identifier) {
    const Variable *variable = identifier->name.variable;
    if (identifier->is_dynamic) return (Place){.where = PLACE_DYNAMIC};
    if (variable && !variable->is_external) {
        Place place = place_of_variable(c, variable);
        place.needs_check = !variable_is_ready_at(variable, identifier->start);
        return place;
    }
    WordUse *use = word_use(c->session, identifier->name.word);
    if (!use->has_outer_place) {
        use->outer_place = find_outer_place(c, identifier->name.word);
        use->has_outer_place = true;
    }
    Place place = use->outer_place;
    place.depth += c->env_depth;
    return place;
}

static void load_slot(Compiler *c, Place place, Word *name, Reg dst) {
    if (place.kind == BINDING_IMPORT)
        EMIT(c, GET_IMPORT, dst, place.depth, place.index, constant_string(c, name));
    else if (place.needs_check)
        EMIT(c, GET_ENV_CHECKED, dst, place.depth, place.index, constant_string(c, name));
    else if (place.depth <= 1)
        EMIT_OP(c, place.depth ? OP_GET_ENV_1 : OP_GET_ENV_0, dst, place.index);
    else
        EMIT(c, GET_ENV, dst, place.depth, place.index);
}

void place_load(Compiler *c, Place place, Word *name, Reg dst) {
    switch (place.where) {
    case PLACE_REGISTER:
        if (place.needs_check) EMIT(c, CHECK_INITIALIZED, place.index, constant_string(c, name));
        emit_move(c, dst, place.index);
        break;
    case PLACE_ENV: load_slot(c, place, name, dst); break;
    case PLACE_GLOBAL: EMIT(c, GET_GLOBAL, dst, cache_shared(c, OP_GET_GLOBAL, name, NULL)); break;
    case PLACE_DYNAMIC: {
        Reg reference = register_scratch(c, dst);
        EMIT(c, FIND_NAME, reference, constant_string(c, name));
        emit_strictness(c);
        EMIT(c, GET_FOUND, dst, reference, constant_string(c, name));
        break;
    }
    }
}

void place_write(Compiler *c, Place place, Reg value) {
    if (place.where == PLACE_REGISTER)
        emit_move(c, place.index, value);
    else
        EMIT(c, SET_ENV, place.depth, place.index, value);
}

Reg variable_initial_register(Compiler *c, const Variable *variable) {
    return variable->is_captured || variable->is_external || variable->is_used_early ? register_new(c)
                                                                                     : variable->index;
}

void variable_initialize(Compiler *c, const Variable *variable, Reg value) {
    if (variable->is_external) {
        EMIT(c, INIT_GLOBAL, constant_string(c, variable->name), value);
        return;
    }
    place_write(c, place_of_variable(c, variable), value);
    Binding *binding = &c->bindings.items[variable->binding];
    binding->ready_pc = MIN(binding->ready_pc, current_pc(c));
}
