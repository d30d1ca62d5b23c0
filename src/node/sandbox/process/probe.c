/* probe.c: the `probe` method. It asks the kernel for things that otherwise only a fault in the engine could ask for.
 */
#include "node/sandbox/process/confine.h"
#include "node/sandbox/process/outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <netinet/in.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each of these gives 0 or an errno. */

static int try_opening(const char *path, int mode) {
    int fd = open(path, mode | O_CLOEXEC | O_NONBLOCK);
    return fd < 0 ? errno : close(fd);
}

static int try_starting_program(void) {
    pid_t child;
    int error = posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, (char *[]){NULL});
    if (error == 0) waitpid(child, NULL, 0);
    return error;
}

/* With a port, it also begins to connect to that on the loopback address. */
static int try_socket(uint16_t port) {
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0) return errno;
    int error = port == 0 || connect(fd, (const struct sockaddr *)&address, sizeof address) == 0 ? 0 : errno;
    close(fd);
    return error == EINPROGRESS ? 0 : error;
}

static const char *verdict(int error) { return error == 0 ? "allowed" : strerrorname_np(error); }

void confinement_probe(const Message *request, bool is_confined) {
    char path[PATH_MAX], result[256];
    JsonText given_port = json_member(request->params, "port");
    double port = given_port.bytes ? json_read_number(given_port) : 0;
    bool is_port = port >= 0 && port <= UINT16_MAX && port == trunc(port);
    if (!is_port || !json_read_string(json_member(request->params, "file"), path, sizeof path)) {
        rpc_send_error(request->id, RPC_INVALID_PARAMS, is_port ? "file must be a path" : "port must be a TCP port");
        return;
    }
    snprintf(result, sizeof result,
             "{\"confined\":%s,\"read\":\"%s\",\"write\":\"%s\",\"program\":\"%s\",\"socket\":\"%s\"}",
             is_confined ? "true" : "false", verdict(try_opening(path, O_RDONLY)), verdict(try_opening(path, O_WRONLY)),
             verdict(try_starting_program()), verdict(try_socket((uint16_t)port)));
    rpc_send_result(request->id, result);
}
