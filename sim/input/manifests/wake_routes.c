/* HTTPRoutes that ask for scale-to-zero, followed through their Services to the workloads' `wake`. */
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/selector.h"
#include "sim/input/scenario/wake_settings.h"

#define OPT_IN "itsh.dev/scale-to-zero"
#define TARGET_KEY OPT_IN "-target-concurrency"

typedef struct {
    Spec *spec;
    const Documents *documents;
    const Manifest *manifest;
    WakeSpec wake;
} Route;

static bool is_kind(const Manifest *manifest, const char *name)
{
    return manifest->kind->role == ROLE_ROUTING && g_str_equal(manifest->kind->name, name);
}

static bool may_be_same(const char *namespace_name, const char *other)
{
    return !namespace_name || !other || g_str_equal(namespace_name, other);
}

static int32_t read_target(const Field *field)
{
    const char *text = value_string(field->value);
    gint64 target = 0;
    if (!text || !g_ascii_string_to_signed(text, 10, 1, WAKE_MOST_CONCURRENCY, &target, NULL)) {
        field_expected(field, "a whole number from 1 to %d in quotes, such as \"10\"", WAKE_MOST_CONCURRENCY);
    }
    return (int32_t)target;
}

/* False if the route does not opt in. */
static bool read_annotations(Route *route, const Field *object)
{
    const Field metadata = field_get(object, "metadata");
    const Field annotations = field_get(&metadata, "annotations");
    bool opts_in = false;
    for (size_t i = 0; value_kind(annotations.value) == VALUE_MAP && i < value_count(annotations.value);
         i++) {
        const Field annotation = field_at(&annotations, i);
        if (g_str_equal(annotation.key, TARGET_KEY)) {
            route->wake.target_concurrency = read_target(&annotation);
        } else if (g_str_has_prefix(annotation.key, OPT_IN)) {
            spec_assume(route->spec, "%s: %s turns scale-to-zero on; its value is not read (app.wake).",
                        route->manifest->label, annotation.key);
        }
        opts_in |= g_str_has_prefix(annotation.key, OPT_IN);
    }
    return opts_in;
}

/* 0 is no limit. */
static TimeMs shorter(TimeMs one_ms, TimeMs other_ms)
{
    return one_ms > 0 && other_ms > 0 ? MIN(one_ms, other_ms) : MAX(one_ms, other_ms);
}

static void attach(const Route *route, WorkloadSpec *workload, const Field *backend)
{
    const WakeSpec *earlier = &workload->wake;
    if (!earlier->route) {
        workload->wake = route->wake;
    } else if (earlier->target_concurrency == route->wake.target_concurrency) {
        workload->wake.timeout_ms = shorter(earlier->timeout_ms, route->wake.timeout_ms);
    } else {
        field_fail(backend, "%s (%s) also leads to %s, with another target concurrency, expected the same",
                   earlier->route, earlier->origin, workload->name);
    }
}

/* Gives the number of workloads that the Service selects. */
static size_t follow_service(const Route *route, const Manifest *service, const char *namespace_name,
                             const Field *backend)
{
    const Value *labels = value_get(value_get(service->object, "spec"), "selector");
    if (value_count(labels) == 0) {
        return 0;
    }
    g_autoptr(Value) selector = value_new_map(value_origin(labels));
    value_put(selector, "matchLabels", value_ref(labels));
    const Field field = field_root(selector, service->label, backend->error);
    size_t count = 0;
    for (size_t i = 0; i < route->spec->workload_count; i++) {
        const LinkedWorkload *linked = route->documents->workloads->pdata[i];
        WorkloadSpec *workload = &route->spec->workloads[i];
        if (may_be_same(namespace_name, linked->manifest->namespace_name) &&
            selector_matches(&field, &workload->written)) {
            attach(route, workload, backend);
            count++;
        }
    }
    return count;
}

static void follow_backend(const Route *route, const Field *backend)
{
    const Field name_field = field_require(backend, "name"), kind = field_get(backend, "kind"),
                namespace_field = field_get(backend, "namespace");
    const char *name = field_string(&name_field, "");
    const char *namespace_name = field_string(&namespace_field, route->manifest->namespace_name);
    if (!g_str_equal(field_string(&kind, "Service"), "Service")) {
        field_expected(&kind, "Service, the only kind of backend that can be followed to its pods");
    }
    size_t services = 0, workloads = 0;
    for (guint i = 0; i < route->documents->manifests->len; i++) {
        const Manifest *service = route->documents->manifests->pdata[i];
        if (is_kind(service, "Service") && g_str_equal(service->name, name) &&
            may_be_same(namespace_name, service->namespace_name)) {
            services++;
            workloads += follow_service(route, service,
                                        namespace_name ? namespace_name : service->namespace_name, backend);
        }
    }
    if (services == 0) {
        field_fail(&name_field,
                   "Service/%s is not given%s%s, expected its manifest as well, to tell which "
                   "workload scales to zero",
                   name, namespace_name ? " in the namespace " : "", namespace_name ? namespace_name : "");
    } else if (workloads == 0) {
        field_fail(&name_field,
                   "Service/%s selects the pods of no workload given, expected a spec.selector "
                   "that matches the labels of a pod template",
                   name);
    }
}

static void read_timeouts(const Field *rule, WakeSpec *wake)
{
    const Field timeouts = field_get(rule, "timeouts");
    for (size_t i = 0; i < field_key_count(&timeouts); i++) {
        const Field timeout = field_at(&timeouts, i);
        wake->timeout_ms = shorter(wake->timeout_ms, field_duration(&timeout, 0, 0, TIME_NEVER));
    }
}

static void read_route(Route *route, GError **error)
{
    const Field object = manifest_field(route->manifest, error);
    if (!read_annotations(route, &object)) {
        return;
    }
    route->wake.route = spec_printf(route->spec, "%s", route->manifest->label);
    route->wake.origin = spec_own(route->spec, origin_text(field_origin(&object)), g_free);
    const Field spec = field_require(&object, "spec");
    const Field rules = field_get(&spec, "rules");
    size_t followed = 0;
    for (size_t r = 0; r < field_count(&rules); r++) {
        const Field rule = field_at(&rules, r);
        read_timeouts(&rule, &route->wake);
        const Field backends = field_get(&rule, "backendRefs");
        for (size_t b = 0; b < field_count(&backends); b++, followed++) {
            const Field backend = field_at(&backends, b);
            follow_backend(route, &backend);
        }
    }
    if (followed == 0) {
        field_fail(&rules, "the route asks for scale-to-zero and leads nowhere, expected backendRefs");
    }
}

static void read_routes(Spec *spec, const Documents *documents, GError **error)
{
    for (guint i = 0; i < documents->manifests->len && !*error; i++) {
        const Manifest *manifest = documents->manifests->pdata[i];
        if (is_kind(manifest, "HTTPRoute")) {
            read_route(&(Route){.spec = spec, .documents = documents, .manifest = manifest}, error);
        }
    }
}

static const ManifestKind KINDS[] = {
    {.name = "HTTPRoute", .api_version = "gateway.networking.k8s.io/v1", .role = ROLE_ROUTING},
};

const AutoscalerInput WAKE_INPUT = {.kinds = KINDS,
                                    .kind_count = G_N_ELEMENTS(KINDS),
                                    .read_documents = read_routes,
                                    .read_app = wake_settings_read};
