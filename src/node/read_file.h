/* read_file.h: reading the whole text of a module. */
#pragma once

#include "node/blocking.h"
#include "node/file_stamp.h"

typedef enum {
    READ_SOURCE,         /* a string, from UTF-8, without any byte-order mark; UTF-16 is refused */
    READ_SOURCE_IF_THERE /* the same, or undefined if there is no such file */
} ReadMode;

/* Reads `path`, or if that is NULL, the rest of `fd`. `stamp` may be NULL. */
Value read_file(Context *cx, String *path, int fd, ReadMode mode, FileStamp *stamp);
/* A copy. */
Value bytes_to_array_buffer(Context *cx, const void *bytes, size_t size);
/* As UTF-8 from bytes_new(), or ERR_INVALID_ARG_VALUE if it holds a NUL. */
char *path_to_utf8(Context *cx, String *path, size_t *size);
