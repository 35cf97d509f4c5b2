#include "sim/input/documents_gaps.h"

#include <math.h>
#include <string.h>

#include "sim/input/documents_node_gaps.h"
#include "sim/input/manifests/object_shape.h"
#include "sim/input/manifests/resource_list.h"
#include "sim/spec/limits.h"

#define NOTABLE_SHARE 0.1

typedef struct {
    const Documents *documents;
    Spec *spec; /* its workloads are in the documents' order */
} Search;

static const Manifest *workload_at(const Search *search, size_t index)
{
    return ((const LinkedWorkload *)search->documents->workloads->pdata[index])->manifest;
}

static const char *text_at(const Value *map, const char *key)
{
    return value_string(value_get(map, key));
}

/* NULL stands for any. */
static bool may_equal(const char *a, const char *b)
{
    return !a || !b || g_str_equal(a, b);
}

static bool refers_to(const Value *reference, const Manifest *from, const Manifest *workload)
{
    const char *kind = text_at(reference, "kind"), *home = text_at(reference, "namespace");
    return g_strcmp0(text_at(reference, "name"), workload->name) == 0 &&
           g_ascii_strcasecmp(kind ? kind : "Deployment", manifest_kind_name(workload)) == 0 &&
           may_equal(home ? home : from->namespace_name, workload->namespace_name);
}

/* One that is written, or an HPA that one of those generates. */
static bool refers_to_autoscaler(const Search *search, const Value *reference, const Manifest *from,
                                 size_t index)
{
    const LinkedWorkload *linked = search->documents->workloads->pdata[index];
    const WorkloadSpec *workload = &search->spec->workloads[index];
    const char *kind = text_at(reference, "kind"), *home = text_at(reference, "namespace");
    const bool to_hpa =
        kind &&
        (g_ascii_strcasecmp(kind, "HorizontalPodAutoscaler") == 0 || g_ascii_strcasecmp(kind, "HPA") == 0) &&
        may_equal(home ? home : from->namespace_name, linked->manifest->namespace_name);
    bool refers = false;
    for (guint i = 0; i < linked->autoscalers->len; i++) {
        refers = refers || refers_to(reference, from, linked->autoscalers->pdata[i]);
    }
    for (size_t i = 0; to_hpa && i < workload->hpa_count; i++) {
        refers = refers || g_strcmp0(text_at(reference, "name"), workload->hpas[i].spec.name) == 0;
    }
    return refers;
}

static void find_aimed(const Search *search, const Manifest *object)
{
    g_autoptr(GPtrArray) targets = object_targets(object->object);
    for (guint t = 0; t < targets->len; t++) {
        for (size_t i = 0; i < search->spec->workload_count; i++) {
            const Manifest *workload = workload_at(search, i);
            if (refers_to(targets->pdata[t], object, workload) ||
                refers_to(targets->pdata[t], object, workload->template_owner) ||
                refers_to_autoscaler(search, targets->pdata[t], object, i)) {
                spec_not_modelled(
                    search->spec, search->spec->workloads[i].name, manifest_kind_name(object),
                    spec_printf(search->spec, "%s targets it, and does nothing in the run", object->label));
            }
        }
    }
}

static void add_absent_workload(Spec *spec, const char *kind, const char *name)
{
    const char *label = spec_printf(spec, "%s/%s", kind, name);
    spec_not_modelled(spec, spec_workload_named(spec, name) ? label : name, kind,
                      spec_printf(spec, "the run has no pods of %s", label));
}

/* `kubectl get` prints an operator's object beside the Deployment that it has made, which is simulated. */
static bool runs_through_a_workload(const Search *search, const Manifest *object)
{
    for (size_t i = 0; i < search->spec->workload_count; i++) {
        const Manifest *workload = workload_at(search, i);
        if (refers_to(manifest_controller(workload), workload, object)) {
            return true;
        }
    }
    return false;
}

/* A hook runs at a release and not beside the load. */
static bool has_no_running_pods(const Value *object)
{
    const Value *status = value_get(object, "status");
    const char *phase = text_at(status, "phase");
    return manifest_annotation(object, "helm.sh/hook") ||
           manifest_annotation(object, "argocd.argoproj.io/hook") ||
           value_bool(value_get(value_get(object, "spec"), "suspend")) || text_at(status, "completionTime") ||
           (phase && g_strv_contains(FIELD_WORDS("Succeeded", "Failed"), phase));
}

/* Whether the pod or one of its containers has a request or a limit for this resource; for any, if it is
 * NULL. */
static bool asks_for(const Value *pod, const char *resource)
{
    for (const char *const *side = FIELD_WORDS("requests", "limits"); *side; side++) {
        const Value *amounts = value_get(value_get(pod, "resources"), *side);
        if (resource ? value_get(amounts, resource) != NULL : value_count(amounts) > 0) {
            return true;
        }
    }
    for (const char *const *key = FIELD_WORDS("containers", "initContainers"); *key; key++) {
        for (size_t i = 0; i < value_count(value_get(pod, *key)); i++) {
            if (asks_for(value_at(value_get(pod, *key), i), resource)) {
                return true;
            }
        }
    }
    return false;
}

/* The sum over the pod's containers, each with its other side or else `fallback` where it names none. It is
 * never less than the pod's true amount; INFINITY if it cannot be read. */
static double amount_asked(const Value *pod, const char *resource, bool limits, double fallback)
{
    const Value *resources = value_get(pod, "resources");
    const Value *limit = value_get(value_get(resources, "limits"), resource);
    const Value *request = value_get(value_get(resources, "requests"), resource);
    g_autoptr(GError) error = NULL;
    const Field field = field_root(limits || !request ? limit : request, NULL, &error);
    const int64_t own = resource_list_amount(&field, resource_list_kind(resource));
    double sum = value_get(pod, "containers") || own != RESOURCE_UNSET ? 0 : fallback;
    for (const char *const *key = FIELD_WORDS("containers", "initContainers"); *key; key++) {
        for (size_t i = 0; i < value_count(value_get(pod, *key)); i++) {
            sum += amount_asked(value_at(value_get(pod, *key), i), resource, limits, fallback);
        }
    }
    return error ? INFINITY : fmax(sum, (double)own);
}

/* The pod of an object whose pods run beside the workloads and are not simulated; else NULL. */
static const Value *competing_pod(const Search *search, const Manifest *object)
{
    const bool competes = object->kind->role == ROLE_UNMODELLED && !manifest_controller(object) &&
                          !runs_through_a_workload(search, object) && !object_is_workload(object->object) &&
                          !has_no_running_pods(object->object);
    return competes ? object_pod_spec(object->object) : NULL;
}

/* An unknown kind may have any number. */
static double pods_at_once(const Manifest *object)
{
    const Value *spec = value_get(object->object, "spec"), *job = value_get(spec, "jobTemplate");
    const Value *parallelism = value_get(job ? value_get(job, "spec") : spec, "parallelism");
    return object->kind == &OTHER_KIND ? LIMIT_PODS : fmax(value_number(parallelism), 1);
}

/* What all such pods ask for: in one namespace, or with NULL in the cluster. */
static double competing_amount(const Search *search, const NamespaceSpec *home, const char *resource,
                               bool limits)
{
    const ResourceKind kind = resource ? resource_list_kind(resource) : RESOURCE_KINDS;
    int64_t fallback = 0;
    for (size_t i = 0; home && kind < RESOURCE_KINDS && i < home->limit_range_count; i++) {
        const LimitRangeItem *item = &home->limit_ranges[i];
        const int64_t limit =
            item->default_limit.of[kind] > 0 ? item->default_limit.of[kind] : item->max.of[kind];
        const int64_t request = item->default_request.of[kind];
        fallback = MAX(fallback, limits || request == RESOURCE_UNSET ? limit : request);
    }
    double sum = 0;
    for (guint i = 0; i < search->documents->manifests->len; i++) {
        const Manifest *object = search->documents->manifests->pdata[i];
        const Value *pod = competing_pod(search, object);
        if (pod && (!home || may_equal(object->namespace_name, home->name))) {
            sum +=
                pods_at_once(object) * (resource ? amount_asked(pod, resource, limits, (double)fallback) : 1);
        }
    }
    return sum;
}

static bool is_notable(double amount, int64_t whole)
{
    return whole != RESOURCE_UNSET && amount > NOTABLE_SHARE * (double)whole;
}

static bool others_crowd_nodes(const Search *search)
{
    const ClusterSpec *cluster = &search->spec->cluster;
    bool crowd = false;
    for (ResourceKind kind = 0; cluster->present && kind < RESOURCE_KINDS; kind++) {
        const double amount = competing_amount(search, NULL, resource_name(kind), false);
        for (size_t i = 0; i < cluster->pool_count; i++) {
            crowd = crowd || is_notable(amount, MAX(cluster->pools[i].types->allocatable.of[kind], 0));
        }
    }
    return crowd;
}

static bool others_crowd_quota(const Search *search, const NamespaceSpec *home)
{
    bool crowd = false;
    for (size_t i = 0; i < home->quota_count; i++) {
        const QuotaAmounts *hard = &home->quotas[i].hard;
        crowd = crowd || is_notable(competing_amount(search, home, NULL, false), hard->pods);
        for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
            const char *name = resource_name(kind);
            crowd = crowd ||
                    is_notable(competing_amount(search, home, name, false), hard->requests.of[kind]) ||
                    is_notable(competing_amount(search, home, name, true), hard->limits.of[kind]);
        }
    }
    return crowd;
}

/* Pods that are not simulated matter only where together they take a notable share of a node or a quota. */
static void find_competing(const Search *search)
{
    Spec *spec = search->spec;
    const bool crowd_nodes = others_crowd_nodes(search);
    g_autofree bool *crowd_quota = g_new(bool, spec->namespace_count);
    for (size_t i = 0; i < spec->namespace_count; i++) {
        crowd_quota[i] = others_crowd_quota(search, &spec->namespaces[i]);
    }
    for (guint m = 0; m < search->documents->manifests->len; m++) {
        const Manifest *object = search->documents->manifests->pdata[m];
        const Value *pod = competing_pod(search, object);
        for (size_t i = 0; pod && i < spec->workload_count; i++) {
            const size_t home = spec->workloads[i].namespace_index;
            const bool takes_quota =
                crowd_quota[home] && may_equal(object->namespace_name, spec->namespaces[home].name);
            if (takes_quota || (crowd_nodes && asks_for(pod, NULL))) {
                g_autofree char *consequence =
                    g_strdup_printf("the pods of %s take none of the %s", object->label,
                                    takes_quota ? "quota" : "nodes' resources");
                spec_not_modelled(spec, spec->workloads[i].name, manifest_kind_name(object), consequence);
            }
        }
    }
}

static bool ignores_replicas(const Value *rule, const Manifest *workload)
{
    const char *kind = text_at(rule, "kind");
    const Value *pointers = value_get(rule, "jsonPointers");
    return (g_strcmp0(kind, "*") == 0 || g_strcmp0(kind, workload->kind->name) == 0) &&
           may_equal(text_at(rule, "name"), workload->name) &&
           may_equal(text_at(rule, "namespace"), workload->namespace_name) &&
           (list_has_text(pointers, "/spec/replicas") || list_has_text(pointers, "/spec") ||
            list_has_text(value_get(rule, "jqPathExpressions"), ".spec.replicas") ||
            list_has_text(value_get(rule, "managedFieldsManagers"), "kube-controller-manager"));
}

/* An Application's sources are not at hand, so it is taken to hold all that its destination may. */
static bool may_manage(const Manifest *application, const Value *spec, const Manifest *workload)
{
    const char *tracked = manifest_annotation(workload->object, "argocd.argoproj.io/tracking-id");
    if (tracked && g_str_equal(manifest_kind_name(application), "Application")) {
        g_autofree char *owner = g_strndup(tracked, strcspn(tracked, ":"));
        const char *bar = strchr(owner, '_'); /* NAMESPACE_NAME, outside Argo CD's own namespace */
        return g_str_equal(bar ? bar + 1 : owner, application->name);
    }
    const char *home = text_at(value_get(spec, "destination"), "namespace");
    return !home || !*home || strstr(home, "{{") || may_equal(home, workload->namespace_name);
}

static void find_self_healed(const Search *search, const Manifest *application)
{
    const Value *spec = object_self_healing_spec(application->object);
    const Value *rules = value_get(spec, "ignoreDifferences");
    for (size_t i = 0; spec && i < search->spec->workload_count; i++) {
        const WorkloadSpec *workload = &search->spec->workloads[i];
        bool resets = workload->has_replicas && workload_is_autoscaled(workload) &&
                      may_manage(application, spec, workload_at(search, i));
        for (size_t r = 0; resets && r < value_count(rules); r++) {
            resets = !ignores_replicas(value_at(rules, r), workload_at(search, i));
        }
        if (resets) {
            g_autofree char *consequence =
                g_strdup_printf("%s would keep setting replicas back to %d; remove spec.replicas, or list it "
                                "in ignoreDifferences",
                                application->label, workload->replicas);
            spec_not_modelled(search->spec, workload->name, "selfHeal", consequence);
        }
    }
}

/* Errs towards yes. No workload's pod has a deadline, so none is Terminating. */
static bool scope_may_hold(const char *scope, const Value *expression, const Value *pod)
{
    const char *class = text_at(pod, "priorityClassName");
    if (g_strcmp0(scope, "PriorityClass") == 0 && class &&
        g_strcmp0(text_at(expression, "operator"), "In") == 0) {
        return list_has_text(value_get(expression, "values"), class);
    }
    if (g_strcmp0(scope, "BestEffort") == 0) {
        return !asks_for(pod, "cpu") && !asks_for(pod, "memory");
    }
    return g_strcmp0(scope, "Terminating") != 0 && g_strcmp0(scope, "VolumeAttributesClass") != 0;
}

/* Whether the namespace's pods, each workload at its most, can ask for more than this entry of a quota. */
static bool can_exceed(const Search *search, size_t home, const Value *hard, const char *resource,
                       bool limits)
{
    const Spec *spec = search->spec;
    double sum = competing_amount(search, &spec->namespaces[home], resource, limits);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const Value *pod = object_pod_spec(workload_at(search, i)->template_owner->object);
        if (workload->namespace_index == home) {
            sum += (workload_most_pods(spec, workload) + workload_most_surge(spec, workload)) *
                   amount_asked(pod, resource, limits, 0);
        }
    }
    g_autoptr(GError) error = NULL;
    const Field field = field_root(hard, NULL, &error);
    return sum > (double)resource_list_amount(&field, RESOURCE_KINDS);
}

/* The part of the quota that may hold the pod back and that admission leaves out, or NULL. */
static const char *unmodelled_in_quota(const Search *search, size_t home, const Value *quota,
                                       const Value *pod)
{
    const Value *scopes = value_get(quota, "scopes");
    const Value *expressions = value_get(value_get(quota, "scopeSelector"), "matchExpressions");
    for (size_t i = 0; i < value_count(scopes) + value_count(expressions); i++) {
        const Value *expression =
            i < value_count(scopes) ? NULL : value_at(expressions, i - value_count(scopes));
        if (!scope_may_hold(expression ? text_at(expression, "scopeName") : value_string(value_at(scopes, i)),
                            expression, pod)) {
            return NULL;
        }
    }
    if (value_count(expressions) > 0 ||
        value_count(scopes) > (size_t)list_has_text(scopes, "NotTerminating")) {
        return "quota scopes";
    }
    const Value *hard = value_get(quota, "hard");
    for (size_t i = 0; i < value_count(hard); i++) {
        const char *key = value_key_at(hard, i);
        const bool prefixed = g_str_has_prefix(key, "requests.") || g_str_has_prefix(key, "limits.");
        const char *resource = prefixed ? strchr(key, '.') + 1 : key;
        if (!g_strv_contains(FIELD_WORDS("cpu", "memory"), resource) && !g_str_has_suffix(resource, "/gpu") &&
            asks_for(pod, resource) &&
            can_exceed(search, home, value_at(hard, i), resource, g_str_has_prefix(key, "limits."))) {
            return "quota on other resources";
        }
    }
    return NULL;
}

static void find_in_quota(const Search *search, const Manifest *quota)
{
    Spec *spec = search->spec;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const bool at_home =
            may_equal(quota->namespace_name, spec->namespaces[spec->workloads[i].namespace_index].name);
        const char *what =
            at_home ? unmodelled_in_quota(search, spec->workloads[i].namespace_index,
                                          value_get(quota->object, "spec"),
                                          object_pod_spec(workload_at(search, i)->template_owner->object))
                    : NULL;
        if (what) {
            spec_not_modelled(spec, spec->workloads[i].name, what,
                              spec_printf(spec, "that part of %s holds no pod back", quota->label));
        }
    }
}

static void find_in_unmodelled(const Search *search, const Manifest *object)
{
    Spec *spec = search->spec;
    find_aimed(search, object);
    find_self_healed(search, object);
    if (g_str_equal(object->kind->name, "Provisioner")) {
        for (size_t i = 0; spec->cluster.present && i < spec->workload_count; i++) {
            spec_not_modelled(spec, spec->workloads[i].name, object->kind->name, object->kind->consequence);
        }
    }
}

void documents_find_absent_workloads(const Documents *documents, Spec *spec)
{
    const Search search = {documents, spec};
    for (guint i = 0; i < documents->manifests->len; i++) {
        const Manifest *object = documents->manifests->pdata[i];
        const Value *target =
            object->kind->role == ROLE_AUTOSCALER ? documents_unmodelled_target(documents, object) : NULL;
        if (target) {
            add_absent_workload(spec, text_at(target, "kind"), text_at(target, "name"));
        } else if (object->kind->role == ROLE_UNMODELLED && object_is_workload(object->object) &&
                   !manifest_controller(object) && !runs_through_a_workload(&search, object)) {
            add_absent_workload(spec, manifest_kind_name(object), object->name);
        }
    }
}

void documents_find_gaps(const Documents *documents, Spec *spec)
{
    const Search search = {documents, spec};
    for (guint i = 0; i < documents->manifests->len; i++) {
        const Manifest *object = documents->manifests->pdata[i];
        if (object->kind->role == ROLE_UNMODELLED) {
            find_in_unmodelled(&search, object);
        } else if (g_str_equal(object->kind->name, "ResourceQuota")) {
            find_in_quota(&search, object);
        }
    }
    find_competing(&search);
    documents_find_node_gaps(documents, spec);
}
