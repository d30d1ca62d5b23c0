/* packages.c: from the names of npm packages to the folders that a sandbox may read.
 *
 * Each is found as Node finds it, and stands for its real folder, so that the links of pnpm and of workspaces work. The
 * view's list of folders is also the list of packages whose dependencies are still to be looked up. */
#include "node/sandbox/json_text.h"
#include "node/sandbox/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 255 };
#define LARGEST_MANIFEST (16 * MIB)

static size_t segment_length(const char *text) { return text[0] == '.' ? 0 : strcspn(text, "/:\\"); }

size_t package_name_length(const char *specifier) {
    size_t length = segment_length(specifier);
    if (specifier[0] == '@') {
        size_t name = specifier[length] == '/' ? segment_length(specifier + length + 1) : 0;
        length = name == 0 ? 0 : length + 1 + name;
    }
    return length <= LONGEST_NAME && (specifier[length] == '/' || specifier[length] == '\0') ? length : 0;
}

/* Adds the package that `name` means to code in `folder`. Returns 0 or an errno: ENOENT if there is none. */
static int add_package(FileView *view, const char *folder, const char *name) {
    char path[PATH_MAX], shelf[PATH_MAX];
    for (size_t length = strlen(folder);; length = (size_t)((char *)memrchr(folder, '/', length) - folder)) {
        bool fits = snprintf(path, sizeof path, "%.*s/node_modules/%s", (int)length, folder, name) < PATH_MAX;
        int error = fits ? file_view_add_folder(view, path) : ENOENT;
        if (error == ENOMEM) return error;
        if (error == 0) {
            path[length + strlen("/node_modules")] = '\0';
            return !realpath(path, shelf) ? errno : text_list_add(&view->shelves, shelf) ? 0 : ENOMEM;
        }
        if (length == 0) return ENOENT;
    }
}

/* Sets `*text`, in `malloc` memory, unless there is none that can be read, which the loader reports if that matters.
 * Returns 0, ENOMEM or EFBIG. */
static int read_manifest(const char *folder, char **text, size_t *size) {
    char path[PATH_MAX];
    struct stat status;
    bool fits = snprintf(path, sizeof path, "%s/package.json", folder) < PATH_MAX;
    int fd = fits ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0) return 0;
    size_t length = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    int error = length > LARGEST_MANIFEST ? EFBIG : !(*text = mem_alloc(length + 1)) ? ENOMEM : 0;
    ssize_t count = error ? 0 : read(fd, *text, length);
    close(fd);
    *size = (size_t)MAX(count, 0);
    return error;
}

/* One that is not installed is passed over: it may be optional, or never be loaded. */
static bool add_listed(FileView *view, const char *folder, JsonText list) {
    char name[LONGEST_NAME + 1];
    if (json_type(list) != JSON_OBJECT) return true;
    for (JsonText key, version; json_next_member(&list, &key, &version);) {
        bool is_name = json_read_string(key, name, sizeof name) && *name && package_name_length(name) == strlen(name);
        if (is_name && add_package(view, folder, name) == ENOMEM) return false;
    }
    return true;
}

/* Returns 0, ENOMEM or EFBIG. */
static int add_dependencies(FileView *view, const char *folder) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t size, mark_size = strlen(byte_order_mark);
    char *bytes = NULL;
    int error = read_manifest(folder, &bytes, &size);
    if (!bytes) return error;
    size_t skipped = size >= mark_size && memcmp(bytes, byte_order_mark, mark_size) == 0 ? mark_size : 0;
    JsonText manifest = json_text_check(bytes + skipped, size - skipped, NULL);
    bool is_done = add_listed(view, folder, json_member(manifest, "dependencies")) &&
                   add_listed(view, folder, json_member(manifest, "optionalDependencies")) &&
                   add_listed(view, folder, json_member(manifest, "peerDependencies"));
    mem_free(bytes);
    return is_done ? 0 : ENOMEM;
}

static PackageSearch run_out_of_memory(Problem *problem) {
    return FAIL(PACKAGES_NO_MEMORY, problem_set(problem, "Out of memory"));
}

PackageSearch sandbox_options_find_packages(SandboxOptions *options, const char *folder, Problem *problem) {
    char real_folder[PATH_MAX], name[LONGEST_NAME + 1];
    if (!realpath(folder, real_folder))
        return FAIL(PACKAGES_UNUSABLE,
                    problem_set(problem, "Cannot look for packages in %s: %s", folder, strerrordesc_np(errno)));
    FileView *view = options->files = file_view_new();
    if (!view || !(options->folder = mem_copy_string(real_folder))) return run_out_of_memory(problem);
    for (size_t i = 0; i < options->modules.count; i++) {
        const char *specifier = options->modules.items[i];
        snprintf(name, sizeof name, "%.*s", (int)package_name_length(specifier), specifier);
        int error = add_package(view, real_folder, name);
        if (error == ENOENT)
            return FAIL(PACKAGES_UNUSABLE,
                        problem_set(problem, "Cannot find the package '%s' from %s", name, real_folder));
        if (error || !text_list_add(&view->packages, name)) return run_out_of_memory(problem);
    }
    for (size_t i = 0; i < view->folders.count; i++) {
        int error = add_dependencies(view, view->folders.items[i]);
        if (error == EFBIG)
            return FAIL(PACKAGES_UNUSABLE,
                        problem_set(problem, "The package.json in %s is larger than 16 MiB", view->folders.items[i]));
        if (error) return run_out_of_memory(problem);
    }
    return PACKAGES_FOUND;
}
