/* compile_literal.c: arrays, objects, templates and classes. */
#include "bytecode/compiler.h"

/* The most values that one instruction gathers from registers. */
enum { MAX_GATHERED = 64 };

void compile_elements(Compiler *c, const Node *first, Reg dst, uint32_t offset) {
    const Node *rest = first;
    uint32_t count = 0, limit = 0;
    for (; rest && rest->kind != NODE_SPREAD && count < MAX_GATHERED; rest = rest->next, count++) limit = rest->end;
    Reg array = rest ? register_scratch(c, dst) : dst, mark = c->next_register;
    Reg *values = TREE_ARRAY(c->session, Reg, count), *next = values;
    for (const Node *node = first; node != rest; node = node->next) *next++ = compile_operand(c, node, limit, NO_REG);
    position_set(c, offset);
    EMIT(c, NEW_ARRAY, array, count);
    emit_registers(c, values, count);
    for (; rest; rest = rest->next) {
        c->next_register = mark;
        bool is_spread = rest->kind == NODE_SPREAD;
        Reg value = compile_value(c, is_spread ? rest->operand : rest, NO_REG);
        if (is_spread) position_set_subject(c, rest->operand->start, rest->operand);
        EMIT_OP(c, is_spread ? OP_ARRAY_SPREAD : OP_ARRAY_APPEND, array, value);
    }
    emit_move(c, dst, array);
}

/* Templates */

void compile_template(Compiler *c, const Node *node, Reg dst) {
    if (node->list.count == 1) {
        emit_string(c, dst, node->list.first->texts.first);
        return;
    }
    Reg *pieces = TREE_ARRAY(c->session, Reg, MIN(node->list.count, MAX_GATHERED));
    uint32_t count = 0;
    for (const Node *item = node->list.first; item; item = item->next) {
        bool is_text = item->kind == NODE_TEMPLATE_PART;
        if (is_text && item->texts.first->text.length == 0) continue;
        if (count == MAX_GATHERED) {
            EMIT(c, CONCAT, pieces[0], count);
            emit_registers(c, pieces, count);
            c->next_register = pieces[0] + 1;
            count = 1;
        }
        Reg piece = pieces[count++] = register_new(c);
        if (is_text) {
            emit_string(c, piece, item->texts.first);
        } else {
            Reg value = compile_value(c, item, piece);
            position_set(c, item->start);
            EMIT(c, TO_STRING, piece, value);
        }
    }
    if (count == 1) {
        emit_move(c, dst, pieces[0]);
        return;
    }
    EMIT(c, CONCAT, dst, count);
    emit_registers(c, pieces, count);
}

void compile_template_object(Compiler *c, const Node *node, Reg dst) {
    Word **words = TREE_ARRAY(c->session, Word *, 2 * (size_t)node->list.count), **next = words;
    for (const Node *part = node->list.first; part; part = part->next) {
        *next++ = part->texts.first;
        *next++ = part->texts.second;
    }
    EMIT(c, LOAD_CONST, dst, constant_compound(c, CONSTANT_TEMPLATE, words, 2 * node->list.count));
}

/* Properties */

static bool has_cacheable_key(const Node *property) {
    const Node *key = property->property.key;
    return !property->property.is_computed && key->kind == NODE_STRING && !word_is_array_index(key->word);
}

static Reg compile_key(Compiler *c, const Node *property) {
    Reg key = register_new(c), value = compile_value(c, property->property.key, key);
    position_set(c, property->offset);
    if (property->property.is_computed)
        EMIT(c, TO_KEY, key, value);
    else
        emit_move(c, key, value);
    return key;
}

static MethodKind method_kind(const Node *property) {
    PropertyKind kind = property->property.kind;
    return kind == PROPERTY_GETTER ? METHOD_GETTER : kind == PROPERTY_SETTER ? METHOD_SETTER : METHOD_PLAIN;
}

static void compile_method(Compiler *c, const Node *property, Reg home, bool is_enumerable) {
    Reg key = compile_key(c, property), function = compile_to_new(c, property->property.value);
    EMIT(c, DEFINE_METHOD, home, key, function, method_kind(property), is_enumerable);
}

/* `key` is the property's key if it is computed. */
static Reg compile_property_value(Compiler *c, const Node *property, Reg key) {
    const Node *node = property->property.value;
    bool takes_name = node && node->is_anonymous && property->property.is_computed;
    if (node && !takes_name) return compile_value(c, node, NO_REG);
    Reg value = register_new(c);
    if (!node) {
        EMIT(c, LOAD_UNDEFINED, value);
    } else if (node->kind == NODE_CLASS) {
        compile_class(c, node, value, key);
    } else {
        compile_into(c, node, value);
        EMIT(c, SET_NAME, value, key);
    }
    return value;
}

void compile_definition(Compiler *c, const Node *property, Reg object) {
    const Node *key_node = property->property.key;
    bool is_named = has_cacheable_key(property), is_field = property->property.kind == PROPERTY_FIELD;
    Reg key = is_named ? NO_REG : is_field ? compile_value(c, key_node, NO_REG) : compile_key(c, property);
    Reg value = compile_property_value(c, property, key);
    if (is_field) position_set(c, property->start);
    if (is_named)
        EMIT(c, DEFINE_NAMED, object, cache_new(c, constant_string(c, key_node->word)), value);
    else if (property->property.is_computed || key_node->kind == NODE_STRING)
        EMIT(c, DEFINE_KEYED, object, key, value);
    else
        EMIT(c, DEFINE_PRIVATE, object, key, value, cache_new(c, NO_CONSTANT));
}

/* Objects */

static bool is_plain_property(const Node *property) {
    if (property->kind != NODE_PROPERTY || !has_cacheable_key(property)) return false;
    if (property->property.kind == PROPERTY_METHOD)
        return !property->property.value->function.outline->traits.uses_home;
    return property->property.kind == PROPERTY_VALUE;
}

/* The first property that OBJECT_LITERAL cannot take. */
static const Node *gather_keys(Compiler *c, const Node *property, Word **keys, uint32_t *count) {
    uint32_t visit = session_new_visit(c->session);
    for (*count = 0; property && *count < MAX_GATHERED && is_plain_property(property); property = property->next) {
        Word *key = property->property.key->word;
        if (key->visit == visit) break;
        key->visit = visit;
        keys[(*count)++] = key;
    }
    return property;
}

static NOINLINE void compile_object_property(Compiler *c, const Node *property, Reg object) {
    if (property->kind == NODE_SPREAD) {
        Reg source = compile_value(c, property->operand, NO_REG);
        position_set(c, property->start);
        EMIT(c, COPY_PROPERTIES, object, source, 0);
    } else if (property->property.kind == PROPERTY_PROTO) {
        EMIT(c, SET_PROTO, object, compile_value(c, property->property.value, NO_REG));
    } else if (property->property.kind == PROPERTY_VALUE || is_plain_property(property)) {
        compile_definition(c, property, object);
    } else {
        compile_method(c, property, object, true);
    }
}

void compile_object(Compiler *c, const Node *node, Reg dst) {
    uint32_t count = MIN(node->list.count, MAX_GATHERED);
    Word **keys = TREE_ARRAY(c->session, Word *, count);
    const Node *rest = gather_keys(c, node->list.first, keys, &count);
    Reg object = rest ? register_scratch(c, dst) : dst, mark = c->next_register;
    if (count) {
        Reg *values = TREE_ARRAY(c->session, Reg, count), *next = values;
        for (const Node *property = node->list.first; property != rest; property = property->next)
            *next++ = compile_operand(c, property->property.value, node->end, NO_REG);
        position_set(c, node->start);
        EMIT(c, OBJECT_LITERAL, object, cache_new(c, constant_compound(c, CONSTANT_KEYS, keys, count)), count);
        emit_registers(c, values, count);
    } else {
        position_set(c, node->start);
        EMIT(c, NEW_OBJECT, object, MIN(node->list.count, MAX_GATHERED));
    }
    for (; rest; rest = rest->next) {
        c->next_register = mark;
        compile_object_property(c, rest, object);
    }
    emit_move(c, dst, object);
}

/* Classes */

typedef struct ClassRegisters {
    Reg constructor, prototype;
    Reg brand, static_brand; /* or NO_REG */
} ClassRegisters;

/* A brand is spelled as its class is named. */
static Reg emit_brand(Compiler *c, const Class *class) {
    Reg brand = register_new(c);
    Word *name = class->constructor->name;
    EMIT(c, NEW_PRIVATE_NAME, brand, constant_string(c, name ? name : word_from_ascii(c->session, "anonymous")));
    return brand;
}

static NOINLINE void create_private_names(Compiler *c, const Class *class, ClassRegisters *registers) {
    Reg mark = c->next_register;
    for (const Variable *variable = class->body_block->variables; variable; variable = variable->next) {
        if (chars_at(variable->name->text, 0) != '#') continue;
        Reg name = variable_initial_register(c, variable);
        EMIT(c, NEW_PRIVATE_NAME, name, constant_string(c, variable->name));
        variable_initialize(c, variable, name);
        c->next_register = mark;
    }
    registers->brand = class->brand ? emit_brand(c, class) : NO_REG;
    registers->static_brand = class->has_static_brand ? emit_brand(c, class) : NO_REG;
    if (class->brand) variable_initialize(c, class->brand, registers->brand);
}

static NOINLINE void compile_class_element(Compiler *c, const Node *element, const ClassRegisters *registers) {
    bool is_static = element->property.is_static;
    Reg home = is_static ? registers->constructor : registers->prototype;
    if (element->property.kind == PROPERTY_FIELD) {
        if (element->property.is_computed)
            variable_initialize(c, element->property.value->name.variable, compile_key(c, element));
    } else if (element->property.is_computed || element->property.key->kind == NODE_STRING) {
        compile_method(c, element, home, false);
    } else {
        Reg name = compile_value(c, element->property.key, NO_REG),
            function = compile_to_new(c, element->property.value);
        EMIT(c, SET_HOME, function, home);
        EMIT(c, PRIVATE_METHOD, name, is_static ? registers->static_brand : registers->brand, function,
             method_kind(element));
    }
}

static NOINLINE void finish_class(Compiler *c, const Class *class, const ClassRegisters *registers) {
    Reg constructor = registers->constructor, scratch = register_new(c);
    if (class->initializer) {
        emit_closure(c, scratch, class->initializer);
        EMIT(c, SET_HOME, scratch, registers->prototype);
        EMIT(c, SET_INITIALIZER, constructor, scratch);
    }
    if (class->has_static_brand) {
        EMIT(c, LOAD_UNDEFINED, scratch);
        EMIT(c, DEFINE_PRIVATE, constructor, registers->static_brand, scratch, cache_new(c, NO_CONSTANT));
    }
    if (class->binding) variable_initialize(c, class->binding, constructor);
    if (class->static_initializer) {
        emit_closure(c, scratch, class->static_initializer);
        EMIT(c, SET_HOME, scratch, constructor);
        position_set(c, class->constructor->start);
        EMIT(c, CALL_METHOD, scratch, scratch, constructor, 0);
    }
}

void compile_class(Compiler *c, const Node *node, Reg dst, Reg name) {
    const Class *class = node->class;
    bool was_strict = c->is_strict;
    c->is_strict = true;
    ClassRegisters registers = {.constructor = register_scratch(c, dst)};
    registers.prototype = register_new(c);
    OpenBlock outer, body;
    block_enter(c, &outer, class->block);
    if (class->heritage)
        compile_into(c, class->heritage, registers.prototype);
    else
        EMIT(c, LOAD_HOLE, registers.prototype);
    block_enter(c, &body, class->heritage ? class->body_block : NULL);
    create_private_names(c, class, &registers);
    closure_note_site(c, class->constructor, node->start);
    position_set_subject(c, class->heritage ? class->heritage->start : node->start, class->heritage);
    EMIT(c, NEW_CLASS, registers.constructor, registers.prototype, class->constructor->index, registers.prototype);
    if (name != NO_REG) EMIT(c, SET_NAME, registers.constructor, name);
    Reg mark = c->next_register;
    for (const Node *element = class->elements; element; element = element->next) {
        compile_class_element(c, element, &registers);
        c->next_register = mark;
    }
    finish_class(c, class, &registers);
    block_leave(c, &body);
    block_leave(c, &outer);
    c->is_strict = was_strict;
    emit_move(c, dst, registers.constructor);
}
