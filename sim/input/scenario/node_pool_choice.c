#include "sim/input/scenario/node_pool_choice.h"

#include "models/cluster/instance_labels.h"
#include "models/cluster/site.h"
#include "sim/input/scenario/pod_placement.h"

bool pool_allows_label(const NodePool *pool, const char *key, const char *value)
{
    bool allowed = true;
    for (size_t i = 0; pool->requirements && i < pool->requirements->count; i++) {
        const Requirement *requirement = &pool->requirements->items[i];
        allowed = allowed && (!g_str_equal(requirement->key, key) || requirement_admits(requirement, value));
    }
    return allowed;
}

static bool stands_in_for(const Site *kept, const Site *other, const GPtrArray *keys)
{
    const NodeType *a = kept->type, *b = other->type;
    bool does = a->max_pods >= b->max_pods;
    for (ResourceKind kind = 0; does && kind < RESOURCE_KINDS; kind++) {
        does = a->capacity.of[kind] == b->capacity.of[kind] &&
               a->allocatable.of[kind] >= b->allocatable.of[kind];
    }
    for (guint i = 0; does && i < keys->len; i++) {
        does = g_strcmp0(site_label(kept, keys->pdata[i]), site_label(other, keys->pdata[i])) == 0;
    }
    return does;
}

void node_pool_choice_narrow(Spec *spec, NodePool *pool)
{
    g_autoptr(GPtrArray) keys = pod_placement_label_keys(spec);
    NodeType *kept = spec_alloc(spec, NodeType, pool->type_count);
    size_t count = 0;
    for (size_t i = 0; i < pool->type_count; i++) {
        const Site site = {pool, &pool->types[i], NULL};
        bool needed = true;
        for (size_t k = 0; needed && k < count; k++) {
            needed = !stands_in_for(&(Site){pool, &kept[k], NULL}, &site, keys);
        }
        if (needed) {
            kept[count++] = pool->types[i];
        }
    }
    pool->types = kept;
    pool->type_count = count;
}

static bool is_built_in(Cloud cloud, const char *key, const char *value)
{
    g_autoptr(GArray) types = instance_types_of(cloud);
    bool found = false;
    for (guint i = 0; !found && i < types->len; i++) {
        g_autofree char *label = instance_label(&g_array_index(types, InstanceType, i), key);
        found = g_strcmp0(label, value) == 0;
    }
    return found;
}

static void check_value(Spec *spec, const NodePool *pool, const WorkloadSpec *workload, Label asked)
{
    const Cloud cloud = pool->karpenter.cloud;
    if (instance_label_is_open_ended(cloud, asked.key) && pool_allows_label(pool, asked.key, asked.value) &&
        !is_built_in(cloud, asked.key, asked.value)) {
        spec_not_modelled(
            spec, workload->name, spec_printf(spec, "%s=%s", asked.key, asked.value),
            spec_printf(spec,
                        "no built-in instance type has it, so NodePool/%s launches no node for its pods",
                        pool->name));
    }
}

static bool has_type_for(const NodePool *pool, const Requirement *requirement)
{
    bool found = false;
    for (size_t i = 0; !found && i < pool->type_count; i++) {
        found = requirement_admits(requirement,
                                   site_label(&(Site){pool, &pool->types[i], NULL}, requirement->key));
    }
    return found;
}

static void check_workload(Spec *spec, const NodePool *pool, const WorkloadSpec *workload)
{
    const PodTemplate *pod = &workload->written;
    for (size_t i = 0; i < pod->node_selector_count; i++) {
        check_value(spec, pool, workload, pod->node_selector[i]);
    }
    const PlacementRules *rules = placement_rules_of(pod);
    for (size_t i = 0; i < rules->node_term_count; i++) {
        const NodeTerm *term = &rules->node_terms[i];
        for (size_t r = 0; term->weight == 0 && r < term->requirements.count; r++) {
            const Requirement *asked = &term->requirements.items[r];
            const bool unmet = asked->op == OPERATOR_IN && !has_type_for(pool, asked);
            for (size_t v = 0; unmet && asked->values[v]; v++) {
                check_value(spec, pool, workload, (Label){asked->key, asked->values[v]});
            }
        }
    }
}

void node_pool_choice_check(Spec *spec, const NodePool *pool)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (!node_pool_repelling_taint(pool, &spec->workloads[i].written)) {
            check_workload(spec, pool, &spec->workloads[i]);
        }
    }
}
