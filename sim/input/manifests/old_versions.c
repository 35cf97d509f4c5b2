#include "sim/input/manifests/old_versions.h"

/* An object on its way to the current version. */
typedef struct {
    const Field *written;
    const Value *object;
} Conversion;

typedef struct {
    const char *kind, *old, *current;
    void (*change)(Conversion *conversion); /* NULL: only the version differs */
} OldVersion;

static const Value *get(const Conversion *conversion, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", 0);
    const Value *value = conversion->object;
    for (GStrv key = keys; *key; key++) {
        value = value_get(value, *key);
    }
    return value_kind(value) == VALUE_NULL ? NULL : value;
}

/* A new reference to `map` with `value` at the keys, or with nothing there for NULL. What is no map stays,
 * for its reader to refuse. */
static const Value *with(const Value *map, GStrv keys, const Value *value, Origin origin)
{
    if (value_kind(map) != VALUE_MAP && (!value || value_kind(map) != VALUE_NULL)) {
        return map ? value_ref(map) : NULL;
    }
    Value *changed = value_new_map(map ? value_origin(map) : origin);
    for (size_t i = 0; i < value_count(map); i++) {
        if (value || keys[1] || !g_str_equal(value_key_at(map, i), *keys)) {
            value_put(changed, value_key_at(map, i), value_ref(value_at(map, i)));
        }
    }
    const Value *inner = keys[1] ? with(value_get(map, *keys), keys + 1, value, origin)
                         : value ? value_ref(value)
                                 : NULL;
    if (inner) {
        value_put(changed, *keys, inner);
    }
    return changed;
}

/* Takes over the reference. NULL removes the key. */
static void set(Conversion *conversion, const char *path, const Value *value)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", 0);
    const Value *changed = with(conversion->object, keys, value, field_origin(conversion->written));
    value_unref(value);
    value_unref(conversion->object);
    conversion->object = changed;
}

static void set_text(Conversion *conversion, const char *path, const char *text)
{
    set(conversion, path, value_new_string(field_origin(conversion->written), text));
}

static void default_number(Conversion *conversion, const char *path, double number)
{
    if (!get(conversion, path)) {
        set(conversion, path, value_new_number(field_origin(conversion->written), number));
    }
}

static void default_selector(Conversion *conversion)
{
    const Value *labels = get(conversion, "spec.template.metadata.labels");
    if (labels && !get(conversion, "spec.selector")) {
        set(conversion, "spec.selector.matchLabels", value_ref(labels));
    }
}

static void from_beta_deployment(Conversion *conversion)
{
    default_selector(conversion);
    set(conversion, "spec.rollbackTo", NULL);
}

static void from_extensions_deployment(Conversion *conversion)
{
    from_beta_deployment(conversion);
    default_number(conversion, "spec.progressDeadlineSeconds", INT32_MAX); /* which stands for none */
    if (g_strcmp0(value_string(get(conversion, "spec.strategy.type")), "Recreate") != 0) {
        default_number(conversion, "spec.strategy.rollingUpdate.maxSurge", 1);
        default_number(conversion, "spec.strategy.rollingUpdate.maxUnavailable", 1);
    }
}

static void default_to_on_delete(Conversion *conversion)
{
    default_selector(conversion);
    if (!get(conversion, "spec.updateStrategy.type")) {
        set_text(conversion, "spec.updateStrategy.type", "OnDelete");
    }
}

static void from_extensions_daemon_set(Conversion *conversion)
{
    default_to_on_delete(conversion);
    set(conversion, "spec.templateGeneration", NULL);
}

/* An empty selector chose no pod, and now chooses all. */
static void from_beta_budget(Conversion *conversion)
{
    const Value *selector = get(conversion, "spec.selector");
    size_t terms = 0;
    for (size_t i = 0; i < value_count(selector); i++) {
        terms += value_count(value_at(selector, i));
    }
    if (value_kind(selector) == VALUE_MAP && terms == 0) {
        set(conversion, "spec.selector", NULL);
    }
}

static void from_first_vpa(Conversion *conversion)
{
    if (!get(conversion, "spec.targetRef")) {
        field_fail(conversion->written, "finds its pods by a selector, which no VPA reads any more; expected "
                                        "autoscaling.k8s.io/v1 with spec.targetRef");
    }
}

static void from_beta_node_pool(Conversion *conversion)
{
    if (value_count(get(conversion, "spec.template.spec.kubelet")) > 0) {
        field_fail(conversion->written, "has spec.template.spec.kubelet, expected it in its EC2NodeClass, "
                                        "where karpenter.sh/v1 has it");
    }
    set(conversion, "spec.template.spec.kubelet", NULL);
    if (value_count(get(conversion, "spec.template.spec.resources")) == 0) {
        set(conversion, "spec.template.spec.resources", NULL);
    }
    const Value *expiry = get(conversion, "spec.disruption.expireAfter");
    if (expiry) {
        set(conversion, "spec.template.spec.expireAfter", value_ref(expiry));
        set(conversion, "spec.disruption.expireAfter", NULL);
    }
    if (g_strcmp0(value_string(get(conversion, "spec.disruption.consolidationPolicy")),
                  "WhenUnderutilized") == 0) {
        set_text(conversion, "spec.disruption.consolidationPolicy", "WhenEmptyOrUnderutilized");
    }
}

static const OldVersion OLD_VERSIONS[] = {
    {"Deployment", "extensions/v1beta1", "apps/v1", from_extensions_deployment},
    {"Deployment", "apps/v1beta1", "apps/v1", from_beta_deployment},
    {"Deployment", "apps/v1beta2", "apps/v1", NULL},
    {"StatefulSet", "apps/v1beta1", "apps/v1", default_to_on_delete},
    {"StatefulSet", "apps/v1beta2", "apps/v1", NULL},
    {"ReplicaSet", "extensions/v1beta1", "apps/v1", default_selector},
    {"ReplicaSet", "apps/v1beta1", "apps/v1", default_selector},
    {"ReplicaSet", "apps/v1beta2", "apps/v1", NULL},
    {"DaemonSet", "extensions/v1beta1", "apps/v1", from_extensions_daemon_set},
    {"DaemonSet", "apps/v1beta2", "apps/v1", NULL},
    {"DeploymentConfig", "v1", "apps.openshift.io/v1", NULL},
    {"PodDisruptionBudget", "policy/v1beta1", "policy/v1", from_beta_budget},
    {"PriorityClass", "scheduling.k8s.io/v1alpha1", "scheduling.k8s.io/v1", NULL},
    {"PriorityClass", "scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", NULL},
    {"VerticalPodAutoscaler", "autoscaling.k8s.io/v1beta1", "autoscaling.k8s.io/v1", from_first_vpa},
    {"VerticalPodAutoscaler", "autoscaling.k8s.io/v1beta2", "autoscaling.k8s.io/v1", NULL},
    {"NodePool", "karpenter.sh/v1beta1", "karpenter.sh/v1", from_beta_node_pool},
    {"Service", "serving.knative.dev/v1alpha1", "serving.knative.dev/v1", NULL},
    {"Service", "serving.knative.dev/v1beta1", "serving.knative.dev/v1", NULL},
};

const Value *old_version_convert(const Field *object)
{
    const Field version = field_get(object, "apiVersion");
    const char *kind = value_string(value_get(object->value, "kind")), *written = field_string(&version, "");
    const char *current = NULL;
    for (const OldVersion *row = OLD_VERSIONS; row < OLD_VERSIONS + G_N_ELEMENTS(OLD_VERSIONS); row++) {
        if (g_strcmp0(kind, row->kind) != 0) {
            continue;
        }
        current = row->current;
        if (g_str_equal(written, row->old)) {
            Conversion conversion = {object, value_ref(object->value)};
            set_text(&conversion, "apiVersion", current);
            if (row->change) {
                row->change(&conversion);
            }
            g_autoptr(Value) converted = (Value *)conversion.object;
            return field_ok(object) ? g_steal_pointer(&converted) : NULL;
        }
    }
    g_assert(current);
    if (!g_str_equal(written, current)) {
        field_expected(&version, "%s for a %s", current, kind);
    }
    return field_ok(object) ? value_ref(object->value) : NULL;
}
