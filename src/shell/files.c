/* files.c: reading and running the shell's scripts and modules. A specifier is a path, relative to its importer. */
#include "shell/shell.h"

#include "builtins/builtin.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

static COLD Value throw_unreadable(Context *cx, String *path) {
    return throw_error(cx, INTRINSIC_ERROR_PROTOTYPE, "Cannot read '%S': %s", path, strerror(errno));
}

String *shell_read_file(Context *cx, String *path) {
    char *name, *bytes;
    struct stat status;
    TRY_OR(NULL, name, string_to_utf8(cx, path, NULL));
    if (stat(name, &status) != 0) return FAIL(NULL, throw_unreadable(cx, path));
    TRY_OR(NULL, bytes, (char *)bytes_new(cx, (size_t)status.st_size));
    FILE *file = fopen(name, "rb");
    if (!file) return FAIL(NULL, throw_unreadable(cx, path));
    size_t size = fread(bytes, 1, (size_t)status.st_size, file);
    bool has_failed = ferror(file);
    fclose(file);
    if (has_failed) return FAIL(NULL, throw_unreadable(cx, path));
    size_t mark = strncmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return string_from_utf8(cx, bytes + mark, size - mark);
}

Value shell_run_text(Context *cx, String *text, String *name) {
    Script *script;
    TRY(script, script_compile(cx, text, &(CompileOptions){.kind = UNIT_SCRIPT}, &(SourceOrigin){.name = name}));
    return script_run(cx, script, NULL);
}

static String *resolve_path(Context *cx, String *importer, String *specifier) {
    StringBuilder joined = {.cx = cx};
    uint32_t directory =
        string_length(specifier) != 0 && chars_at(string_chars(specifier), 0) == '/' ? 0 : string_length(importer);
    while (directory > 0 && chars_at(string_chars(importer), directory - 1) != '/') directory--;
    builder_append_chars(&joined, chars_slice(string_chars(importer), 0, directory));
    builder_append_string(&joined, specifier);
    String *path;
    char *name, real[PATH_MAX];
    TRY_OR(NULL, path, builder_finish(&joined));
    TRY_OR(NULL, name, string_to_utf8(cx, path, NULL));
    return realpath(name, real) ? string_from_utf8(cx, real, strlen(real)) : FAIL(NULL, throw_unreadable(cx, path));
}

static Value read_module(Context *cx, String *path, UNUSED Object *attributes) {
    return result_from_string(shell_read_file(cx, path));
}

Value shell_find_module(Context *cx, const ModuleQuery *query) {
    String *path;
    TRY(path, resolve_path(cx, query->location, query->specifier));
    return modules_find_by_name(cx, path, query->attributes, read_module);
}

Value shell_run_module(Context *cx, String *path) {
    Value root;
    TRY(root, shell_find_module(cx, &(ModuleQuery){.specifier = path, .location = ATOM(empty)}));
    CHECK(modules_load_graph(cx, value_as_module(root), NULL));
    return modules_evaluate(cx, value_as_module(root));
}
