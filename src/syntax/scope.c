/* scope.c: declarations, their conflicts, and the resolution of names.
 *
 * Each Word points at its innermost open declaration, so a look-up costs nothing. References wait on one stack, in
 * source order; a scope that closes takes out those that it declares. */
#include "syntax/parser.h"

Block *block_open(Parser *p, ScopeKind kind) {
    Block *block = TREE_NEW(p->session, Block);
    block->parent = p->block;
    block->kind = kind;
    block->start = here(p);
    block->depth = p->block ? p->block->depth + 1 : 0;
    block->first_reference = p->references.count;
    block->first_candidate = p->candidates.count;
    return p->block = block;
}

static Variable *find_in(const Block *block, const Word *name) {
    Variable *variable = name->variable;
    while (variable && variable->block->depth > block->depth) variable = variable->shadowed;
    return variable && variable->block == block ? variable : NULL;
}

Variable *block_add_variable(Parser *p, Block *block, Word *name, BindingKind kind, uint32_t offset) {
    Variable **link = &name->variable;
    while (*link && (*link)->block->depth > block->depth) link = &(*link)->shadowed;
    Variable *variable = session_alloc(p->session, &p->session->tree, sizeof *variable);
    *variable = (Variable){.name = name,
                           .block = block,
                           .shadowed = *link,
                           .offset = offset,
                           .kind = kind,
                           .ready_end = UINT32_MAX,
                           .next_write = UINT32_MAX};
    *link = variable;
    *(block->last_variable ? &block->last_variable->next : &block->variables) = variable;
    block->last_variable = variable;

    const Function *function = p->function;
    FunctionKind owner = function->outline->kind;
    if (block == function->body_block && kind != BINDING_PSEUDO)
        variable->is_external =
            owner == FUNCTION_SCRIPT || (owner == FUNCTION_EVAL && kind == BINDING_VAR && !is_strict(p));
    return variable;
}

static NORETURN void fail_redeclared(Parser *p, const Node *identifier) {
    FAIL_AT(p, identifier, "Identifier '%s' has already been declared", quote(p, identifier->name.word));
}

/* Whether a var of the same name may not be declared at or below its block. */
static bool excludes_var(const Variable *variable) {
    if (variable->kind == BINDING_VAR) return variable->is_function && variable->block->kind == SCOPE_MODULE;
    return variable->kind != BINDING_PARAMETER && variable->kind != BINDING_CATCH;
}

static Variable *declare_var(Parser *p, Node *identifier) {
    Block *block = p->function->var_block;
    Word *name = identifier->name.word;
    for (Variable *other = name->variable; other && other->block->depth >= block->depth; other = other->shadowed) {
        if (excludes_var(other)) fail_redeclared(p, identifier);
        if (other->block != block) continue;
        other->offset = identifier->start;
        return other;
    }
    return block_add_variable(p, block, name, BINDING_VAR, identifier->start);
}

static Variable *declare_lexical(Parser *p, Node *identifier, BindingKind kind) {
    Block *block = p->block;
    const Function *function = p->function;
    Word *name = identifier->name.word;
    bool sees_parent = block->is_catch_body || (block == function->body_block && function->parameter_block != block);
    if (find_in(block, name) || (sees_parent && find_in(block->parent, name))) fail_redeclared(p, identifier);
    /* A var that was declared since this block began has passed through it. */
    Variable *var = find_in(function->var_block, name);
    if (var && (var->kind == BINDING_VAR || var->kind == BINDING_PARAMETER) && var->offset >= block->start)
        fail_redeclared(p, identifier);
    return block_add_variable(p, block, name, kind, identifier->start);
}

Variable *block_declare(Parser *p, Node *identifier, BindingKind kind) {
    Word *name = identifier->name.word;
    identifier->name.next_write = UINT32_MAX;
    if (kind == BINDING_VAR) {
        /* Its initializer assigns to whatever the name means here, which `with` or `catch` may change. */
        identifier->is_assigned = true;
        reference_add(p, (Reference){name, identifier, identifier->start, false});
        return declare_var(p, identifier);
    }
    Variable *variable;
    if (kind != BINDING_PARAMETER) {
        variable = declare_lexical(p, identifier, kind);
    } else if ((variable = find_in(p->block, name))) {
        variable->offset = identifier->start;
        p->function->duplicate_parameter = variable;
    } else {
        variable = block_add_variable(p, p->block, name, kind, identifier->start);
    }
    return identifier->name.variable = variable;
}

void block_declare_function(Parser *p, Node *identifier, Node *declaration) {
    Block *block = p->block;
    const Outline *outline = declaration->function.outline;
    bool is_plain = !outline->is_async && !outline->is_generator;
    Variable *variable;
    if (block->kind == SCOPE_MODULE) {
        variable = declare_lexical(p, identifier, BINDING_VAR);
        variable->is_captured = true;
    } else if (block == p->function->var_block) {
        variable = declare_var(p, identifier);
        variable->is_assigned = true;
    } else {
        bool is_annex_b = is_plain && !is_strict(p);
        variable = find_in(block, identifier->name.word);
        if (!variable || !variable->is_plain_function || !is_annex_b)
            variable = declare_lexical(p, identifier, BINDING_LET);
        if (is_annex_b) STACK_PUSH(p->session, &p->candidates, declaration);
    }
    variable->is_function = true;
    variable->is_plain_function = is_plain;
    declaration->function.variable = variable;
    *(block->last_function ? &block->last_function->function.next_hoisted : &block->functions) = declaration;
    block->last_function = declaration;
}

Node *identifier_new(Parser *p, Word *name, uint32_t start) {
    Node *node = node_new(p, NODE_IDENTIFIER, start);
    node->name.word = name;
    node->name.next_write = UINT32_MAX;
    return node_finish(p, node);
}

void reference_add(Parser *p, Reference reference) { STACK_PUSH(p->session, &p->references, reference); }

Node *reference_new(Parser *p, Word *name, uint32_t start) {
    Node *node = identifier_new(p, name, start);
    STACK_PUSH(p->session, &p->references, (Reference){name, node, start, false});
    return node;
}

void block_note_inner_eval(Parser *p) {
    for (Block *block = p->block; block && !block->contains_eval; block = block->parent) block->contains_eval = true;
}

void block_note_direct_eval(Parser *p) {
    block_note_inner_eval(p);
    Function *function = p->function;
    if (!is_strict(p) && function->outline->kind < FUNCTION_SCRIPT) function->var_block->has_eval_vars = true;
    Word *implicit[] = {p->this_word, p->new_target_word, p->callee_word, p->arguments_word};
    for (size_t i = 0; i < COUNT_OF(implicit); i++) reference_add(p, (Reference){.name = implicit[i]});
}

/* Annex B.3.2: a sloppy function in a block is also a var, if that var would be no error and is no parameter. */
static void settle_candidates(Parser *p, Block *block) {
    Function *function = p->function;
    bool has_arguments = function->outline->kind < FUNCTION_SCRIPT && function->outline->kind != FUNCTION_ARROW;
    for (uint32_t i = block->first_candidate; i < p->candidates.count; i++) {
        Node *declaration = p->candidates.items[i];
        if (!declaration || declaration->function.variable->block == block) continue;
        Word *name = declaration->function.variable->name;
        Variable *other = find_in(block, name);
        if (other && excludes_var(other)) {
            p->candidates.items[i] = NULL;
        } else if (block == function->var_block) {
            Variable *parameter = find_in(function->parameter_block, name);
            if ((parameter && parameter->kind == BINDING_PARAMETER) || (has_arguments && name == p->arguments_word))
                continue;
            if (!other) {
                other = block_add_variable(p, block, name, BINDING_VAR, 0);
                other->is_annex_b_only = true;
            }
            declaration->function.hoisted = other;
        }
    }
    if (block == function->var_block) p->candidates.count = block->first_candidate;
}

/* Declares `name` in the function's parameter block, if it is one that the function provides without being told. */
static Variable *declare_implicit(Parser *p, Block *block, Word *name) {
    Function *function = p->function;
    FunctionKind kind = function->outline->kind;
    if (name == p->this_word && function->outline->traits.binds_this)
        return function->this = block_add_variable(p, block, name, BINDING_PSEUDO, 0);
    if (kind == FUNCTION_ARROW || kind >= FUNCTION_SCRIPT) return NULL;
    if (name == p->new_target_word) return function->new_target = block_add_variable(p, block, name, BINDING_PSEUDO, 0);
    if (name == p->callee_word) {
        function->outline->traits.uses_home = true;
        return function->callee = block_add_variable(p, block, name, BINDING_PSEUDO, 0);
    }
    if (name == p->arguments_word && kind != FUNCTION_INITIALIZER)
        return function->arguments = block_add_variable(p, block, name, BINDING_VAR, 0);
    return NULL;
}

/* `var arguments` starts as the arguments object. */
static void link_arguments_var(Parser *p, Block *block) {
    Function *function = p->function;
    Variable *variable = find_in(block, p->arguments_word);
    FunctionKind kind = function->outline->kind;
    if (!variable || variable->kind != BINDING_VAR || variable->is_function || kind == FUNCTION_ARROW ||
        kind >= FUNCTION_SCRIPT)
        return;
    function->escaping_arguments++;
    if (block == function->parameter_block)
        function->arguments = variable;
    else if (!find_in(block->parent, p->arguments_word))
        declare_implicit(p, block->parent, p->arguments_word);
}

static void bind_reference(const Reference *reference, Variable *variable) {
    Node *node = reference->node;
    if (!node || node->is_dynamic) variable->is_captured = true;
    if (!node) {
        variable->is_assigned |= reference->is_assigned;
        return;
    }
    node->name.variable = variable;
    node->name.next_write = variable->next_write;
    if (node->is_assigned) {
        variable->is_assigned = true;
        variable->next_write = node->start;
    }
    if (!variable_is_ready_at(variable, node->start)) variable->is_used_early = true;
}

/* Goes backwards, so that each identifier learns where its variable is next assigned. */
static void resolve_references(Parser *p, Block *block) {
    bool has_implicit = block == p->function->parameter_block;
    bool intercepts = block->kind == SCOPE_WITH || block->has_eval_vars;
    if (!block->variables && !has_implicit && !intercepts) return;
    Reference *first = p->references.items + block->first_reference, *end = p->references.items + p->references.count;
    Reference *kept = end;
    for (Reference *reference = end; reference != first;) {
        Word *name = (--reference)->name;
        Variable *variable = name->variable;
        if (!variable || variable->block != block) variable = has_implicit ? declare_implicit(p, block, name) : NULL;
        if (variable) {
            bind_reference(reference, variable);
            continue;
        }
        if (intercepts && reference->node && !word_is_pseudo(name)) reference->node->is_dynamic = true;
        *--kept = *reference;
    }
    if (kept != first) __builtin_memmove(first, kept, (size_t)(end - kept) * sizeof *kept);
    p->references.count -= (uint32_t)(kept - first);
}

void block_close(Parser *p) {
    Block *block = p->block;
    if (p->candidates.count > block->first_candidate) settle_candidates(p, block);
    if (block == p->function->body_block) link_arguments_var(p, block);
    if (p->references.count > block->first_reference) resolve_references(p, block);
    for (Variable *variable = block->variables; variable; variable = variable->next) {
        variable->name->variable = variable->shadowed;
        variable->is_captured |= block->contains_eval;
    }
    p->function->outline->traits.contains_eval |= block->contains_eval;
    p->block = block->parent;
    session_poll(p->session);
}

void references_outline(Parser *p, Function *function) {
    uint32_t visit = session_new_visit(p->session), count = function->first_reference;
    Reference *references = p->references.items;
    for (uint32_t i = count; i < p->references.count; i++) {
        Reference reference = references[i];
        Word *name = reference.name;
        if (name->visit != visit) {
            name->visit = visit;
            name->visit_index = count;
            references[count++] = (Reference){.name = name, .offset = reference.offset};
        }
        references[name->visit_index].is_assigned |=
            reference.node ? reference.node->is_assigned : reference.is_assigned;
    }
    p->references.count = count;
    Outline *outline = function->outline;
    for (uint32_t i = function->first_reference; i < count; i++)
        STACK_PUSH(p->session, &outline->free_names, (FreeName){references[i].name, references[i].is_assigned});
}
