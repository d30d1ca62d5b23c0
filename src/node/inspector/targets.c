/* targets.c: the workers that clients can attach to, and their waits for one. */
#include "node/inspector/internal.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>

Mutex targets_lock;
Link targets = {&targets, &targets};

/* A version 4 UUID. */
static bool make_id(Target *target) {
    uint16_t r[8];
    if (getrandom(r, sizeof r, 0) != sizeof r) return false;
    snprintf(target->id, sizeof target->id, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", r[0], r[1], r[2], r[3] & 0xFFF,
             0x8000 | (r[4] & 0x3FFF), r[5], r[6], r[7]);
    return true;
}

bool target_add(NodeWorker *node) {
    if (!server_is_listening()) return true;
    Target *target = MEM_NEW(Target);
    if (!target || !make_id(target)) return FAIL(false, mem_free(target));
    target->node = node;
    node->target = target;
    if (node->is_main && node_process.options.breaks_at_start) target->start_wait = WAIT_THEN_BREAK;
    mutex_lock(&targets_lock);
    list_push_back(&targets, &target->link);
    relays_offer(target);
    mutex_unlock(&targets_lock);
    return true;
}

void target_remove(NodeWorker *node) {
    if (!node->target) return;
    mutex_lock(&targets_lock);
    list_remove(&node->target->link);
    mutex_unlock(&targets_lock);
    mem_free(node->target);
}

bool target_begin(Context *cx) {
    const Target *target = node_worker(cx)->target;
    return !target || target->start_wait == WAIT_NONE || inspector_wait_for_start(cx, target->start_wait);
}

bool target_finish(Context *cx) {
    if (!node_is_main(cx) || !inspector_is_attached(cx)) return true;
    fputs("Waiting for the debugger to disconnect...\n", stderr);
    return inspector_wait_for_detach(cx);
}

/* What the worker was started with, as a file's absolute path if it is one. */
static void name_entry(const NodeWorker *node, char name[PATH_MAX]) {
    const NodeOptions *options = &node_process.options;
    uint32_t units_read;
    if (!node->is_main && node->birth.entry_kind != ENTRY_SOURCE)
        name[chars_to_utf8(node->birth.entry, name, PATH_MAX - 1, &units_read)] = '\0';
    else if (!node->is_main || !options->file)
        snprintf(name, PATH_MAX, "%s", !node->is_main ? "[worker eval]" : options->source ? "[eval]" : "[stdin]");
    else if (!realpath(options->file, name))
        snprintf(name, PATH_MAX, "%s", options->file);
}

void target_print_names(FILE *out, const Target *target) {
    char name[PATH_MAX];
    name_entry(target->node, name);
    bool is_path = name[0] == '/';
    const char *title = is_path ? strrchr(name, '/') + 1 : name;
    fputs("\"title\":\"", out);
    if (target->node->parent) fprintf(out, "[worker %u] ", target->node->thread_id);
    print_json_text(out, title, strlen(title));
    fputs("\",\"url\":\"file://", out);
    if (is_path) print_url_path(out, name);
    fputc('"', out);
}

void targets_print_list(FILE *out, const char *host) {
    fputc('[', out);
    mutex_lock(&targets_lock);
    LIST_FOR_EACH (link, &targets) {
        const Target *target = CONTAINER_OF(link, Target, link);
        fprintf(out, "%s\n{\"description\":\"Mayfly worker %u\",\"id\":\"%s\",\"type\":\"%s\",",
                link == targets.next ? "" : ",", target->node->thread_id, target->id,
                target->node->is_main ? "node" : "worker");
        target_print_names(out, target);
        fprintf(out,
                ",\"devtoolsFrontendUrl\":\"devtools://devtools/bundled/js_app.html?v8only=true&ws=%s/%s\","
                "\"webSocketDebuggerUrl\":\"ws://%s/%s\"}",
                host, target->id, host, target->id);
    }
    mutex_unlock(&targets_lock);
    fputs("\n]\n", out);
}

/* The time that it takes says nothing of how much of an id is right. */
static bool has_id(const Target *target, const char *id) {
    unsigned difference = 0;
    for (size_t i = 0; i < sizeof target->id; i++) difference |= (unsigned char)(target->id[i] ^ id[i]);
    return difference == 0;
}

Session *targets_attach(const char *id, SessionClient *client) {
    Session *session = NULL;
    bool is_main = false;
    mutex_lock(&targets_lock);
    LIST_FOR_EACH (link, &targets) {
        const Target *target = CONTAINER_OF(link, Target, link);
        if (strlen(id) != sizeof target->id - 1 || !has_id(target, id)) continue;
        session = session_attach(&target->node->worker, client);
        is_main = target->node->is_main;
    }
    mutex_unlock(&targets_lock);
    if (session && is_main) fputs("Debugger attached.\n", stderr);
    return session;
}
