/* main.c: the mayfly command. */
#include "cli/faults.h"
#include "cli/icu_memory.h"
#include "jit/settings.h"
#include "node/host.h"
#include "node/sandbox/process/server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GO_ON = -1, EXIT_BAD_OPTION = 9, MAX_CARRIERS = 1024 };

static const char usage[] =
    "Usage: mayfly [options] FILE [arguments]\n"
    "       mayfly [options] -e SOURCE [arguments]\n"
    "       mayfly serve [options] PATH serve web apps over HTTP (see mayfly serve --help)\n"
    "       mayfly sandbox [options]    run snippets for a client, over JSON-RPC (see mayfly sandbox --help)\n"
    "\n"
    "Runs a CommonJS or ES module, in JavaScript or TypeScript. With - as FILE, or with none, reads it\n"
    "from standard input. With none on a terminal, starts the REPL.\n"
    "\n"
    "Options:\n"
    "  -e, --eval SOURCE          evaluate SOURCE\n"
    "  -p, --print SOURCE         evaluate SOURCE and print the result\n"
    "  -i, --interactive          start the REPL, even if standard input is no terminal\n"
    "  -c, --check                check the syntax of FILE, and do not run it\n"
    "  -r, --require MODULE       require MODULE first\n"
    "  --import MODULE            import MODULE first\n"
    "  --carriers=N               run workers on N threads (default: one for each CPU)\n"
    "  --cpu-prof                 write a .cpuprofile for each worker as it ends\n"
    "  --cpu-prof-dir=FOLDER      where to put them (default: the current folder)\n"
    "  --cpu-prof-name=NAME       the name of the main worker's\n"
    "  --cpu-prof-interval=N      microseconds between samples (default: 1000)\n"
    "  --enable-source-maps       show original positions in stack traces\n"
    "  --env-file[-if-exists]=F   add the variables in the file F to the environment\n"
    "  --expose-gc                define gc(), which collects garbage at once\n"
    "  --inspect[=HOST:PORT]      serve the DevTools protocol (default: 127.0.0.1:9229)\n"
    "  --inspect-brk[=HOST:PORT]  the same, and wait for a debugger at the first statement\n"
    "  --jitless                  only interpret: make no machine code\n"
    "  --max-old-space-size=N     cap the main worker at N MiB, or Infinity (default: half the memory)\n"
    "  --no-concurrent-sweep      sweep heaps only on their workers' own threads\n"
    "  --no-warnings              do not print process warnings\n"
    "  --perf-basic-prof          name machine code for perf, in /tmp/perf-PID.map\n"
    "  --trace-jit                say what is compiled, and why machine code is left\n"
    "  --experimental-vm-modules  accepted, as Node needs it for vm.Module\n"
    "  -h, --help                 print this help\n"
    "  -v, --version              print the version\n";

static bool is_flag(const char *argument, const char *name, const char *other_name) {
    return strcmp(argument, name) == 0 || (other_name && strcmp(argument, other_name) == 0);
}

/* What follows `prefix`, or NULL. */
static const char *flag_value(const char *argument, const char *prefix) {
    return strncmp(argument, prefix, strlen(prefix)) == 0 ? argument + strlen(prefix) : NULL;
}

/* What follows `name` and "="; "" for `name` alone; or NULL. */
static const char *optional_value(const char *argument, const char *name) {
    const char *rest = flag_value(argument, name);
    return !rest || !*rest ? rest : flag_value(rest, "=");
}

static int complain(const char *problem, const char *argument) {
    fprintf(stderr, "mayfly: %s: %s\nTry 'mayfly --help'.\n", problem, argument);
    return EXIT_BAD_OPTION;
}

static int parse_cpu_prof_flag(CpuProfileOptions *options, const char *flag, char **argv, int *index) {
    size_t length = strcspn(flag, "=");
    bool is_name = optional_value(flag, "--cpu-prof-name");
    bool is_folder = optional_value(flag, "--cpu-prof-dir");
    bool is_interval = optional_value(flag, "--cpu-prof-interval");
    if (!is_name && !is_folder && !is_interval) return complain("bad option", flag);
    const char *value = flag[length] ? flag + length + 1 : argv[(*index)++];
    if (!value || !*value) return complain("this option needs a value", flag);
    if (is_name) options->name = value;
    if (is_folder) options->folder = value;
    if (!is_interval) return GO_ON;
    char *end;
    long microseconds = strtol(value, &end, 10);
    if (*end || microseconds < 1 || microseconds > INT32_MAX)
        return complain("expected a number of microseconds", flag);
    options->interval = (uint64_t)microseconds * 1000;
    return GO_ON;
}

static bool is_prelude_with_value(const char *flag) {
    return is_flag(flag, "-r", NULL) || optional_value(flag, "--require") || optional_value(flag, "--import") ||
           optional_value(flag, "--env-file") || optional_value(flag, "--env-file-if-exists");
}

/* Reads the flag at `*index`, and any value after it. Returns GO_ON or an exit code. */
static int parse_flag(NodeOptions *options, char **argv, int *index) {
    const char *flag = argv[(*index)++], *value;
    if (is_flag(flag, "-h", "--help")) return fputs(usage, stdout) < 0;
    if (is_flag(flag, "-v", "--version")) return puts("mayfly " MAYFLY_VERSION) < 0;
    if (is_flag(flag, "-e", "--eval") || is_flag(flag, "-p", "--print") || is_flag(flag, "-pe", NULL)) {
        options->prints_result |= !is_flag(flag, "-e", "--eval");
        if (!argv[*index]) return complain("this option needs source text", flag);
        if (!is_flag(argv[*index], "-e", "--eval")) options->source = argv[(*index)++];
    } else if ((value = flag_value(flag, "--eval="))) {
        options->source = value;
    } else if (is_flag(flag, "-c", "--check")) {
        options->checks_only = true;
    } else if (is_prelude_with_value(flag)) {
        options->has_preludes = true;
        if (!strchr(flag, '=') && !argv[(*index)++]) return complain("this option needs a value", flag);
    } else if (is_flag(flag, "--enable-source-maps", NULL)) {
        options->has_preludes = true;
    } else if (is_flag(flag, "-i", "--interactive")) {
        options->is_interactive = true;
    } else if ((value = flag_value(flag, "--carriers="))) {
        char *end;
        long count = strtol(value, &end, 10);
        if (*end || count < 1 || count > MAX_CARRIERS) return complain("expected a number from 1 to 1024", flag);
        options->runtime.sched.carriers = (unsigned)count;
    } else if ((value = flag_value(flag, "--max-old-space-size=")) ||
               (value = flag_value(flag, "--max_old_space_size="))) {
        char *end;
        double size = strtod(value, &end) * (double)MIB;
        if (*end || !(size >= 1)) return complain("expected a positive number of MiB, or Infinity", flag);
        options->memory_cap = size < (double)SIZE_MAX ? (size_t)size : SIZE_MAX;
    } else if (is_flag(flag, "--cpu-prof", NULL)) {
        options->cpu_profile.is_on = true;
    } else if (flag_value(flag, "--cpu-prof-")) {
        return parse_cpu_prof_flag(&options->cpu_profile, flag, argv, index);
    } else if ((value = optional_value(flag, "--inspect")) || (value = optional_value(flag, "--inspect-brk"))) {
        static ListenAddress address;
        options->breaks_at_start |= flag_value(flag, "--inspect-brk") != NULL;
        if ((*value || !options->inspector) && !address_parse(value, &address))
            return complain("expected HOST:PORT, with a port from 0 to 65535", flag);
        options->inspector = &address;
    } else if (is_flag(flag, "--expose-gc", "--expose_gc")) {
        options->exposes_gc = true;
    } else if (is_flag(flag, "--jitless", NULL)) {
        options->runtime.is_jitless = true;
    } else if (is_flag(flag, "--perf-basic-prof", NULL)) {
        code_memory_enable_perf_map();
    } else if (is_flag(flag, "--trace-jit", NULL)) {
        jit_enable_trace();
    } else if (is_flag(flag, "--no-concurrent-sweep", NULL)) {
        options->runtime.heap.no_concurrent_sweep = true;
    } else if (!is_flag(flag, "--experimental-vm-modules", "--no-warnings") &&
               !is_flag(flag, "--experimental-strip-types", "--strip-types")) { /* lib/ finds these in execArgv */
        return complain("bad option", flag);
    }
    return GO_ON;
}

/* ---- Subcommands. Each gets the arguments after its name. A file of the same name can be run as ./NAME. ---- */

/* Takes out the flags that must act before any worker runs. lib/internal/node/serve/main.js reads the rest. */
static int run_serve(NodeOptions *options, char **argv) {
    options->serves = true;
    options->arguments = argv;
    for (int index = 0; argv[index];) {
        bool is_ours = optional_value(argv[index], "--carriers") || optional_value(argv[index], "--inspect") ||
                       is_flag(argv[index], "--jitless", "--trace-jit") ||
                       is_flag(argv[index], "--perf-basic-prof", NULL);
        if (!is_ours) argv[options->argument_count++] = argv[index++];
        int exit_code = is_ours ? parse_flag(options, argv, &index) : GO_ON;
        if (exit_code != GO_ON) return exit_code;
    }
    return node_main(options);
}

static const char sandbox_usage[] =
    "Usage: mayfly sandbox [options]\n"
    "\n"
    "Runs snippets that are not trusted. Reads JSON-RPC 2.0 from standard input and writes it to standard\n"
    "output, one message to a line. Confines itself with Landlock and seccomp to what `create` allows.\n"
    "\n"
    "Options:\n"
    "  --allow-unconfined         go on even if the system cannot confine the process\n"
    "  --carriers=N               run snippets on N threads (default: one for each CPU)\n"
    "  -h, --help                 print this help\n";

static int run_sandbox(NodeOptions *options, char **argv) {
    bool allows_unconfined = false;
    for (int index = 0; argv[index];) {
        if (is_flag(argv[index], "-h", "--help")) return fputs(sandbox_usage, stdout) < 0;
        if (is_flag(argv[index], "--allow-unconfined", NULL)) {
            allows_unconfined = true;
            index++;
            continue;
        }
        int exit_code = flag_value(argv[index], "--carriers=") ? parse_flag(options, argv, &index)
                                                               : complain("bad option", argv[index]);
        if (exit_code != GO_ON) return exit_code;
    }
    return sandbox_main(options, allows_unconfined);
}

static const struct {
    const char *name;
    int (*run)(NodeOptions *options, char **argv);
} subcommands[] = {{"sandbox", run_sandbox}, {"serve", run_serve}};

int main(int argc, char **argv) {
    NodeOptions options = {.flags = argv + 1};
    icu_memory_install();
#ifdef MAYFLY_ASSERTS
    faults_arm_from_environment();
#endif
#ifdef MAYFLY_ASAN
    options.waits_for_teardown = true;
#endif
    for (size_t i = 0; argc > 1 && i < COUNT_OF(subcommands); i++) {
        if (strcmp(argv[1], subcommands[i].name) == 0) return subcommands[i].run(&options, argv + 2);
    }
    int index = 1;
    while (index < argc && argv[index][0] == '-' && !is_flag(argv[index], "-", "--")) {
        int exit_code = parse_flag(&options, argv, &index);
        if (exit_code != GO_ON) return exit_code;
    }
    const CpuProfileOptions *profile = &options.cpu_profile;
    if (!profile->is_on && (profile->name || profile->folder || profile->interval))
        return complain("its name, folder and interval need this option too", "--cpu-prof");
    options.waits_for_teardown |= profile->is_on;
    options.flag_count = index - 1;
    if (index < argc && is_flag(argv[index], "--", NULL)) index++;
    if (!options.source && index < argc && !is_flag(argv[index], "-", NULL)) options.file = argv[index++];
    options.is_interactive |= !options.source && !options.file && index == argc && isatty(STDIN_FILENO);
    options.arguments = argv + index;
    options.argument_count = argc - index;
    return node_main(&options);
}
