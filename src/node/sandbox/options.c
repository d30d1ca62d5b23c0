#include "node/sandbox/options.h"

#include "base/clock.h"
#include "base/machine.h"

#include <stdio.h>

static const struct LimitSpec {
    const char *name;
    size_t offset;
    uint64_t unit, usual;
    bool is_of_sandbox; /* a run cannot have one of its own */
} limit_specs[] = {
    {"memoryMb", offsetof(RunLimits, memory), MIB, 128, false},
    {"outputKb", offsetof(RunLimits, output), KIB, 1024, false},
    {"cpuMs", offsetof(RunLimits, cpu), NS_PER_MS, 2000, false},
    {"timeoutMs", offsetof(RunLimits, timeout), NS_PER_MS, 10000, false},
    {"setupMs", offsetof(RunLimits, setup), NS_PER_MS, 10000, false},
    {"runs", offsetof(RunLimits, runs), 1, 1024, true},
    {"sessions", offsetof(RunLimits, sessions), 1, 10000, true},
    {"totalMemoryMb", offsetof(RunLimits, total_memory), MIB, 0 /* it depends on the machine */, true},
#ifdef MAYFLY_ASSERTS
    {"lastPoll", offsetof(RunLimits, last_poll), 1, 0, false},
#endif
};

static uint64_t *limit_in(RunLimits *limits, const struct LimitSpec *spec) {
    return (uint64_t *)((char *)limits + spec->offset);
}

bool problem_set(Problem *problem, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    return false;
}

void sandbox_options_init(SandboxOptions *options) {
    *options = (SandboxOptions){0};
    for (size_t i = 0; i < COUNT_OF(limit_specs); i++)
        *limit_in(&options->limits, &limit_specs[i]) = limit_specs[i].usual * limit_specs[i].unit;
    options->limits.total_memory = machine_memory() / 2 / MIB * MIB;
}

void sandbox_options_free(SandboxOptions *options) {
    text_list_free(&options->modules);
    text_list_free(&options->tools);
    VEC_FREE(&options->network.origins);
    mem_free(options->folder);
    file_view_release(options->files);
    *options = (SandboxOptions){0};
}

bool run_limits_set(RunLimits *limits, LimitsOwner owner, const char *name, double value, Problem *problem) {
    const double largest = 1e18; /* which leaves room to add a few together */
    for (const struct LimitSpec *spec = limit_specs; spec < limit_specs + COUNT_OF(limit_specs); spec++) {
        if (strcmp(name, spec->name) != 0) continue;
        if (!(value > 0)) return problem_set(problem, "limits.%s must be a number above 0, or Infinity", name);
        if (spec->is_of_sandbox && owner == LIMITS_OF_RUN)
            return problem_set(problem, "limits.%s is for a whole sandbox, and not for one run", name);
        double scaled = value * (double)spec->unit;
        *limit_in(limits, spec) = scaled < largest ? (uint64_t)MAX(scaled, 1) : NO_LIMIT;
        return true;
    }
    return problem_set(problem,
                       "There is no limit '%s'. There are memoryMb, cpuMs, timeoutMs, outputKb, setupMs, "
                       "runs, sessions and totalMemoryMb.",
                       name);
}

bool sandbox_options_add_module(SandboxOptions *options, const char *text, Problem *problem) {
    if (package_name_length(text) == 0)
        return problem_set(problem,
                           "'%s' in modules is not the name of an npm package, such as 'lodash' or 'lodash/fp'", text);
    return text_list_add(&options->modules, text) || problem_set(problem, "Out of memory");
}

bool sandbox_options_add_tool(SandboxOptions *options, const char *text, Problem *problem) {
    return text_list_add(&options->tools, text) || problem_set(problem, "Out of memory");
}

bool sandbox_options_add_origin(SandboxOptions *options, const char *text, Problem *problem) {
    Origin origin;
    if (!origin_parse(text, &origin))
        return problem_set(
            problem, "'%s' in network.origins is not an origin in ASCII, such as 'https://example.com:8443'", text);
    return VEC_PUSH(&options->network.origins, origin) || problem_set(problem, "Out of memory");
}
