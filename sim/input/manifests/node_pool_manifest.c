#include "sim/input/manifests/node_pool_manifest.h"

#include "sim/input/scenario/karpenter_settings.h"

#define CAPACITY_TYPE "karpenter.sh/capacity-type"

typedef enum {
    OPERATOR_IN,
    OPERATOR_NOT_IN,
    OPERATOR_EXISTS,
    OPERATOR_DOES_NOT_EXIST,
    OPERATOR_GT,
    OPERATOR_LT,
    OPERATOR_GTE,
    OPERATOR_LTE,
} Operator;

typedef struct {
    const char *key;
    Operator op;
    GPtrArray *values; /* borrowed text, NULL-terminated */
    gint64 bound;
} Requirement;

static Requirement read_requirement(Reading *reading, const Field *field)
{
    field_allow_keys(field, FIELD_WORDS("key", "operator", "values", "minValues"));
    const Field key = field_require(field, "key");
    const Field op = field_require(field, "operator");
    const Field values = field_get(field, "values");
    const Field min_values = field_get(field, "minValues");
    reading_leave_out(reading, &min_values);
    Requirement requirement = {
        .key = field_string(&key, ""),
        .op = (Operator)field_choice(
            &op, OPERATOR_EXISTS,
            FIELD_WORDS("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte")),
        .values = spec_own(reading->spec, g_ptr_array_new_null_terminated(1, NULL, TRUE),
                           (GDestroyNotify)g_ptr_array_unref)};
    for (size_t i = 0; i < field_count(&values); i++) {
        const Field value = field_at(&values, i);
        g_ptr_array_add(requirement.values, (char *)field_string(&value, ""));
    }
    if (requirement.op >= OPERATOR_GT &&
        (requirement.values->len != 1 || !g_ascii_string_to_signed(requirement.values->pdata[0], 10, 0,
                                                                   G_MAXINT64, &requirement.bound, NULL))) {
        field_expected(&values, "one whole number, such as [\"4\"]");
    } else if (requirement.op == OPERATOR_IN && requirement.values->len == 0) {
        field_expected(&values, "at least one value");
    }
    return requirement;
}

/* `value` is NULL for a label that the node lacks. */
static bool admits(const Requirement *requirement, const char *value)
{
    const bool listed =
        value && g_ptr_array_find_with_equal_func(requirement->values, value, g_str_equal, NULL);
    gint64 number = 0;
    const bool numeric = value && g_ascii_string_to_signed(value, 10, 0, G_MAXINT64, &number, NULL);
    switch (requirement->op) {
    case OPERATOR_IN:
        return listed;
    case OPERATOR_NOT_IN:
        return !listed;
    case OPERATOR_EXISTS:
        return value != NULL;
    case OPERATOR_DOES_NOT_EXIST:
        return value == NULL;
    case OPERATOR_GT:
        return numeric && number > requirement->bound;
    case OPERATOR_LT:
        return numeric && number < requirement->bound;
    case OPERATOR_GTE:
        return numeric && number >= requirement->bound;
    case OPERATOR_LTE:
        return numeric && number <= requirement->bound;
    }
    g_assert_not_reached();
}

/* False if the requirement is not about the types. */
static bool filter_types(const Requirement *requirement, GPtrArray *types)
{
    for (guint i = types->len; i-- > 0;) {
        g_autofree char *value = karpenter_type_label(types->pdata[i], requirement->key);
        if (!value) {
            return false;
        }
        const bool unlabelled = g_str_equal(value, "0"); /* a type without GPUs has no count of them */
        if (!admits(requirement, unlabelled ? NULL : value)) {
            g_ptr_array_remove_index(types, i);
        }
    }
    return true;
}

/* A requirement that leaves a choice of values takes one that a pod selects, as Karpenter would. */
static const char *chosen_value(const Spec *spec, const Requirement *requirement)
{
    for (const WorkloadSpec *user = spec->workloads; user < spec->workloads + spec->workload_count; user++) {
        for (size_t i = 0; i < user->written.node_selector_count; i++) {
            const Label *label = &user->written.node_selector[i];
            if (g_str_equal(label->key, requirement->key) && admits(requirement, label->value)) {
                return label->value;
            }
        }
    }
    return requirement->op == OPERATOR_IN ? requirement->values->pdata[0] : NULL;
}

static void read_machines(Reading *reading, const Field *requirements, const Field *written, NodePool *pool)
{
    Spec *spec = reading->spec;
    Label *labels = spec_alloc(spec, Label, field_key_count(written) + field_count(requirements) + 2);
    pool->labels = labels;
    labels[pool->label_count++] = (Label){"karpenter.sh/nodepool", pool->name};
    for (size_t i = 0; i < field_key_count(written); i++) {
        const Field label = field_at(written, i);
        labels[pool->label_count++] = (Label){label.key, field_string(&label, "")};
    }
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    for (size_t i = 0; i < INSTANCE_TYPE_COUNT; i++) {
        g_ptr_array_add(types, (InstanceType *)&INSTANCE_TYPES[i]);
    }
    for (size_t i = 0; i < field_count(requirements) && field_ok(requirements); i++) {
        const Field field = field_at(requirements, i);
        const Requirement requirement = read_requirement(reading, &field);
        if (!field_ok(&field)) {
            return;
        }
        if (!filter_types(&requirement, types)) {
            const Label label = {requirement.key, chosen_value(spec, &requirement)};
            labels[pool->label_count] = label;
            pool->label_count += label.value != NULL;
            if (!g_str_equal(requirement.key, CAPACITY_TYPE)) {
                spec_assume(spec, "The requirement of %s on %s rules out no type here.",
                            reading->manifest->label, requirement.key);
            }
        } else if (types->len == 0) {
            field_fail(&field, "no built-in instance type is left, expected a requirement that admits one of "
                               "those in docs/nodes.md, or your own nodes in cluster.pools");
        }
    }
    labels[pool->label_count++] = (Label){CAPACITY_TYPE, "on-demand"};
    if (field_ok(requirements)) {
        karpenter_set_types(spec, requirements, pool, types);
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
                    TAINT_NO_SCHEDULE +
                        field_choice(&effect, 0, FIELD_WORDS("NoSchedule", "PreferNoSchedule", "NoExecute"))};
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
        field_fail(&replicas,
                   "a static NodePool is not modelled, expected a pool in cluster.pools whose `min` "
                   "and `max` are the same");
    }
}
