#include "sim/input/scenario/cluster_settings.h"

#include <string.h>

#include "models/cluster/instance_types.h"
#include "models/cluster/placement_rules.h"
#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/cluster_autoscaler_settings.h"
#include "sim/input/scenario/cluster_zones.h"
#include "sim/input/scenario/karpenter_settings.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/input/scenario/pod_placement.h"
#include "sim/input/scenario/pool_types.h"
#include "sim/spec/limits.h"

#define GIB (INT64_C(1) << 30)
#define DEFAULT_SPOT_SHARE 0.4 /* a round guess: real prices vary by type, zone and day */

enum {
    DEFAULT_MAX_PODS = 110
};

static bool runs_karpenter(const Spec *spec)
{
    return spec->cluster.autoscaler == NODE_AUTOSCALER_KARPENTER;
}

static InstanceType read_named_type(const Field *pool, const Field *name)
{
    for (const char *const *key = FIELD_WORDS("cpu", "memory", "gpus"); *key; key++) {
        const Field field = field_get(pool, *key);
        if (field_present(&field)) {
            field_fail(&field, "given beside `type`, expected either a type, or cpu and memory");
        }
    }
    return pool_types_read_name(name);
}

static InstanceType read_own_type(const Field *pool, const char *name, int32_t gpus)
{
    const Field cpu = field_get(pool, "cpu");
    const Field memory = field_get(pool, "memory");
    if (!field_present(&cpu) || !field_present(&memory)) {
        field_fail(
            pool,
            "the nodes have no size, expected a `type` such as \"m6i.xlarge\", or both `cpu` and `memory`");
    }
    const Resources size = {
        {field_quantity(&cpu, (Quantity){0}).milli, field_quantity(&memory, (Quantity){0}).whole, gpus}};
    if (size.of[RESOURCE_CPU] <= 0 || size.of[RESOURCE_CPU] > INT64_C(1000) * NODE_AMOUNT_MOST) {
        field_expected(&cpu, "more than 0 and at most %d cores", NODE_AMOUNT_MOST);
    }
    if (size.of[RESOURCE_MEMORY] < GIB / 1024 || size.of[RESOURCE_MEMORY] > GIB * NODE_AMOUNT_MOST) {
        field_expected(&memory, "1Mi to %dGi, with its unit, such as \"16Gi\"", NODE_AMOUNT_MOST);
    }
    /* Without a price of its own it gets one from prices_read. */
    return (InstanceType){.node = {name, size, size, DEFAULT_MAX_PODS, .price_per_hour = NAN}};
}

static void read_labels(Spec *spec, const Field *written, NodePool *pool)
{
    pool->label_count = field_key_count(written);
    Label *labels = spec_alloc(spec, Label, pool->label_count);
    for (size_t i = 0; i < pool->label_count; i++) {
        const Field label = field_at(written, i);
        labels[i] =
            (Label){spec_printf(spec, "%s", label.key), spec_printf(spec, "%s", field_string(&label, ""))};
    }
    pool->labels = labels;
}

/* `ephemeral_storage` and `resources`, for each of the pool's types. */
static void read_extras(Spec *spec, const Field *field, NodePool *pool)
{
    const Field disk = field_get(field, "ephemeral_storage");
    const Field others = field_get(field, "resources");
    NamedAmount *extras = spec_alloc(spec, NamedAmount, field_key_count(&others) + 1);
    size_t count = 0;
    if (field_present(&disk)) {
        extras[count++] = (NamedAmount){EPHEMERAL_STORAGE, resource_list_amount(&disk, RESOURCE_KINDS)};
        if (extras[0].amount < GIB / 1024) {
            field_expected(&disk, "at least 1Mi, with its unit, such as \"20Gi\"");
        }
    }
    for (size_t i = 0; i < field_key_count(&others); i++) {
        const Field item = field_at(&others, i);
        if (resource_list_kind(item.key) != RESOURCE_KINDS ||
            !(strchr(item.key, '/') || g_str_has_prefix(item.key, "hugepages-"))) {
            field_fail(&item,
                       "expected an extended resource such as aws.amazon.com/neuron, or hugepages-2Mi; "
                       "`cpu`, `memory`, `gpus` and `ephemeral_storage` are keys of the pool");
        }
        const int64_t amount = resource_list_amount(&item, RESOURCE_KINDS);
        extras[count++] = (NamedAmount){spec_printf(spec, "%s", item.key), MAX(amount, 0)};
    }
    for (size_t i = 0; i < pool->type_count; i++) {
        NodeType *type = (NodeType *)&pool->types[i];
        type->extras = extras;
        type->extra_count = count;
    }
}

/* kubectl's "key=value:Effect" or "key:Effect", or a bare key. */
static Taint read_taint(Spec *spec, const Field *field)
{
    static const char *const EFFECTS[] = {[TAINT_NO_SCHEDULE] = "NoSchedule",
                                          [TAINT_PREFER_NO_SCHEDULE] = "PreferNoSchedule",
                                          [TAINT_NO_EXECUTE] = "NoExecute"};
    char *key = spec_own(spec, g_strdup(field_string(field, "")), g_free);
    char *colon = strchr(key, ':');
    Taint taint = {key, NULL, colon ? TAINT_ANY_EFFECT : TAINT_NO_SCHEDULE};
    if (colon) {
        for (TaintEffect effect = TAINT_NO_SCHEDULE; effect <= TAINT_NO_EXECUTE; effect++) {
            taint.effect = g_str_equal(colon + 1, EFFECTS[effect]) ? effect : taint.effect;
        }
        *colon = '\0';
        char *equals = strchr(key, '=');
        taint.value = equals ? equals + 1 : "";
        key[strcspn(key, "=")] = '\0';
    }
    if (*key == '\0' || strpbrk(key, "= ") || taint.effect == TAINT_ANY_EFFECT) {
        field_expected(
            field,
            "a taint such as \"gpu=true:NoSchedule\" (or PreferNoSchedule, NoExecute), or its key alone");
    }
    return taint;
}

static void read_taints(Spec *spec, const Field *written, NodePool *pool)
{
    pool->taint_count = field_count(written);
    Taint *taints = spec_alloc(spec, Taint, pool->taint_count);
    for (size_t i = 0; i < pool->taint_count; i++) {
        const Field taint = field_at(written, i);
        taints[i] = read_taint(spec, &taint);
    }
    pool->taints = taints;
}

static void read_machine(Spec *spec, const Field *field, const PoolKeys *keys, NodePool *pool)
{
    const Field name = field_get(field, "type");
    const Field price = field_get(field, "price");
    const Field labels = field_get(field, "labels");
    const Field taints = field_get(field, "taints");
    InstanceType *type = spec_alloc(spec, InstanceType, 1);
    *type =
        field_present(&name) ? read_named_type(field, &name) : read_own_type(field, pool->name, keys->gpus);
    type->node.price_per_hour = field_present(&price) ? keys->price_per_hour : type->node.price_per_hour;
    type->node.max_pods = keys->max_pods > 0 ? keys->max_pods : type->node.max_pods;
    if (field_present(&name) && !field_present(&price)) {
        spec_assume(spec, "A node of pool %s costs %s an hour: %s at %s.", pool->name,
                    format_money(type->node.price_per_hour).text, type->name,
                    instance_families_price_list(type->cloud));
    }
    type->node = pool_types_labelled(spec, type);
    pool->types = &type->node;
    pool->type_count = 1;
    read_labels(spec, &labels, pool);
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
    g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(InstanceType));
    for (size_t i = 0; i == 0 || (i < field_count(&names) && field_ok(field)); i++) {
        const Field name = field_ok(field) ? field_at(&names, i) : names;
        const InstanceType type = read_named_type(field, &name);
        bool repeated = false;
        for (guint k = 0; k < types->len; k++) {
            const InstanceType *earlier = &g_array_index(types, InstanceType, k);
            repeated = repeated || g_str_equal(earlier->name, type.name);
            if (earlier->cloud != type.cloud) {
                field_expected(&name, "a type of the same cloud as %s", earlier->name);
            }
        }
        g_array_append_vals(types, &type, !repeated);
    }
    read_labels(spec, &labels, pool);
    read_taints(spec, &taints, pool);
    pool_types_set(spec, pool, types);
}

static void check_node_count(const Field *field, int32_t count, int32_t least, int32_t most)
{
    if (field_present(field) && count > LIMIT_NODES) {
        field_expected(field, "no more than the limit of %s nodes", format_number(LIMIT_NODES).text);
    } else if (field_present(field) && count < least) {
        field_expected(field, "at least `min`, which is %d", least);
    } else if (field_present(field) && count > most) {
        field_expected(field, "at most `max`, which is %d", most);
    }
}

static void check_size(Spec *spec, const Field *field, const NodePool *pool, bool boot_given)
{
    const Field min = field_get(field, "min");
    const Field max = field_get(field, "max");
    const Field initial = field_get(field, "initial");
    const Field boot = field_get(field, "boot");
    check_node_count(&min, pool->min, 0, pool->max);
    check_node_count(&initial, pool->initial, pool->min, pool->max);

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

static void check_priority(Spec *spec, const Field *field, const NodePool *pool)
{
    const ClusterAutoscalerOptions *options = &spec->cluster.cluster_autoscaler;
    bool counts = false;
    for (size_t i = 0; i < options->expander_count; i++) {
        counts = counts || options->expanders[i] == EXPANDER_PRIORITY;
    }
    if (keys_written(field, "priority") && !counts) {
        spec_assume(spec, "The priority of pool %s has no effect without expander = \"priority\".",
                    pool->name);
    }
}

/* Karpenter's keys are checked under any autoscaler, so that a policy can switch between them. */
static void note_idle_keys(Spec *spec, const Field *map, const KeySection *section, const char *owner)
{
    for (const Key *key = section->keys; !runs_karpenter(spec) && key->name; key++) {
        const Field field = keys_field(section, key, map);
        if (field_present(&field)) {
            spec_assume(spec, "`%s` of %s has no effect: Karpenter is not running.", field.key, owner);
        }
    }
}

static void read_rules(Spec *spec, const Field *field, NodePool *pool)
{
    NodePool unused = *pool;
    NodePool *ruled = runs_karpenter(spec) ? pool : &unused;
    karpenter_read_disruption(spec, field, ruled);
    karpenter_read_limits(spec, field, ruled);
    const char *owner = spec_printf(spec, "pool %s", pool->name);
    note_idle_keys(spec, field, &KARPENTER_RULE_KEYS, owner);
    note_idle_keys(spec, field, &KARPENTER_LIMIT_KEYS, owner);
}

static void read_pool(Spec *spec, const Field *cluster, TimeMs boot_ms, const Field *field, size_t index)
{
    PoolKeys keys = {.pool = {.max = INT32_MAX,
                              .initial = POOL_INITIAL_AS_NEEDED,
                              .boot_ms = boot_ms,
                              .karpenter = KARPENTER_DEFAULT_RULES}};
    keys_read(&POOL_KEYS, field, &keys);
    NodePool *pool = &spec->cluster.pools[index];
    *pool = keys.pool;
    pool->name = pool->name ? spec_printf(spec, "%s", pool->name) : spec_printf(spec, "pool%zu", index + 1);
    const Field name = field_get(field, "name");
    for (size_t i = 0; i < index; i++) {
        if (strcmp(spec->cluster.pools[i].name, pool->name) == 0) {
            field_expected(&name, "a name that no other pool has");
        }
    }
    if (keys_written(field, "types")) {
        read_machines(spec, field, pool);
    } else {
        read_machine(spec, field, &keys, pool);
    }
    read_extras(spec, field, pool);
    pool_types_complete(spec, field, pool, keys_written(field, "price") ? 1 : spec->cluster.spot_share);
    karpenter_read_disruption(spec, cluster, pool);
    check_size(spec, field, pool, keys_written(cluster, "boot"));
    read_rules(spec, field, pool);
    check_priority(spec, field, pool);
}

static void adopt_node_pool(Spec *spec, const Field *cluster, TimeMs boot_ms, NodePool pool)
{
    for (size_t i = 0; i < spec->cluster.pool_count; i++) {
        if (g_str_equal(spec->cluster.pools[i].name, pool.name)) {
            field_fail(
                cluster,
                "a pool has the name of NodePool/%s, expected another, or nodepool[%s].PATH to change it",
                pool.name, pool.name);
        }
    }
    pool.boot_ms = boot_ms;
    pool_types_complete(spec, cluster, &pool, spec->cluster.spot_share);
    karpenter_read_disruption(spec, cluster, &pool);
    if (!keys_written(cluster, "boot")) {
        spec_assume(spec, "A new node of pool %s takes pods %s after it is requested (cluster.boot).",
                    pool.name, format_ms(pool.boot_ms).text);
    }
    spec_assume(spec, "Pool %s starts with the nodes that its first pods need.", pool.name);
    spec->cluster.pools[spec->cluster.pool_count++] = pool;
}

/* The NodePools, which have been read already, follow the scenario's pools. */
static void read_pools(Spec *spec, const Field *cluster, TimeMs boot_ms, const Field *pools)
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
        read_pool(spec, cluster, boot_ms, &pool, i);
        nodes += MAX(spec->cluster.pools[i].min, spec->cluster.pools[i].initial);
    }
    for (size_t i = 0; i < adopted; i++) {
        adopt_node_pool(spec, cluster, boot_ms, node_pools[i]);
        nodes += node_pools[i].min;
    }
    if (nodes > LIMIT_NODES) {
        field_fail(pools, "they start with %s nodes, expected no more than the limit of %s",
                   format_number((double)nodes).text, format_number(LIMIT_NODES).text);
    }
}

void cluster_read(Spec *spec, const Field *cluster)
{
    spec->cluster.present = field_present(cluster) || spec->cluster.pool_count > 0;
    if (!spec->cluster.present) {
        spec_assume(spec, "Pods are always scheduled at once: there is no `cluster`.");
        pod_placement_complete(spec);
        return;
    }
    ClusterKeys keys = {0};
    keys_read(&CLUSTER_KEYS, cluster, &keys);
    const Field pools = field_get(cluster, "pools");
    const bool has_only_node_pools = !field_present(&pools) && spec->cluster.pool_count > 0;
    if (!keys_written(cluster, "autoscaler") && has_only_node_pools) {
        keys.autoscaler = NODE_AUTOSCALER_KARPENTER;
    } else if (!keys_written(cluster, "autoscaler")) {
        spec_assume(spec, "The Cluster Autoscaler adds and removes nodes (cluster.autoscaler).");
    }
    spec->cluster.autoscaler = keys.autoscaler;
    cluster_autoscaler_read(spec, cluster);
    spec->cluster.karpenter = KARPENTER_DEFAULTS;
    keys_store(&KARPENTER_BATCH_KEYS, cluster, &spec->cluster.karpenter);
    note_idle_keys(spec, cluster, &KARPENTER_RULE_KEYS, "`cluster`");
    note_idle_keys(spec, cluster, &KARPENTER_BATCH_KEYS, "`cluster`");
    const Field spot_price = field_get(cluster, "spot_price");
    spec->cluster.spot_share = field_share(&spot_price, DEFAULT_SPOT_SHARE, 1);
    read_pools(spec, cluster, keys.boot_ms, &pools);
    cluster_zones_read(spec, cluster);
    if (field_ok(cluster)) {
        pod_placement_complete(spec);
    }
    if (runs_karpenter(spec)) {
        spec_assume(spec, "Karpenter has upstream's defaults for what is left out, and always gets the "
                          "cheapest type: drift, capacity shortages and, but for its pod limits, the node "
                          "class are not modelled. "
                          "The nodes of time 0 are new.");
    }
    spec_assume(spec, "Nodes hold only the pods of these manifests.");
}
