/* read_file.h: reading a whole file. */
#pragma once

#include "node/blocking.h"

typedef enum {
    READ_BYTES,          /* an ArrayBuffer */
    READ_TEXT,           /* a string, from UTF-8 */
    READ_SOURCE,         /* the same, without any byte-order mark */
    READ_SOURCE_IF_THERE /* the same, or undefined if there is no such file */
} ReadMode;

/* For node_job_wait() or node_job_start(). Reads `path`, or if that is NULL, the rest of `fd`. */
NodeJob *read_file_job_new(Context *cx, String *path, int fd, ReadMode mode);
Value read_file(Context *cx, String *path, int fd, ReadMode mode);
/* A copy. */
Value bytes_to_array_buffer(Context *cx, const void *bytes, size_t size);
/* As UTF-8 from bytes_new(), or ERR_INVALID_ARG_VALUE if it holds a NUL. */
char *path_to_utf8(Context *cx, String *path, size_t *size);
