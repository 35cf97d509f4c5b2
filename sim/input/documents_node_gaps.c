#include "sim/input/documents_node_gaps.h"

#include <math.h>

#include "models/cluster/instance_labels.h"
#include "models/cluster/site.h"
#include "sim/input/manifests/object_shape.h"
#include "sim/input/manifests/rollout_gaps.h"
#include "sim/spec/format.h"

enum {
    USUAL_ZONES = 3
};

static const char *text_at(const Value *map, const char *key)
{
    return value_string(value_get(map, key));
}

/* Of a kind that has no namespace. NULL if there is none. */
static const Manifest *find_object(const Documents *documents, const char *kind, const char *name)
{
    for (guint i = 0; kind && name && i < documents->manifests->len; i++) {
        const Manifest *object = documents->manifests->pdata[i];
        if (g_str_equal(manifest_kind_name(object), kind) && g_str_equal(object->name, name)) {
            return object;
        }
    }
    return NULL;
}

static const Value *node_spec_of(const Manifest *node_pool)
{
    return value_get(value_get(value_get(node_pool->object, "spec"), "template"), "spec");
}

static const Manifest *node_pool_of(const Documents *documents, const NodePool *pool)
{
    return pool->karpenter.from_manifest ? find_object(documents, "NodePool", pool->name) : NULL;
}

static const Manifest *node_class_of(const Documents *documents, const Manifest *node_pool)
{
    const Value *reference = node_pool ? value_get(node_spec_of(node_pool), "nodeClassRef") : NULL;
    return find_object(documents, text_at(reference, "kind"), text_at(reference, "name"));
}

static const char *kubelet_key(const Value *node_class)
{
    return value_get(node_class, "kubeletConfiguration") ? "kubeletConfiguration" : "kubelet";
}

/* Its kubelet takes no podsPerCore. */
static bool is_bottlerocket(const Value *node_class)
{
    const char *alias = text_at(value_at(value_get(node_class, "amiSelectorTerms"), 0), "alias");
    return g_strcmp0(text_at(node_class, "amiFamily"), "Bottlerocket") == 0 ||
           (alias && g_str_has_prefix(alias, "bottlerocket"));
}

static void limit_pods(Spec *spec, NodePool *pool, const Field *object)
{
    const Field body = field_get(object, "spec"), kubelet = field_get(&body, kubelet_key(body.value));
    const Field most = field_get(value_get(body.value, "maxPods") ? &body : &kubelet, "maxPods");
    const Field per_core = field_get(&kubelet, "podsPerCore");
    const int64_t core_pods = is_bottlerocket(body.value) ? 0 : field_integer(&per_core, 0, 0, INT32_MAX);
    NodeType *types = spec_own(spec, g_memdup2(pool->types, pool->type_count * sizeof(NodeType)), g_free);
    for (NodeType *type = types; type < types + pool->type_count; type++) {
        const int64_t pods = field_integer(&most, type->max_pods, 0, INT32_MAX);
        type->max_pods = (int32_t)(core_pods > 0 ? MIN(pods, core_pods * node_type_cores(type)) : pods);
    }
    pool->types = types;
}

void documents_apply_node_classes(const Documents *documents, Spec *spec, GError **error)
{
    for (size_t i = 0; i < spec->cluster.pool_count && !*error; i++) {
        NodePool *pool = &spec->cluster.pools[i];
        const Manifest *node_class = node_class_of(documents, node_pool_of(documents, pool));
        if (node_class) {
            const Field object = manifest_field(node_class, error);
            limit_pods(spec, pool, &object);
        }
    }
}

double workload_most_pods(const Spec *spec, const WorkloadSpec *workload)
{
    const size_t index = (size_t)(workload - spec->workloads);
    int32_t most = MAX(MAX(workload->replicas, workload->range.max), workload->app.start_replicas);
    for (size_t i = 0; i < workload->hpa_count; i++) {
        most = MAX(most, workload->hpas[i].spec.max_replicas);
    }
    for (const TimedEvent *event = spec->events; event && event < spec->events + spec->event_count; event++) {
        if (event->kind == TIMED_SCALE && (event->workload == index || event->workload == EVERY_WORKLOAD)) {
            most = MAX(most, event->count);
        }
    }
    return most;
}

double workload_most_surge(const Spec *spec, const WorkloadSpec *workload)
{
    const PodCount surge = workload->max_surge;
    if (workload->rollout != ROLLOUT_ROLLING ||
        !rollout_happens(spec, (size_t)(workload - spec->workloads))) {
        return 0;
    }
    return surge.percent ? ceil(workload_most_pods(spec, workload) * surge.value / 100) : surge.value;
}

static bool pool_admits(const NodePool *pool, const WorkloadSpec *workload)
{
    bool admits = false;
    for (size_t i = 0; !admits && pool->max > 0 && i < pool->type_count; i++) {
        admits = node_type_admits(pool, &pool->types[i], &workload->pod);
    }
    return admits;
}

static void withhold_on_pool(Spec *spec, const NodePool *pool, const char *what, const char *consequence)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (pool_admits(pool, &spec->workloads[i])) {
            spec_not_modelled(spec, spec->workloads[i].name, what, consequence);
        }
    }
}

/* Karpenter deletes a pod early enough for its own grace period to end with the node's. */
static void find_forced_drain(Spec *spec, const NodePool *pool, const Manifest *node_pool)
{
    g_autoptr(GError) error = NULL;
    const Field written =
        field_root(value_get(node_spec_of(node_pool), "terminationGracePeriod"), NULL, &error);
    if (!field_present(&written)) {
        return;
    }
    const TimeMs grace_ms = field_duration(&written, 0, 0, INT32_MAX * SECOND_MS);
    const TimeMs left_ms = spec->duration_ms - pool->karpenter.expire_after_ms;
    const bool drains = left_ms > 0 || pool->karpenter.consolidate_after_ms < spec->duration_ms;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const PodTemplate *pod = &spec->workloads[i].pod;
        const bool blocks =
            pod->blocks_karpenter || placement_rules_of(pod)->do_not_disrupt_ms > 0 || pod->budget_count > 0;
        const bool forced = blocks && left_ms > MAX(grace_ms - pod->grace_ms, 0);
        if ((forced || (drains && pod->grace_ms > grace_ms)) && pool_admits(pool, &spec->workloads[i])) {
            withhold_on_pool(spec, pool, "terminationGracePeriod",
                             spec_printf(spec, "a node of %s waits for the pods of %s for longer than %s",
                                         node_pool->label, spec->workloads[i].name,
                                         format_ms(grace_ms).text));
        }
    }
}

/* These two go by the labels of the instance type alone. */
static bool type_meets(const InstanceType *type, const Requirements *all)
{
    bool meets = true;
    for (size_t i = 0; meets && i < all->count; i++) {
        g_autofree char *value = instance_label(type, all->items[i].key);
        meets = !instance_label_is_known(type->cloud, all->items[i].key) ||
                requirement_admits(&all->items[i], value);
    }
    return meets;
}

static bool type_is_selected(const InstanceType *type, const PodTemplate *pod)
{
    const PlacementRules *rules = placement_rules_of(pod);
    bool required = false, met = false;
    for (size_t i = 0; i < rules->node_term_count; i++) {
        if (rules->node_terms[i].weight == 0) {
            required = true;
            met = met || type_meets(type, &rules->node_terms[i].requirements);
        }
    }
    met = met || !required;
    for (size_t i = 0; met && i < pod->node_selector_count; i++) {
        const Requirement asked = {pod->node_selector[i].key, OPERATOR_IN,
                                   FIELD_WORDS(pod->node_selector[i].value), 0};
        met = type_meets(type, &(Requirements){&asked, 1});
    }
    return met;
}

/* Among the pool's built-in types that the pod selects; among all of them, without a pod. */
static guint count_values(const NodePool *pool, const char *key, const PodTemplate *pod)
{
    g_autoptr(GArray) types = instance_types_of(pool->karpenter.cloud);
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < types->len; i++) {
        const InstanceType *type = &g_array_index(types, InstanceType, i);
        const bool counts = type_meets(type, pool->requirements) && (!pod || type_is_selected(type, pod));
        char *value = counts ? instance_label(type, key) : NULL;
        if (value) {
            g_hash_table_add(values, value);
        }
    }
    return g_hash_table_size(values);
}

/* The cloud has more types than are built in, so only a pod's own narrowing counts against minValues. */
static void find_too_few_values(Spec *spec, const NodePool *pool, const Manifest *node_pool)
{
    const Value *requirements = value_get(node_spec_of(node_pool), "requirements");
    for (size_t r = 0; r < value_count(requirements); r++) {
        const char *key = text_at(value_at(requirements, r), "key");
        const double least = value_number(value_get(value_at(requirements, r), "minValues"));
        const double needed = least > 1 ? fmin(least, count_values(pool, key, NULL)) : 0;
        for (size_t i = 0; needed > 1 && i < spec->workload_count; i++) {
            const WorkloadSpec *workload = &spec->workloads[i];
            if (pool_admits(pool, workload) && count_values(pool, key, &workload->pod) < needed) {
                spec_not_modelled(spec, workload->name, "minValues",
                                  spec_printf(spec,
                                              "%s launches nodes for its pods, although they may leave fewer "
                                              "than %g values of %s",
                                              node_pool->label, least, key));
            }
        }
    }
}

static void find_in_node_class(Spec *spec, const NodePool *pool, const Manifest *node_class)
{
    const Value *body = value_get(node_class->object, "spec"), *kubelet = value_get(body, kubelet_key(body));
    for (const char *const *key =
             FIELD_WORDS("kubeReserved", "systemReserved", "evictionHard", "evictionSoft");
         *key; key++) {
        const Value *amounts = value_get(kubelet, *key);
        if (value_get(amounts, "cpu") || value_get(amounts, "memory") ||
            value_get(amounts, "memory.available")) {
            withhold_on_pool(
                spec, pool, *key,
                spec_printf(spec, "the nodes of %s reserve the default amounts", node_class->label));
        }
    }
    const Value *throttles = value_get(kubelet, "cpuCFSQuota");
    const bool unthrottled = value_kind(throttles) == VALUE_BOOL && !value_bool(throttles);
    for (size_t i = 0; unthrottled && i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (pod_template_limits(&workload->pod).of[RESOURCE_CPU] > 0 && pool_admits(pool, workload)) {
            spec_not_modelled(spec, workload->name, "cpuCFSQuota", "its CPU limit still throttles it");
        }
    }
}

static void find_in_node_pool(const Documents *documents, Spec *spec, const NodePool *pool)
{
    const Manifest *node_pool = node_pool_of(documents, pool);
    const Manifest *node_class = node_class_of(documents, node_pool);
    if (!node_pool) {
        return;
    }
    if (value_kind(value_get(value_get(node_pool->object, "spec"), "replicas")) != VALUE_NULL) {
        withhold_on_pool(
            spec, pool, "static NodePool",
            spec_printf(spec, "%s keeps its number of nodes, but their types are a guess", node_pool->label));
    }
    find_forced_drain(spec, pool, node_pool);
    find_too_few_values(spec, pool, node_pool);
    if (node_class) {
        find_in_node_class(spec, pool, node_class);
    }
}

static void find_runtime_class(const Documents *documents, Spec *spec, const WorkloadSpec *workload,
                               const Value *pod)
{
    const Manifest *class = find_object(documents, "RuntimeClass", text_at(pod, "runtimeClassName"));
    const Value *object = class ? class->object : NULL;
    const bool has_overhead = value_count(value_get(value_get(object, "overhead"), "podFixed")) > 0;
    const bool has_quota = spec->namespaces[workload->namespace_index].quota_count > 0;
    if (class && (spec->cluster.present ? has_overhead || value_count(value_get(object, "scheduling")) > 0
                                        : has_overhead && has_quota)) {
        spec_not_modelled(
            spec, workload->name, "RuntimeClass",
            spec_printf(spec, "its pods get neither overhead nor scheduling from %s", class->label));
    }
}

static void find_volumes(Spec *spec, const WorkloadSpec *workload, const Manifest *manifest, const Value *pod)
{
    const Value *volumes = value_get(pod, "volumes");
    bool claims = value_count(value_get(value_get(manifest->object, "spec"), "volumeClaimTemplates")) > 0;
    for (size_t i = 0; i < value_count(volumes); i++) {
        claims = claims || value_get(value_at(volumes, i), "persistentVolumeClaim");
    }
    if (!claims || spec->cluster.zone_count == 0) {
        return;
    }
    if (spec->event_count == 0) { /* else it has been said before the events were read */
        spec_assume_weighted(spec, ASSUMPTION_OMISSION,
                             "%s: volumes are not modelled, so they tie none of its pods to a zone.",
                             workload->name);
    }
    for (size_t i = 0; i < spec->event_count; i++) {
        if (spec->events[i].kind == TIMED_ZONE_OUTAGE && spec->events[i].at_ms < spec->duration_ms) {
            spec_not_modelled(spec, workload->name, "PersistentVolumeClaim",
                              "its pods leave a zone that is down, which a zonal volume would not let them");
        }
    }
}

/* The pods that need a domain each under the rule. Those that it does not select can share one. */
static double pods_kept_apart(const Spec *spec, const WorkloadSpec *workload, const PodRule *rule)
{
    const char *home = placement_rules_of(&workload->pod)->namespace_name;
    double pods = pod_selector_selects(&rule->selector, home, &workload->pod) &&
                          rule->selector.revision != REVISION_OTHER
                      ? 0
                      : 1;
    for (const WorkloadSpec *other = spec->workloads; other < spec->workloads + spec->workload_count;
         other++) {
        const RevisionMatch revision = rule->selector.revision;
        if (pod_selector_selects(&rule->selector, home, &other->pod) &&
            (other == workload ? revision != REVISION_OTHER : revision != REVISION_OWN)) {
            pods += workload_most_pods(spec, other) +
                    (revision == REVISION_ANY ? workload_most_surge(spec, other) : 0);
        }
    }
    return pods;
}

/* Without a cluster there are nodes enough, but no number of them makes more zones. */
static void find_domain_cap(Spec *spec, const WorkloadSpec *workload)
{
    const PlacementRules *rules = placement_rules_of(&workload->pod);
    for (size_t i = 0; i < rules->pod_rule_count; i++) {
        const PodRule *rule = &rules->pod_rules[i];
        const bool spreads = rule->kind == RULE_SPREAD;
        const int domains = g_str_has_suffix(rule->topology_key, "/region") ? 1 : USUAL_ZONES;
        const bool caps = spreads ? rule->min_domains > domains : rule->kind == RULE_ANTI_AFFINITY;
        const double room = (double)domains * (spreads ? rule->max_skew : 1);
        if (rule->required && caps && !g_str_equal(rule->topology_key, LABEL_HOSTNAME) &&
            pods_kept_apart(spec, workload, rule) > room) {
            spec_not_modelled(spec, workload->name, spreads ? "minDomains" : "podAntiAffinity",
                              spec_printf(spec,
                                          "no pod is left Pending, although there is room for %s in %s of "
                                          "%s; describe the nodes in a `cluster`",
                                          format_count(room, "pod").text,
                                          format_count(domains, "domain").text, rule->topology_key));
        }
    }
}

void documents_find_node_gaps(const Documents *documents, Spec *spec)
{
    for (size_t i = 0; i < spec->cluster.pool_count; i++) {
        find_in_node_pool(documents, spec, &spec->cluster.pools[i]);
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        const Manifest *manifest = ((const LinkedWorkload *)documents->workloads->pdata[i])->manifest;
        const Value *pod = object_pod_spec(manifest->template_owner->object);
        find_runtime_class(documents, spec, &spec->workloads[i], pod);
        find_volumes(spec, &spec->workloads[i], manifest, pod);
        if (!spec->cluster.present) {
            find_domain_cap(spec, &spec->workloads[i]);
        }
    }
}
