/* library_files.h: the JavaScript under lib/, as cmake/embed_library.cmake writes it. */
#pragma once

#include "bytecode/code.h"
#include "vm/realm/slots.h"

typedef struct LibraryFile {
    const char *name; /* "events" or "internal/core/errors" */
    const char *text; /* UTF-8 */
    size_t size;
} LibraryFile;

/* Sorted by name. */
extern const LibraryFile library_files[];
extern const uint32_t library_file_count;
/* By file: where a realm keeps its module. */
extern RealmSlot library_slots[];
/* By file: NULL until a worker has compiled it, and then kept for the life of the process. */
extern _Atomic(Unit *) library_units[];
