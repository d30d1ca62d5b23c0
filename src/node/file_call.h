/* file_call.h: the system calls behind node:fs. They touch no heap, so they can run on a helper thread. */
#pragma once

#include "base/common.h"

#include <uv.h>

/* clang-format off */
/* The name in binding('fs').Call, the name in errors, and what the first argument is. Besides the plain system calls:
 *  - openOwned is open, for a descriptor that an object owns.
 *  - plainSize gives the size of a regular file, or 0 for anything else, and never fails.
 *  - readWhole opens a file, reads all of it into the data and closes it. It fails with EFBIG if there is more. */
#define FILE_CALLS(X)                                                                                       \
    X(access, access, PATH)        X(chmod, chmod, PATH)               X(close, close, DESCRIPTOR)          \
    X(copyfile, copyfile, PATH)    X(fchmod, fchmod, DESCRIPTOR)       X(fdatasync, fdatasync, DESCRIPTOR)  \
    X(fstat, fstat, DESCRIPTOR)    X(fsync, fsync, DESCRIPTOR)         X(ftruncate, ftruncate, DESCRIPTOR)  \
    X(link, link, PATH)            X(lstat, lstat, PATH)               X(mkdir, mkdir, PATH)                \
    X(mkdtemp, mkdtemp, PATH)      X(open, open, PATH)                 X(openOwned, open, PATH)             \
    X(plainSize, open, PATH)       X(read, read, DESCRIPTOR)           X(readWhole, open, PATH)             \
    X(readlink, readlink, PATH)    X(realpath, realpath, PATH)         X(rename, rename, PATH)              \
    X(rmdir, rmdir, PATH)          X(scandir, scandir, PATH)           X(stat, stat, PATH)                  \
    X(symlink, symlink, PATH)      X(unlink, unlink, PATH)             X(utime, utime, PATH)                \
    X(write, write, DESCRIPTOR)    X(futime, futime, DESCRIPTOR)       X(lutime, lutime, PATH)              \
    X(chown, chown, PATH)          X(fchown, fchown, DESCRIPTOR)       X(lchown, lchown, PATH)
#define FILE_CALL_ID(name, syscall, subject) CALL_##name,
typedef enum { FILE_CALLS(FILE_CALL_ID) CALL_COUNT } FileCallId;
/* clang-format on */

/* The most that Linux moves in one read or write. */
#define TRANSFER_LIMIT 0x7FFFF000

typedef struct FileCall {
    FileCallId id;
    const char *paths[2];
    int fd;
    int64_t numbers[4]; /* the rest of its arguments, in order; a time is seconds and then nanoseconds */
    uv_buf_t data;

    int64_t result;      /* or a negative libuv error */
    const char *syscall; /* for the error */
    uv_fs_t request;     /* holds any other result, until uv_fs_req_cleanup() */
} FileCall;

void file_call_perform(FileCall *call);
