/* file_view.h: the part of the file system that a confined worker's loader can see.
 *
 * A file is in view if its real path lies in one of the folders. To the loader nothing else exists, so no `..`,
 * symbolic link or `exports` leads out, and no error tells a file that is outside from one that is missing. */
#pragma once

#include "base/vec.h"

/* Distinct texts, each in `malloc` memory of its own. A zeroed one is empty. */
typedef VEC(char *) TextList;

bool text_list_has(const TextList *list, const char *text);
/* Adds a copy, unless it is there. Returns false if memory runs out. */
MUST_USE bool text_list_add(TextList *list, const char *text);
void text_list_free(TextList *list);

/* Fill it before any worker has it. From then on it is constant, and any thread may use it. */
typedef struct FileView {
    atomic_size_t references;
    uint64_t id;       /* never 0, and never used again */
    TextList folders;  /* real paths */
    TextList shelves;  /* real paths of the node_modules folders in which those are found */
    TextList packages; /* all that code from outside the folders may ask for, besides safe built-in modules */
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
/* Whether a specifier names one of the packages, or a path in one that has no `..`. */
bool file_view_lists(const FileView *view, const char *specifier);
/* Whether it is a shelf. The loader sees that one exists, but of what it holds, only what is in view. */
bool file_view_has_shelf(const FileView *view, const char *path);
