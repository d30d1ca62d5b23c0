/* pack.c: lays a finished function's tables out in one block, which starts with its Code. */
#include "base/memory.h"
#include "bytecode/compiler.h"

#include <string.h>

/* Text that the unit's source already holds in its narrowest form is not copied. */
size_t name_storage_size(const Unit *unit, Chars text) {
    bool stays_wide = text.is_wide && !chars_fit_latin1(text);
    bool is_in_source = (uintptr_t)text.latin1 - (uintptr_t)unit->source.latin1 < chars_byte_size(unit->source);
    return is_in_source && text.is_wide == stays_wide ? 0 : (size_t)text.length << stays_wide;
}

void name_store(Name *name, const Unit *unit, Chars text, void *storage) {
    size_t size = name_storage_size(unit, text);
    *name = (Name){text, chars_hash(text)};
    if (text.length == 0) {
        name->chars = chars_from_ascii("");
    } else if (size == text.length) {
        chars_copy_to_latin1(storage, text);
        name->chars = chars_latin1(storage, text.length);
    } else if (size) {
        chars_copy_to_utf16(storage, text);
        name->chars = chars_utf16(storage, text.length);
    }
}

/* The layout is walked twice: without a block, to measure it, and then to fill it. */
typedef struct Packer {
    char *block;
    size_t size;
} Packer;

static void *reserve(Packer *packer, size_t size, size_t alignment) {
    size_t start = align_up(packer->size, alignment);
    packer->size = start + size;
    return packer->block ? packer->block + start : NULL;
}

static void *copy(Packer *packer, const void *items, size_t size, size_t alignment) {
    void *to = reserve(packer, size, alignment);
    if (to && size) memcpy(to, items, size);
    return to;
}

#define RESERVE(packer, Type, count) ((Type *)reserve(packer, sizeof(Type) * (count), _Alignof(Type)))
#define COPY(packer, stack) \
    copy(packer, (stack).items, (stack).count * sizeof *(stack).items, __alignof__(*(stack).items))

static const Name *pack_names(Packer *packer, const Compiler *c) {
    Name *names = RESERVE(packer, Name, c->names.count);
    for (uint32_t i = 0; i < c->names.count; i++) {
        Chars text = c->names.items[i]->text;
        void *storage = reserve(packer, name_storage_size(c->target->unit, text), sizeof(uint16_t));
        if (storage) name_store(&names[i], c->target->unit, text, storage);
    }
    return names;
}

static const Constant *pack_constants(Packer *packer, const Compiler *c, const Name *names) {
    Constant *constants = RESERVE(packer, Constant, c->constants.count);
    const uint32_t *parts = COPY(packer, c->parts);
    for (uint32_t i = 0; constants && i < c->constants.count; i++) {
        ConstantDraft draft = c->constants.items[i];
        constants[i] = (Constant){.kind = draft.kind, .count = draft.count};
        if (draft.kind == CONSTANT_STRING || draft.kind == CONSTANT_BIGINT)
            constants[i].name = &names[draft.first];
        else
            constants[i].parts = parts + draft.first;
    }
    return constants;
}

static uint32_t lookup_size_for(uint32_t binding_count) {
    enum { MAX_UNINDEXED = 8 };
    return binding_count <= MAX_UNINDEXED ? 0 : 1u << (32 - __builtin_clz(binding_count + binding_count / 2));
}

static void fill_lookup(Scope *scope, uint32_t *lookup, uint32_t size) {
    scope->lookup = memset(lookup, 0, size * sizeof *lookup);
    scope->lookup_size = size;
    for (uint32_t i = 0; i < scope->binding_count; i++) {
        uint32_t probe = scope->bindings[i].name->hash;
        while (lookup[probe & (size - 1)]) probe++;
        lookup[probe & (size - 1)] = i + 1;
    }
}

static const Scope *pack_scopes(Packer *packer, const Compiler *c, const Name *names) {
    Scope *scopes = COPY(packer, c->scopes);
    Binding *bindings = COPY(packer, c->bindings);
    for (uint32_t i = 0; bindings && i < c->bindings.count; i++) bindings[i].name = &names[c->binding_names.items[i]];
    for (uint32_t i = 0; i < c->scopes.count; i++) {
        uint32_t count = c->scopes.items[i].binding_count, size = lookup_size_for(count);
        uint32_t *lookup = RESERVE(packer, uint32_t, size);
        if (!scopes) continue;
        scopes[i].bindings = bindings;
        bindings += count;
        if (size) fill_lookup(&scopes[i], lookup, size);
    }
    return scopes;
}

static const uint32_t *pack_parameters(Packer *packer, const Function *function) {
    uint32_t *bindings = RESERVE(packer, uint32_t, function->parameter_count);
    const Node *node = function->parameters;
    for (uint32_t i = 0; bindings && i < function->parameter_count; i++, node = node->next) {
        const Node *target = node->kind == NODE_ASSIGN ? node->left : node;
        bindings[i] = target->kind == NODE_IDENTIFIER ? target->name.variable->binding : NO_BINDING;
    }
    return bindings;
}

static void pack(Packer *packer, const Compiler *c) {
    Code *packed = RESERVE(packer, Code, 1);
    Code code = {
        .length = c->bytecode.count,
        .register_count = (uint16_t)c->register_count,
        .parameter_count = (uint16_t)c->function->parameter_count,
        .constant_count = c->constants.count,
        .cache_count = c->cache_keys.count,
        .scope_count = c->scopes.count,
        .handler_count = c->handlers.count,
        .declaration_count = c->declarations.count,
        .main_pc = c->main_pc,
        .position_size = c->positions.count,
        .checkpoint_count = c->checkpoints.count,
        .live_count = c->live_pcs.count,
    };
    code.bytecode = COPY(packer, c->bytecode);
    const Name *names = pack_names(packer, c);
    code.constants = pack_constants(packer, c, names);
    code.scopes = pack_scopes(packer, c, names);
    code.parameter_bindings = pack_parameters(packer, c->function);
    code.cache_keys = COPY(packer, c->cache_keys);
    code.handlers = COPY(packer, c->handlers);
    code.declarations = COPY(packer, c->declarations);
    code.sites = copy(packer, c->sites, c->target->child_count * sizeof *c->sites, _Alignof(ClosureSite));
    code.checkpoints = COPY(packer, c->checkpoints);
    code.live_pcs = COPY(packer, c->live_pcs);
    code.live_counts = COPY(packer, c->live_counts);
    code.parameter_slots = COPY(packer, c->parameter_slots);
    code.positions = COPY(packer, c->positions);
    if (packed) *packed = code;
}

Code *compiler_pack(Compiler *c, size_t *size) {
    for (uint32_t i = 0; i < c->fixups.count; i++) {
        Fixup fixup = c->fixups.items[i];
        uint32_t distance = c->labels.items[fixup.label].pc - fixup.instruction_pc;
        ASSERT(c->labels.items[fixup.label].pc < c->bytecode.count);
        memcpy(c->bytecode.items + fixup.operand_pc, &distance, sizeof distance);
    }
    Packer packer = {0};
    pack(&packer, c);
    *size = packer.size;
    packer = (Packer){.block = mem_alloc(*size)};
    if (!packer.block) session_abort(c->session, COMPILE_NO_MEMORY);
    pack(&packer, c);
    return (Code *)packer.block;
}
