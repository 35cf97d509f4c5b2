#include "sim/input/documents_spec.h"

#include "sim/input/documents_gaps.h"
#include "sim/input/documents_node_gaps.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/daemon_sets.h"
#include "sim/input/manifests/pod_validation.h"
#include "sim/input/scenario/scenario.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

enum {
    MOST_NAMED = 5
};

/* The spec points into the values, so it keeps them alive. */
static void keep(Spec *spec, const Value *value)
{
    spec_own(spec, (Value *)value_ref(value), (GDestroyNotify)value_unref);
}

/* Reads an object into each of `home_count` namespaces, or once if there are none. */
static void read_manifest(Reading reading, size_t home_count, GError **error)
{
    const Manifest *given = reading.manifest;
    /* Knative's webhook has rules and defaults of its own. */
    const bool has_pods =
        given->kind->role == ROLE_DAEMON || (given->kind->role == ROLE_WORKLOAD && !given->kind->setting);
    const Manifest *pod_owner = given->template_owner ? given->template_owner : given;
    g_autoptr(Manifest) mended = has_pods ? pod_validation_mend(reading.spec, pod_owner) : NULL;
    Manifest with_mended_pod;
    if (mended) {
        with_mended_pod = pod_owner == given ? *mended : *given;
        with_mended_pod.template_owner = pod_owner == given ? &with_mended_pod : mended;
        reading.manifest = &with_mended_pod;
    }
    const Manifest *manifest = reading.manifest;
    const Field object = manifest_field(manifest, error);
    g_autoptr(GPtrArray) unmodelled = g_ptr_array_new();
    reading.unmodelled = unmodelled;
    keep(reading.spec, manifest->object);
    manifest->kind->read(&reading, &object);
    if (has_pods && !*error) {
        pod_validation_check(&reading.spec->kubernetes, pod_owner, error);
    }
    for (size_t i = 1; i < home_count; i++) {
        reading.home++;
        g_ptr_array_set_size(unmodelled, 0);
        manifest->kind->read(&reading, &object);
    }
    if (unmodelled->len > 0) {
        g_autofree char *names = format_list(unmodelled, G_MAXUINT, "");
        spec_assume_weighted(reading.spec, ASSUMPTION_OMISSION, "Not modelled in %s: %s.", manifest->label,
                             names);
    }
    if (manifest->converted_from) {
        spec_assume(reading.spec, "%s is converted from %s, which Kubernetes no longer serves, to %s.",
                    manifest->label, manifest->converted_from, manifest->kind->api_version);
    }
}

static size_t count_role(const Documents *documents, ManifestRole role)
{
    size_t count = 0;
    for (guint i = 0; i < documents->manifests->len; i++) {
        count += ((const Manifest *)documents->manifests->pdata[i])->kind->role == role;
    }
    return count;
}

static void read_role(Spec *spec, const Documents *documents, ManifestRole role, GError **error)
{
    for (guint i = 0; i < documents->manifests->len && !*error; i++) {
        const Manifest *manifest = documents->manifests->pdata[i];
        if (manifest->kind->role == role) {
            read_manifest((Reading){.spec = spec, .manifest = manifest}, 0, error);
        }
    }
}

/* Where a workload that names no namespace runs: in its autoscaler's, else in the only one that has a
 * LimitRange or a quota, else in "default". */
static const char *shared_namespace(const Documents *documents, bool *ambiguous)
{
    const char *only = NULL;
    for (guint i = 0; i < documents->manifests->len; i++) {
        const Manifest *manifest = documents->manifests->pdata[i];
        if (manifest->kind->role == ROLE_NAMESPACED && manifest->namespace_name) {
            *ambiguous = *ambiguous || (only && !g_str_equal(only, manifest->namespace_name));
            only = manifest->namespace_name;
        }
    }
    return only && !*ambiguous ? only : "default";
}

static const char *own_namespace(const LinkedWorkload *workload)
{
    const char *name = workload->manifest->namespace_name;
    for (guint i = 0; !name && i < workload->autoscalers->len; i++) {
        name = ((const Manifest *)workload->autoscalers->pdata[i])->namespace_name;
    }
    return name;
}

/* Gives the namespaces that have workloads, by name. */
static GHashTable *place_workloads(Spec *spec, const Documents *documents)
{
    GHashTable *namespaces = g_hash_table_new(g_str_hash, g_str_equal);
    bool ambiguous = false;
    const char *shared = shared_namespace(documents, &ambiguous);
    spec->namespaces = spec_alloc(spec, NamespaceSpec, spec->workload_count);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const LinkedWorkload *workload = documents->workloads->pdata[i];
        const char *own = own_namespace(workload);
        const char *name = own ? own : shared;
        if (!own && ambiguous) {
            spec_assume(
                spec,
                "%s names no namespace, and several have a LimitRange or a quota: it runs in \"default\".",
                workload->name);
        }
        NamespaceSpec *home = g_hash_table_lookup(namespaces, name);
        if (!home) {
            home = &spec->namespaces[spec->namespace_count++];
            home->name = spec_printf(spec, "%s", name);
            g_hash_table_insert(namespaces, (char *)home->name, home);
        }
        spec->workloads[i].namespace_assumed = !own;
        spec->workloads[i].namespace_index = (size_t)(home - spec->namespaces);
    }
    return namespaces;
}

static void read_namespaces(Spec *spec, const Documents *documents, GError **error)
{
    g_autoptr(GHashTable) namespaces = place_workloads(spec, documents);
    for (guint i = 0; i < documents->manifests->len && !*error; i++) {
        const Manifest *manifest = documents->manifests->pdata[i];
        if (manifest->kind->role != ROLE_NAMESPACED) {
            continue;
        }
        const char *name = manifest->namespace_name;
        NamespaceSpec *home = name ? g_hash_table_lookup(namespaces, name) : spec->namespaces;
        NamespaceSpec empty = {0};
        if (!home) {
            spec_assume(spec, "%s limits nothing: no workload is in its namespace, %s.", manifest->label,
                        name);
        }
        read_manifest((Reading){.spec = spec, .manifest = manifest, .home = home ? home : &empty},
                      name ? 1 : spec->namespace_count, error);
    }
}

/* The objects of ROLE_CONFIG, by name. */
static GHashTable *find_configs(const GPtrArray *manifests, GError **error)
{
    GHashTable *configs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < manifests->len; i++) {
        Manifest *manifest = manifests->pdata[i];
        if (manifest->kind->role != ROLE_CONFIG) {
            continue;
        }
        const Manifest *other = g_hash_table_lookup(configs, manifest->name);
        if (other) {
            const Field object = manifest_field(manifest, error);
            field_fail(&object, "there is another in the namespace %s, expected one", other->namespace_name);
        }
        g_hash_table_insert(configs, (char *)manifest->name, manifest);
    }
    return configs;
}

static void read_into(Spec *spec, WorkloadSpec *workload, const Manifest *manifest, GHashTable *configs,
                      GError **error)
{
    const char *name = manifest->kind->config;
    const Manifest *config = name ? g_hash_table_lookup(configs, name) : NULL;
    read_manifest((Reading){.spec = spec, .manifest = manifest, .workload = workload, .config = config}, 0,
                  error);
}

static void read_workloads(Spec *spec, const Documents *documents, GError **error)
{
    g_autoptr(GHashTable) configs = find_configs(documents->manifests, error);
    int64_t pods = 0;
    spec->workload_count = documents->workloads->len;
    spec->workloads = spec_alloc(spec, WorkloadSpec, spec->workload_count);
    for (size_t i = 0; i < spec->workload_count && !*error; i++) {
        const LinkedWorkload *linked = documents->workloads->pdata[i];
        const Field object = manifest_field(linked->manifest, error);
        WorkloadSpec *workload = &spec->workloads[i];
        workload->name = spec_printf(spec, "%s", linked->name);
        workload->kind = linked->manifest->kind->name;
        workload->origin = spec_own(spec, origin_text(field_origin(&object)), g_free);
        workload->hpas = spec_alloc(spec, AttachedHpa, linked->autoscalers->len + 1);
        read_into(spec, workload, linked->manifest, configs, error);
        for (guint a = 0; a < linked->autoscalers->len && !*error; a++) {
            read_into(spec, workload, linked->autoscalers->pdata[a], configs, error);
        }

        int32_t least = MAX(workload->replicas, workload->range.min);
        for (size_t h = 0; h < workload->hpa_count; h++) {
            least = MAX(least, workload->hpas[h].spec.min_replicas);
        }
        pods += least;
        if (pods > LIMIT_PODS) {
            field_fail(&object, "with its %s replicas there are more pods than the limit of %s",
                       format_number(least).text, format_number(LIMIT_PODS).text);
        }
    }
}

static void list_unmodelled(Spec *spec, const GPtrArray *manifests)
{
    const Manifest *last = manifests->pdata[manifests->len - 1];
    const ManifestKind *kind;
    for (size_t k = 0; last->kind->role == ROLE_UNMODELLED && (kind = manifest_kind_at(k)); k++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint i = 0; kind->role == ROLE_UNMODELLED && i < manifests->len; i++) {
            const Manifest *manifest = manifests->pdata[i];
            if (manifest->kind == kind) {
                g_ptr_array_add(names, manifest->label);
            }
        }
        if (names->len > 0) {
            g_autofree char *text = format_list(names, MOST_NAMED, "");
            spec_assume_weighted(spec, ASSUMPTION_OMISSION, "%s %s not modelled: %s.", text,
                                 names->len == 1 ? "is" : "are", kind->consequence);
        }
    }
}

static void admit(Spec *spec, WorkloadSpec *workload)
{
    const NamespaceSpec *home = &spec->namespaces[workload->namespace_index];
    const PodTemplate *written = &workload->written;
    Container *containers =
        spec_own(spec, g_memdup2(written->containers, written->container_count * sizeof(Container)), g_free);
    workload->pod = *written;
    workload->refusal = spec_own(
        spec, admission_complete(&workload->pod, containers, home->limit_ranges, home->limit_range_count),
        g_free);
}

Spec *documents_to_spec(const Documents *documents, const SpecBasis *basis, GError **error)
{
    g_autoptr(Spec) spec = spec_new();
    spec->kubernetes = basis->kubernetes;
    spec->picked = basis->load.workload;
    spec->load_is_named = basis->load.by_workload != NULL;
    list_unmodelled(spec, documents->manifests);
    spec->priority_classes = spec_alloc(spec, PriorityClass, count_role(documents, ROLE_PRIORITY_CLASS));
    spec->budgets = spec_alloc(spec, DisruptionBudget, count_role(documents, ROLE_BUDGET));
    spec->daemon_sets = spec_alloc(spec, DaemonSet, count_role(documents, ROLE_DAEMON));
    read_role(spec, documents, ROLE_PRIORITY_CLASS, error);
    read_role(spec, documents, ROLE_CONFIG, error);
    read_workloads(spec, documents, error);
    if (*error) {
        return NULL;
    }
    autoscaler_inputs_read_documents(spec, documents, error);
    read_namespaces(spec, documents, error);
    read_role(spec, documents, ROLE_NODE_POOL, error);
    read_role(spec, documents, ROLE_BUDGET, error);
    read_role(spec, documents, ROLE_DAEMON, error);
    if (*error) {
        return NULL;
    }
    const Field scenario = field_root(documents->scenario, NULL, error);
    keep(spec, documents->scenario);
    keep(spec, basis->load.load);
    documents_find_absent_workloads(documents, spec);
    scenario_read(spec, &scenario, &basis->load);
    documents_apply_node_classes(documents, spec, error);
    if (*error) {
        return NULL;
    }
    daemon_sets_place(spec);
    for (size_t i = 0; i < spec->workload_count; i++) {
        admit(spec, &spec->workloads[i]);
        autoscaler_inputs_check_pod(&spec->workloads[i], error);
    }
    scenario_complete(spec, &scenario, basis->baseline);
    if (*error) {
        return NULL;
    }
    documents_find_gaps(documents, spec);
    return g_steal_pointer(&spec);
}
