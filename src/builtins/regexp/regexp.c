/* regexp.c: making RegExp objects, and reading their source and flags.
 * https://tc39.es/ecma262/#sec-regexp-regular-expression-objects */
#include "builtins/regexp/exec.h"
#include "builtins/regexp/protocols.h"
#include "vm/heap/layouts.h"
#include "vm/object/regexp_literal.h"
#include "vm/worker/runtime.h"

CHECK_LAYOUT(RegExpObject);

/* In the order of the flags' bits. */
static const AtomId flag_names[] = {ATOM_hasIndices, ATOM_global,  ATOM_ignoreCase,  ATOM_multiline,
                                    ATOM_dotAll,     ATOM_unicode, ATOM_unicodeSets, ATOM_sticky};

bool regexp_prototype_is_original(Context *cx) {
    for (size_t i = 0; i < COUNT_OF(flag_names); i++)
        if (!intrinsic_still_has(cx, INTRINSIC_REGEXP_PROTOTYPE, key_from_atom(&static_atoms[flag_names[i]])))
            return false;
    return intrinsic_still_has(cx, INTRINSIC_REGEXP_PROTOTYPE, KEY(exec)) &&
           intrinsic_still_has(cx, INTRINSIC_REGEXP_PROTOTYPE, KEY(flags));
}

String *regexp_flags_to_string(Context *cx, RegExpFlags flags) {
    uint8_t letters[COUNT_OF(flag_names)];
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(flag_names); i++)
        if (flags >> i & 1) letters[count++] = REGEXP_FLAG_LETTERS[i];
    return string_from_chars(cx, chars_latin1(letters, count));
}

static void release_program(void *program) { regexp_program_release(program); }

static Tuple *intern_group_names(Context *cx, const RegExpProgram *program) {
    Tuple *names;
    TRY_OR(NULL, names, tuple_new(cx, regexp_group_count(program)));
    for (uint32_t group = 1; group < regexp_group_count(program); group++) {
        Chars name = regexp_group_name(program, group);
        if (name.length == 0) continue;
        String *atom;
        TRY_OR(NULL, atom, atom_from_chars(cx, name, chars_hash(name)));
        tuple_set(cx, names, group, value_from_string(atom));
    }
    return names;
}

bool regexp_fill_code(Context *cx, Tuple *code, String *source, RegExpFlags flags) {
    RegExpProgram *program;
    const char *message;
    switch (regexp_cache_compile(cx->runtime->regexp_cache, string_chars(source), flags, &cx->safepoint, &program,
                                 &message)) {
    case REGEXP_OK: break;
    case REGEXP_NO_MEMORY: return FAIL(false, throw_out_of_memory(cx));
    case REGEXP_STOPPED: return false;
    default:
        return FAIL(false, throw_syntax_error(cx, "Invalid regular expression: /%S/%S: %s", source,
                                              regexp_flags_to_string(cx, flags), message));
    }
    Resource *resource = resource_new(cx, program, release_program, regexp_program_size(program), RESOURCE_IMMUTABLE);
    if (regexp_has_named_groups(program)) {
        Tuple *names;
        TRY_OR(false, names, intern_group_names(cx, program));
        tuple_set(cx, code, REGEXP_CODE_NAMES, value_from_internal(&names->cell));
    }
    tuple_set(cx, code, REGEXP_CODE_PROGRAM, value_from_internal(&resource->cell));
    return true;
}

/* What a RegExp matches, apart from any object. */
typedef struct Pattern {
    String *source;
    Tuple *code;
    RegExpFlags flags;
} Pattern;

static Pattern pattern_of(const RegExpObject *regexp) { return (Pattern){regexp->source, regexp->code, regexp->flags}; }

/* The conversions and checks of https://tc39.es/ecma262/#sec-regexpinitialize */
static bool pattern_compile(Context *cx, Value source, Value flags, Pattern *pattern) {
    String *letters = ATOM(empty);
    TRY_OR(false, pattern->source, value_is_undefined(source) ? ATOM(empty) : value_to_string(cx, source));
    if (!value_is_undefined(flags)) TRY_OR(false, letters, value_to_string(cx, flags));
    if (!regexp_parse_flags(string_chars(letters), &pattern->flags))
        return FAIL(false, throw_syntax_error(cx, "Invalid flags supplied to RegExp constructor '%S'", letters));
    pattern->code = tuple_new(cx, REGEXP_CODE_SIZE);
    return regexp_fill_code(cx, pattern->code, pattern->source, pattern->flags);
}

static Shape *shape_with_last_index(Context *cx, Object *prototype) {
    return shape_with(cx, shape_for_prototype(cx, current_realm(cx), prototype, KIND_REGEXP), KEY(lastIndex),
                      ATTR_WRITABLE);
}

/* A NULL `prototype` is the current realm's. */
static RegExpObject *regexp_new(Context *cx, Object *prototype, Pattern pattern) {
    Realm *realm = current_realm(cx);
    if (UNLIKELY(!realm->memos[MEMO_REGEXP_SHAPE])) {
        Shape *usual = shape_with_last_index(cx, intrinsic(cx, INTRINSIC_REGEXP_PROTOTYPE));
        STORE(cx, realm, memos[MEMO_REGEXP_SHAPE], &usual->cell);
    }
    Shape *shape = (Shape *)realm->memos[MEMO_REGEXP_SHAPE];
    if (prototype && prototype != shape->prototype) shape = shape_with_last_index(cx, prototype);
    RegExpObject *regexp = (RegExpObject *)object_alloc(cx, KIND_REGEXP, shape, sizeof *regexp, 1);
    regexp->object.slots[0] = value_from_int(0);
    regexp->source = pattern.source;
    regexp->code = pattern.code;
    regexp->flags = pattern.flags;
    return regexp;
}

RegExpObject *regexp_create(Context *cx, Value source, Value flags) {
    Pattern pattern;
    CHECK_OR(NULL, pattern_compile(cx, source, flags, &pattern));
    return regexp_new(cx, NULL, pattern);
}

/* The parser has checked a literal, so compiling waits until it is used. The site keeps the code's Tuple. */
RegExpObject *regexp_copy(Context *cx, const RegExpObject *regexp) { return regexp_new(cx, NULL, pattern_of(regexp)); }

static COLD Object *first_from_literal(Context *cx, String *source, String *letters, Value *site) {
    Pattern pattern = {.source = source, .code = tuple_new(cx, REGEXP_CODE_SIZE)};
    regexp_parse_flags(string_chars(letters), &pattern.flags);
    pattern.code->items[REGEXP_CODE_LITERAL_FLAGS] = value_from_int(pattern.flags);
    Object *regexp = &regexp_new(cx, NULL, pattern)->object;
    *site = value_from_internal(&pattern.code->cell);
    return regexp;
}

Object *regexp_from_literal(Context *cx, String *source, String *flags, Value *site) {
    if (UNLIKELY(site->bits == 0)) return first_from_literal(cx, source, flags, site);
    Tuple *code = (Tuple *)value_as_cell(*site);
    Pattern pattern = {source, code, (RegExpFlags)value_as_int(code->items[REGEXP_CODE_LITERAL_FLAGS])};
    return &regexp_new(cx, NULL, pattern)->object;
}

/* https://tc39.es/ecma262/#sec-isregexp */
Maybe value_is_regexp(Context *cx, Value v) {
    if (!value_is_object(v)) return MAYBE_NO;
    Value matcher;
    TRY_OR(MAYBE_FAILED, matcher, object_get(cx, value_as_object(v), SYMBOL_KEY(match)));
    return maybe_from_bool(value_is_undefined(matcher) ? value_is_kind(v, KIND_REGEXP) : value_is_truthy(matcher));
}

/* RegExp(pattern, flags): https://tc39.es/ecma262/#sec-regexp-pattern-flags */
static Value regexp_construct(Context *cx, Args args) {
    Value source = args_get(args, 0), flags = args_get(args, 1);
    Maybe is_regexp;
    TRY(is_regexp, value_is_regexp(cx, source));                                               /* 1 */
    if (value_is_undefined(args_new_target(args)) && is_regexp && value_is_undefined(flags)) { /* 2 */
        Value constructor;
        TRY(constructor, object_get(cx, value_as_object(source), KEY(constructor)));
        if (value_is(constructor, value_from_object(&args_callee(args)->object))) return source;
    }
    Pattern pattern = {0};
    if (value_is_kind(source, KIND_REGEXP)) { /* 4 */
        if (value_is_undefined(flags)) pattern = pattern_of(value_as_regexp(source));
        source = value_from_string(value_as_regexp(source)->source);
    } else if (is_regexp) { /* 5 */
        Object *model = value_as_object(source);
        TRY(source, object_get(cx, model, KEY(source)));
        if (value_is_undefined(flags)) TRY(flags, object_get(cx, model, KEY(flags)));
    }
    Object *prototype;
    TRY(prototype, prototype_from_constructor(cx, args_new_target(args), INTRINSIC_REGEXP_PROTOTYPE)); /* 7 */
    if (!pattern.code) CHECK(pattern_compile(cx, source, flags, &pattern));                            /* 8 */
    return value_from_object(&regexp_new(cx, prototype, pattern)->object);
}

/* https://tc39.es/ecma262/#sec-regexp.prototype.compile */
static Value regexp_builtin_compile(Context *cx, Args args) {
    Object *o;
    TRY(o, args_this_kind(cx, args, KIND_REGEXP));
    Value source = args_get(args, 0), flags = args_get(args, 1);
    Pattern pattern;
    if (!value_is_kind(source, KIND_REGEXP))
        CHECK(pattern_compile(cx, source, flags, &pattern));
    else if (value_is_undefined(flags))
        pattern = pattern_of(value_as_regexp(source));
    else
        return throw_type_error(cx, "Cannot supply flags when constructing one RegExp from another");
    RegExpObject *regexp = (RegExpObject *)o;
    regexp->flags = pattern.flags;
    regexp->source = pattern.source;
    STORE(cx, regexp, code, pattern.code);
    CHECK(object_set(cx, o, KEY(lastIndex), value_from_int(0)));
    return value_from_object(o);
}

static void append_hex_escape(StringBuilder *builder, uint16_t unit) {
    builder_append_ascii(builder, unit > 0xFF ? "\\u" : "\\x");
    for (int shift = unit > 0xFF ? 12 : 4; shift >= 0; shift -= 4)
        builder_append_unit(builder, "0123456789abcdef"[unit >> shift & 15]);
}

static bool is_one_of(uint32_t c, const char *list) { return c && c < 0x80 && strchr(list, (int)c); }

/* https://tc39.es/ecma262/#sec-regexp.escape */
static Value regexp_builtin_escape(Context *cx, Args args) {
    if (!value_is_string(args_get(args, 0))) return throw_type_error(cx, "input argument must be a string");
    String *text;
    TRY(text, value_to_string(cx, args_get(args, 0)));
    StringBuilder builder = {.cx = cx};
    for (uint32_t i = 0; i < string_length(text) && !builder.has_failed;) {
        CHECK(context_poll(cx));
        uint32_t c = chars_next_code_point(string_chars(text), &i);
        bool is_control = c >= '\t' && c <= '\r';
        if (is_control || is_one_of(c, "^$\\.*+?()[]{}|/")) {
            builder_append_unit(&builder, '\\');
            builder_append_unit(&builder, is_control ? "tnvfr"[c - '\t'] : (char)c);
        } else if ((i == 1 && digit_value(c) < 36) || is_one_of(c, ",-=<>#&!%:;@~'`\"") || is_white_space(c) ||
                   is_surrogate(c)) {
            append_hex_escape(&builder, c);
        } else {
            builder_append_code_point(&builder, c);
        }
    }
    return result_from_string(builder_finish(&builder));
}

Object *regexp_this_object(Context *cx, Args args) {
    if (LIKELY(value_is_object(args_this(args)))) return value_as_object(args_this(args));
    const char *name = args_callee(args)->spec->name;
    return FAIL(NULL, throw_type_error(cx, "Method RegExp.prototype%s%s called on incompatible receiver %V",
                                       *name == '[' ? "" : ".", name, args_this(args)));
}

/* What a getter gives when `this` is no RegExp. */
static Value getter_fallback(Context *cx, Args args, Value for_prototype) {
    Value receiver = args_this(args);
    const char *name = args_callee(args)->spec->name + strlen("get ");
    if (!value_is_object(receiver))
        return throw_type_error(cx, "RegExp.prototype.%s getter called on non-object %V", name, receiver);
    if (value_as_object(receiver) == intrinsic(cx, INTRINSIC_REGEXP_PROTOTYPE)) return for_prototype;
    return throw_type_error(cx, "RegExp.prototype.%s getter called on non-RegExp object", name);
}

/* https://tc39.es/ecma262/#sec-regexphasflag */
static Value regexp_get_flag(Context *cx, Args args) {
    if (!value_is_kind(args_this(args), KIND_REGEXP)) return getter_fallback(cx, args, VALUE_UNDEFINED);
    return value_from_bool(value_as_regexp(args_this(args))->flags & args_variant(args));
}

/* https://tc39.es/ecma262/#sec-get-regexp.prototype.flags */
static Value regexp_get_flags(Context *cx, Args args) {
    if (!value_is_object(args_this(args))) return getter_fallback(cx, args, VALUE_UNDEFINED);
    Object *o = value_as_object(args_this(args));
    if (regexp_is_pristine(cx, o)) return value_from_string(regexp_flags_to_string(cx, ((RegExpObject *)o)->flags));
    RegExpFlags flags = 0;
    for (size_t i = 0; i < COUNT_OF(flag_names); i++) {
        Value flag;
        TRY(flag, object_get(cx, o, key_from_atom(&static_atoms[flag_names[i]])));
        flags |= value_is_truthy(flag) << i;
    }
    return value_from_string(regexp_flags_to_string(cx, flags));
}

/* A quick test, which may say no needlessly, of whether a pattern can stand between slashes as it is. */
static bool is_own_literal(Chars source) {
    enum { LONGEST = 1 << 16 };
    if (source.is_wide || source.length > LONGEST || memchr(source.latin1, '\n', source.length) ||
        memchr(source.latin1, '\r', source.length))
        return false;
    for (const uint8_t *slash = source.latin1, *end = slash + source.length;
         (slash = memchr(slash, '/', (size_t)(end - slash))); slash++) {
        if (slash < source.latin1 + 2 || slash[-1] != '\\' || slash[-2] == '\\') return false;
    }
    return true;
}

/* https://tc39.es/ecma262/#sec-escaperegexppattern */
static Value regexp_get_source(Context *cx, Args args) {
    if (!value_is_kind(args_this(args), KIND_REGEXP))
        return getter_fallback(cx, args, value_from_string(string_from_ascii(cx, "(?:)")));
    Chars source = string_chars(value_as_regexp(args_this(args))->source);
    if (source.length == 0) return value_from_string(string_from_ascii(cx, "(?:)"));
    if (is_own_literal(source)) return value_from_string(value_as_regexp(args_this(args))->source);
    StringBuilder builder = {.cx = cx};
    bool in_class = false, is_escaped = false;
    for (uint32_t i = 0; i < source.length && !builder.has_failed; i++) {
        CHECK(context_poll(cx));
        uint16_t c = chars_at(source, i);
        if (!is_escaped && (is_line_terminator(c) || (c == '/' && !in_class))) builder_append_unit(&builder, '\\');
        if (is_line_terminator(c))
            builder_append_ascii(&builder, c == '\n' ? "n" : c == '\r' ? "r" : c == 0x2028 ? "u2028" : "u2029");
        else
            builder_append_unit(&builder, c);
        if (!is_escaped && (c == '[' || c == ']')) in_class = c == '[';
        is_escaped = !is_escaped && c == '\\';
    }
    return result_from_string(builder_finish(&builder));
}

/* https://tc39.es/ecma262/#sec-regexp.prototype.tostring */
static Value regexp_builtin_to_string(Context *cx, Args args) {
    Object *o;
    TRY(o, regexp_this_object(cx, args));
    StringBuilder builder = {.cx = cx};
    const PropertyKey keys[] = {KEY(source), KEY(flags)};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        Value part;
        String *text;
        TRY(part, object_get(cx, o, keys[i]));
        TRY(text, value_to_string(cx, part));
        CHECK(builder_format(&builder, "/%S", text));
    }
    return result_from_string(builder_finish(&builder));
}

/* clang-format off */
#define LEGACY_STATIC(name, which) {name, SPEC_ACCESSOR, ATTR_CONFIGURABLE, {              \
    .getter = NATIVE("get " name, 0, regexp_get_static, .variant = (which)),               \
    .setter = NATIVE("set " name, 1, regexp_set_static, .variant = (which))}}
/* clang-format on */

static const PropertySpec regexp_statics[] = {
    PROTOTYPE_PROPERTY(INTRINSIC_REGEXP_PROTOTYPE),
    LEGACY_STATIC("input", STATIC_INPUT),
    LEGACY_STATIC("$_", STATIC_INPUT),
    LEGACY_STATIC("lastMatch", 0),
    LEGACY_STATIC("$&", 0),
    LEGACY_STATIC("lastParen", STATIC_LAST_PAREN),
    LEGACY_STATIC("$+", STATIC_LAST_PAREN),
    LEGACY_STATIC("leftContext", STATIC_LEFT_CONTEXT),
    LEGACY_STATIC("$`", STATIC_LEFT_CONTEXT),
    LEGACY_STATIC("rightContext", STATIC_RIGHT_CONTEXT),
    LEGACY_STATIC("$'", STATIC_RIGHT_CONTEXT),
    LEGACY_STATIC("$1", 1),
    LEGACY_STATIC("$2", 2),
    LEGACY_STATIC("$3", 3),
    LEGACY_STATIC("$4", 4),
    LEGACY_STATIC("$5", 5),
    LEGACY_STATIC("$6", 6),
    LEGACY_STATIC("$7", 7),
    LEGACY_STATIC("$8", 8),
    LEGACY_STATIC("$9", 9),
    METHOD("escape", 1, regexp_builtin_escape),
    SPECIES_GETTER,
};

static const PropertySpec regexp_methods[] = {
    CONSTRUCTOR_PROPERTY(INTRINSIC_REGEXP),
    METHOD("exec", 1, regexp_builtin_exec),
    GETTER("dotAll", regexp_get_flag, .variant = REGEXP_DOT_ALL),
    GETTER("flags", regexp_get_flags),
    GETTER("global", regexp_get_flag, .variant = REGEXP_GLOBAL),
    GETTER("hasIndices", regexp_get_flag, .variant = REGEXP_HAS_INDICES),
    GETTER("ignoreCase", regexp_get_flag, .variant = REGEXP_IGNORE_CASE),
    GETTER("multiline", regexp_get_flag, .variant = REGEXP_MULTILINE),
    GETTER("source", regexp_get_source),
    GETTER("sticky", regexp_get_flag, .variant = REGEXP_STICKY),
    GETTER("unicode", regexp_get_flag, .variant = REGEXP_UNICODE),
    GETTER("unicodeSets", regexp_get_flag, .variant = REGEXP_UNICODE_SETS),
    METHOD("compile", 2, regexp_builtin_compile),
    METHOD("toString", 0, regexp_builtin_to_string),
    METHOD("test", 1, regexp_builtin_test),
    METHOD("[Symbol.match]", 1, regexp_builtin_protocol, .variant = PROTOCOL_MATCH),
    METHOD("[Symbol.matchAll]", 1, regexp_builtin_protocol, .variant = PROTOCOL_MATCH_ALL),
    METHOD("[Symbol.replace]", 2, regexp_builtin_protocol, .variant = PROTOCOL_REPLACE),
    METHOD("[Symbol.search]", 1, regexp_builtin_protocol, .variant = PROTOCOL_SEARCH),
    METHOD("[Symbol.split]", 2, regexp_builtin_protocol, .variant = PROTOCOL_SPLIT),
};

const IntrinsicSpec regexp_constructor_spec = {CONSTRUCTOR("RegExp", 2, regexp_construct), PROPERTIES(regexp_statics)};
const IntrinsicSpec regexp_prototype_spec = {PROPERTIES(regexp_methods)};
