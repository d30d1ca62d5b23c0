/* atom.h: interned strings, symbols, and the property keys made of them.
 *
 * Static atoms and symbols are shared by all workers and never written after atoms_init(). They cover the names below,
 * every one-character Latin-1 string and every name in the built-ins' tables. Other atoms are per worker, and weak. */
#pragma once

#include "vm/value/string.h"

/* clang-format off */
/* Names that C code needs on a fast path. For the rest, key_from_ascii() will do. */
#define STATIC_NAMES(X)                                                                                              \
    X(length) X(name) X(prototype) X(constructor) X(message) X(stack) X(cause) X(errors) X(error) X(suppressed)     \
    X(value) X(done) X(next) X(return) X(throw) X(then) X(resolve) X(reject) X(promise) X(status) X(reason)         \
    X(get) X(set) X(has) X(add) X(size) X(keys) X(values) X(writable) X(enumerable) X(configurable)                  \
    X(toString) X(valueOf) X(toJSON) X(toLocaleString) X(join) X(raw) X(callee) X(caller) X(arguments) X(default)   \
    X(undefined) X(null) X(object) X(boolean) X(number) X(string) X(symbol) X(bigint) X(function) X(NaN) X(code)    \
    X(stackTraceLimit) X(prepareStackTrace) X(with) X(__proto__)                                                     \
                                                                                                                     \
    X(lastIndex) X(index) X(input) X(groups) X(indices) X(exec) X(flags) X(source) X(global) X(unicode)             \
    X(hasIndices) X(ignoreCase) X(multiline) X(dotAll) X(unicodeSets) X(sticky) X(rawJSON)                           \
                                                                                                                     \
    X(apply) X(construct) X(ownKeys) X(getPrototypeOf) X(setPrototypeOf) X(isExtensible) X(preventExtensions)       \
    X(getOwnPropertyDescriptor) X(defineProperty) X(deleteProperty) X(fulfilled) X(rejected)

#define STATIC_TEXTS(X) X(empty, "") X(true_, "true") X(false_, "false") X(this_variable, "<this>") X(bound_prefix, "bound ")

#define WELL_KNOWN_SYMBOLS(X)                                                                                        \
    X(asyncDispose) X(asyncIterator) X(dispose) X(hasInstance) X(isConcatSpreadable) X(iterator) X(match)           \
    X(matchAll) X(replace) X(search) X(species) X(split) X(toPrimitive) X(toStringTag) X(unscopables)

/* Keys for state that the engine keeps on ordinary objects, out of every script's sight. */
#define HIDDEN_SYMBOLS(X) X(stack_trace) X(call_site) X(host_mark) X(global) X(uncloneable) X(untransferable) X(listeners) X(reported) X(platform) X(former_class)

#define ATOM_ID_OF_NAME(name) ATOM_##name,
#define ATOM_ID_OF_TEXT(name, text) ATOM_##name,
#define SYMBOL_ID(name) SYMBOL_##name,
typedef enum { STATIC_NAMES(ATOM_ID_OF_NAME) STATIC_TEXTS(ATOM_ID_OF_TEXT) ATOM_COUNT } AtomId;
typedef enum { WELL_KNOWN_SYMBOLS(SYMBOL_ID) HIDDEN_SYMBOLS(SYMBOL_ID) SYMBOL_COUNT } SymbolId;
/* clang-format on */

typedef enum {
    SYMBOL_IS_REGISTERED = 1 << 0, /* from Symbol.for() */
    SYMBOL_IS_PRIVATE = 1 << 1,    /* a private name, a brand or a hidden key: no script gets hold of it */
} SymbolFlag;

struct Symbol {
    _Alignas(CELL_ALIGNMENT) Cell cell;
    String *description; /* flat, or NULL */
    Symbol *brand;       /* for a private method or accessor: the key that its objects carry */
    Value method;        /* and its function, or Accessor */
};

extern String static_atoms[ATOM_COUNT], static_unit_atoms[256];
extern Symbol static_symbols[SYMBOL_COUNT];

#define ATOM(name) (&static_atoms[ATOM_##name])
#define ATOM_VALUE(name) value_from_string(&static_atoms[ATOM_##name])
#define KEY(name) ((PropertyKey){value_from_string(&static_atoms[ATOM_##name]).bits})
#define SYMBOL_KEY(name) key_from_symbol(&static_symbols[SYMBOL_##name])

/* Once per process, before any worker runs. */
void atoms_init(void);
/* Also before any worker runs: makes a name in a table a static atom. "[Symbol.x]" stands for that symbol. */
PropertyKey key_from_static_name(const char *name);

String *atom_from_string(Context *cx, String *s);
/* `hash` is chars_hash(chars). */
String *atom_from_chars(Context *cx, Chars chars, uint32_t hash);
void atom_table_prune(Context *cx);
/* For a template's table, which has room. */
void atom_table_insert(AtomTable *table, String *atom);

PropertyKey key_from_index_atom(const String *atom);
static inline PropertyKey key_from_atom(const String *atom) {
    return UNLIKELY(atom->cell.flags & STRING_INDEX) ? key_from_index_atom(atom)
                                                     : (PropertyKey){value_from_string(atom).bits};
}
PropertyKey key_from_string(Context *cx, String *s);
PropertyKey key_from_chars(Context *cx, Chars chars);
/* Takes "[Symbol.x]" as that symbol. Cannot fail on a short name. */
PropertyKey key_from_ascii(Context *cx, const char *name);
/* The symbol that a name such as "[Symbol.iterator]" stands for, or KEY_NONE. Throws nothing. */
PropertyKey well_known_symbol_named(const char *name);
/* Any whole number from 0 to 2^53. Cannot fail. */
PropertyKey key_from_uint64(Context *cx, uint64_t index);
/* A flat string or a symbol. Cannot fail. */
Value key_to_value(Context *cx, PropertyKey key);
static inline bool key_is_private(PropertyKey key) {
    return key_is_symbol(key) && (key_as_symbol(key)->cell.flags & SYMBOL_IS_PRIVATE);
}

Symbol *symbol_new(Context *cx, String *description);
Symbol *symbol_for(Context *cx, String *description);
/* "Symbol(description)" */
String *symbol_to_string(Context *cx, const Symbol *symbol);
