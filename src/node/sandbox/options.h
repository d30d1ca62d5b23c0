/* options.h: what a sandbox is created with. The module and the process both fill it in through these calls, and so
 * check it alike. None of them needs a worker. */
#pragma once

#include "features/fetch/policy.h"
#include "node/modules/file_view.h"

#define NO_LIMIT UINT64_MAX

/* Bytes, nanoseconds and counts, or NO_LIMIT. */
typedef struct RunLimits {
    uint64_t memory, output, cpu, timeout;
    uint64_t setup; /* the CPU time and the wall time for loading the modules, and again for `setup` */
    uint64_t runs, sessions, total_memory; /* of a whole sandbox, at any one time */
    uint64_t last_poll;                    /* for tests/faults/sandbox.js: the poll at which to stop; or 0 */
} RunLimits;

typedef struct SandboxOptions {
    TextList modules, tools;
    NetworkPolicy network;
    RunLimits limits;
    bool is_jitless;
    /* Set by sandbox_options_find_packages(). */
    char *folder; /* a real path, from which a snippet looks for packages */
    FileView *files;
} SandboxOptions;

/* What is wrong, as a sentence for the user. Each call that takes one fills it in when it returns false. */
typedef struct Problem {
    char text[512];
} Problem;

/* Returns false. */
PRINTF_LIKE(2, 3) bool problem_set(Problem *problem, const char *format, ...);

/* With the default limits, and nothing allowed. */
void sandbox_options_init(SandboxOptions *options);
void sandbox_options_free(SandboxOptions *options);

typedef enum { LIMITS_OF_SANDBOX, LIMITS_OF_RUN } LimitsOwner;

/* `name` is as in `limits`, such as "memoryMb". */
MUST_USE bool run_limits_set(RunLimits *limits, LimitsOwner owner, const char *name, double value, Problem *problem);

typedef bool OptionAdder(SandboxOptions *options, const char *text, Problem *problem);
OptionAdder sandbox_options_add_module, sandbox_options_add_tool, sandbox_options_add_origin;

/* ---- packages.c ---- */

/* The length of the name of the package in a specifier such as "@scope/name/sub"; 0 if it does not start with one. */
size_t package_name_length(const char *specifier);
typedef enum { PACKAGES_FOUND, PACKAGES_UNUSABLE, PACKAGES_NO_MEMORY } PackageSearch;

/* Last of all. Finds each module's package from `folder`, and all that those depend on. It blocks. */
MUST_USE PackageSearch sandbox_options_find_packages(SandboxOptions *options, const char *folder, Problem *problem);
