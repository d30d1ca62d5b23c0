/* file_stamp.h: telling, without reading a file, that it still has the contents that it had. Any thread; may block. */
#pragma once

#include "base/common.h"

#include <time.h>

typedef enum {
    STAMP_UNRELIABLE, /* the contents could change and leave the stamp as it is */
    STAMP_MISSING,
    STAMP_RELIABLE,
} StampState;

typedef struct FileStamp {
    StampState state;
    uint64_t device, inode, size;
    struct timespec modified, changed;
} FileStamp;

/* Take it before reading. */
FileStamp file_stamp_of_descriptor(int fd);
bool file_stamp_still_holds(const FileStamp *stamp, const char *path);
