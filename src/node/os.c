/* os.c: binding('os'), facts about the machine. */
#include "node/worker.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <uv.h>

static Value os_names(Context *cx, UNUSED Args args) {
    struct utsname names;
    if (uname(&names) != 0) return throw_system_error(cx, -errno, "uname", NULL, NULL);
    const char *texts[] = {names.sysname, names.nodename, names.release, names.version, names.machine};
    Array *list = array_new(cx, COUNT_OF(texts));
    for (size_t i = 0; i < COUNT_OF(texts); i++) CHECK(array_push(cx, list, value_from_utf8(cx, texts[i])));
    return value_from_array(list);
}

/* [uptime, total memory, free memory, parallelism, and the three load averages] */
static Value os_figures(Context *cx, UNUSED Args args) {
    double figures[7] = {0, (double)uv_get_total_memory(), (double)uv_get_free_memory(), uv_available_parallelism()};
    int error = uv_uptime(&figures[0]);
    if (error) return throw_system_error(cx, error, "uv_uptime", NULL, NULL);
    uv_loadavg(&figures[4]);
    Array *list = array_new(cx, COUNT_OF(figures));
    for (size_t i = 0; i < COUNT_OF(figures); i++) CHECK(array_push(cx, list, value_from_number(figures[i])));
    return value_from_array(list);
}

static Value describe_cpus(Context *cx, const uv_cpu_info_t *cpus, int count) {
    Array *list = array_new(cx, 0);
    for (const uv_cpu_info_t *cpu = cpus; cpu < cpus + count; cpu++) {
        Object *entry = object_new(cx), *times = object_new(cx);
        Value model;
        TRY(model, value_from_utf8(cx, cpu->model));
        object_put_named(cx, times, "user", value_from_number((double)cpu->cpu_times.user));
        object_put_named(cx, times, "nice", value_from_number((double)cpu->cpu_times.nice));
        object_put_named(cx, times, "sys", value_from_number((double)cpu->cpu_times.sys));
        object_put_named(cx, times, "idle", value_from_number((double)cpu->cpu_times.idle));
        object_put_named(cx, times, "irq", value_from_number((double)cpu->cpu_times.irq));
        object_put_named(cx, entry, "model", model);
        object_put_named(cx, entry, "speed", value_from_int(cpu->speed));
        object_put_named(cx, entry, "times", value_from_object(times));
        CHECK(array_push(cx, list, value_from_object(entry)));
    }
    return value_from_array(list);
}

static Value os_cpus(Context *cx, UNUSED Args args) {
    uv_cpu_info_t *cpus;
    int count;
    if (uv_cpu_info(&cpus, &count) != 0) return value_from_array(array_new(cx, 0));
    Value list = describe_cpus(cx, cpus, count);
    uv_free_cpu_info(cpus, count);
    return list;
}

static Value describe_user(Context *cx, const uv_passwd_t *account) {
    const char *names[] = {"username", "homedir", "shell"},
               *texts[] = {account->username, account->homedir, account->shell};
    Object *user = object_new_with_prototype(cx, NULL);
    object_put_named(cx, user, "uid", value_from_int64((int64_t)account->uid));
    object_put_named(cx, user, "gid", value_from_int64((int64_t)account->gid));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Value text;
        TRY(text, texts[i] ? value_from_utf8(cx, texts[i]) : VALUE_NULL);
        object_put_named(cx, user, names[i], text);
    }
    return value_from_object(user);
}

static Value os_user_info(Context *cx, UNUSED Args args) {
    uv_passwd_t account;
    int error = uv_os_get_passwd(&account);
    if (error) return throw_system_error(cx, error, "uv_os_get_passwd", NULL, NULL);
    Value user = describe_user(cx, &account);
    uv_os_free_passwd(&account);
    return user;
}

static Value describe_interfaces(Context *cx, const uv_interface_address_t *interfaces, int count) {
    Array *list = array_new(cx, 0);
    for (const uv_interface_address_t *it = interfaces; it < interfaces + count; it++) {
        char address[INET6_ADDRSTRLEN] = "", netmask[INET6_ADDRSTRLEN] = "", mac[sizeof "00:00:00:00:00:00"];
        const uint8_t *bytes = (const uint8_t *)it->phys_addr;
        bool is_v6 = it->address.address4.sin_family == AF_INET6;
        uv_ip_name((const struct sockaddr *)&it->address, address, sizeof address);
        if (is_v6)
            uv_ip6_name(&it->netmask.netmask6, netmask, sizeof netmask);
        else
            uv_ip4_name(&it->netmask.netmask4, netmask, sizeof netmask);
        snprintf(mac, sizeof mac, "%02x:%02x:%02x:%02x:%02x:%02x", bytes[0], bytes[1], bytes[2], bytes[3], bytes[4],
                 bytes[5]);
        const char *names[] = {"name", "address", "netmask", "family", "mac"},
                   *texts[] = {it->name, address, netmask, is_v6 ? "IPv6" : "IPv4", mac};
        Object *entry = object_new(cx);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            Value text;
            TRY(text, value_from_utf8(cx, texts[i]));
            object_put_named(cx, entry, names[i], text);
        }
        object_put_named(cx, entry, "internal", value_from_bool(it->is_internal));
        if (is_v6) object_put_named(cx, entry, "scopeid", value_from_int64(it->address.address6.sin6_scope_id));
        CHECK(array_push(cx, list, value_from_object(entry)));
    }
    return value_from_array(list);
}

static Value os_interfaces(Context *cx, UNUSED Args args) {
    uv_interface_address_t *interfaces;
    int count, error = uv_interface_addresses(&interfaces, &count);
    if (error) return throw_system_error(cx, error, "uv_interface_addresses", NULL, NULL);
    Value list = describe_interfaces(cx, interfaces, count);
    uv_free_interface_addresses(interfaces, count);
    return list;
}

static const PropertySpec os_natives[] = {
    METHOD("cpus", 0, os_cpus),   METHOD("figures", 0, os_figures),    METHOD("interfaces", 0, os_interfaces),
    METHOD("names", 0, os_names), METHOD("userInfo", 0, os_user_info),
};

const Feature os_feature = {
    .name = "os",
    MODULES(LIBRARY_MODULE("os"), LIBRARY_MODULE("constants")),
    BINDINGS(BINDING("os", os_natives)),
};

/* ---- For a tenant: a made-up machine with one CPU, since many packages ask about theirs as they load ---- */

static Value made_up_names(Context *cx, UNUSED Args args) {
    struct utsname real = {0};
    uname(&real);
    const char *texts[] = {"Linux", "localhost", "0.0.0", "", real.machine};
    Array *list = array_new(cx, COUNT_OF(texts));
    for (size_t i = 0; i < COUNT_OF(texts); i++) CHECK(array_push(cx, list, value_from_utf8(cx, texts[i])));
    return value_from_array(list);
}

static Value made_up_figures(Context *cx, UNUSED Args args) {
    const Value zero = value_from_int(0), cap = value_from_number((double)cx->heap.cap);
    const Value figures[] = {zero, cap, cap, value_from_int(1), zero, zero, zero};
    return value_from_array(array_from_values(cx, figures, COUNT_OF(figures)));
}

static Value made_up_cpus(Context *cx, UNUSED Args args) {
    return describe_cpus(cx, &(uv_cpu_info_t){.model = "unknown"}, 1);
}
static Value made_up_interfaces(Context *cx, UNUSED Args args) { return value_from_array(array_new(cx, 0)); }

static Value made_up_user(Context *cx, UNUSED Args args) {
    enum { NOBODY = 65534 };
    return describe_user(cx, &(uv_passwd_t){.username = "nobody", .uid = NOBODY, .gid = NOBODY, .homedir = "/"});
}

static const PropertySpec confined_natives[] = {
    METHOD("cpus", 0, made_up_cpus),
    METHOD("figures", 0, made_up_figures),
    METHOD("interfaces", 0, made_up_interfaces),
    METHOD("names", 0, made_up_names),
    METHOD("userInfo", 0, made_up_user),
};

const Feature confined_os_feature = {
    .name = "os",
    .is_safe = true,
    MODULES(LIBRARY_MODULE("os"), LIBRARY_MODULE("constants")),
    BINDINGS(BINDING("os", confined_natives)),
};
