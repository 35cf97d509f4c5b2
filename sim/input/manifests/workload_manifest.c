#include "sim/input/manifests/workload_manifest.h"

#include <string.h>

#include "sim/input/document/schema.h"
#include "sim/input/document/value_path.h"
#include "sim/input/manifests/argo_strategy.h"
#include "sim/input/manifests/old_versions.h"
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

#define CONTROLLER_FIELDS \
    WHOLE("replicas"), TEXT_MAP("selector"), OBJECT("template", SCHEMA_POD_TEMPLATE), WHOLE("minReadySeconds")

static const SchemaField REPLICATION_CONTROLLER[] = {CONTROLLER_FIELDS, {0}};
static const SchemaField DEPLOYMENT_CONFIG[] = {
    CONTROLLER_FIELDS, ANY("strategy"), ANY("triggers"), WHOLE("revisionHistoryLimit"), FLAG("test"),
    FLAG("paused"), {0}};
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
    pod_manifest_read(reading, &template, &reading->workload->written);
    reading->workload->template_hash = value_hash(template.value);
}

/* What all kinds have. Gives the object's `spec`. */
static Field read_pods(Reading *reading, const Field *object)
{
    WorkloadSpec *workload = reading->workload;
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

/* The same for the kinds that have a label selector. */
static Field read_common(Reading *reading, const Field *object, const SchemaField *fields)
{
    schema_check_object(object, fields, reading->spec->kubernetes.minor);
    const Field spec = read_pods(reading, object);
    const Field owner = manifest_field(reading->manifest->template_owner, object->error);
    const Field owner_spec = field_get(&owner, "spec"), selector = field_require(&owner_spec, "selector");
    selector_check_own(&selector, &reading->workload->written);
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

/* The same as read_common for the kinds whose selector is a map of labels, by default the template's. */
static Field read_controller(Reading *reading, const Field *object, const SchemaField *fields)
{
    schema_check_object(object, fields, reading->spec->kubernetes.minor);
    const Field spec = read_pods(reading, object), selector = field_get(&spec, "selector");
    selector_check_own_labels(&selector, &reading->workload->written);
    return spec;
}

void replication_controller_manifest_read(Reading *reading, const Field *object)
{
    read_controller(reading, object, REPLICATION_CONTROLLER);
    reading->workload->rollout = ROLLOUT_NONE;
}

const Value *deployment_config_convert(const Field *object)
{
    const Value *converted = old_version_convert(object);
    const Value *pod = value_get(value_get(value_get(object->value, "spec"), "template"), "spec");
    for (const char *const *key = FIELD_WORDS("containers", "initContainers"); converted && *key; key++) {
        const Value *list = value_get(pod, *key);
        for (size_t i = 0; value_kind(list) == VALUE_LIST && i < value_count(list); i++) {
            const char *image = value_string(value_get(value_at(list, i), "image"));
            Field name = *object;
            name.value = value_get(value_at(list, i), "name");
            if (name.value && (!image || !image[strspn(image, " ")])) {
                g_autofree char *path = g_strdup_printf("spec.template.spec.%s[%zu].image", *key, i);
                const Value *named = value_path_set(converted, path, &name);
                value_unref(converted);
                converted = named;
            }
        }
    }
    return converted;
}

static void add_gap(Reading *reading, const Field *field)
{
    g_autofree char *what = g_strdup_printf("%s %s", reading->manifest->kind->name, field->key);
    g_autofree char *consequence =
        g_strdup_printf("%s runs as if it had no %s", reading->manifest->label, field->key);
    spec_not_modelled(reading->spec, reading->workload->name, what, consequence);
}

void deployment_config_manifest_read(Reading *reading, const Field *object)
{
    enum {
        ROLLING,
        RECREATE,
        CUSTOM
    };
    const Field spec = read_controller(reading, object, DEPLOYMENT_CONFIG);
    const Field strategy = field_get(&spec, "strategy"), type = field_get(&strategy, "type");
    const int chosen = field_choice(&type, ROLLING, FIELD_WORDS("Rolling", "Recreate", "Custom"));
    const Field rolling = field_get(&strategy, "rollingParams"),
                recreate = field_get(&strategy, "recreateParams");
    const Field test = field_get(&spec, "test"), paused = field_get(&spec, "paused");
    if (chosen == RECREATE) {
        reading->workload->rollout = ROLLOUT_RECREATE;
    } else {
        read_rolling_update(reading->workload, &rolling);
    }
    if (chosen == CUSTOM) {
        rollout_gaps_add(reading, &strategy, "DeploymentConfig strategy",
                         "its pods are replaced by a rolling update");
    }
    for (const char *const *key = FIELD_WORDS("pre", "mid", "post"); *key; key++) {
        const Field hook = field_get(chosen == RECREATE ? &recreate : &rolling, *key);
        if (field_present(&hook)) {
            rollout_gaps_add(reading, &hook, "DeploymentConfig hooks", "its hooks take no time");
        }
    }
    if (field_bool(&test, false)) {
        add_gap(reading, &test);
    }
    reading->workload->paused = field_bool(&paused, false);
    reading->workload->rollout = reading->workload->paused ? ROLLOUT_NONE : reading->workload->rollout;
    spec_assume(reading->spec, "%s is simulated as a %sDeployment, without its triggers and deployer pods.",
                reading->manifest->label, reading->workload->paused ? "paused " : "");
}

/* Controllers fill in empty maps and false. */
static bool says_something(const Value *value)
{
    bool says = value_bool(value) || value_kind(value) == VALUE_NUMBER ||
                (value_string(value) && *value_string(value));
    for (size_t i = 0; !says && i < value_count(value); i++) {
        says = says_something(value_at(value, i));
    }
    return says;
}

void other_workload_manifest_read(Reading *reading, const Field *object)
{
    static const char *const UNDERSTOOD[] = {"replicas",
                                             "selector",
                                             "template",
                                             "minReadySeconds",
                                             "podManagementPolicy",
                                             "serviceName",
                                             "revisionHistoryLimit",
                                             "progressDeadlineSeconds",
                                             NULL};
    static const char *const SKIPPED[] = {"strategy", "updateStrategy", "volumeClaimTemplates",
                                          "persistentVolumeClaimRetentionPolicy", NULL};
    const Field spec = field_require(object, "spec"), template = field_require(&spec, "template");
    schema_check(&template, SCHEMA_POD_TEMPLATE, reading->spec->kubernetes.minor);
    read_pods(reading, object);
    WorkloadSpec *workload = reading->workload;
    const char *kind = reading->manifest->kind->name;
    const Field management = field_get(&spec, "podManagementPolicy");
    workload->stateful = field_present(&management) || g_str_has_suffix(kind, "StatefulSet");
    workload->rollout = workload->stateful ? ROLLOUT_ONE_BY_ONE : ROLLOUT_ROLLING;
    if (workload->stateful) {
        workload->ordered = field_choice(&management, 0, FIELD_WORDS("OrderedReady", "Parallel")) == 0;
        workload->max_surge = (PodCount){0, false};
        workload->max_unavailable = (PodCount){1, false};
    }
    for (size_t i = 0; i < field_key_count(&spec); i++) {
        const Field field = field_at(&spec, i);
        if (g_strv_contains(SKIPPED, field.key)) {
            reading_leave_out(reading, &field);
        } else if (!g_strv_contains(UNDERSTOOD, field.key) && says_something(field.value)) {
            add_gap(reading, &field);
        }
    }
    const char *model = workload->stateful ? "StatefulSet" : "Deployment";
    const Field strategy = field_get(&spec, "strategy");
    rollout_gaps_add(reading, &strategy, spec_printf(reading->spec, "%s rollout", kind),
                     spec_printf(reading->spec, "its pods are replaced as a %s's are by default", model));
    spec_assume(reading->spec, "%s of %s is simulated as a %s with its replicas and pod template.",
                reading->manifest->label, reading->manifest->kind->api_version, model);
}
