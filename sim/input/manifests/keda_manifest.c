/* The rules are those of apis/keda/v1alpha1: scaledobject_types.go and scaledobject_webhook.go. */
#include "sim/input/manifests/keda_manifest.h"

#include <string.h>

#include "sim/input/document/schema.h"
#include "sim/input/manifests/hpa_manifest.h"
#include "sim/input/manifests/keda_modifiers.h"
#include "sim/input/manifests/keda_scalers.h"
#include "sim/spec/limits.h"

enum {
    LONGEST_NAME = 63
};

#define HPA_PREFIX "keda-hpa-"

const Value *keda_manifest_convert(const Field *object)
{
    const Field version = field_get(object, "apiVersion");
    if (field_choice(&version, 0, FIELD_WORDS(KEDA_VERSION, KEDA_1_VERSION)) == 0) {
        return field_ok(object) ? value_ref(object->value) : NULL;
    }
    const Field body = field_require(object, "spec"), jobs = field_get(&body, "jobTargetRef");
    if (field_present(&jobs)) {
        field_fail(&jobs, "scaling Jobs is not modelled, expected scaleTargetRef.deploymentName");
    }
    const Field reference = field_require(&body, "scaleTargetRef");
    field_allow_keys(&reference, FIELD_WORDS("deploymentName", "containerName"));
    const Field name = field_require(&reference, "deploymentName");
    if (!field_ok(object)) {
        return NULL;
    }
    Value *target = value_new_map(field_origin(&reference));
    value_put(target, "name", value_ref(name.value));
    Value *new_body = value_new_map(field_origin(&body));
    for (size_t i = 0; i < value_count(body.value); i++) {
        if (!g_str_equal(value_key_at(body.value, i), "scaleType")) {
            value_put(new_body, value_key_at(body.value, i), value_ref(value_at(body.value, i)));
        }
    }
    value_put(new_body, "scaleTargetRef", target);
    Value *converted = value_copy(object->value);
    value_put(converted, "apiVersion", value_new_string(field_origin(&version), KEDA_VERSION));
    value_put(converted, "spec", new_body);
    return converted;
}

/* As KEDA reads them: anything that does not say false is true. */
static bool annotated(const Value *object, const char *key)
{
    const char *text = manifest_annotation(object, key);
    return text && !g_strv_contains(FIELD_WORDS("0", "f", "F", "false", "False", "FALSE"), text);
}

static char *hpa_name_of(const Manifest *manifest)
{
    const Value *advanced = value_get(value_get(manifest->object, "spec"), "advanced");
    const char *name = value_string(value_get(value_get(advanced, "horizontalPodAutoscalerConfig"), "name"));
    return name && *name ? g_strdup(name) : g_strconcat(HPA_PREFIX, manifest->name, NULL);
}

bool keda_manifest_owns(const Manifest *scaled_object, const Manifest *hpa)
{
    if (scaled_object->kind->read != keda_manifest_read ||
        !g_str_equal(hpa->kind->name, "HorizontalPodAutoscaler")) {
        return false;
    }
    const Value *controller = manifest_controller(hpa);
    if (controller) {
        return g_strcmp0(value_string(value_get(controller, "kind")), "ScaledObject") == 0 &&
               g_strcmp0(value_string(value_get(controller, "name")), scaled_object->name) == 0;
    }
    g_autofree char *name = hpa_name_of(scaled_object);
    return g_str_equal(name, hpa->name) &&
           (g_str_has_prefix(name, HPA_PREFIX) ||
            annotated(scaled_object->object, "scaledobject.keda.sh/transfer-hpa-ownership"));
}

static TimeMs read_seconds(const Field *body, const char *key, TimeMs fallback_ms, int64_t least_s)
{
    const Field field = field_get(body, key);
    return field_integer(&field, fallback_ms / SECOND_MS, least_s, INT32_MAX) * SECOND_MS;
}

static KedaFallback read_fallback(const Field *fallback)
{
    if (!field_present(fallback)) {
        return (KedaFallback){0};
    }
    field_allow_keys(fallback, FIELD_WORDS("failureThreshold", "replicas", "behavior"));
    const Field failures = field_require(fallback, "failureThreshold"),
                replicas = field_require(fallback, "replicas"), behavior = field_get(fallback, "behavior");
    KedaFallback read = {.enabled = true};
    read.failure_threshold = (int32_t)field_integer(&failures, 0, 0, INT32_MAX);
    read.replicas = (int32_t)field_integer(&replicas, 0, 0, INT32_MAX);
    read.behavior =
        (KedaFallbackBehavior)field_choice(&behavior, 0,
                                           FIELD_WORDS("static", "currentReplicas", "currentReplicasIfHigher",
                                                       "currentReplicasIfLower", "scalingModifiers"));
    return read;
}

static KedaRules read_rules(const Field *body)
{
    const Field minimum = field_get(body, "minReplicaCount"), maximum = field_get(body, "maxReplicaCount"),
                idle = field_get(body, "idleReplicaCount"), fallback = field_get(body, "fallback");
    KedaRules rules = keda_default_rules();
    rules.polling_ms = read_seconds(body, "pollingInterval", rules.polling_ms, 1);
    rules.cooldown_ms = read_seconds(body, "cooldownPeriod", rules.cooldown_ms, 0);
    rules.initial_cooldown_ms = read_seconds(body, "initialCooldownPeriod", 0, 0);
    rules.min_replicas = (int32_t)field_integer(&minimum, 0, 0, INT32_MAX);
    rules.max_replicas = (int32_t)field_integer(&maximum, rules.max_replicas, 1, INT32_MAX);
    rules.has_idle = field_present(&idle);
    rules.idle_replicas = (int32_t)field_integer(&idle, 0, 0, INT32_MAX);
    if (rules.min_replicas > rules.max_replicas) {
        field_expected(&minimum, "at most maxReplicaCount, which is %d", rules.max_replicas);
    }
    if (rules.has_idle && rules.idle_replicas >= rules.min_replicas) {
        field_expected(&idle, "less than minReplicaCount, which is %d", rules.min_replicas);
    }
    rules.fallback = read_fallback(&fallback);
    return rules;
}

void keda_manifest_read_annotations(const Field *object, KedaSpec *keda)
{
    keda->rules.scale_in_paused = annotated(object->value, "autoscaling.keda.sh/paused-scale-in");
    keda->rules.scale_out_paused = annotated(object->value, "autoscaling.keda.sh/paused-scale-out");
    keda->rules.forced_active = annotated(object->value, "autoscaling.keda.sh/force-activation");
    const Field metadata = field_get(object, "metadata"), annotations = field_get(&metadata, "annotations");
    const Field count = field_get(&annotations, "autoscaling.keda.sh/paused-replicas");
    gint64 replicas = 0;
    keda->has_paused_replicas = field_present(&count);
    if (!g_ascii_string_to_signed(field_string(&count, "0"), 10, 0, LIMIT_PODS, &replicas, NULL)) {
        field_expected(&count, "a number of replicas, such as \"0\"");
    }
    keda->paused_replicas = (int32_t)replicas;
    keda->paused = keda->has_paused_replicas || annotated(object->value, "autoscaling.keda.sh/paused");
}

/* Options of a scaler that one shared backlog cannot show. Those without a consequence change nothing, as a
 * run has no delayed jobs, its consumer group has committed offsets, and its jobs spread over all partitions.
 */
static void leave_out_options(Reading *reading, const Field *triggers)
{
    static const struct {
        const char *key, *consequence;
    } OPTIONS[] = {{"scaleOnDelayed", NULL},
                   {"limitToPartitionsWithLag", NULL},
                   {"scaleToZeroOnInvalidOffset", NULL},
                   {"excludePersistentLag",
                    "the run counts the lag of partitions that make no progress, which KEDA leaves out"}};
    for (size_t i = 0; i < field_count(triggers); i++) {
        const Field entry = field_at(triggers, i), metadata = field_get(&entry, "metadata");
        for (size_t k = 0; k < G_N_ELEMENTS(OPTIONS); k++) {
            const Field option = field_get(&metadata, OPTIONS[k].key);
            const bool on = g_strcmp0(value_string(option.value), "true") == 0;
            if (on && OPTIONS[k].consequence) {
                spec_not_modelled(reading->spec, reading->workload->name, OPTIONS[k].key,
                                  OPTIONS[k].consequence);
            } else if (on) {
                reading_leave_out(reading, &option);
            }
        }
    }
}

static void note_unused_fallback(Spec *spec, const KedaSpec *keda)
{
    const KedaFallback *fallback = &keda->rules.fallback;
    bool connects = false;
    for (size_t i = 0; i < keda->trigger_count; i++) {
        connects |= keda->triggers[i].connects;
    }
    for (size_t i = 0; i < keda->terms.count; i++) {
        connects |= keda->terms.triggers[i].connects;
    }
    if (fallback->enabled && fallback->inert) {
        spec_assume(
            spec,
            "ScaledObject/%s never falls back, as KEDA needs an integer scalingModifiers.target for that.",
            keda->name);
    } else if (fallback->failure_threshold > 0 && connects) {
        spec_assume(spec,
                    "ScaledObject/%s: an outage of a broker or database is taken to refuse new connections "
                    "too. KEDA then counts one failure only, and does not fall back.",
                    keda->name);
    }
}

/* Gives the number of those that are neither cpu nor memory. */
static size_t read_triggers(Spec *spec, const Field *list, const Field *modifiers, KedaSpec *keda,
                            HpaSpec *hpa)
{
    const bool composite = keda_modifiers_in_use(modifiers);
    KedaTriggerList read = keda_triggers_read(spec, list, composite);
    size_t external = 0;
    for (size_t i = 0; i < read.count; i++) {
        external += read.triggers[i].kind != KEDA_TRIGGER_RESOURCE;
    }
    if (composite && field_ok(list)) {
        keda_modifiers_read(spec, modifiers, list, &read, keda);
    } else if (keda->rules.fallback.behavior == KEDA_FALLBACK_FORMULA) {
        field_fail(
            list->parent,
            "has the fallback behavior scalingModifiers, expected advanced.scalingModifiers.formula too");
    }
    keda->triggers = read.triggers;
    hpa->metrics = read.metrics;
    keda->trigger_count = hpa->metric_count = read.count;
    return external;
}

static void refuse_pod_metrics_alone(const Field *triggers, const KedaRules *rules)
{
    if (rules->min_replicas == 0) {
        field_fail(triggers,
                   "has only cpu and memory triggers, which cannot activate a workload without pods; "
                   "expected another trigger, or a minReplicaCount of 1 or more");
    } else if (rules->fallback.enabled) {
        field_fail(triggers, "has only cpu and memory triggers, to which `fallback` does not apply; expected "
                             "another trigger, or no fallback");
    }
}

static void read_behavior(Spec *spec, const Field *config, HpaSpec *hpa)
{
    field_allow_keys(config, FIELD_WORDS("name", "behavior"));
    const Field behavior = field_get(config, "behavior");
    hpa_behavior_read(spec, &behavior, hpa);
}

static HpaSpec read_hpa(Reading *reading, const Field *body, KedaSpec *keda)
{
    Spec *spec = reading->spec;
    const Field advanced = field_get(body, "advanced"), triggers = field_require(body, "triggers");
    field_allow_keys(&advanced, FIELD_WORDS("horizontalPodAutoscalerConfig", "restoreToOriginalReplicaCount",
                                            "scalingModifiers"));
    const Field config = field_get(&advanced, "horizontalPodAutoscalerConfig"),
                modifiers = field_get(&advanced, "scalingModifiers");
    HpaSpec hpa = {.name = spec_own(spec, hpa_name_of(reading->manifest), g_free),
                   .min_replicas = MAX(keda->rules.min_replicas, 1),
                   .max_replicas = keda->rules.max_replicas};
    if (strlen(keda->name) > LONGEST_NAME || strlen(hpa.name) > LONGEST_NAME) {
        field_fail(body->parent, "expected at most %d characters in its name and in that of its HPA, %s",
                   LONGEST_NAME, hpa.name);
    }
    read_behavior(spec, &config, &hpa);
    if (read_triggers(spec, &triggers, &modifiers, keda, &hpa) == 0) {
        refuse_pod_metrics_alone(&triggers, &keda->rules);
        keda->rules.forced_active = true;
    }
    leave_out_options(reading, &triggers);
    note_unused_fallback(spec, keda);
    return hpa;
}

/* What KEDA adds to any HPA that it generates. The selector is as the HPA controller prints it. */
static void finish_hpa(Spec *spec, const KedaSpec *keda, HpaSpec *hpa)
{
    const KedaRules *rules = &keda->rules;
    hpa->has_behavior |= rules->scale_in_paused || rules->scale_out_paused;
    hpa->up.select = rules->scale_out_paused ? HPA_SELECT_DISABLED : hpa->up.select;
    hpa->down.select = rules->scale_in_paused ? HPA_SELECT_DISABLED : hpa->down.select;
    const char *selector =
        spec_printf(spec,
                    "&LabelSelector{MatchLabels:map[string]string{scaledobject.keda.sh/name: %s,},"
                    "MatchExpressions:[]LabelSelectorRequirement{},}",
                    keda->name);
    HpaMetric *metrics = spec_alloc(spec, HpaMetric, hpa->metric_count);
    for (size_t i = 0; i < hpa->metric_count; i++) {
        metrics[i] = hpa->metrics[i];
        metrics[i].selector = metrics[i].source == HPA_SOURCE_EXTERNAL ? selector : NULL;
    }
    hpa->metrics = metrics;
}

void keda_manifest_attach(Spec *spec, WorkloadSpec *workload, KedaSpec *keda, const HpaSpec *hpa)
{
    if (workload->keda) {
        workload->keda->rival = spec_printf(spec, "%s (%s)", keda->name, keda->origin);
        return;
    }
    workload->keda = keda;
    if (keda->paused) {
        keda->trigger_count = keda->terms.count = 0;
    } else {
        keda->hpa_index = workload->hpa_count++;
        workload->hpas[keda->hpa_index] =
            (AttachedHpa){.spec = *hpa, .owner = &KEDA_AUTOSCALER, .origin = keda->origin};
        finish_hpa(spec, keda, &workload->hpas[keda->hpa_index].spec);
    }
    autoscaler_attach(workload, &KEDA_AUTOSCALER);
}

void keda_manifest_read(Reading *reading, const Field *object)
{
    Spec *spec = reading->spec;
    field_allow_keys(object, FIELD_WORDS("apiVersion", "kind", "metadata", "spec", "status"));
    const Field metadata = field_get(object, "metadata"), body = field_require(object, "spec");
    schema_check(&metadata, SCHEMA_METADATA, spec->kubernetes.minor);
    field_allow_keys(&body, FIELD_WORDS("scaleTargetRef", "pollingInterval", "cooldownPeriod",
                                        "initialCooldownPeriod", "idleReplicaCount", "minReplicaCount",
                                        "maxReplicaCount", "fallback", "advanced", "triggers"));
    const Field reference = field_get(&body, "scaleTargetRef");
    field_allow_keys(&reference, FIELD_WORDS("apiVersion", "kind", "name", "envSourceContainerName"));

    KedaSpec *keda = spec_alloc(spec, KedaSpec, 1);
    keda->name = reading->manifest->name;
    keda->origin = spec_own(spec, origin_text(field_origin(object)), g_free);
    keda->rules = read_rules(&body);
    keda_manifest_read_annotations(object, keda);
    const HpaSpec hpa = read_hpa(reading, &body, keda);
    keda_manifest_attach(spec, reading->workload, keda, &hpa);
}

static const char *container_without_request(const PodTemplate *pod, const HpaMetric *metric)
{
    for (size_t i = 0; i < pod->container_count && pod->requests.of[metric->resource] <= 0; i++) {
        const Container *container = &pod->containers[i];
        if (container->role == pod_template_main(pod)->role &&
            container->requests.of[metric->resource] <= 0 &&
            (!metric->container || g_strcmp0(metric->container, container->name) == 0)) {
            return container->name;
        }
    }
    return NULL;
}

void keda_manifest_check_pod(const WorkloadSpec *workload, GError **error)
{
    const KedaSpec *keda = workload->keda;
    for (size_t i = 0; keda && i < keda->trigger_count && !*error; i++) {
        const HpaMetric *metric = &workload->hpas[keda->hpa_index].spec.metrics[i];
        const char *container = keda->triggers[i].kind == KEDA_TRIGGER_RESOURCE
                                    ? container_without_request(&workload->pod, metric)
                                    : NULL;
        if (container) {
            origin_fail(error, (Origin){keda->origin, 0},
                        "ScaledObject/%s: KEDA refuses its %s trigger, as container %s has no %s request, "
                        "limit or LimitRange default",
                        keda->name, metric->name, container, metric->name);
        }
    }
}
