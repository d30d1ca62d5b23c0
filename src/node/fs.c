/* fs.c: binding('fs'). */
#include "node/read_file.h"

/* readFile(pathOrFd, asText): a string or an ArrayBuffer. */
static Value fs_read_file(Context *cx, Args args) {
    ReadMode mode = value_is_truthy(args_get(args, 1)) ? READ_TEXT : READ_BYTES;
    if (value_is_number(args_get(args, 0)))
        return read_file(cx, NULL, double_to_int32(value_as_number(args_get(args, 0))), mode);
    String *path;
    TRY(path, args_string(cx, args, 0, "path"));
    return read_file(cx, path, -1, mode);
}

static const PropertySpec fs_natives[] = {METHOD("readFile", 2, fs_read_file)};
const NodeBinding fs_binding = {PROPERTIES(fs_natives), .reaches_system = true};
