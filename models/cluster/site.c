#include "models/cluster/site.h"

#include "models/cluster/free_resources.h"

const char *site_label(const Site *site, const char *key)
{
    static const Label FORMER[] = {{LABEL_OLD_ZONE, LABEL_ZONE},
                                   {"beta.kubernetes.io/os", "kubernetes.io/os"},
                                   {"beta.kubernetes.io/arch", "kubernetes.io/arch"},
                                   {"beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"}};
    const char *current = labels_value(FORMER, G_N_ELEMENTS(FORMER), key);
    if (site->zone && g_str_equal(current ? current : key, LABEL_ZONE)) {
        return site->zone;
    }
    const char *value = labels_value(site->pool->labels, site->pool->label_count, key);
    if (!value && current) {
        value = labels_value(site->pool->labels, site->pool->label_count, current);
    }
    if (!value) {
        value = labels_value(site->type->labels, site->type->label_count, current ? current : key);
    }
    return !value && g_str_equal(key, LABEL_HOSTNAME) ? "(its name)" : value;
}

bool site_meets(const Site *site, const NodeTerm *term)
{
    for (size_t i = 0; i < term->requirements.count; i++) {
        const Requirement *requirement = &term->requirements.items[i];
        if (!requirement_admits(requirement, site_label(site, requirement->key))) {
            return false;
        }
    }
    return term->requirements.count > 0;
}

const Label *site_missing_label(const Site *site, const PodTemplate *pod)
{
    for (size_t i = 0; i < pod->node_selector_count; i++) {
        if (g_strcmp0(site_label(site, pod->node_selector[i].key), pod->node_selector[i].value) != 0) {
            return &pod->node_selector[i];
        }
    }
    return NULL;
}

bool site_is_selected(const Site *site, const PodTemplate *pod)
{
    const PlacementRules *rules = placement_rules_of(pod);
    bool any_required = false, any_met = false;
    for (size_t i = 0; i < rules->node_term_count; i++) {
        if (rules->node_terms[i].weight == 0) {
            any_required = true;
            any_met = any_met || site_meets(site, &rules->node_terms[i]);
        }
    }
    return any_met == any_required && !site_missing_label(site, pod);
}

bool node_type_admits(const NodePool *pool, const NodeType *type, const PodTemplate *pod)
{
    bool selected = false;
    for (size_t i = 0; !selected && i < pool_place_count(pool); i++) {
        selected = site_is_selected(&(Site){pool, type, pool_place(pool, i)}, pod);
    }
    return selected && !node_pool_repelling_taint(pool, pod);
}

int64_t node_type_extra(const NodeType *type, const char *name)
{
    int64_t amount = named_amount(type->extras, type->extra_count, name);
    if (amount == 0 && g_str_equal(name, EPHEMERAL_STORAGE)) {
        return INT64_MAX;
    }
    for (int32_t i = 0; type->daemons.templates && i < type->daemons.pods; i++) {
        const PlacementRules *rules = placement_rules_of(type->daemons.templates[i]);
        amount -= named_amount(rules->extras, rules->extra_count, name);
    }
    return amount;
}

bool node_type_has_ports_free(const NodeType *type, const PodTemplate *pod)
{
    for (int32_t i = 0; type->daemons.templates && i < type->daemons.pods; i++) {
        if (placement_ports_clash(type->daemons.templates[i], pod)) {
            return false;
        }
    }
    return true;
}

static bool wants_node_to_itself(const PodTemplate *pod)
{
    const PlacementRules *rules = placement_rules_of(pod);
    bool alone = rules->port_count > 0;
    for (size_t i = 0; i < rules->pod_rule_count; i++) {
        const PodRule *rule = &rules->pod_rules[i];
        alone = alone || (rule->kind == RULE_ANTI_AFFINITY && rule->required &&
                          rule->selector.revision != REVISION_OTHER &&
                          pod_selector_selects(&rule->selector, rules->namespace_name, pod));
    }
    return alone;
}

int64_t node_type_pod_count(const NodePool *pool, const NodeType *type, const PodTemplate *pod,
                            Resources requests)
{
    if (!node_type_admits(pool, type, pod) || !node_type_has_ports_free(type, pod)) {
        return 0;
    }
    const FreeResources empty = free_resources_of_empty_node(type);
    int64_t count = free_resources_count(&empty, &(FreeResources){requests, 1, EVERY_SITE});
    const PlacementRules *rules = placement_rules_of(pod);
    for (size_t i = 0; i < rules->extra_count; i++) {
        const int64_t fit = node_type_extra(type, rules->extras[i].name) / rules->extras[i].amount;
        count = MIN(count, fit);
    }
    return wants_node_to_itself(pod) ? MIN(count, 1) : count;
}
