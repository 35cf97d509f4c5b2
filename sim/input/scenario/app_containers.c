#include "sim/input/scenario/app_containers.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/spec/limits.h"

#define MIB 0x1p20
#define DEFAULT_MEMORY_BYTES (64 * MIB)

bool app_containers_has(const PodTemplate *pod, const char *name)
{
    for (size_t i = 0; i < pod->container_count; i++) {
        if (strcmp(pod->containers[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static Resources read_resources(Spec *spec, const Field *container, const char *key)
{
    const Field map = field_get(container, key);
    keys_allow(&RESOURCE_KEYS, &map);
    Resources resources = RESOURCES_UNSET;
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        const Field field = field_get(&map, resource_name(kind));
        resources.of[kind] = g_str_equal(key, "limits") ? resource_list_ceiling(spec, &field, kind)
                                                        : resource_list_pod_amount(&field, kind);
    }
    return resources;
}

static Container injected_container(Spec *spec, const Field *entry)
{
    const Container container = {.name = spec_printf(spec, "%s", entry->key),
                                 .image = spec_printf(spec, "%s", entry->key),
                                 .role = CONTAINER_REGULAR,
                                 .injected = true,
                                 .requests = read_resources(spec, entry, "requests"),
                                 .limits = read_resources(spec, entry, "limits")};
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        if (container.limits.of[kind] != RESOURCE_UNSET &&
            container.requests.of[kind] > container.limits.of[kind]) {
            field_fail(entry, "its %s request is above its limit", resource_name(kind));
        }
    }
    return container;
}

static void fail_unknown(const PodTemplate *pod, const Field *entry)
{
    g_autofree const char **names = g_new0(const char *, pod->container_count + 1);
    for (size_t i = 0; i < pod->container_count; i++) {
        names[i] = pod->containers[i].name;
    }
    g_autofree char *hint = suggest_text(entry->key, names);
    field_fail(entry, "the pod has no such container, %s (injected = true adds one that a webhook would)",
               hint);
}

void app_containers_inject(Spec *spec, WorkloadSpec *workload, const Field *app, const Field *own)
{
    const Field entries = field_get(app, "containers"), own_entries = field_get(own, "containers");
    const size_t count = field_key_count(&entries);
    PodTemplate *pod = &workload->written;
    if (count > LIMIT_APP_CONTAINERS) {
        field_fail(&entries, "there are more than the limit of %s", format_number(LIMIT_APP_CONTAINERS).text);
    }
    if (count == 0 || !field_ok(app)) {
        return;
    }
    Container *containers = spec_alloc(spec, Container, pod->container_count + count);
    pod->containers = memcpy(containers, pod->containers, pod->container_count * sizeof *containers);
    for (size_t i = 0; i < count; i++) {
        const Field entry = field_at(&entries, i);
        keys_allow(&CONTAINER_KEYS, &entry);
        const Field injected = field_get(&entry, "injected");
        const bool exists = app_containers_has(pod, entry.key);
        if (field_bool(&injected, false) && exists) {
            field_fail(&injected, "the manifest has a container of this name already");
        } else if (field_bool(&injected, false)) {
            containers[pod->container_count++] = injected_container(spec, &entry);
        } else if (field_present(&injected) && !exists) {
            continue; /* injected = false switches it off */
        } else if (!exists && value_get(own_entries.value, entry.key)) {
            fail_unknown(pod, &entry);
        } else if (value_get(entry.value, "requests") || value_get(entry.value, "limits")) {
            field_fail(&entry, "requests and limits go with injected = true; others come from the manifest");
        } else if (strcmp(entry.key, containers[pod->main].name) == 0) {
            field_fail(&entry, "this container serves the load, so its keys go directly under the app");
        }
    }
}

static MemoryUse read_memory(const Field *memory, const Container *container)
{
    const int64_t request = container->requests.of[RESOURCE_MEMORY];
    MemoryUse use = {.base_bytes = request > 0 ? (double)request / 2 : DEFAULT_MEMORY_BYTES};
    if (value_kind(memory->value) == VALUE_MAP) {
        keys_read(&MEMORY_KEYS, memory, &use);
    } else {
        key_store(keys_find(&MEMORY_KEYS, "base"), memory, &use);
    }
    return use;
}

void app_containers_read(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    const PodTemplate *pod = &workload->pod;
    const Field entries = field_get(app, "containers");
    ContainerUse *uses = spec_alloc(spec, ContainerUse, pod->container_count);
    for (size_t i = 0; i < pod->container_count; i++) {
        const Container *container = &pod->containers[i];
        const Field entry = i == pod->main ? *app : field_get(&entries, container->name);
        if (container->role == CONTAINER_INIT) {
            if (field_present(&entry)) {
                field_fail(&entry, "this init container has ended before the pod serves, expected a sidecar");
            }
            continue;
        }
        keys_store(&CONTAINER_KEYS, &entry, &uses[i]);
        if (i == pod->main) {
            uses[i].cpu_per_request_s = 0; /* the server model has it */
        }
        const Field memory = field_get(&entry, "memory");
        uses[i].memory = read_memory(&memory, container);
    }
    workload->app.containers = uses;
}
