/* system_errors.c: the errors for a system call that has failed, or that the sandbox refuses. */
#include "node/worker.h"

#include <uv.h>

static bool put_path(Context *cx, Object *error, const char *name, const char *path) {
    Value text;
    if (!path) return true;
    TRY_OR(false, text, value_from_utf8(cx, path));
    object_put_named(cx, error, name, text);
    return true;
}

Value throw_system_error(Context *cx, int code, const char *syscall, const char *path, const char *destination) {
    char name[48], description[128];
    uv_err_name_r(code, name, sizeof name);
    uv_strerror_r(code, description, sizeof description);
    StringBuilder text = {.cx = cx};
    builder_format(&text, "%s: %s, %s", name, description, syscall);
    if (path) builder_format(&text, " '%s'", path);
    if (destination) builder_format(&text, " -> '%s'", destination);
    String *message;
    Object *error;
    TRY(message, builder_finish(&text));
    TRY(error, error_new(cx, intrinsic(cx, INTRINSIC_ERROR_PROTOTYPE), message, NULL));
    object_put_named(cx, error, "errno", value_from_int(code));
    object_put_named(cx, error, "code", value_from_ascii(cx, name));
    object_put_named(cx, error, "syscall", value_from_ascii(cx, syscall));
    CHECK(put_path(cx, error, "path", path));
    CHECK(put_path(cx, error, "dest", destination));
    return throw_value(cx, value_from_object(error));
}
