#include "sim/input/manifests/pod_validation.h"

#include "sim/input/manifests/resource_list.h"

#define GRACE "terminationGracePeriodSeconds"

enum {
    DEFAULT_GRACE_S = 30,
    ZERO_SLEEP_SINCE_MINOR = 33,
};

Manifest *pod_validation_mend(Spec *spec, const Manifest *manifest)
{
    const Value *pod = value_get(value_get(value_get(manifest->object, "spec"), "template"), "spec");
    const Value *grace = value_get(pod, GRACE);
    if (value_number(grace) >= 0) {
        return NULL;
    }
    spec_assume(spec, "%s: its " GRACE " is negative. The API server warns of that, and gives the pods 1 s.",
                manifest->label);
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) one = value_new_number(value_origin(grace), 1);
    const Field setting = field_root(one, NULL, &error);
    Manifest *mended = manifest_copy(manifest);
    manifest_set(mended, "template.spec." GRACE, &setting);
    g_assert_no_error(error);
    return mended;
}

static void check_port(const Field *owner, const char *key)
{
    const Field port = field_get(owner, key);
    if (value_kind(port.value) == VALUE_NUMBER) {
        field_integer(&port, 1, 1, UINT16_MAX);
    }
}

static void check_handler_ports(const Field *handler)
{
    for (const char *const *key = FIELD_WORDS("httpGet", "tcpSocket", "grpc"); *key; key++) {
        const Field action = field_get(handler, *key);
        check_port(&action, "port");
    }
}

static void check_probes(const Field *container)
{
    for (const char *const *key = FIELD_WORDS("readinessProbe", "livenessProbe", "startupProbe"); *key;
         key++) {
        const Field probe = field_get(container, *key);
        const Field grace = field_get(&probe, GRACE);
        if (field_present(&grace) && g_str_equal(*key, "readinessProbe")) {
            field_fail(&grace, "a readiness probe kills nothing, expected it to be left out");
        }
        field_integer(&grace, 1, 1, INT32_MAX);
        check_handler_ports(&probe);
    }
}

static void check_hooks(const Kubernetes *release, const Field *lifecycle, int64_t grace_s)
{
    for (const char *const *key = FIELD_WORDS("postStart", "preStop"); *key; key++) {
        const Field hook = field_get(lifecycle, *key);
        const Field sleep = field_get(&hook, "sleep");
        const Field seconds = field_get(&sleep, "seconds");
        const int least_s = release->minor < ZERO_SLEEP_SINCE_MINOR;
        const int64_t sleep_s = field_integer(&seconds, 0, 0, INT32_MAX);
        if (field_present(&sleep) && (sleep_s < least_s || sleep_s > grace_s)) {
            field_expected(&seconds, "from %d up to the pod's " GRACE ", %" G_GINT64_FORMAT, least_s,
                           grace_s);
        }
        check_handler_ports(&hook);
    }
}

static void check_container(const Kubernetes *release, const Field *container, bool init, int64_t grace_s)
{
    const Field image = field_get(container, "image");
    const Field restart = field_get(container, "restartPolicy");
    const Field lifecycle = field_get(container, "lifecycle");
    const Field ports = field_get(container, "ports");
    if (!*field_string(&image, "")) {
        field_expected(&image, "the name of an image");
    }
    if (init && field_present(&lifecycle) && !g_str_equal(field_string(&restart, ""), "Always")) {
        field_fail(&lifecycle,
                   "an init container has no hooks, expected restartPolicy: Always to make it a sidecar");
    }
    check_hooks(release, &lifecycle, grace_s);
    check_probes(container);
    for (size_t i = 0; i < field_count(&ports); i++) {
        const Field port = field_at(&ports, i);
        check_port(&port, "containerPort");
    }
}

static void check_within_pod_limits(const Field *pod, const Field *container)
{
    const Field pod_resources = field_get(pod, "resources"), resources = field_get(container, "resources");
    const Field pod_limits = field_get(&pod_resources, "limits"), limits = field_get(&resources, "limits");
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        const Field most = field_get(&pod_limits, resource_name(kind)),
                    own = field_get(&limits, resource_name(kind));
        if (field_present(&most) && field_present(&own) &&
            resource_list_amount(&own, kind) > resource_list_amount(&most, kind)) {
            field_expected(&own, "at most the limit of the pod as a whole");
        }
    }
}

void pod_validation_check(const Kubernetes *release, const Manifest *manifest, GError **error)
{
    const Field object = manifest_field(manifest, error);
    const Field spec = field_get(&object, "spec");
    const Field template = field_get(&spec, "template");
    const Field pod = field_get(&template, "spec");
    const Field grace = field_get(&pod, GRACE);
    const Field containers = field_get(&pod, "containers"),
                init_containers = field_get(&pod, "initContainers");
    const int64_t grace_s = field_integer(&grace, DEFAULT_GRACE_S, INT32_MIN, INT32_MAX);
    for (size_t i = 0; i < field_count(&containers); i++) {
        const Field container = field_at(&containers, i);
        check_container(release, &container, false, grace_s);
        if (release->pod_level_resources) {
            check_within_pod_limits(&pod, &container);
        }
    }
    for (size_t i = 0; i < field_count(&init_containers); i++) {
        const Field container = field_at(&init_containers, i);
        check_container(release, &container, true, grace_s);
    }
}
