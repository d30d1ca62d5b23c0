/* loader.h: finding, compiling and running modules. Loading is synchronous: a worker is parked while a file is read. */
#pragma once

#include "node/modules/file_cache.h"
#include "vm/module/module.h"

/* ---- paths.c ---- */

/* `path` is absolute. */
String *path_directory(Context *cx, String *path);
/* Joins `path` to `directory` unless it is absolute, and takes out its dot segments. */
String *path_resolve(Context *cx, String *directory, String *path);
String *path_to_url(Context *cx, String *path);
/* Undoes percent-encoding. Fails if that would give a slash. */
String *path_from_url_path(Context *cx, String *encoded);
/* Whether it is ".", "..", or starts with "/", "./" or "../". */
bool specifier_is_path(Chars specifier);

/* ---- resolve.c ---- */

typedef enum { RESOLVE_REQUIRE, RESOLVE_IMPORT } ResolveMode;

typedef struct Resolved {
    String *path; /* a real path, or a built-in module's specifier */
    ModuleFormat format;
} Resolved;

/* Whether it is reserved for a built-in module, which Mayfly may not have. */
bool specifier_names_builtin(Context *cx, Chars specifier);
/* `parent` is the file that asks, for messages, or NULL. */
MUST_USE bool resolve_module(Context *cx, ResolveMode mode, String *specifier, String *directory, String *parent,
                             Resolved *out);
/* The same, even in a sandbox, for a worker's own file. `path` is absolute. */
MUST_USE bool resolve_entry(Context *cx, String *path, Resolved *out);
/* Lets go of the realm in which resolver.js runs, which a fork would otherwise have to copy. */
void resolve_forget_resolver(Context *cx);
/* A tenant remembers where it has found each module, for its forks. One that will have none can save the memory. */
void resolve_forget_answers(Context *cx);
/* One reference to the code of a JavaScript file; Unit.module says what it has turned out to be. These two see every
 * change that was made before the file was resolved. */
Unit *load_unit(Context *cx, const Resolved *file);
Value load_json(Context *cx, String *path);
/* After `text` has failed to compile as a script: tries it as an ES module, or throws the likelier of the two errors.
 */
Unit *unit_retry_as_module(Context *cx, String *text, const SourceOrigin *origin);
/* Compiles the text of a file as CommonJS, as an ES module, or for FORMAT_DETECT as whichever it is. */
Unit *compile_module_text(Context *cx, String *text, String *path, ModuleFormat format);
NativeCall resolve_probe, resolve_read_package, resolve_format_of;

/* ---- commonjs.c ---- */

extern const ObjectSpec commonjs_module_spec;
extern RealmSlot require_cache_slot;

/* What require() gives for it. `parent` is a module object, or null. */
Value commonjs_load(Context *cx, const Resolved *file, Value parent);
/* Runs the main module. Takes over `unit`. */
MUST_USE bool commonjs_run_main(Context *cx, const Resolved *file, Unit *unit);
/* A module object that is in no cache, and its `require`. */
Object *commonjs_module_new(Context *cx, String *filename, Value parent);
Value commonjs_require_new(Context *cx, Object *module);
NativeCall commonjs_resolve_from, commonjs_compile, commonjs_become_main, commonjs_refuse_addon;

/* ---- esm.c ----
 *
 * Source.host says what import() is relative to: a path or URL as a string, or else a function, which is called with
 * the specifier and the attributes and returns a promise for the namespace; or null, to refuse. If Module.host is a
 * function, it is called to fill in import.meta. */

/* Stands in for Source.host when import() has no referrer. */
extern RealmSlot import_host_slot;

Value esm_find_module(Context *cx, const ModuleQuery *query);
Value esm_import_dynamically(Context *cx, Source *referrer, String *specifier, Object *attributes);
bool esm_init_import_meta(Context *cx, Module *module, Object *meta);
/* These two take over `unit`. */
Value esm_require(Context *cx, String *path, Unit *unit);
MUST_USE bool esm_run_main(Context *cx, String *path, Unit *unit);
MUST_USE bool esm_run_main_url(Context *cx, String *url);

NativeCall esm_resolve_import, esm_import_from;

/* ---- customizing.c ---- */

/* Whether a script has replaced a step of require(), which lib/internal/node/loaders/commonjs.js must then do. */
Maybe loader_is_customized(Context *cx);
bool loader_has_import_hooks(const Context *cx);
/* For each module, as it is loaded. */
MUST_USE bool loader_note_source_map(Context *cx, const Source *source);
/* HostHooks.map_place, and the same for the line that an uncaught error shows. */
Value loader_map_place(Context *cx, const Source *source, uint32_t line, uint32_t column);
Value loader_map_excerpt(Context *cx, String *excerpt);

enum { SETTING_ASKER, SETTING_IMPORT_HOOKS, SETTING_SOURCE_MAPS }; /* the variants of customizing_set() */
NativeCall customizing_set, customizing_read_source, customizing_strip_file, customizing_require_builtin;

/* ---- entry.c ---- */

/* Once per process, before any worker runs. */
void loader_init(const Host *host);
MUST_USE bool loader_run_entry(Context *cx, EntryKind kind, String *entry);
MUST_USE bool loader_run_main(Context *cx, const NodeOptions *options);
