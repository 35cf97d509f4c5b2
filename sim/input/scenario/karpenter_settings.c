#include "sim/input/scenario/karpenter_settings.h"

#include <string.h>

#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/keys/scenario_keys.h"

#define AWS "karpenter.k8s.aws/instance-"

static const char *const TYPE_LABELS[] = {"node.kubernetes.io/instance-type",
                                          "kubernetes.io/arch",
                                          "kubernetes.io/os",
                                          (AWS "family"),
                                          (AWS "size"),
                                          (AWS "category"),
                                          (AWS "generation"),
                                          (AWS "cpu"),
                                          (AWS "memory"),
                                          (AWS "gpu-count")};

static NodeBudget read_budget_size(const Field *budget)
{
    const Field nodes = field_get(budget, "nodes");
    if (value_kind(nodes.value) == VALUE_NUMBER) {
        return (NodeBudget){(int32_t)field_integer(&nodes, 0, 0, INT32_MAX), 100};
    }
    const char *text = field_string(&nodes, keys_find(&BUDGET_KEYS, "nodes")->fallback);
    const bool percent = g_str_has_suffix(text, "%");
    g_autofree char *digits = g_strndup(text, strlen(text) - percent);
    guint64 amount = 0;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, percent ? 100 : INT32_MAX, &amount, NULL)) {
        field_expected(&nodes, "a number of nodes or a percentage, such as \"2\" or \"10%%\"");
    }
    return percent ? (NodeBudget){INT32_MAX, (int32_t)amount} : (NodeBudget){(int32_t)amount, 100};
}

static void read_budget(Spec *spec, const Field *budget, NodePool *pool)
{
    keys_allow(&BUDGET_KEYS, budget);
    const Field reasons = field_get(budget, "reasons");
    const Field schedule = field_get(budget, "schedule");
    const Field duration = field_get(budget, "duration");
    const NodeBudget size = read_budget_size(budget);
    unsigned named = field_count(&reasons) == 0 ? ~0U : 0;
    for (size_t i = 0; i < field_count(&reasons); i++) {
        const Field reason = field_at(&reasons, i);
        named |= 1U << field_choice(&reason, 0, keys_find(&BUDGET_KEYS, "reasons")->words);
    }
    if (field_present(&schedule) != field_present(&duration)) {
        field_fail(budget, "expected `schedule` and `duration` together, or neither");
    } else if (field_present(&schedule)) {
        spec_assume_weighted(spec, ASSUMPTION_OMISSION,
                             "Budgets with a schedule are not modelled: that of pool %s is never active.",
                             pool->name);
        return;
    }
    for (DisruptionReason reason = 0; reason < DISRUPTION_REASONS; reason++) {
        NodeBudget *kept = &pool->karpenter.budgets[reason];
        if (named >> reason & 1) {
            *kept = (NodeBudget){MIN(kept->nodes, size.nodes), MIN(kept->percent, size.percent)};
        }
    }
}

void karpenter_read_disruption(Spec *spec, const Field *map, NodePool *pool)
{
    KarpenterRules *rules = &pool->karpenter;
    keys_store(&KARPENTER_RULE_KEYS, map, rules);
    const Field budgets = field_get(map, "budgets");
    for (DisruptionReason reason = 0; field_present(&budgets) && reason < DISRUPTION_REASONS; reason++) {
        rules->budgets[reason] = (NodeBudget){INT32_MAX, 100};
    }
    for (size_t i = 0; i < field_count(&budgets); i++) {
        const Field budget = field_at(&budgets, i);
        read_budget(spec, &budget, pool);
    }
}

void karpenter_read_expiry(const Field *map, NodePool *pool)
{
    keys_store(&KARPENTER_RULE_KEYS, map, &pool->karpenter);
}

void karpenter_read_limits(Spec *spec, const Field *map, NodePool *pool)
{
    keys_store(&KARPENTER_LIMIT_KEYS, map, &pool->karpenter);
    const Field limits = field_get(map, "limits");
    for (size_t i = 0; i < field_key_count(&limits); i++) {
        const Field limit = field_at(&limits, i);
        const ResourceKind kind = resource_list_kind(limit.key);
        if (kind < RESOURCE_KINDS) {
            pool->karpenter.limits.of[kind] = resource_list_amount(&limit, kind);
        } else if (g_str_equal(limit.key, "nodes")) {
            pool->karpenter.limits_nodes = field_present(&limit);
            pool->max = (int32_t)MIN(field_quantity(&limit, (Quantity){.whole = pool->max}).whole, pool->max);
            if (pool->max < pool->min) {
                field_expected(&limit, "at least %d", pool->min);
            }
        } else {
            spec_assume_weighted(spec, ASSUMPTION_OMISSION, "The limit of pool %s on %s is not modelled.",
                                 pool->name, limit.key);
        }
    }
}

char *karpenter_type_label(const InstanceType *type, const char *key)
{
    const char *name = type->node.name;
    const int64_t *size = type->node.capacity.of;
    const size_t letters = strcspn(name, "0123456789");
    const size_t family = strcspn(name, ".");
    /* In the order of TYPE_LABELS. */
    char *values[G_N_ELEMENTS(TYPE_LABELS)] = {
        g_strdup(name),
        g_strdup(type->architecture),
        g_strdup("linux"),
        g_strndup(name, family),
        g_strdup(name + family + 1),
        g_strndup(name, letters),
        g_strndup(name + letters, strspn(name + letters, "0123456789")),
        g_strdup_printf("%" G_GINT64_FORMAT, size[RESOURCE_CPU] / 1000),
        g_strdup_printf("%" G_GINT64_FORMAT, size[RESOURCE_MEMORY] >> 20),
        g_strdup_printf("%" G_GINT64_FORMAT, size[RESOURCE_GPU]),
    };
    char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(TYPE_LABELS); i++) {
        if (g_str_equal(key, TYPE_LABELS[i])) {
            found = values[i];
        } else {
            g_free(values[i]);
        }
    }
    return found;
}

static bool has_label(const InstanceType *type, const Label *label)
{
    g_autofree char *value = karpenter_type_label(type, label->key);
    return g_strcmp0(value, label->value) == 0;
}

static guint count_with_label(const GPtrArray *types, const Label *label)
{
    guint count = 0;
    for (guint i = 0; i < types->len; i++) {
        count += has_label(types->pdata[i], label);
    }
    return count;
}

/* Pods are matched with pools, not with types, so a pool cannot serve selectors that exclude each other. */
static void narrow(Spec *spec, const Field *place, const NodePool *pool, GPtrArray *types)
{
    g_autoptr(GPtrArray) all = g_ptr_array_copy(types, NULL, NULL);
    for (const WorkloadSpec *user = spec->workloads; user < spec->workloads + spec->workload_count; user++) {
        for (size_t i = 0; i < user->written.node_selector_count; i++) {
            const Label *label = &user->written.node_selector[i];
            const guint matching = count_with_label(types, label);
            if (matching == 0 && count_with_label(all, label) > 0) {
                field_fail(place, "pods select different types of one pool by %s, expected a pool for each",
                           label->key);
            } else if (matching > 0 && matching < types->len) {
                spec_assume(spec, "Pool %s launches only types with %s=%s, which %s selects.", pool->name,
                            label->key, label->value, user->name);
                for (guint t = types->len; t-- > 0;) {
                    if (!has_label(types->pdata[t], label)) {
                        g_ptr_array_remove_index(types, t);
                    }
                }
            }
        }
    }
}

static int compare_prices(const void *first, const void *second)
{
    const double a = (*(const InstanceType *const *)first)->node.price_per_hour;
    const double b = (*(const InstanceType *const *)second)->node.price_per_hour;
    return (a > b) - (a < b);
}

void karpenter_set_types(Spec *spec, const Field *place, NodePool *pool, GPtrArray *types)
{
    g_assert(types->len > 0);
    narrow(spec, place, pool, types);
    g_ptr_array_sort(types, compare_prices);
    NodeType *nodes = spec_alloc(spec, NodeType, types->len);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < types->len; i++) {
        nodes[i] = ((const InstanceType *)types->pdata[i])->node;
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", nodes[i].name);
    }
    pool->types = nodes;
    pool->type_count = types->len;
    spec_assume(spec, "Pool %s chooses among %s, at AWS's on-demand prices in us-east-1.", pool->name,
                names->str);

    Label *labels = spec_alloc(spec, Label, pool->label_count + G_N_ELEMENTS(TYPE_LABELS));
    for (size_t i = 0; i < pool->label_count; i++) {
        labels[i] = pool->labels[i];
    }
    for (size_t i = 0; i < G_N_ELEMENTS(TYPE_LABELS); i++) {
        const Label label = {TYPE_LABELS[i],
                             spec_own(spec, karpenter_type_label(types->pdata[0], TYPE_LABELS[i]), g_free)};
        if (count_with_label(types, &label) == types->len) {
            labels[pool->label_count++] = label;
        }
    }
    pool->labels = labels;
}
