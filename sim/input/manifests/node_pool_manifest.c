#include "sim/input/manifests/node_pool_manifest.h"

#include "models/cluster/instance_labels.h"
#include "sim/input/manifests/selector.h"
#include "sim/input/scenario/karpenter_settings.h"
#include "sim/input/scenario/pool_types.h"
#include "sim/spec/limits.h"

/* A node class of another provider, such as KWOK's, gets AWS's types. */
static Cloud read_cloud(const Field *node)
{
    const Field reference = field_get(node, "nodeClassRef");
    const Field kind = field_get(&reference, "kind");
    const char *text = field_string(&kind, "");
    if (g_str_equal(text, "AKSNodeClass")) {
        return CLOUD_AZURE;
    }
    return g_str_equal(text, "GCENodeClass") ? CLOUD_GOOGLE : CLOUD_AWS;
}

/* Strikes out the types that fail the requirement, if it is about the types. */
static void filter_types(Reading *reading, Cloud cloud, const Requirement *requirement, GArray *types)
{
    const char *key = requirement->key;
    if (instance_label_is_known(cloud, key)) {
        for (guint i = types->len; i-- > 0;) {
            g_autofree char *value = instance_label(&g_array_index(types, InstanceType, i), key);
            if (!requirement_admits(requirement, value)) {
                g_array_remove_index(types, i);
            }
        }
    } else if (!g_str_equal(key, LABEL_CAPACITY_TYPE) && !g_str_equal(key, LABEL_ZONE)) {
        spec_assume(reading->spec, "The requirement of %s on %s rules out no type here.",
                    reading->manifest->label, key);
    }
}

static void read_machines(Reading *reading, const Field *list, const Field *written, NodePool *pool)
{
    Spec *spec = reading->spec;
    Label *labels = spec_alloc(spec, Label, field_key_count(written) + 1);
    pool->labels = labels;
    labels[pool->label_count++] = (Label){"karpenter.sh/nodepool", pool->name};
    for (size_t i = 0; i < field_key_count(written); i++) {
        const Field label = field_at(written, i);
        labels[pool->label_count++] = (Label){label.key, field_string(&label, "")};
    }
    g_autoptr(GArray) types = instance_types_of(pool->karpenter.cloud);
    Requirement *items = spec_alloc(spec, Requirement, field_count(list));
    for (size_t i = 0; i < field_count(list) && field_ok(list); i++) {
        const Field field = field_at(list, i);
        field_allow_keys(&field, FIELD_WORDS("key", "operator", "values", "minValues"));
        const Field min_values = field_get(&field, "minValues");
        reading_leave_out(reading, &min_values);
        items[i] = selector_read_requirement(spec, &field, OPERATOR_LTE);
        filter_types(reading, pool->karpenter.cloud, &items[i], types);
        if (types->len == 0) {
            field_fail(&field, "no built-in instance type is left, expected a requirement that admits one of "
                               "those in docs/nodes.md, or your own nodes in cluster.pools");
        }
    }
    if (field_ok(list)) {
        Requirements *requirements = spec_alloc(spec, Requirements, 1);
        *requirements = (Requirements){items, field_count(list)};
        pool->requirements = requirements;
        pool_types_set(spec, pool, types);
    }
}

static void read_taints(Spec *spec, const Field *written, NodePool *pool)
{
    Taint *taints = spec_alloc(spec, Taint, field_count(written));
    pool->taints = taints;
    for (size_t i = 0; i < field_count(written); i++) {
        const Field taint = field_at(written, i);
        field_allow_keys(&taint, FIELD_WORDS("key", "value", "effect", "timeAdded"));
        const Field key = field_require(&taint, "key");
        const Field effect = field_require(&taint, "effect");
        const Field value = field_get(&taint, "value");
        taints[pool->taint_count++] =
            (Taint){field_string(&key, ""), field_string(&value, ""),
                    (TaintEffect)(TAINT_NO_SCHEDULE +
                                  field_choice(&effect, 0,
                                               FIELD_WORDS("NoSchedule", "PreferNoSchedule", "NoExecute")))};
    }
}

static void read_template(Reading *reading, const Field *template, NodePool *pool)
{
    field_allow_keys(template, FIELD_WORDS("metadata", "spec"));
    const Field metadata = field_get(template, "metadata");
    const Field labels = field_get(&metadata, "labels");
    const Field annotations = field_get(&metadata, "annotations");
    const Field untouchable = field_get(&annotations, "karpenter.sh/do-not-disrupt");
    const Field node = field_require(template, "spec");
    field_allow_keys(&node, FIELD_WORDS("nodeClassRef", "requirements", "taints", "startupTaints",
                                        "expireAfter", "terminationGracePeriod"));
    const Field requirements = field_get(&node, "requirements");
    const Field taints = field_get(&node, "taints");
    const Field grace = field_get(&node, "terminationGracePeriod");
    pool->karpenter.cloud = read_cloud(&node);
    read_machines(reading, &requirements, &labels, pool);
    read_taints(reading->spec, &taints, pool);
    karpenter_read_expiry(&node, pool);
    reading_leave_out(reading, &grace);
    if (g_str_equal(field_string(&untouchable, ""), "true")) {
        pool->karpenter.consolidate_after_ms = TIME_NEVER;
    }
}

void node_pool_manifest_read(Reading *reading, const Field *object)
{
    ClusterSpec *cluster = &reading->spec->cluster;
    if (cluster->pool_count == POOLS_MOST) {
        field_fail(object, "there are more NodePools than the limit of %d", POOLS_MOST);
        return;
    }
    if (!cluster->pools) {
        cluster->pools = spec_alloc(reading->spec, NodePool, POOLS_MOST);
    }
    NodePool *pool = &cluster->pools[cluster->pool_count++];
    *pool = (NodePool){.name = spec_printf(reading->spec, "%s", reading->manifest->name),
                       .max = INT32_MAX,
                       .initial = POOL_INITIAL_AS_NEEDED,
                       .karpenter = KARPENTER_DEFAULT_RULES};
    pool->karpenter.from_manifest = true;
    const Field body = field_require(object, "spec");
    field_allow_keys(&body, FIELD_WORDS("template", "disruption", "limits", "weight", "replicas"));
    const Field template = field_require(&body, "template");
    const Field disruption = field_get(&body, "disruption");
    const Field replicas = field_get(&body, "replicas");
    field_allow_keys(&disruption, FIELD_WORDS(KARPENTER_DISRUPTION_KEYS));
    karpenter_read_disruption(reading->spec, &disruption, pool);
    karpenter_read_limits(reading->spec, &body, pool);
    read_template(reading, &template, pool);
    if (field_present(&replicas)) {
        pool->min = pool->max = pool->initial =
            (int32_t)MIN(field_integer(&replicas, 0, 0, LIMIT_NODES), pool->max);
        pool->karpenter.consolidate_after_ms = TIME_NEVER;
    }
}
