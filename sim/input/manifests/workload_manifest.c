#include "sim/input/manifests/workload_manifest.h"

#include <string.h>

#include "sim/input/document/schema.h"
#include "sim/input/manifests/argo_strategy.h"
#include "sim/input/manifests/pod_manifest.h"
#include "sim/input/manifests/rollout_gaps.h"
#include "sim/input/manifests/selector.h"

// clang-format off
#define COMMON_FIELDS \
    WHOLE("replicas"), OBJECT("selector", SCHEMA_SELECTOR), OBJECT("template", SCHEMA_POD_TEMPLATE), \
    WHOLE("minReadySeconds")

static const SchemaField REPLICA_SET[] = {COMMON_FIELDS, {0}};

static const SchemaField ROLLING_UPDATE[] = {ANY("maxSurge"), ANY("maxUnavailable"), {0}};
static const SchemaField STRATEGY[] = {TEXT("type"), OBJECT("rollingUpdate", ROLLING_UPDATE), {0}};
static const SchemaField DEPLOYMENT[] = {
    COMMON_FIELDS, OBJECT("strategy", STRATEGY), WHOLE("revisionHistoryLimit"), FLAG("paused"),
    WHOLE("progressDeadlineSeconds"), {0}};

static const SchemaField ORDERED_UPDATE[] = {WHOLE("partition"), ANY("maxUnavailable"), {0}};
static const SchemaField UPDATE_STRATEGY[] = {TEXT("type"), OBJECT("rollingUpdate", ORDERED_UPDATE), {0}};
static const SchemaField STATEFUL_SET[] = {
    COMMON_FIELDS, TEXT("serviceName"), TEXT("podManagementPolicy"),
    OBJECT("updateStrategy", UPDATE_STRATEGY), ANY("volumeClaimTemplates"), WHOLE("revisionHistoryLimit"),
    ANY("persistentVolumeClaimRetentionPolicy"), ANY("ordinals"), {0}};

static const SchemaField ARGO_STRATEGY[] = {ANY("canary"), ANY("blueGreen"), {0}};
static const SchemaField ARGO_ROLLOUT[] = {
    COMMON_FIELDS, ANY("workloadRef"), OBJECT("strategy", ARGO_STRATEGY), WHOLE("revisionHistoryLimit"),
    FLAG("paused"), WHOLE("progressDeadlineSeconds"), FLAG("progressDeadlineAbort"), ANY("restartAt"),
    ANY("analysis"), ANY("rollbackWindow"), {0}};
// clang-format on

static const PodCount QUARTER = {25, true};

enum {
    DEFAULT_PROGRESS_DEADLINE_S = 600
};

static void read_template(Reading *reading, const Field *object)
{
    const Manifest *owner = reading->manifest->template_owner;
    const Field owner_object = manifest_field(owner, object->error);
    const Field spec = field_require(&owner_object, "spec");
    const Field template = field_require(&spec, "template");
    if (owner != reading->manifest) {
        spec_own(reading->spec, (Value *)value_ref(owner->object), (GDestroyNotify)value_unref);
        schema_check(&template, SCHEMA_POD_TEMPLATE, reading->spec->kubernetes.minor);
    }
    const Field selector = field_require(&spec, "selector");
    pod_manifest_read(reading, &template, &reading->workload->written);
    selector_check_own(&selector, &reading->workload->written);
    reading->workload->template_hash = value_hash(template.value);
}

/* What all kinds have. Gives the object's `spec`. */
static Field read_common(Reading *reading, const Field *object, const SchemaField *fields)
{
    WorkloadSpec *workload = reading->workload;
    schema_check_object(object, fields, reading->spec->kubernetes.minor);
    const Field spec = field_require(object, "spec");
    const Field replicas = field_get(&spec, "replicas");
    const Field min_ready = field_get(&spec, "minReadySeconds");
    workload->has_replicas = field_present(&replicas);
    workload->replicas = (int32_t)field_integer(&replicas, 1, 0, INT32_MAX);
    workload->min_ready_ms = field_integer(&min_ready, 0, 0, INT32_MAX) * SECOND_MS;
    workload->max_surge = workload->max_unavailable = QUARTER;
    read_template(reading, object);
    return spec;
}

PodCount workload_manifest_pod_count(const Field *field)
{
    const char *text = value_string(field->value);
    if (!text) {
        return field_present(field) ? (PodCount){(int32_t)field_integer(field, 0, 0, INT32_MAX), false}
                                    : QUARTER;
    }
    g_autofree char *digits = g_str_has_suffix(text, "%") ? g_strndup(text, strlen(text) - 1) : g_strdup("");
    guint64 percent = 0;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, INT32_MAX, &percent, NULL)) {
        field_expected(field, "a whole number without quotes, or a percentage such as 25%%");
    }
    return (PodCount){(int32_t)percent, true};
}

static void read_rolling_update(WorkloadSpec *workload, const Field *update)
{
    const Field surge = field_get(update, "maxSurge");
    const Field unavailable = field_get(update, "maxUnavailable");
    workload->rollout = ROLLOUT_ROLLING;
    workload->max_surge = workload_manifest_pod_count(&surge);
    workload->max_unavailable = workload_manifest_pod_count(&unavailable);
    if (workload->max_unavailable.percent && workload->max_unavailable.value > 100) {
        field_expected(&unavailable, "at most 100%%");
    } else if (workload->max_surge.value == 0 && workload->max_unavailable.value == 0) {
        field_expected(&unavailable, "more than 0 when maxSurge is 0");
    }
}

/* What a Deployment and an Argo Rollout have. */
static void read_progress(Reading *reading, const Field *spec)
{
    const Field paused = field_get(spec, "paused"), deadline = field_get(spec, "progressDeadlineSeconds"),
                min_ready = field_get(spec, "minReadySeconds"),
                history = field_get(spec, "revisionHistoryLimit");
    WorkloadSpec *workload = reading->workload;
    const int64_t deadline_s = field_integer(&deadline, DEFAULT_PROGRESS_DEADLINE_S, 0, INT32_MAX);
    /* Argo Rollouts lets the two be equal. */
    const bool may_equal = reading->manifest->kind->read == argo_rollout_manifest_read;
    if (workload->min_ready_ms >= (deadline_s + may_equal) * SECOND_MS) {
        field_fail(
            field_present(&deadline) ? &deadline : &min_ready,
            "expected progressDeadlineSeconds, which is %d, to be greater than minReadySeconds, which is %d",
            (int)deadline_s, (int)(workload->min_ready_ms / SECOND_MS));
    }
    field_integer(&history, 0, 0, INT32_MAX);
    workload->paused = field_bool(&paused, false);
    if (workload->paused) {
        workload->rollout = ROLLOUT_NONE;
        spec_assume(reading->spec, "%s is paused, so a rollout replaces none of its pods.", workload->name);
    }
}

/* Whether the strategy's type is RollingUpdate and not `other`, which takes no `rollingUpdate`. */
static bool is_rolling(const Field *strategy, const char *other)
{
    const Field type = field_get(strategy, "type");
    const Field update = field_get(strategy, "rollingUpdate");
    const bool rolling = field_choice(&type, 0, FIELD_WORDS("RollingUpdate", other)) == 0;
    if (!rolling && field_present(&update)) {
        field_fail(&update, "not allowed with type %s, expected it to be left out", other);
    }
    return rolling;
}

void deployment_manifest_read(Reading *reading, const Field *object)
{
    const Field spec = read_common(reading, object, DEPLOYMENT);
    const Field strategy = field_get(&spec, "strategy");
    const Field update = field_get(&strategy, "rollingUpdate");
    if (is_rolling(&strategy, "Recreate")) {
        read_rolling_update(reading->workload, &update);
    } else {
        reading->workload->rollout = ROLLOUT_RECREATE;
    }
    read_progress(reading, &spec);
}

void stateful_set_manifest_read(Reading *reading, const Field *object)
{
    const Field spec = read_common(reading, object, STATEFUL_SET);
    const Field management = field_get(&spec, "podManagementPolicy");
    const Field strategy = field_get(&spec, "updateStrategy");
    const Field update = field_get(&strategy, "rollingUpdate");
    WorkloadSpec *workload = reading->workload;
    workload->stateful = true;
    workload->ordered = field_choice(&management, 0, FIELD_WORDS("OrderedReady", "Parallel")) == 0;
    workload->rollout = is_rolling(&strategy, "OnDelete") ? ROLLOUT_ONE_BY_ONE : ROLLOUT_NONE;
    workload->max_surge = (PodCount){0, false};
    workload->max_unavailable = (PodCount){1, false};

    const Field partition = field_get(&update, "partition");
    const Field unavailable = field_get(&update, "maxUnavailable");
    const Field claims = field_get(&spec, "volumeClaimTemplates");
    const Field ordinals = field_get(&spec, "ordinals"), first = field_get(&ordinals, "start");
    workload->partition = (int32_t)field_integer(&partition, 0, 0, INT32_MAX);
    field_integer(&first, 0, 0, INT32_MAX);
    reading_leave_out(reading, &claims);
    if (field_present(&unavailable) && value_number(unavailable.value) != 1) {
        workload_manifest_pod_count(&unavailable);
        rollout_gaps_add(reading, &unavailable, "StatefulSet maxUnavailable",
                         "its pods are replaced one at a time");
    }
}

void replica_set_manifest_read(Reading *reading, const Field *object)
{
    read_common(reading, object, REPLICA_SET);
    reading->workload->rollout = ROLLOUT_NONE;
}

void argo_rollout_manifest_read(Reading *reading, const Field *object)
{
    const Field spec = read_common(reading, object, ARGO_ROLLOUT);
    const Field strategy = field_require(&spec, "strategy");
    const Field canary = field_get(&strategy, "canary");
    const Field blue_green = field_get(&strategy, "blueGreen");
    WorkloadSpec *workload = reading->workload;
    if (field_present(&canary) == field_present(&blue_green)) {
        field_fail(&strategy, "expected either canary or blueGreen");
    }
    read_rolling_update(workload, &canary);
    if (field_present(&blue_green)) {
        argo_blue_green_read(reading, &blue_green);
    } else {
        argo_canary_read(reading, &canary);
    }
    if (workload->canary && workload->canary->routed) { /* the new pods come on top of the old ones */
        workload->max_surge = (PodCount){100, true};
        workload->max_unavailable = (PodCount){0, false};
    }
    read_progress(reading, &spec);
}
