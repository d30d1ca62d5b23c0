/* resolve.c: from a specifier to a file, and from a file to its code, through the file cache.
 *
 * A path that names a file is resolved here. Everything else is left to lib/internal/node/resolver.js, which runs in a
 * realm of its own: its answers go to every worker, so they must not depend on what one script has done to its
 * built-ins. */
#include "builtins/json/json.h"
#include "features/typescript/typescript.h"
#include "node/modules/evidence.h"
#include "node/modules/file_view.h"
#include "node/modules/loader.h"
#include "node/tenant/tenant.h"

static RealmSlot resolver_realm_slot, remembered_slot;

/* ---- Looking at a path ---- */

/* The resolver may look at files even for a sandboxed worker, whose own file it may have to find. A tenant sees only
 * its view in any case. */
static bool check_caller(Context *cx) {
    return current_realm(cx)->is_invisible || node_worker(cx)->files || host_check_access(cx, "files");
}

Value resolve_probe(Context *cx, Args args) {
    String *path;
    CHECK(check_caller(cx));
    TRY(path, args_string(cx, args, 0, "path"));
    return evidence_probe(cx, path);
}

/* ---- package.json ---- */

/* After json_parse() has failed: takes the error's message. */
static String *take_message(Context *cx) {
    Value error;
    CHECK_OR(NULL, error_catch(cx, &error));
    Value message = value_is_object(error) ? object_peek_own(cx, value_as_object(error), KEY(message)) : VALUE_HOLE;
    return value_is_string(message) ? value_as_string(message) : ATOM(empty);
}

/* A NULL `problem` is a failure to pass on. */
static bool refuse_package(Context *cx, String *path, String *problem) {
    if (problem) throw_coded_error(cx, "ERR_INVALID_PACKAGE_CONFIG", "Invalid package config %S: %S", path, problem);
    return false;
}

static bool fill_package(Context *cx, const CacheQuestion *question, UNUSED Unit *old_unit, CacheAnswer *out) {
    String *path;
    Value text;
    TRY_OR(
        false, path,
        string_format(cx, string_length(question->first) == 1 ? "%Spackage.json" : "%S/package.json", question->first));
    TRY_OR(false, text, evidence_read(cx, path, READ_SOURCE_IF_THERE));
    if (value_is_undefined(text)) return true;
    out->text = value_as_string(text);
    Value package = json_parse(cx, out->text, NULL);
    if (FAILED(package)) return refuse_package(cx, path, take_message(cx));
    if (!value_is_kind(package, KIND_OBJECT))
        return refuse_package(cx, path, string_from_ascii(cx, "it must be an object"));
    Value type = object_peek_own(cx, value_as_object(package), key_from_ascii(cx, "type"));
    if (value_is_hole(type)) return true;
    if (!value_is_string(type)) return refuse_package(cx, path, string_from_ascii(cx, "\"type\" must be a string"));
    CHECK_OR(false, string_flatten(cx, value_as_string(type)));
    if (string_equals_ascii(value_as_string(type), "module")) out->format = FORMAT_MODULE;
    if (string_equals_ascii(value_as_string(type), "commonjs")) out->format = FORMAT_COMMONJS;
    return true;
}

static bool read_package(Context *cx, String *directory, CacheAnswer *out) {
    return file_cache_ask(cx, &(CacheQuestion){fill_package, 0, directory, ATOM(empty)}, AS_OF_NOW, out);
}

Value resolve_read_package(Context *cx, Args args) {
    String *directory;
    CacheAnswer package;
    CHECK(check_caller(cx));
    TRY(directory, args_string(cx, args, 0, "directory"));
    CHECK(read_package(cx, directory, &package));
    return package.text ? json_parse(cx, package.text, NULL) : VALUE_UNDEFINED;
}

static bool has_extension(Chars path) {
    for (uint32_t i = path.length; i > 1 && chars_at(path, i - 1) != '/'; i--) {
        if (chars_at(path, i - 1) == '.') return chars_at(path, i - 2) != '/';
    }
    return false;
}

static bool find_format(Context *cx, String *path, ModuleFormat *out) {
    Chars text = string_chars(path);
    *out = !chars_start_with(text, "/")                                                         ? FORMAT_BUILTIN
           : chars_end_with(text, ".mjs") || chars_end_with(text, ".mts")                       ? FORMAT_MODULE
           : chars_end_with(text, ".cjs") || chars_end_with(text, ".cts")                       ? FORMAT_COMMONJS
           : chars_end_with(text, ".json")                                                      ? FORMAT_JSON
           : chars_end_with(text, ".js") || chars_end_with(text, ".ts") || !has_extension(text) ? FORMAT_DETECT
                                                                                                : FORMAT_UNKNOWN;
    for (CacheAnswer package = {0}; *out == FORMAT_DETECT && !package.text && string_length(path) > 1;
         *out = package.format) {
        TRY_OR(false, path, path_directory(cx, path));
        if (chars_end_with(string_chars(path), "/node_modules")) break;
        CHECK_OR(false, read_package(cx, path, &package));
    }
    return true;
}

Value resolve_format_of(Context *cx, Args args) {
    String *path;
    ModuleFormat format;
    CHECK(check_caller(cx));
    TRY(path, args_string(cx, args, 0, "path"));
    return find_format(cx, path, &format) ? value_from_int(format) : VALUE_EXCEPTION;
}

/* ---- Resolution ---- */

/* The modules that Node 26 has without a "node:". Whoever asks for one means Node's, so those that Mayfly lacks have to
 * fail, rather than find a package that happens to have the name. */
/* clang-format off */
static const char *const node_module_names[] = {
    "_http_agent", "_http_client", "_http_common", "_http_incoming", "_http_outgoing", "_http_server", "_tls_common",
    "_tls_wrap", "assert", "assert/strict", "async_hooks", "buffer", "child_process", "cluster", "console", "constants",
    "crypto", "dgram", "diagnostics_channel", "dns", "dns/promises", "domain", "events", "fs", "fs/promises", "http",
    "http2", "https", "inspector", "inspector/promises", "module", "net", "os", "path", "path/posix", "path/win32",
    "perf_hooks", "process", "punycode", "querystring", "readline", "readline/promises", "repl", "stream",
    "stream/consumers", "stream/promises", "stream/web", "string_decoder", "sys", "timers", "timers/promises", "tls",
    "trace_events", "tty", "url", "util", "util/types", "v8", "vm", "wasi", "worker_threads", "zlib",
};
/* clang-format on */

bool specifier_names_builtin(Context *cx, Chars specifier) {
    if (specifier.length == 0 || specifier_is_path(specifier)) return false;
    if (chars_start_with(specifier, "node:") || chars_start_with(specifier, "mayfly:")) return true;
    if (library_has_module(cx, specifier)) return true;
    uint16_t initial = chars_at(specifier, 0);
    for (size_t i = 0; i < COUNT_OF(node_module_names); i++) {
        const char *name = node_module_names[i];
        if (name[0] == initial && chars_equal(specifier, chars_from_ascii(name))) return true;
    }
    return false;
}

typedef struct Request {
    CacheQuestion question; /* the mode, the specifier and the directory */
    String *parent;
} Request;

/* The resolver returns a path, or the code and message of an error. */
static Value call_resolver(Context *cx, const Request *request) {
    if (value_is_undefined(slot_get(cx, &resolver_realm_slot))) {
        Realm *realm = realm_new(cx, (RealmOptions){0});
        realm->is_invisible = true;
        slot_set(cx, &resolver_realm_slot, value_from_internal(&realm->cell));
    }
    const CacheQuestion *question = &request->question;
    realm_enter(cx, (Realm *)value_as_cell(slot_get(cx, &resolver_realm_slot)));
    Value result = library_call(cx, "internal/node/resolver", "resolve",
                                ARGS(value_from_string(question->first), value_from_string(question->second),
                                     value_from_bool(question->variant == RESOLVE_IMPORT),
                                     request->parent ? value_from_string(request->parent) : VALUE_UNDEFINED));
    realm_leave(cx);
    if (FAILED(result) || value_is_string(result)) return result;
    TRY(result, library_call(cx, "internal/core/errors", "fromResolver", ARGS(result)));
    return throw_value(cx, result);
}

static bool fill_resolution(Context *cx, const CacheQuestion *question, UNUSED Unit *old_unit, CacheAnswer *out) {
    Chars specifier = string_chars(question->first);
    Value found = VALUE_FALSE;
    if (specifier_is_path(specifier) && !chars_end_with(specifier, "/") && !chars_end_with(specifier, ".")) {
        String *path;
        TRY_OR(false, path, path_resolve(cx, question->second, question->first));
        TRY_OR(false, found, evidence_probe(cx, path));
        if (!value_is_string(found) && question->variant == RESOLVE_REQUIRE) {
            TRY_OR(false, path, string_format(cx, "%S.js", path));
            TRY_OR(false, found, evidence_probe(cx, path));
        }
    }
    if (!value_is_string(found)) TRY_OR(false, found, call_resolver(cx, (const Request *)question));
    TRY_OR(false, out->text, string_flatten(cx, value_as_string(found)));
    return find_format(cx, out->text, &out->format);
}

static bool ask_resolution(Context *cx, const Request *request, Resolved *out) {
    CacheAnswer answer;
    CHECK_OR(false, file_cache_ask(cx, &request->question, AS_OF_NOW, &answer));
    *out = (Resolved){answer.text, answer.format};
    return true;
}

void resolve_forget_resolver(Context *cx) { slot_set(cx, &resolver_realm_slot, VALUE_UNDEFINED); }
void resolve_forget_answers(Context *cx) { slot_set(cx, &remembered_slot, VALUE_UNDEFINED); }

/* ---- In a tenant ---- */

/* A package may load these, since many do so in passing, and is refused only when it uses them. */
static bool names_system_module(const char *name) {
    static const char *const names[] = {
        "child_process", "cluster", "dgram", "dns", "fs", "http2", "inspector", "net", "os", "tls", "worker_threads"};
    if (strncmp(name, "node:", strlen("node:")) == 0) name += strlen("node:");
    size_t length = strcspn(name, "/");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strlen(names[i]) == length && memcmp(names[i], name, length) == 0) return true;
    }
    return false;
}

/* Code from outside the view, such as a snippet, may ask only for the packages that are listed. */
static bool check_request(Context *cx, const FileView *view, String *specifier, String *directory, bool is_builtin) {
    const char *name, *from;
    TRY_OR(false, name, string_to_utf8(cx, specifier, NULL));
    TRY_OR(false, from, string_to_utf8(cx, directory, NULL));
    bool is_allowed =
        is_builtin ? !names_system_module(name) : file_view_lists(view, name) || file_view_has(view, name);
    return is_allowed || file_view_has(view, from) || FAIL(false, throw_out_of_view(cx, specifier));
}

/* It remembers each answer for good, and its forks do too, so that they find what it has loaded with no system call. */
static bool resolve_in_view(Context *cx, const Request *request, Resolved *out) {
    const CacheQuestion *question = &request->question;
    String *name;
    PropertyKey key;
    TRY_OR(false, name,
           string_format(cx, "%d %d %S%S", (int)question->variant, (int)string_length(question->first), question->first,
                         question->second));
    TRY_OR(false, key, key_from_string(cx, name));
    Value known = object_peek_own(cx, slot_table(cx, &remembered_slot), key);
    if (!value_is_hole(known)) {
        const Array *pair = value_as_array(known);
        *out = (Resolved){value_as_string(array_at(pair, 0)), (ModuleFormat)value_as_int(array_at(pair, 1))};
        return true;
    }
    CHECK_OR(false, ask_resolution(cx, request, out));
    Array *pair = array_from_values(cx, (Value[]){value_from_string(out->path), value_from_int(out->format)}, 2);
    return object_put(cx, slot_table(cx, &remembered_slot), key, value_from_array(pair), ATTR_ALL);
}

/* ---- For any worker ---- */

bool resolve_module(Context *cx, ResolveMode mode, String *specifier, String *directory, String *parent,
                    Resolved *out) {
    const FileView *view = node_worker(cx)->files;
    const Request request = {{fill_resolution, mode, specifier, directory}, parent};
    bool is_builtin = specifier_names_builtin(cx, string_chars(specifier));
    if (view) CHECK_OR(false, check_request(cx, view, specifier, directory, is_builtin));
    if (is_builtin) {
        *out = (Resolved){specifier, FORMAT_BUILTIN};
        return true;
    }
    if (view) return resolve_in_view(cx, &request, out);
    if (host_worker(cx)->is_sandboxed) return FAIL(false, throw_out_of_view(cx, specifier));
    return ask_resolution(cx, &request, out);
}

bool resolve_entry(Context *cx, String *path, Resolved *out) {
    return ask_resolution(cx, &(Request){{fill_resolution, RESOLVE_REQUIRE, path, ATOM(empty)}, NULL}, out);
}

/* ---- Code ---- */

static bool blames_module_syntax(Context *cx, Value error) {
    Value message = object_peek_own(cx, value_as_object(error), KEY(message));
    const char *text = value_is_string(message) ? string_to_utf8(cx, value_as_string(message), NULL) : NULL;
    return text && (strstr(text, "import") || strstr(text, "export") || strstr(text, "await"));
}

Unit *unit_retry_as_module(Context *cx, String *text, const SourceOrigin *origin) {
    Value error, module_error;
    CHECK_OR(NULL, error_catch(cx, &error));
    Unit *unit = unit_from_text(cx, string_chars(text), &(CompileOptions){.kind = UNIT_MODULE}, origin);
    if (unit || !error_catch(cx, &module_error)) return unit;
    return FAIL(NULL, throw_value(cx, blames_module_syntax(cx, error) ? module_error : error));
}

/* The text as JavaScript: itself, unless the name says that it is TypeScript. */
static String *source_without_types(Context *cx, String *path, String *text) {
    Chars name = string_chars(path);
    if (!chars_end_with(name, ".ts") && !chars_end_with(name, ".mts") && !chars_end_with(name, ".cts")) return text;
    for (uint32_t i = 0; i < name.length; i++) {
        if (chars_at(name, i) != '/' || !chars_start_with(chars_slice(name, i, name.length), "/node_modules/"))
            continue;
        return FAIL(
            NULL, throw_coded_error(cx, "ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING",
                                    "Stripping types is currently unsupported for files under node_modules, for \"%S\"",
                                    path));
    }
    return typescript_to_javascript(cx, text, path);
}

Unit *compile_module_text(Context *cx, String *text, String *path, ModuleFormat format) {
    const Chars names[] = {chars_from_ascii("exports"), chars_from_ascii("require"), chars_from_ascii("module"),
                           chars_from_ascii("__filename"), chars_from_ascii("__dirname")};
    SourceOrigin origin = {.name = path};
    CompileOptions options = {.kind = UNIT_FUNCTION_BODY, .names = names, .name_count = COUNT_OF(names)};
    if (format == FORMAT_MODULE) options = (CompileOptions){.kind = UNIT_MODULE};
    Unit *unit = unit_from_text(cx, string_chars(text), &options, &origin);
    return !unit && format == FORMAT_DETECT ? unit_retry_as_module(cx, text, &origin) : unit;
}

static bool fill_unit(Context *cx, const CacheQuestion *question, Unit *old_unit, CacheAnswer *out) {
    Value contents;
    TRY_OR(false, contents, evidence_read(cx, question->first, READ_SOURCE));
    String *text;
    TRY_OR(false, text, source_without_types(cx, question->first, value_as_string(contents)));
    if (old_unit && chars_equal(old_unit->source, string_chars(text))) {
        out->unit = unit_retain(old_unit);
        return true;
    }
    out->unit = compile_module_text(cx, text, question->first, (ModuleFormat)question->variant);
    return out->unit != NULL;
}

Unit *load_unit(Context *cx, const Resolved *file) {
    CHECK_OR(NULL, tenant_note_reading(cx, file->path));
    CacheAnswer answer;
    const CacheQuestion question = {fill_unit, file->format, file->path, ATOM(empty)};
    return file_cache_ask(cx, &question, AS_OF_LAST_QUESTION, &answer) ? answer.unit : NULL;
}

static bool fill_text(Context *cx, const CacheQuestion *question, UNUSED Unit *old_unit, CacheAnswer *out) {
    Value text;
    TRY_OR(false, text, evidence_read(cx, question->first, READ_SOURCE));
    out->text = value_as_string(text);
    return true;
}

Value load_json(Context *cx, String *path) {
    CHECK(tenant_note_reading(cx, path));
    CacheAnswer answer;
    CHECK(file_cache_ask(cx, &(CacheQuestion){fill_text, 0, path, ATOM(empty)}, AS_OF_LAST_QUESTION, &answer));
    Value value = json_parse(cx, answer.text, NULL);
    if (!FAILED(value)) return value;
    String *message;
    TRY(message, take_message(cx));
    return throw_syntax_error(cx, "%S: %S", path, message);
}
