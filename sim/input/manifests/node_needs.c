#include "sim/input/manifests/node_needs.h"

#include <string.h>

#include "sim/input/manifests/resource_list.h"

#define EXTRA_MOST (INT64_C(32) << 40) /* so that sums over all pods fit int64_t */

/* What a pod holds of a resource: an init container runs beside the sidecars written before it. */
typedef struct {
    const char *name;
    int64_t running, starting;
} Demand;

static Toleration read_toleration(const Field *item)
{
    const Field key = field_get(item, "key");
    const Field value = field_get(item, "value");
    const Field operation = field_get(item, "operator");
    const Field effect = field_get(item, "effect");
    const Field seconds = field_get(item, "tolerationSeconds");
    Toleration toleration = {field_string(&key, ""), field_string(&value, ""), .for_ms = TIME_NEVER};
    toleration.any_value =
        *field_string(&operation, "") && field_choice(&operation, 0, FIELD_WORDS("Equal", "Exists")) == 1;
    if (*field_string(&effect, "")) {
        toleration.effect =
            (TaintEffect)(TAINT_NO_SCHEDULE +
                          field_choice(&effect, 0,
                                       FIELD_WORDS("NoSchedule", "PreferNoSchedule", "NoExecute")));
    }
    if (*toleration.key == '\0' && !toleration.any_value) {
        field_expected(&operation, "Exists, as the toleration has no key");
    } else if (*toleration.value != '\0' && toleration.any_value) {
        field_expected(&value, "none, as the operator is Exists");
    } else if (field_present(&seconds) && toleration.effect != TAINT_NO_EXECUTE) {
        field_expected(&effect, "NoExecute, as the toleration has tolerationSeconds");
    } else if (field_present(&seconds)) {
        const int64_t written_s = field_integer(&seconds, 0, -(INT64_C(1) << 53), INT64_C(1) << 53);
        toleration.for_ms = CLAMP(written_s, 0, INT32_MAX) * SECOND_MS;
    }
    return toleration;
}

static void add_demand(GArray *demands, const Field *item, bool runs_on)
{
    const int64_t amount = resource_list_amount(item, RESOURCE_KINDS);
    const ResourceKind kind = resource_list_kind(item->key);
    if (amount <= 0 || kind == RESOURCE_CPU || kind == RESOURCE_MEMORY) {
        return;
    }
    guint i = 0;
    while (i < demands->len && !g_str_equal(g_array_index(demands, Demand, i).name, item->key)) {
        i++;
    }
    g_array_append_vals(demands, &(Demand){.name = item->key}, i == demands->len);
    Demand *demand = &g_array_index(demands, Demand, i);
    const int64_t sum = MIN(demand->running + MIN(amount, EXTRA_MOST), EXTRA_MOST);
    demand->running = runs_on ? sum : demand->running;
    demand->starting = MAX(demand->starting, sum);
}

/* A limit stands in for a request that is left out. */
static void read_demands(const Field *container, bool runs_on, GArray *demands)
{
    const Field resources = field_get(container, "resources");
    const Field requests = field_get(&resources, "requests");
    const Field limits = field_get(&resources, "limits");
    for (size_t i = 0; i < field_key_count(&requests); i++) {
        const Field item = field_at(&requests, i);
        add_demand(demands, &item, runs_on);
    }
    for (size_t i = 0; i < field_key_count(&limits); i++) {
        const Field item = field_at(&limits, i);
        const Field request = field_get(&requests, item.key);
        if (!field_present(&request)) {
            add_demand(demands, &item, runs_on);
        }
    }
}

/* On the host's network every container port is a host port. */
static void read_ports(const Field *container, bool host_network, GArray *ports)
{
    const Field list = field_get(container, "ports");
    for (size_t i = 0; i < field_count(&list); i++) {
        const Field item = field_at(&list, i);
        const Field number = field_get(&item, host_network ? "containerPort" : "hostPort");
        const Field protocol = field_get(&item, "protocol");
        const Field ip = field_get(&item, "hostIP");
        const char *address = field_string(&ip, "");
        const HostPort port = {field_string(&protocol, "TCP"),
                               *address && !g_str_equal(address, "0.0.0.0") ? address : NULL,
                               (int32_t)field_integer(&number, 0, 0, UINT16_MAX)};
        g_array_append_vals(ports, &port, port.number > 0);
    }
}

void node_needs_read(Spec *spec, const Field *pod_spec, PodTemplate *pod, PlacementRules *rules)
{
    const Field host_network = field_get(pod_spec, "hostNetwork");
    g_autoptr(GArray) demands = g_array_new(FALSE, FALSE, sizeof(Demand));
    GArray *ports =
        spec_own(spec, g_array_new(FALSE, FALSE, sizeof(HostPort)), (GDestroyNotify)g_array_unref);
    size_t index = 0;
    for (const char *const *key = FIELD_WORDS("initContainers", "containers"); *key; key++) {
        const Field containers = field_get(pod_spec, *key);
        for (size_t i = 0; i < field_count(&containers) && index < pod->container_count; i++) {
            const Field container = field_at(&containers, i);
            const bool runs_on = pod->containers[index++].role != CONTAINER_INIT;
            read_demands(&container, runs_on, demands);
            if (runs_on) {
                read_ports(&container, field_bool(&host_network, false), ports);
            }
        }
    }
    rules->ports = (const HostPort *)(void *)ports->data;
    rules->port_count = ports->len;

    const Field written = field_get(pod_spec, "tolerations");
    Toleration *tolerations = spec_alloc(spec, Toleration, field_count(&written) + demands->len);
    pod->tolerations = tolerations;
    pod->toleration_count = 0;
    for (size_t i = 0; i < field_count(&written); i++) {
        const Field item = field_at(&written, i);
        tolerations[pod->toleration_count++] = read_toleration(&item);
    }
    rules->extras = spec_alloc(spec, NamedAmount, demands->len);
    for (guint i = 0; i < demands->len; i++) {
        const Demand *demand = &g_array_index(demands, Demand, i);
        if (strchr(demand->name, '/')) {
            tolerations[pod->toleration_count++] =
                (Toleration){demand->name, "", true, TAINT_NO_SCHEDULE, TIME_NEVER};
        }
        if (resource_list_kind(demand->name) == RESOURCE_KINDS) {
            rules->extras[rules->extra_count++] = (NamedAmount){demand->name, demand->starting};
        }
    }
}
