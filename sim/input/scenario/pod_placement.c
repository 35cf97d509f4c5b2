#include "sim/input/scenario/pod_placement.h"

#include "sim/input/document/remarks.h"

/* The workloads' pods, and then the DaemonSets'. NULL past the last. */
static const PodTemplate *pod_at(const Spec *spec, size_t index)
{
    if (index < spec->workload_count) {
        return &spec->workloads[index].written;
    }
    index -= spec->workload_count;
    return index < spec->daemon_set_count ? &spec->daemon_sets[index].pod : NULL;
}

static void add_once(GPtrArray *texts, const char *text)
{
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL)) {
        g_ptr_array_add(texts, (char *)text);
    }
}

GPtrArray *pod_placement_label_keys(const Spec *spec)
{
    GPtrArray *keys = g_ptr_array_new();
    const PodTemplate *pod;
    for (size_t p = 0; (pod = pod_at(spec, p)); p++) {
        const PlacementRules *rules = placement_rules_of(pod);
        for (size_t i = 0; i < pod->node_selector_count; i++) {
            add_once(keys, pod->node_selector[i].key);
        }
        for (size_t i = 0; i < rules->pod_rule_count; i++) {
            add_once(keys, rules->pod_rules[i].topology_key);
        }
        for (size_t i = 0; i < rules->node_term_count; i++) {
            for (size_t r = 0; r < rules->node_terms[i].requirements.count; r++) {
                add_once(keys, rules->node_terms[i].requirements.items[r].key);
            }
        }
    }
    return keys;
}

void pod_placement_add_examples(Spec *spec, const Requirement *requirement, GPtrArray *values)
{
    const LabelOperator op = requirement->op;
    for (size_t i = 0; op == OPERATOR_IN && requirement->values[i]; i++) {
        add_once(values, requirement->values[i]);
    }
    if (op >= OPERATOR_GT) {
        add_once(values, spec_printf(spec, "%" G_GINT64_FORMAT,
                                     requirement->bound + (op == OPERATOR_GT) - (op == OPERATOR_LT)));
    } else if (op == OPERATOR_EXISTS && values->len == 0) {
        add_once(values, "any");
    }
}

GPtrArray *pod_placement_label_values(Spec *spec, const char *key)
{
    GPtrArray *values = g_ptr_array_new();
    const PodTemplate *pod;
    for (size_t p = 0; (pod = pod_at(spec, p)); p++) {
        const PlacementRules *rules = placement_rules_of(pod);
        const char *selected = labels_value(pod->node_selector, pod->node_selector_count, key);
        if (selected) {
            add_once(values, selected);
        }
        for (size_t i = 0; i < rules->node_term_count; i++) {
            const Requirements *all = &rules->node_terms[i].requirements;
            for (size_t r = 0; r < all->count; r++) {
                if (g_str_equal(all->items[r].key, key)) {
                    pod_placement_add_examples(spec, &all->items[r], values);
                }
            }
        }
    }
    return values;
}

static bool any_pod_meets(const Spec *spec, const PodSelector *selector, const char *home)
{
    const PodTemplate *pod;
    for (size_t i = 0; (pod = pod_at(spec, i)); i++) {
        if (pod_selector_selects(selector, home, pod)) {
            return true;
        }
    }
    return false;
}

static void drop_affinity_to_strangers(Spec *spec, const WorkloadSpec *workload, PlacementRules *rules)
{
    size_t kept = 0;
    for (size_t i = 0; i < rules->pod_rule_count; i++) {
        const PodRule *rule = &rules->pod_rules[i];
        if (rule->kind != RULE_AFFINITY || !rule->required ||
            any_pod_meets(spec, &rule->selector, rules->namespace_name)) {
            rules->pod_rules[kept++] = *rule;
        } else {
            spec_not_modelled(spec, workload->name, "podAffinity",
                              "no pod of these manifests meets it, so it holds on every node");
        }
    }
    rules->pod_rule_count = kept;
}

static bool some_pool_has(const ClusterSpec *cluster, const char *resource)
{
    bool found = false;
    for (size_t i = 0; i < cluster->pool_count; i++) {
        const NodeType *type = cluster->pools[i].types;
        found = found || named_amount(type->extras, type->extra_count, resource) > 0;
    }
    return found;
}

/* `workload` is NULL for a DaemonSet. */
static void drop_unknown_resources(Spec *spec, const char *workload, PlacementRules *rules)
{
    for (size_t i = rules->extra_count; i-- > 0;) {
        const char *name = rules->extras[i].name;
        if (some_pool_has(&spec->cluster, name)) {
            continue;
        }
        if (g_str_equal(name, EPHEMERAL_STORAGE)) {
            spec_assume(
                spec,
                "The nodes' disks hold every request for ephemeral-storage (a pool's `ephemeral_storage`).");
        } else if (workload) {
            spec_not_modelled(spec, workload, name,
                              "no pool lists it among its `resources`, so every node has enough");
        }
        rules->extras[i] = rules->extras[--rules->extra_count];
    }
}

/* The first rule that can leave the pod Pending on nodes with room to spare, or NULL. */
static const char *hard_rule(const PlacementRules *rules)
{
    static const char *const NAMES[] = {[RULE_SPREAD] = "DoNotSchedule spread constraint",
                                        [RULE_AFFINITY] = "required pod affinity",
                                        [RULE_ANTI_AFFINITY] = "required pod anti-affinity"};
    for (size_t i = rules->pod_rule_count; i-- > 0;) {
        if (rules->pod_rules[i].required) {
            return NAMES[rules->pod_rules[i].kind];
        }
    }
    if (rules->node_term_count > 0 && rules->node_terms[0].weight == 0) {
        return "required node affinity";
    }
    return rules->port_count > 0 ? "host port" : rules->left_out;
}

void pod_placement_complete(Spec *spec)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        ((PlacementRules *)workload->written.rules)->namespace_name =
            spec->namespaces[workload->namespace_index].name;
    }
    g_autoptr(Remarks) remarks = remarks_new();
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        PlacementRules *rules = (PlacementRules *)workload->written.rules;
        if (spec->cluster.present) {
            drop_affinity_to_strangers(spec, workload, rules);
            drop_unknown_resources(spec, workload->name, rules);
        } else if (hard_rule(rules)) {
            remarks_add(remarks, workload->name,
                        spec_printf(spec,
                                    "without a `cluster`, its %s never leaves a pod Pending, as it would on "
                                    "too few nodes or zones",
                                    hard_rule(rules)));
        }
        if (spec->cluster.present && rules->left_out) {
            spec_not_modelled(spec, workload->name, rules->left_out,
                              "the default scheduler places its pods without it");
        }
    }
    remarks_assume(remarks, spec, ASSUMPTION_OMISSION, "");
    for (size_t i = 0; spec->cluster.present && i < spec->daemon_set_count; i++) {
        drop_unknown_resources(spec, NULL, (PlacementRules *)spec->daemon_sets[i].pod.rules);
    }
}
