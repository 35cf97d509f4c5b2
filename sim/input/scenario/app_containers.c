#include "sim/input/scenario/app_containers.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/app_fields.h"
#include "sim/spec/format.h"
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
    field_allow_keys(&map, FIELD_WORDS("cpu", "memory"));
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
        field_allow_keys(
            &entry, FIELD_WORDS("idle_cpu", "cpu_per_request", "memory", "injected", "requests", "limits"));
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

static double bytes_of(const Field *field, double fallback)
{
    const double bytes = app_field_amount(field, RESOURCE_MEMORY, fallback);
    const char *text = value_string(field->value);
    if (text && g_str_has_suffix(text, "m")) {
        field_expected(field, "a size such as \"512Mi\"; the suffix m means thousandths of a byte");
    }
    return bytes;
}

static MemoryUse read_memory(const Field *memory, const Container *container)
{
    const int64_t request = container->requests.of[RESOURCE_MEMORY];
    const double default_bytes = request > 0 ? (double)request / 2 : DEFAULT_MEMORY_BYTES;
    if (value_kind(memory->value) != VALUE_MAP) {
        return (MemoryUse){.base_bytes = bytes_of(memory, default_bytes)};
    }
    field_allow_keys(memory, FIELD_WORDS("base", "per_request", "leak", "release"));
    const Field base = field_get(memory, "base"), per_request = field_get(memory, "per_request"),
                leak = field_get(memory, "leak"), release = field_get(memory, "release");
    MemoryUse use = {.base_bytes = bytes_of(&base, default_bytes)};
    use.per_request_bytes = bytes_of(&per_request, 0);
    use.leak_bytes_per_hour = bytes_of(&leak, 0);
    use.release_half_life_ms =
        app_field_says(&release, "never") ? TIME_NEVER : field_duration(&release, 0, 0, LIMIT_DURATION_MS);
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
        const Field idle = field_get(&entry, "idle_cpu"), memory = field_get(&entry, "memory");
        uses[i].idle_cores = app_field_amount(&idle, RESOURCE_CPU, 0);
        uses[i].cpu_per_request_s =
            i == pod->main ? 0 : app_field_time_per_request(&entry, "cpu_per_request", 0, 0).mean_s;
        uses[i].memory = read_memory(&memory, container);
    }
    workload->app.containers = uses;
}
