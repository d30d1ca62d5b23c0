/* file_view.h: the part of the file system that a confined worker's loader can see.
 *
 * A file is in view if its real path lies in one of the folders. To the loader nothing else exists, so no `..`,
 * symbolic link or `exports` leads out, and no error tells a file that is outside from one that is missing. */
#pragma once

#include "base/vec.h"

/* Fill it before any worker has it. From then on it is constant, and any thread may use it. */
typedef struct FileView {
    atomic_size_t references;
    uint64_t id;          /* never 0, and never used again */
    VEC(char *) folders;  /* real paths */
    VEC(char *) packages; /* all that code from outside the folders may ask for, besides safe built-in modules */
} FileView;

/* Empty, with one reference. NULL if memory runs out. */
FileView *file_view_new(void);
/* Both accept NULL. */
FileView *file_view_retain(FileView *view);
void file_view_release(FileView *view);

/* Returns 0 or an errno. It looks up the real path, and so may block. */
MUST_USE int file_view_add_folder(FileView *view, const char *folder);
/* `path` is a real one. */
bool file_view_has(const FileView *view, const char *path);
