#include "sim/input/scenario/cluster_settings.h"

#include <string.h>

#include "models/cluster/instance_types.h"
#include "sim/input/scenario/cluster_autoscaler_settings.h"
#include "sim/input/scenario/karpenter_settings.h"
#include "sim/input/scenario/prices.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

#define DEFAULT_BOOT_MS (90 * SECOND_MS)
#define GIB (INT64_C(1) << 30)

enum {
    DEFAULT_MAX_PODS = 110,
    NODE_AMOUNT_MOST = 1000000, /* of a node's cores, GiB, GPUs or pods */
};

static bool runs_karpenter(const Spec *spec)
{
    return spec->cluster.autoscaler == NODE_AUTOSCALER_KARPENTER;
}

static const InstanceType *read_named_type(const Field *pool, const Field *name)
{
    for (const char *const *key = FIELD_WORDS("cpu", "memory", "gpus"); *key; key++) {
        const Field field = field_get(pool, *key);
        if (field_present(&field)) {
            field_fail(&field, "given beside `type`, expected either a type, or cpu and memory");
        }
    }
    g_autofree const char **names = g_new0(const char *, INSTANCE_TYPE_COUNT + 1);
    for (size_t i = 0; i < INSTANCE_TYPE_COUNT; i++) {
        names[i] = INSTANCE_TYPES[i].node.name;
    }
    return &INSTANCE_TYPES[field_choice(name, 0, names)];
}

static InstanceType read_own_type(const Field *pool, const char *name)
{
    const Field cpu = field_get(pool, "cpu");
    const Field memory = field_get(pool, "memory");
    const Field gpus = field_get(pool, "gpus");
    if (!field_present(&cpu) || !field_present(&memory)) {
        field_fail(
            pool,
            "the nodes have no size, expected a `type` such as \"m6i.xlarge\", or both `cpu` and `memory`");
    }
    const Resources size = {{field_quantity(&cpu, (Quantity){0}).milli,
                             field_quantity(&memory, (Quantity){0}).whole,
                             field_integer(&gpus, 0, 0, NODE_AMOUNT_MOST)}};
    if (size.of[RESOURCE_CPU] <= 0 || size.of[RESOURCE_CPU] > INT64_C(1000) * NODE_AMOUNT_MOST) {
        field_expected(&cpu, "more than 0 and at most %d cores", NODE_AMOUNT_MOST);
    }
    if (size.of[RESOURCE_MEMORY] < GIB / 1024 || size.of[RESOURCE_MEMORY] > GIB * NODE_AMOUNT_MOST) {
        field_expected(&memory, "1Mi to %dGi, with its unit, such as \"16Gi\"", NODE_AMOUNT_MOST);
    }
    /* Without a price of its own it gets one from prices_read. */
    return (InstanceType){{name, size, size, DEFAULT_MAX_PODS, .price_per_hour = NAN}, "amd64"};
}

/* The written labels, then those that every kubelet sets: the first with a key counts. */
static void read_labels(Spec *spec, const Field *written, const InstanceType *type, NodePool *pool)
{
    const Label standard[] = {{"kubernetes.io/os", "linux"},
                              {"kubernetes.io/arch", type->architecture},
                              {"node.kubernetes.io/instance-type", type->node.name}};
    const size_t count = field_key_count(written);
    Label *labels = spec_alloc(spec, Label, count + G_N_ELEMENTS(standard));
    for (size_t i = 0; i < count; i++) {
        const Field label = field_at(written, i);
        labels[i] =
            (Label){spec_printf(spec, "%s", label.key), spec_printf(spec, "%s", field_string(&label, ""))};
    }
    memcpy(labels + count, standard, sizeof standard);
    pool->labels = labels;
    pool->label_count = count + G_N_ELEMENTS(standard);
}

static void read_taints(Spec *spec, const Field *written, NodePool *pool)
{
    pool->taint_count = field_count(written);
    const char **taints = spec_alloc(spec, const char *, pool->taint_count);
    for (size_t i = 0; i < pool->taint_count; i++) {
        const Field taint = field_at(written, i);
        taints[i] = spec_printf(spec, "%s", field_string(&taint, ""));
        if (taints[i][0] == '\0' || strpbrk(taints[i], "=: ")) {
            field_expected(&taint, "a taint's key alone, such as \"nvidia.com/gpu\"");
        }
    }
    pool->taints = taints;
}

static void read_machine(Spec *spec, const Field *field, NodePool *pool)
{
    const Field name = field_get(field, "type");
    const Field price = field_get(field, "price");
    const Field max_pods = field_get(field, "max_pods");
    const Field labels = field_get(field, "labels");
    const Field taints = field_get(field, "taints");
    InstanceType *type = spec_alloc(spec, InstanceType, 1);
    *type = field_present(&name) ? *read_named_type(field, &name) : read_own_type(field, pool->name);
    type->node.price_per_hour = field_number(&price, type->node.price_per_hour, 0, PRICE_MOST);
    type->node.max_pods = (int32_t)field_integer(&max_pods, type->node.max_pods, 1, NODE_AMOUNT_MOST);
    if (field_present(&name) && !field_present(&price)) {
        spec_assume(spec, "A node of pool %s costs %s an hour, AWS's on-demand price for %s in us-east-1.",
                    pool->name, format_money(type->node.price_per_hour).text, type->node.name);
    }
    pool->types = &type->node;
    pool->type_count = 1;
    read_labels(spec, &labels, type, pool);
    read_taints(spec, &taints, pool);
}

/* A pool with a choice of `types`. */
static void read_machines(Spec *spec, const Field *field, NodePool *pool)
{
    const Field names = field_get(field, "types");
    const Field labels = field_get(field, "labels");
    const Field taints = field_get(field, "taints");
    for (const char *const *key = FIELD_WORDS("type", "price", "max_pods"); *key; key++) {
        const Field other = field_get(field, *key);
        if (field_present(&other)) {
            field_fail(&other, "given beside `types`, expected it only in a pool of one type");
        }
    }
    if (!runs_karpenter(spec) || field_count(&names) == 0) {
        field_fail(&names, "expected one `type`, or a list of them with autoscaler = \"karpenter\"");
    }
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (size_t i = 0; i == 0 || (i < field_count(&names) && field_ok(field)); i++) {
        const Field name = field_ok(field) ? field_at(&names, i) : names;
        InstanceType *type = (InstanceType *)read_named_type(field, &name);
        if (!g_ptr_array_find(types, type, NULL)) {
            g_ptr_array_add(types, type);
        }
    }
    read_labels(spec, &labels, types->pdata[0], pool);
    pool->label_count = field_key_count(&labels); /* the standard ones depend on all the types */
    read_taints(spec, &taints, pool);
    karpenter_set_types(spec, &names, pool, types);
}

static int32_t read_node_count(const Field *field, int32_t fallback, int32_t least, int32_t most)
{
    const int32_t count = (int32_t)field_integer(field, fallback, 0, INT32_MAX);
    if (field_present(field) && count > LIMIT_NODES) {
        field_expected(field, "no more than the limit of %s nodes", format_number(LIMIT_NODES).text);
    } else if (field_present(field) && count < least) {
        field_expected(field, "at least `min`, which is %d", least);
    } else if (field_present(field) && count > most) {
        field_expected(field, "at most `max`, which is %d", most);
    }
    return count;
}

static void read_size(Spec *spec, const Field *field, NodePool *pool, bool boot_given)
{
    const Field min = field_get(field, "min");
    const Field max = field_get(field, "max");
    const Field initial = field_get(field, "initial");
    const Field boot = field_get(field, "boot");
    pool->max = (int32_t)field_integer(&max, INT32_MAX, 0, INT32_MAX);
    pool->min = read_node_count(&min, 0, 0, pool->max);
    pool->initial = read_node_count(&initial, POOL_INITIAL_AS_NEEDED, pool->min, pool->max);
    pool->boot_ms = field_duration(&boot, pool->boot_ms, 0, LIMIT_DURATION_MS);

    const bool scales = spec->cluster.autoscaler != NODE_AUTOSCALER_NONE;
    const TimeMs patience_ms = spec->cluster.cluster_autoscaler.max_provision_ms;
    if (scales && !runs_karpenter(spec) && pool->boot_ms > patience_ms) {
        field_fail(&boot,
                   "the Cluster Autoscaler would give up on every node, expected at most its "
                   "max-node-provision-time of %s",
                   format_ms(patience_ms).text);
    }
    if (!field_present(&initial)) {
        spec_assume(spec, "Pool %s starts with the nodes that its first pods need (`initial`).", pool->name);
    }
    const Field limits = field_get(field, "limits");
    if (scales && !field_present(&max) && !(runs_karpenter(spec) && field_present(&limits))) {
        spec_assume(spec, "Pool %s can grow without limit (`max`).", pool->name);
    }
    if (!field_present(&boot) && !boot_given && (scales || pool->min > 0)) {
        spec_assume(spec, "A new node of pool %s takes pods %s after it is requested (`boot`).", pool->name,
                    format_ms(pool->boot_ms).text);
    }
}

static void read_priority(Spec *spec, const Field *field, NodePool *pool)
{
    const Field priority = field_get(field, "priority");
    pool->priority = (int32_t)field_integer(&priority, 0, INT32_MIN, INT32_MAX);
    const ClusterAutoscalerOptions *options = &spec->cluster.cluster_autoscaler;
    bool counts = false;
    for (size_t i = 0; i < options->expander_count; i++) {
        counts = counts || options->expanders[i] == EXPANDER_PRIORITY;
    }
    if (field_present(&priority) && !counts) {
        spec_assume(spec, "The priority of pool %s has no effect without expander = \"priority\".",
                    pool->name);
    }
}

/* Karpenter's keys are checked under any autoscaler, so that a policy can switch between them. */
static void note_idle_keys(Spec *spec, const Field *map, const char *const *keys, const char *owner)
{
    for (; !runs_karpenter(spec) && *keys; keys++) {
        const Field field = field_get(map, *keys);
        if (field_present(&field)) {
            spec_assume(spec, "`%s` of %s has no effect: Karpenter is not running.", *keys, owner);
        }
    }
}

/* What `cluster` says for all pools. Returns whether that includes `boot`. */
static bool read_shared(Spec *spec, const Field *cluster, NodePool *pool)
{
    const Field boot = field_get(cluster, "boot");
    pool->boot_ms = field_duration(&boot, DEFAULT_BOOT_MS, 0, LIMIT_DURATION_MS);
    karpenter_read_disruption(spec, cluster, pool);
    karpenter_read_expiry(cluster, pool);
    return field_present(&boot);
}

static void read_rules(Spec *spec, const Field *field, NodePool *pool)
{
    NodePool unused = *pool;
    NodePool *ruled = runs_karpenter(spec) ? pool : &unused;
    karpenter_read_disruption(spec, field, ruled);
    karpenter_read_expiry(field, ruled);
    karpenter_read_limits(spec, field, ruled);
    note_idle_keys(spec, field, FIELD_WORDS(KARPENTER_POOL_KEYS), spec_printf(spec, "pool %s", pool->name));
}

static void read_pool(Spec *spec, const Field *cluster, const Field *field, size_t index)
{
    field_allow_keys(field, FIELD_WORDS("name", "type", "cpu", "memory", "gpus", "max_pods", "price", "min",
                                        "max", "initial", "boot", "labels", "taints", "priority", "types",
                                        KARPENTER_POOL_KEYS));
    NodePool *pool = &spec->cluster.pools[index];
    const Field name = field_get(field, "name");
    pool->name = field_present(&name) ? spec_printf(spec, "%s", field_string(&name, ""))
                                      : spec_printf(spec, "pool%zu", index + 1);
    for (size_t i = 0; i < index; i++) {
        if (strcmp(spec->cluster.pools[i].name, pool->name) == 0) {
            field_expected(&name, "a name that no other pool has");
        }
    }
    const Field types = field_get(field, "types");
    if (field_present(&types)) {
        read_machines(spec, field, pool);
    } else {
        read_machine(spec, field, pool);
    }
    pool->karpenter = KARPENTER_DEFAULT_RULES;
    read_size(spec, field, pool, read_shared(spec, cluster, pool));
    read_rules(spec, field, pool);
    read_priority(spec, field, pool);
}

static void adopt_node_pool(Spec *spec, const Field *cluster, NodePool pool)
{
    for (size_t i = 0; i < spec->cluster.pool_count; i++) {
        if (g_str_equal(spec->cluster.pools[i].name, pool.name)) {
            field_fail(
                cluster,
                "a pool has the name of NodePool/%s, expected another, or nodepool[%s].PATH to change it",
                pool.name, pool.name);
        }
    }
    if (!read_shared(spec, cluster, &pool)) {
        spec_assume(spec, "A new node of pool %s takes pods %s after it is requested (cluster.boot).",
                    pool.name, format_ms(pool.boot_ms).text);
    }
    spec_assume(spec, "Pool %s starts with the nodes that its first pods need.", pool.name);
    spec->cluster.pools[spec->cluster.pool_count++] = pool;
}

/* The NodePools, which have been read already, follow the scenario's pools. */
static void read_pools(Spec *spec, const Field *cluster, const Field *pools)
{
    const NodePool *node_pools = spec->cluster.pools;
    const size_t adopted = runs_karpenter(spec) ? spec->cluster.pool_count : 0;
    for (size_t i = adopted; i < spec->cluster.pool_count; i++) {
        spec_assume(spec, "NodePool/%s has no effect: Karpenter is not running (cluster.autoscaler).",
                    node_pools[i].name);
    }
    spec->cluster.pool_count = 0;
    const size_t count = field_count(pools);
    if (count + adopted == 0 || count + adopted > POOLS_MOST) {
        field_fail(pools,
                   "found %zu pools, expected 1 to %d, such as { { type = \"m6i.xlarge\", max = 10 } }",
                   count + adopted, POOLS_MOST);
        return;
    }
    spec->cluster.pools = spec_alloc(spec, NodePool, count + adopted);
    spec->cluster.pool_count = count;
    int64_t nodes = 0;
    for (size_t i = 0; i < count; i++) {
        const Field pool = field_at(pools, i);
        read_pool(spec, cluster, &pool, i);
        nodes += MAX(spec->cluster.pools[i].min, spec->cluster.pools[i].initial);
    }
    for (size_t i = 0; i < adopted; i++) {
        adopt_node_pool(spec, cluster, node_pools[i]);
    }
    if (nodes > LIMIT_NODES) {
        field_fail(pools, "they start with %s nodes, expected no more than the limit of %s",
                   format_number((double)nodes).text, format_number(LIMIT_NODES).text);
    }
}

static NodeAutoscalerKind read_autoscaler(Spec *spec, const Field *field, const Field *pools)
{
    if (!field_present(field) && !field_present(pools) && spec->cluster.pool_count > 0) {
        return NODE_AUTOSCALER_KARPENTER;
    }
    if (!field_present(field)) {
        spec_assume(spec, "The Cluster Autoscaler adds and removes nodes (cluster.autoscaler).");
    }
    return (NodeAutoscalerKind)field_choice(field, NODE_AUTOSCALER_CLUSTER_AUTOSCALER,
                                            FIELD_WORDS("none", "cluster-autoscaler", "karpenter"));
}

void cluster_read(Spec *spec, const Field *cluster)
{
    spec->cluster.present = field_present(cluster) || spec->cluster.pool_count > 0;
    if (!spec->cluster.present) {
        spec_assume(spec, "Pods always find room on a node at once: there is no `cluster`.");
        return;
    }
    const Field autoscaler = field_get(cluster, "autoscaler");
    const Field pools = field_get(cluster, "pools");
    spec->cluster.autoscaler = read_autoscaler(spec, &autoscaler, &pools);
    cluster_autoscaler_read(spec, cluster,
                            FIELD_WORDS("autoscaler", "pools", "boot", KARPENTER_CLUSTER_KEYS));
    karpenter_read_options(spec, cluster);
    note_idle_keys(spec, cluster, FIELD_WORDS(KARPENTER_CLUSTER_KEYS), "`cluster`");
    read_pools(spec, cluster, &pools);
    if (runs_karpenter(spec)) {
        spec_assume(spec, "Karpenter has upstream's defaults for what is left out, and always gets the "
                          "cheapest type on demand: "
                          "spot prices and interruptions, zones, drift and the EC2NodeClass are not "
                          "modelled. The nodes of time 0 are new.");
    }
    spec_assume(spec, "Nodes hold only the pods of these manifests, and are all in one zone.");
}
