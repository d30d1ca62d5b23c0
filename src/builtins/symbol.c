/* symbol.c: Symbol. https://tc39.es/ecma262/#sec-symbol-objects */
#include "builtins/builtin.h"

/* Symbol(description): https://tc39.es/ecma262/#sec-symbol-description */
static Value symbol_construct(Context *cx, Args args) {
    if (!value_is_undefined(args_new_target(args))) return throw_type_error(cx, "Symbol is not a constructor");
    String *description = NULL;
    if (!value_is_undefined(args_get(args, 0))) TRY(description, value_to_string(cx, args.values[0]));
    return value_from_symbol(symbol_new(cx, description));
}

static Value symbol_builtin_for(Context *cx, Args args) {
    String *description;
    Symbol *symbol;
    TRY(description, value_to_string(cx, args_get(args, 0)));
    TRY(symbol, symbol_for(cx, description));
    return value_from_symbol(symbol);
}

static Value symbol_key_for(Context *cx, Args args) {
    Value v = args_get(args, 0);
    if (!value_is_symbol(v)) return throw_type_error(cx, "%V is not a symbol", v);
    const Symbol *symbol = value_as_symbol(v);
    return symbol->cell.flags & SYMBOL_IS_REGISTERED ? value_from_string(symbol->description) : VALUE_UNDEFINED;
}

static Value symbol_value_of(Context *cx, Args args) { return this_primitive(cx, args, KIND_SYMBOL_OBJECT); }

static Value symbol_builtin_to_string(Context *cx, Args args) {
    Value symbol;
    TRY(symbol, symbol_value_of(cx, args));
    return result_from_string(symbol_to_string(cx, value_as_symbol(symbol)));
}

static Value symbol_description(Context *cx, Args args) {
    Value symbol;
    TRY(symbol, symbol_value_of(cx, args));
    const String *description = value_as_symbol(symbol)->description;
    return description ? value_from_string(description) : VALUE_UNDEFINED;
}

static Value compute_well_known(Context *cx, const PropertySpec *spec);

#define WELL_KNOWN_PROPERTY(name) COMPUTED_PROPERTY(#name, compute_well_known, ATTR_NONE),
enum { FIRST_WELL_KNOWN = 3 }; /* the rest of the table is in the order of SymbolId */

static const PropertySpec symbol_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_SYMBOL_PROTOTYPE), METHOD("for", 1, symbol_builtin_for),
    METHOD("keyFor", 1, symbol_key_for), [FIRST_WELL_KNOWN] = WELL_KNOWN_SYMBOLS(WELL_KNOWN_PROPERTY)};

static Value compute_well_known(UNUSED Context *cx, const PropertySpec *spec) {
    return value_from_symbol(&static_symbols[spec - &symbol_statics[FIRST_WELL_KNOWN]]);
}

static const PropertySpec symbol_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_SYMBOL),
    METHOD("toString", 0, symbol_builtin_to_string),
    METHOD("valueOf", 0, symbol_value_of),
    GETTER("description", symbol_description),
    TO_STRING_TAG("Symbol"),
    METHOD_WITH(ATTR_CONFIGURABLE, "[Symbol.toPrimitive]", 1, symbol_value_of),
};

const IntrinsicSpec symbol_constructor_spec = {CONSTRUCTOR("Symbol", 0, symbol_construct), PROPERTIES(symbol_statics)};
const IntrinsicSpec symbol_prototype_spec = {PROPERTIES(symbol_methods)};
