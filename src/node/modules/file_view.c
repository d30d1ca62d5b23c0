#include "node/modules/file_view.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

FileView *file_view_new(void) {
    static _Atomic(uint64_t) last_id;
    FileView *view = MEM_NEW(FileView);
    if (view) view->id = ++last_id;
    return file_view_retain(view);
}

FileView *file_view_retain(FileView *view) {
    if (view) atomic_fetch_add_explicit(&view->references, 1, memory_order_relaxed);
    return view;
}

void file_view_release(FileView *view) {
    if (!view || atomic_fetch_sub_explicit(&view->references, 1, memory_order_acq_rel) != 1) return;
    text_list_free(&view->folders);
    text_list_free(&view->shelves);
    text_list_free(&view->packages);
    mem_free(view);
}

int file_view_add_folder(FileView *view, const char *folder) {
    char real_path[PATH_MAX];
    struct stat status;
    if (!realpath(folder, real_path) || stat(real_path, &status) != 0) return errno;
    if (!S_ISDIR(status.st_mode)) return ENOTDIR;
    return text_list_add(&view->folders, real_path) ? 0 : ENOMEM;
}

/* Whether `path` is one of `roots`, or lies below one by a way that never goes up. */
static bool is_below(const TextList *roots, const char *path) {
    for (const char *dots = path; (dots = strstr(dots, "/..")); dots++) {
        if (dots[strlen("/..")] == '/' || dots[strlen("/..")] == '\0') return false;
    }
    for (size_t i = 0; i < roots->count; i++) {
        const char *root = roots->items[i];
        size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
        if (*path && strncmp(path, root, length) == 0 && (path[length] == '/' || path[length] == '\0')) return true;
    }
    return false;
}

bool file_view_has(const FileView *view, const char *path) { return is_below(&view->folders, path); }
bool file_view_lists(const FileView *view, const char *specifier) { return is_below(&view->packages, specifier); }
bool file_view_has_shelf(const FileView *view, const char *path) { return text_list_has(&view->shelves, path); }

/* ---- Lists of texts ---- */

bool text_list_has(const TextList *list, const char *text) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0) return true;
    }
    return false;
}

bool text_list_add(TextList *list, const char *text) {
    if (text_list_has(list, text)) return true;
    char *copy = mem_copy_string(text);
    if (copy && VEC_PUSH(list, copy)) return true;
    mem_free(copy);
    return false;
}

void text_list_free(TextList *list) {
    for (size_t i = 0; i < list->count; i++) mem_free(list->items[i]);
    VEC_FREE(list);
}
