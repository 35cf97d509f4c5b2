#include "sim/input/manifests/pod_manifest.h"

#include "sim/input/manifests/affinity_manifest.h"
#include "sim/input/manifests/container_manifest.h"
#include "sim/input/manifests/node_needs.h"
#include "sim/input/manifests/priority_manifest.h"
#include "sim/input/manifests/resource_list.h"

#define DEFAULT_CONTAINER "kubectl.kubernetes.io/default-container"

enum {
    MOST_CONTAINERS = 1000
};

static const char *annotation(const Value *template, const char *key)
{
    const char *text = manifest_annotation(template, key);
    return text ? text : "";
}

size_t pod_manifest_main_container(const Value *template, const char *workload_name)
{
    static const char *const HELPERS[] = {"istio-proxy",
                                          "linkerd-proxy",
                                          "envoy",
                                          "envoy-sidecar",
                                          "daprd",
                                          "queue-proxy",
                                          "cloud-sql-proxy",
                                          "cloudsql-proxy",
                                          "oauth2-proxy",
                                          "kube-rbac-proxy",
                                          "vault-agent",
                                          "fluent-bit",
                                          "fluentd",
                                          "filebeat",
                                          "otel-collector",
                                          "datadog-agent",
                                          NULL};
    const Value *containers = value_get(value_get(template, "spec"), "containers");
    size_t main = 0;
    int best = 0;
    for (size_t i = 0; i < value_count(containers); i++) {
        const char *name = value_string(value_get(value_at(containers, i), "name"));
        const int rank = !name                                                        ? 0
                         : g_str_equal(name, annotation(template, DEFAULT_CONTAINER)) ? 3
                         : g_str_equal(name, workload_name)                           ? 2
                                                            : !g_strv_contains(HELPERS, name);
        if (rank > best) {
            best = rank;
            main = i;
        }
    }
    return main;
}

static void read_containers(Reading *reading, const Field *template, const Field *spec, PodTemplate *pod)
{
    const Field init = field_get(spec, "initContainers");
    const Field regular = field_require(spec, "containers");
    const size_t init_count = field_count(&init);
    const size_t regular_count = field_count(&regular);
    if (regular_count == 0) {
        field_fail(&regular, "empty, expected at least one container");
        return;
    }
    if (init_count + regular_count > MOST_CONTAINERS) {
        field_fail(spec, "it has more containers than the limit of %d", MOST_CONTAINERS);
        return;
    }
    Container *containers = spec_alloc(reading->spec, Container, init_count + regular_count);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    bool waits = false;
    for (size_t i = 0; i < init_count + regular_count; i++) {
        const Field item = i < init_count ? field_at(&init, i) : field_at(&regular, i - init_count);
        containers[i] = container_manifest_read(reading, &item, i < init_count);
        waits = waits || containers[i].role == CONTAINER_INIT;
        if (!g_hash_table_add(names, (char *)containers[i].name)) {
            field_fail(&item, "a second container named %s, expected each name once", containers[i].name);
        }
    }
    pod->containers = containers;
    pod->container_count = init_count + regular_count;
    pod->main = init_count + pod_manifest_main_container(template->value, reading->manifest->name);

    if (!reading->workload) {
        return;
    }
    const char *main = containers[pod->main].name;
    if (regular_count > 1 && !g_str_equal(main, annotation(template->value, DEFAULT_CONTAINER))) {
        spec_assume(reading->spec,
                    "%s: container %s serves the load; the pod annotation " DEFAULT_CONTAINER
                    " chooses another.",
                    reading->workload->name, main);
    }
    if (waits) {
        spec_assume(reading->spec, "%s: init containers take no time; count theirs in `startup`.",
                    reading->workload->name);
    }
}

static void read_pod_resources(Reading *reading, const Field *spec, PodTemplate *pod)
{
    const Field overhead = field_get(spec, "overhead");
    const Field resources = field_get(spec, "resources");
    pod->overhead = resource_list_read(reading, &overhead);
    pod->requests = pod->limits = RESOURCES_UNSET;
    if (field_key_count(&resources) == 0) {
        return;
    }
    if (!reading->spec->kubernetes.pod_level_resources) {
        spec_assume(reading->spec,
                    "%s: its pod-level resources are dropped, as the gate PodLevelResources is off.",
                    reading->workload ? reading->workload->name : reading->manifest->label);
        return;
    }
    container_manifest_resources(reading, &resources, &pod->requests, &pod->limits);
    if (pod->limits.of[RESOURCE_GPU] != RESOURCE_UNSET) {
        field_fail(&resources, "a pod as a whole cannot ask for GPUs, expected them in a container");
    }
    const Resources together = pod_template_container_requests(pod);
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        if (pod->requests.of[kind] != RESOURCE_UNSET && together.of[kind] > pod->requests.of[kind]) {
            field_fail(&resources,
                       "the containers request more %s than the pod, expected at least their sum here",
                       resource_name(kind));
        }
    }
}

static const Label *read_labels(Spec *owner, const Field *parent, const char *key, size_t *count)
{
    const Field map = field_get(parent, key);
    Label *labels = spec_alloc(owner, Label, field_key_count(&map));
    *count = 0;
    for (size_t i = 0; i < field_key_count(&map); i++) {
        const Field item = field_at(&map, i);
        if (field_present(&item)) {
            labels[(*count)++] = (Label){item.key, field_string(&item, "")};
        }
    }
    return labels;
}

static bool names_volume(const char *list, const char *name)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    return name && g_strv_contains((const char *const *)names, name);
}

static void read_eviction_blockers(const Value *template, PodTemplate *pod, PlacementRules *rules)
{
    const char *safe = annotation(template, "cluster-autoscaler.kubernetes.io/safe-to-evict");
    const char *expendable =
        annotation(template, "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes");
    const Value *volumes = value_get(value_get(template, "spec"), "volumes");
    bool local_storage = false;
    for (size_t i = 0; i < value_count(volumes); i++) {
        const Value *volume = value_at(volumes, i);
        const Value *empty_dir = value_get(volume, "emptyDir");
        const bool on_disk =
            empty_dir && g_strcmp0(value_string(value_get(empty_dir, "medium")), "Memory") != 0;
        if (on_disk || value_get(volume, "hostPath")) {
            local_storage =
                local_storage || !names_volume(expendable, value_string(value_get(volume, "name")));
        }
    }
    pod->blocks_cluster_autoscaler = g_str_equal(safe, "false");
    rules->has_local_storage = local_storage && !g_str_equal(safe, "true");
    pod->safe_to_evict = g_str_equal(safe, "true");
    pod->blocks_karpenter = g_str_equal(annotation(template, "karpenter.sh/do-not-disrupt"), "true");
}

static void leave_out_the_rest(Reading *reading, const Field *spec, PodTemplate *pod, PlacementRules *rules)
{
    for (const char *const *key = FIELD_WORDS("readinessGates", "runtimeClassName", "evictionResponders");
         *key; key++) {
        const Field field = field_get(spec, *key);
        reading_leave_out(reading, &field);
    }
    for (const char *const *key =
             FIELD_WORDS("nodeName", "schedulerName", "resourceClaims", "workloadRef", "schedulingGroup");
         *key; key++) {
        const Value *value = value_get(spec->value, *key);
        const char *text = value_string(value);
        if (text ? *text && !g_str_equal(text, "default-scheduler") : value_count(value) > 0) {
            rules->left_out = *key;
        }
    }
    if (reading->workload && value_count(value_get(spec->value, "schedulingGates")) > 0) {
        spec_not_modelled(reading->spec, reading->workload->name, "schedulingGates",
                          "its pods are scheduled without waiting for the gates to be removed");
    }
    Label *selector = (Label *)pod->node_selector;
    for (size_t i = pod->node_selector_count; i-- > 0;) {
        if (g_str_equal(selector[i].key, LABEL_HOSTNAME)) {
            rules->left_out = "nodeSelector by hostname";
            selector[i] = selector[--pod->node_selector_count];
        }
    }
}

/* 0 for what is no Go duration, which both node autoscalers ignore. */
static TimeMs annotated_duration(const Value *template, const char *key)
{
    const char *text = annotation(template, key);
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) value = value_new_string(value_origin(template), text);
    const Field field = field_root(value, NULL, &error);
    const bool has_unit =
        g_str_has_suffix(text, "s") || g_str_has_suffix(text, "m") || g_str_has_suffix(text, "h");
    const TimeMs duration_ms = has_unit ? field_duration(&field, 0, 0, INT32_MAX * SECOND_MS) : 0;
    return error ? 0 : duration_ms;
}

/* A webhook's container counts towards utilization, and is in no manifest. */
static void note_injection(Reading *reading, const Value *template)
{
    static const Label REQUESTS[] = {{"sidecar.istio.io/inject", "true"},
                                     {"linkerd.io/inject", "enabled"},
                                     {"dapr.io/enabled", "true"},
                                     {"vault.hashicorp.com/agent-inject", "true"},
                                     {"consul.hashicorp.com/connect-inject", "true"}};
    const Value *labels = value_get(value_get(template, "metadata"), "labels");
    for (size_t i = 0; i < G_N_ELEMENTS(REQUESTS); i++) {
        const Label *request = &REQUESTS[i];
        if (g_str_equal(annotation(template, request->key), request->value) ||
            g_strcmp0(value_string(value_get(labels, request->key)), request->value) == 0) {
            spec_assume(reading->spec,
                        "%s: the sidecar that %s asks for exists only if the app's `containers` adds it, "
                        "with injected = true.",
                        reading->workload->name, request->key);
        }
    }
}

void pod_manifest_read(Reading *reading, const Field *template, PodTemplate *pod)
{
    const Field spec = field_require(template, "spec");
    const Field restart = field_get(&spec, "restartPolicy");
    const Field grace = field_get(&spec, "terminationGracePeriodSeconds");
    field_choice(&restart, 0, FIELD_WORDS("Always"));
    for (const char *const *key = FIELD_WORDS("activeDeadlineSeconds", "ephemeralContainers"); *key; key++) {
        const Field field = field_get(&spec, *key);
        if (value_number(field.value) != 0 || value_count(field.value) > 0) {
            field_fail(&field, "not allowed in a workload's pod template, expected it to be left out");
        }
    }
    pod->grace_ms = field_integer(&grace, 30, 0, INT32_MAX) * SECOND_MS;
    read_containers(reading, template, &spec, pod);
    read_pod_resources(reading, &spec, pod);
    const Field metadata = field_get(template, "metadata");
    pod->labels = read_labels(reading->spec, &metadata, "labels", &pod->label_count);
    pod->node_selector = read_labels(reading->spec, &spec, "nodeSelector", &pod->node_selector_count);
    PlacementRules *rules = spec_alloc(reading->spec, PlacementRules, 1);
    pod->rules = rules;
    node_needs_read(reading->spec, &spec, pod, rules);
    affinity_manifest_read(reading->spec, &spec, pod, rules);
    rules->scale_up_delay_ms =
        annotated_duration(template->value, "cluster-autoscaler.kubernetes.io/pod-scale-up-delay");
    rules->do_not_disrupt_ms = annotated_duration(template->value, "karpenter.sh/do-not-disrupt");
    priority_manifest_resolve(reading, &spec, pod);
    read_eviction_blockers(template->value, pod, rules);
    leave_out_the_rest(reading, &spec, pod, rules);
    if (reading->workload) {
        note_injection(reading, template->value);
    }
}
