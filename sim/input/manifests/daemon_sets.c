#include "sim/input/manifests/daemon_sets.h"

#include "models/cluster/site.h"
#include "sim/input/document/remarks.h"
#include "sim/input/document/schema.h"
#include "sim/input/manifests/pod_manifest.h"
#include "sim/input/manifests/selector.h"

// clang-format off
static const SchemaField ROLLING_UPDATE[] = {ANY("maxSurge"), ANY("maxUnavailable"), {0}};
static const SchemaField STRATEGY[] = {TEXT("type"), OBJECT("rollingUpdate", ROLLING_UPDATE), {0}};
static const SchemaField DAEMON_SET[] = {
    OBJECT("selector", SCHEMA_SELECTOR), OBJECT("template", SCHEMA_POD_TEMPLATE),
    OBJECT("updateStrategy", STRATEGY), WHOLE("minReadySeconds"), WHOLE("revisionHistoryLimit"), {0}};
// clang-format on

/* Only the namespaces that have workloads are known. */
static NamespaceSpec home_of(const Spec *spec, const char *name)
{
    for (size_t i = 0; i < spec->namespace_count; i++) {
        if (name ? g_str_equal(name, spec->namespaces[i].name) : spec->namespace_count == 1) {
            return spec->namespaces[i];
        }
    }
    return (NamespaceSpec){0};
}

void daemon_set_manifest_read(Reading *reading, const Field *object)
{
    Spec *spec = reading->spec;
    schema_check_object(object, DAEMON_SET, spec->kubernetes.minor);
    const Field fields = field_require(object, "spec");
    const Field selector = field_require(&fields, "selector");
    const Field template = field_require(&fields, "template");
    DaemonSet set = {.label = spec_printf(spec, "%s", reading->manifest->label)};
    pod_manifest_read(reading, &template, &set.pod);
    selector_check_own(&selector, &set.pod);
    if (!field_ok(object)) {
        return;
    }
    const NamespaceSpec home = home_of(spec, reading->manifest->namespace_name);
    const char *written = reading->manifest->namespace_name;
    ((PlacementRules *)set.pod.rules)->namespace_name =
        written ? spec_printf(spec, "%s", written) : home.name;
    Container *containers =
        spec_own(spec, g_memdup2(set.pod.containers, set.pod.container_count * sizeof(Container)), g_free);
    g_autofree char *refusal =
        admission_complete(&set.pod, containers, home.limit_ranges, home.limit_range_count);
    if (refusal) {
        spec_assume(spec, "%s uses no node resources, as its pods are refused: %s.", set.label, refusal);
        return;
    }
    if (home.quota_count > 0) {
        spec_assume(spec, "The pods of %s are not counted against the quota of %s.", set.label, home.name);
    }
    spec->daemon_sets[spec->daemon_set_count++] = set;
}

/* Returns false if the pod does not fit. `templates` has room for every DaemonSet. */
static bool charge(const NodePool *pool, NodeType *type, const DaemonSet *set)
{
    const Resources requests = pod_template_requests(&set->pod);
    if (node_type_pod_count(pool, type, &set->pod, requests) == 0) {
        return false;
    }
    ((const PodTemplate **)type->daemons.templates)[type->daemons.pods++] = &set->pod;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        type->daemons.requests.of[kind] += requests.of[kind];
    }
    return true;
}

static void place(Spec *spec, const DaemonSet *set, NodeType **types, Remarks *remarks)
{
    bool selects_any = false;
    bool fits_all = true;
    for (size_t p = 0; p < spec->cluster.pool_count; p++) {
        const NodePool *pool = &spec->cluster.pools[p];
        for (size_t t = 0; t < pool->type_count; t++) {
            if (node_type_admits(pool, &types[p][t], &set->pod)) {
                selects_any = true;
                fits_all = charge(pool, &types[p][t], set) && fits_all;
            }
        }
    }
    if (!spec->cluster.present) {
        remarks_add(remarks, set->label, "without a `cluster`, DaemonSets use no resources and cost nothing");
    } else if (!selects_any) {
        remarks_add(remarks, set->label, "on no node, as no pool's labels and taints suit");
    } else if (!fits_all) {
        remarks_add(remarks, set->label, "left off the nodes that are too small");
    }
}

static int highest_priority_first(const void *a, const void *b)
{
    const int32_t first = (*(const DaemonSet *const *)a)->pod.priority;
    const int32_t second = (*(const DaemonSet *const *)b)->pod.priority;
    return (first < second) - (first > second);
}

void daemon_sets_place(Spec *spec)
{
    if (spec->daemon_set_count == 0) {
        if (spec->cluster.present) {
            spec_assume(spec,
                        "No DaemonSets use resources on the nodes, as the manifests have none that run.");
        }
        return;
    }
    NodeType *types[POOLS_MOST] = {NULL};
    for (size_t p = 0; p < spec->cluster.pool_count; p++) {
        NodePool *pool = &spec->cluster.pools[p];
        types[p] = spec_own(spec, g_memdup2(pool->types, pool->type_count * sizeof(NodeType)), g_free);
        pool->types = types[p];
        for (size_t t = 0; t < pool->type_count; t++) {
            types[p][t].daemons.templates = spec_alloc(spec, const PodTemplate *, spec->daemon_set_count);
        }
    }
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (size_t i = 0; i < spec->daemon_set_count; i++) {
        g_ptr_array_add(sets, &spec->daemon_sets[i]);
    }
    g_ptr_array_sort(sets, highest_priority_first);
    g_autoptr(Remarks) remarks = remarks_new();
    for (guint i = 0; i < sets->len; i++) {
        place(spec, sets->pdata[i], types, remarks);
    }
    remarks_assume(remarks, spec, ASSUMPTION_ORDINARY, "");
}
