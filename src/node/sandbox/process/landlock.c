/* landlock.c: https://docs.kernel.org/userspace-api/landlock.html */
#include "node/sandbox/process/confine.h"
#include "node/worker.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What later versions have added, which the system's header may predate. */
enum { VERSION_WITH_NETWORK = 4, RULE_NET_PORT = 2, ACCESS_BIND_TCP = 1 << 0, ACCESS_CONNECT_TCP = 1 << 1 };
static const unsigned file_rights_by_version[] = {0, 13, 14, 15, 15, 16};

typedef struct Ruleset {
    uint64_t handled_files, handled_network;
} Ruleset;

typedef struct PortRule {
    uint64_t allowed, port;
} PortRule;

/* Read when they are first needed. Those that this system does not have are passed over. */
static const char *const time_zone_files[] = {"/etc/localtime", "/usr/share/zoneinfo", NULL};
static const char *const network_files[] = {"/etc/hosts",
                                            "/etc/host.conf",
                                            "/etc/nsswitch.conf",
                                            "/etc/resolv.conf",
                                            "/etc/gai.conf",
                                            "/etc/ssl/certs",
                                            "/etc/pki/tls/certs",
                                            "/etc/pki/ca-trust/extracted",
                                            "/etc/ca-certificates/extracted",
                                            "/usr/share/ca-certificates",
                                            "/usr/local/share/ca-certificates",
                                            NULL};
static const char *const openssl_files[] = {"/etc/ssl/openssl.cnf", NULL};

static int landlock_version(void) {
    return (int)syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool landlock_check(Problem *problem) {
    return landlock_version() > 0 ||
           problem_set(problem, "Landlock is not available (%s); it needs Linux 5.13 or later, with Landlock enabled",
                       strerrordesc_np(errno));
}

bool network_needs_names(const NetworkPolicy *network) {
    for (size_t i = 0; i < network->origins.count; i++) {
        const char *host = network->origins.items[i].host;
        if (host[0] != '[' && strcmp(host, "localhost") != 0 && inet_pton(AF_INET, host, &(struct in_addr){0}) != 1)
            return true;
    }
    return network->allows_public;
}

/* A file, or all below a folder. `path` may be NULL. */
static bool allow_reading(int ruleset, const char *path) {
    struct stat status;
    int fd = path ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (fd < 0) return true;
    bool is_folder = fstat(fd, &status) == 0 && S_ISDIR(status.st_mode);
    const struct landlock_path_beneath_attr rule = {.allowed_access = LANDLOCK_ACCESS_FS_READ_FILE |
                                                                      (is_folder ? LANDLOCK_ACCESS_FS_READ_DIR : 0),
                                                    .parent_fd = fd};
    bool is_added = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    close(fd);
    return is_added;
}

static bool allow_reading_each(int ruleset, const char *const *paths) {
    while (*paths && allow_reading(ruleset, *paths)) paths++;
    return !*paths;
}

static bool allow_files(int ruleset, const SandboxOptions *options) {
    for (size_t i = 0; i < options->files->folders.count; i++) {
        if (!allow_reading(ruleset, options->files->folders.items[i])) return false;
    }
    if (!allow_reading_each(ruleset, time_zone_files) || !allow_reading(ruleset, getenv("TZDIR")) ||
        !allow_reading_each(ruleset, openssl_files))
        return false;
    return !network_is_granted(&options->network) ||
           (allow_reading_each(ruleset, network_files) && allow_reading(ruleset, node_host()->extra_ca_file));
}

static bool allow_port(int ruleset, uint16_t port) {
    return syscall(SYS_landlock_add_rule, ruleset, RULE_NET_PORT, &(PortRule){ACCESS_CONNECT_TCP, port}, 0) == 0;
}

static bool allow_ports(int ruleset, const NetworkPolicy *network) {
    enum { DNS_PORT = 53 };
    for (size_t i = 0; i < network->origins.count; i++) {
        if (!allow_port(ruleset, network->origins.items[i].port)) return false;
    }
    return !network_needs_names(network) || allow_port(ruleset, DNS_PORT);
}

bool landlock_confine(const SandboxOptions *options, Problem *problem) {
    int version = landlock_version();
    if (version <= 0) return landlock_check(problem);
    bool limits_ports = version >= VERSION_WITH_NETWORK && !options->network.allows_public;
    unsigned right_count = file_rights_by_version[MIN((size_t)version, COUNT_OF(file_rights_by_version) - 1)];
    const Ruleset handled = {((uint64_t)1 << right_count) - 1, limits_ports ? ACCESS_BIND_TCP | ACCESS_CONNECT_TCP : 0};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    bool is_confined =
        ruleset >= 0 && allow_files(ruleset, options) && (!limits_ports || allow_ports(ruleset, &options->network)) &&
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    if (!is_confined) problem_set(problem, "Landlock has refused the rules: %s", strerrordesc_np(errno));
    if (ruleset >= 0) close(ruleset);
    return is_confined;
}
