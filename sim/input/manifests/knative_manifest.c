#include "sim/input/manifests/knative_manifest.h"

#include "sim/input/document/schema.h"
#include "sim/input/document/value_path.h"
#include "sim/input/document/yaml_text.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/knative_annotations.h"
#include "sim/input/manifests/old_versions.h"
#include "sim/input/manifests/pod_manifest.h"

enum {
    USUAL_TIMEOUT_S = 300,
    USUAL_CONCURRENCY_LIMIT = 1000,
    MOST_CONCURRENCY = 1000000,
};

static const SchemaField SERVICE[] = {ANY("template"), ANY("traffic"), {0}};

/* What a revision's spec has beyond a pod's. */
static const char *const REVISION_KEYS[] = {"containerConcurrency", "timeoutSeconds",
                                            "responseStartTimeoutSeconds", "idleTimeoutSeconds", NULL};

static void put(const Value **root, const char *path, const Field *setting)
{
    const Value *changed = value_path_set(*root, path, setting);
    value_unref(*root);
    *root = changed;
}

static void put_yaml(const Value **root, const char *path, const char *yaml, const Field *place)
{
    g_autoptr(Value) value = (Value *)yaml_text_option(yaml, field_origin(place).file, place->error);
    Field setting = *place;
    setting.value = value;
    put(root, path, &setting);
}

/* queue-proxy probes the serving container without pause, unless its probe has a period. */
static void complete_container(const Value **pod, const Field *container, bool serves, bool alone)
{
    g_autofree char *name_path = g_strdup_printf("spec.containers[%zu].name", container->index);
    g_autofree char *name =
        alone ? g_strdup("user-container") : g_strdup_printf("user-container-%zu", container->index);
    const char *written = value_string(value_get(container->value, "name"));
    if (!written || !*written) {
        put_yaml(pod, name_path, name, container);
    }
    const Value *probe = value_get(container->value, "readinessProbe");
    g_autofree char *probe_path = g_strdup_printf("spec.containers[%zu].readinessProbe", container->index);
    g_autofree char *period_path = g_strconcat(probe_path, ".periodSeconds", NULL);
    if (serves && value_count(probe) == 0) {
        put_yaml(pod, probe_path, "{tcpSocket: {port: 8080}}", container);
    }
    if (serves && value_number(value_get(probe, "periodSeconds")) == 0) {
        put_yaml(pod, period_path, "1", container);
    }
}

/* The pod template that Knative makes of a revision's. */
static const Value *pod_template_of(const Reading *reading, const Field *template, const Field *revision)
{
    const Field containers = field_require(revision, "containers");
    const size_t count = field_count(&containers);
    const Value *pod = value_ref(template->value);
    if (count == 0) {
        field_fail(&containers, "empty, expected at least one container");
    }
    if (!field_ok(template)) {
        return pod;
    }
    g_autoptr(Value) pod_spec = value_new_map(field_origin(revision));
    for (size_t i = 0; i < field_key_count(revision); i++) {
        const Field item = field_at(revision, i);
        if (!g_strv_contains(REVISION_KEYS, item.key)) {
            value_put(pod_spec, item.key, value_ref(item.value));
        }
    }
    Field setting = *revision;
    setting.value = pod_spec;
    put(&pod, "spec", &setting);
    const size_t main = pod_manifest_main_container(template->value, reading->manifest->name);
    for (size_t i = 0; i < count; i++) {
        const Field container = field_at(&containers, i);
        complete_container(&pod, &container, i == main, count == 1);
    }
    g_autofree char *path = g_strdup_printf("spec.containers[%zu]", count);
    put_yaml(&pod, path, "{name: queue-proxy, image: queue-proxy, resources: {requests: {cpu: 25m}}}",
             template);
    return pod;
}

static bool has_cloud_run_key(const Value *map)
{
    for (size_t i = 0; value_kind(map) == VALUE_MAP && i < value_count(map); i++) {
        const char *key = value_key_at(map, i);
        if (g_str_has_prefix(key, "run.googleapis.com/") ||
            g_str_equal(key, "cloud.googleapis.com/location")) {
            return true;
        }
    }
    return false;
}

static bool is_for_cloud_run(const Value *object)
{
    const Value *metadata = value_get(object, "metadata");
    return has_cloud_run_key(value_get(metadata, "annotations")) ||
           has_cloud_run_key(value_get(metadata, "labels"));
}

/* A run has one revision, the template's. Targets without a share only give a revision an address. */
static void check_traffic(Reading *reading, const Field *object, const Field *spec, const Field *template)
{
    const Field traffic = field_get(spec, "traffic");
    const Value *own_name = value_get(value_get(template->value, "metadata"), "name");
    const Value *latest = value_get(value_get(object->value, "status"), "latestCreatedRevisionName");
    for (size_t i = 0; i < field_count(&traffic); i++) {
        const Field target = field_at(&traffic, i);
        const Field percent = field_get(&target, "percent"), revision = field_get(&target, "revisionName");
        const char *name = field_string(&revision, "");
        if (field_integer(&percent, 0, 0, 100) > 0 && *name &&
            g_strcmp0(name, value_string(own_name ? own_name : latest)) != 0) {
            spec_not_modelled(reading->spec, reading->workload->name, "traffic",
                              "all requests go to the template's revision, and no other revision runs");
        }
    }
}

/* A response comes in one piece, so the limits on its first byte and on a pause bound all of it. */
static TimeMs request_timeout_ms(const Field *revision, TimeMs timeout_ms)
{
    const Field others[] = {field_get(revision, "responseStartTimeoutSeconds"),
                            field_get(revision, "idleTimeoutSeconds")};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        const TimeMs other_ms = field_integer(&others[i], 0, 0, INT32_MAX) * SECOND_MS;
        timeout_ms = other_ms > 0 ? MIN(timeout_ms, other_ms) : timeout_ms;
    }
    return timeout_ms;
}

static void read_service(Reading *reading, const Field *object)
{
    WorkloadSpec *workload = reading->workload;
    const int minor = reading->spec->kubernetes.minor;
    schema_check_object(object, SERVICE, minor);
    const Field spec = field_require(object, "spec");
    const Field template = field_require(&spec, "template");
    const Field revision = field_require(&template, "spec");
    const Field concurrency = field_get(&revision, "containerConcurrency");
    const Field timeout = field_get(&revision, "timeoutSeconds");
    KnativeService *service = spec_alloc(reading->spec, KnativeService, 1);
    const bool cloud_run = is_for_cloud_run(object->value) || is_for_cloud_run(template.value);
    /* A cluster can raise the limit, and has done so if it stores such a Service. */
    const bool stored = value_string(value_get(value_get(object->value, "metadata"), "uid")) != NULL;
    service->container_concurrency = (int32_t)field_integer(
        &concurrency, 0, 0, stored || cloud_run ? MOST_CONCURRENCY : USUAL_CONCURRENCY_LIMIT);
    const int64_t timeout_s = field_integer(&timeout, 0, 0, INT32_MAX);
    const TimeMs timeout_ms = (timeout_s ? timeout_s : USUAL_TIMEOUT_S) * SECOND_MS;
    service->timeout_ms = request_timeout_ms(&revision, timeout_ms);

    Field pod = template;
    pod.value = spec_own(reading->spec, (Value *)pod_template_of(reading, &template, &revision),
                         (GDestroyNotify)value_unref);
    schema_check(&pod, SCHEMA_POD_TEMPLATE, minor);
    if (!field_ok(object)) {
        return;
    }
    pod_manifest_read(reading, &pod, &workload->written);
    workload->written.grace_ms = timeout_ms;
    workload->template_hash = value_hash(template.value);
    workload->rollout = ROLLOUT_ROLLING;
    workload->max_surge = (PodCount){100, true};
    workload->knative = service;
    knative_annotations_read(reading, object, !cloud_run, service);
    check_traffic(reading, object, &spec, &template);
    if (!stored) {
        spec_assume(reading->spec,
                    "%s: Knative's ConfigMap config-defaults is not read, and has its defaults.",
                    workload->name);
    }
    if (cloud_run) {
        spec_not_modelled(reading->spec, workload->name, "Cloud Run",
                          "Knative's autoscaler runs in its place, and scales by other rules");
    }
}

static void limit_concurrency(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    ServerModel *model = &workload->app.model;
    const Field balance = field_get(app, "balance"), probes = field_get(app, "probes"),
                abandoned = field_get(app, "abandoned");
    /* Requests then wait in queue-proxy's breaker. The kubelet's probes go around it, and a request leaves it
     * when its caller does (ProxyHandler). */
    if (workload->knative->container_concurrency <= model->workers) {
        model->workers = workload->knative->container_concurrency;
        model->serves_abandoned &= field_present(&abandoned);
        workload->app.shared_probes &= field_present(&probes);
    }
    model->balance = field_present(&balance) ? model->balance : BALANCE_LEAST_REQUEST;
    spec_assume(
        spec,
        "%s: containerConcurrency leaves a pod %d workers. Further requests wait in %s pod, while the "
        "real activator can pass them to new pods, so latency in a surge errs on the high side.",
        workload->name, model->workers, field_present(&balance) ? "their" : "the least busy");
}

void knative_manifest_shape_traffic(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    const KnativeService *knative = workload->knative;
    if (!knative) {
        return;
    }
    ServerModel *model = &workload->app.model;
    const Field kind = field_get(app, "kind"), wake = field_get(app, "wake");
    if (model->kind == SERVER_QUEUE) {
        field_expected(&kind, "\"http\", as %s is a Knative Service", workload->name);
    } else if (field_present(&wake)) {
        field_fail(&wake, "%s is a Knative Service and scales from zero by itself, expected no `wake`",
                   workload->name);
    }
    model->timeout_s = fmin(model->timeout_s, time_to_s(knative->timeout_ms));
    model->hold_s = model->timeout_s;
    spec_assume(
        spec,
        "%s: its pods get Knative's queue-proxy, which requests 25m of CPU; the activator holds a request "
        "for up to %.15g s while no pod is ready.",
        workload->name, model->hold_s);
    /* Knative's own preStop hook holds SIGTERM back until queue-proxy has drained (userLifecycle). */
    const Field on_sigterm = field_get(app, "on_sigterm");
    if (field_present(&on_sigterm) && workload->app.on_sigterm != SIGTERM_SERVE) {
        spec_assume(spec, "%s: app.on_sigterm has no effect, as queue-proxy drains a pod before SIGTERM.",
                    workload->name);
    }
    workload->app.on_sigterm = SIGTERM_SERVE;
    if (knative->container_concurrency > 0) {
        limit_concurrency(spec, workload, app);
    }
}

/* An annotation is text, whatever a setting makes of it. */
static const Value *as_annotation(const char *name, const Value *value)
{
    if (value_kind(value) != VALUE_NUMBER) {
        return value_ref(value);
    }
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text = g_strconcat(g_ascii_formatd(number, sizeof number, "%.15g", value_number(value)),
                                        knative_annotation_is_duration(name) ? "s" : "", NULL);
    return value_new_string(value_origin(value), text);
}

/* `knative.NAME`: an annotation without its prefix, containerConcurrency or timeoutSeconds. */
static void set(Manifest *service, const char *name, const Field *setting)
{
    if (g_strv_contains(REVISION_KEYS, name)) {
        g_autofree char *path = g_strconcat("spec.template.spec.", name, NULL);
        put(&service->object, path, setting);
        return;
    }
    const char *known = knative_annotation_name(name);
    if (!known) {
        g_autofree char *hint = knative_annotation_hint(name);
        field_fail(setting, "Knative has no such annotation, %s", hint);
        return;
    }
    g_autoptr(Value) text = (Value *)as_annotation(known, setting->value);
    g_autofree char *path =
        g_strdup_printf("spec.template.metadata.annotations[" KNATIVE_PREFIX "%s]", known);
    Field annotation = *setting;
    annotation.value = text;
    put(&service->object, path, &annotation);
}

#define CONFIG_NAME "config-autoscaler"

static const ManifestKind KINDS[] = {
    {.name = "Service",
     .title = "Knative Service",
     .api_version = "serving.knative.dev/v1",
     .role = ROLE_WORKLOAD,
     .read = read_service,
     .convert = old_version_convert,
     .setting = "knative",
     .set = set,
     .config = CONFIG_NAME,
     .shares_name = true},
    {.name = "ConfigMap",
     .api_version = "v1",
     .role = ROLE_CONFIG,
     .read = knative_config_read,
     .only_named = CONFIG_NAME},
};

const AutoscalerInput KNATIVE_INPUT = {
    .kinds = KINDS, .kind_count = G_N_ELEMENTS(KINDS), .read_app = knative_manifest_shape_traffic};
