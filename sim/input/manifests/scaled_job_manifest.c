/* A KEDA ScaledJob, which is a workload and its autoscaler in one. The rules are those of
 * apis/keda/v1alpha1/scaledjob_types.go. */
#include "sim/input/document/schema.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/keda_manifest.h"
#include "sim/input/manifests/keda_scalers.h"
#include "sim/input/manifests/pod_manifest.h"
#include "sim/input/scenario/app_settings.h"

enum {
    DEFAULT_POLLING_S = 30,
    DEFAULT_MAX_JOBS = 100,
    DEFAULT_BACKOFF_LIMIT = 6
};

// clang-format off
static const SchemaField JOB[] = {
    OBJECT("template", SCHEMA_POD_TEMPLATE), WHOLE("parallelism"), WHOLE("completions"),
    WHOLE("activeDeadlineSeconds"), WHOLE("backoffLimit"), WHOLE("backoffLimitPerIndex"),
    WHOLE("maxFailedIndexes"), WHOLE("ttlSecondsAfterFinished"), TEXT("completionMode"), FLAG("suspend"),
    ANY("podFailurePolicy"), ANY("successPolicy"), TEXT("podReplacementPolicy"), TEXT("managedBy"),
    OBJECT("selector", SCHEMA_SELECTOR), FLAG("manualSelector"), {0}};
static const SchemaField STRATEGY[] = {
    TEXT("strategy"), WHOLE("customScalingQueueLengthDeduction"), TEXT("customScalingRunningJobPercentage"),
    TEXTS("pendingPodConditions"), TEXT("multipleScalersCalculation"), {0}};
static const SchemaField ROLLOUT[] = {TEXT("strategy"), TEXT("propagationPolicy"), {0}};
static const SchemaField SCALED_JOB[] = {
    OBJECT("jobTargetRef", JOB), WHOLE("pollingInterval"), WHOLE("successfulJobsHistoryLimit"),
    WHOLE("failedJobsHistoryLimit"), TEXT("rolloutStrategy"), OBJECT("rollout", ROLLOUT),
    TEXT("envSourceContainerName"), WHOLE("minReplicaCount"), WHOLE("maxReplicaCount"),
    OBJECT("scalingStrategy", STRATEGY), ANY("triggers"), {0}};
// clang-format on

static void withhold(Reading *reading, const char *what, const char *consequence)
{
    spec_not_modelled(reading->spec, reading->workload->name, what, consequence);
}

static int32_t read_count(const Field *map, const char *key, int32_t fallback, int32_t least)
{
    const Field field = field_get(map, key);
    return (int32_t)field_integer(&field, fallback, least, INT32_MAX);
}

/* A Job's pod differs from a Deployment's in two fields, which are read here and kept from the rest. */
static void read_template(Reading *reading, const Field *job)
{
    Field template = field_require(job, "template");
    const Field pod = field_require(&template, "spec"), restart = field_get(&pod, "restartPolicy");
    field_choice(&restart, 0, FIELD_WORDS("OnFailure", "Never"));
    if (read_count(&pod, "activeDeadlineSeconds", 0, 1) > 0) {
        withhold(reading, "pod activeDeadlineSeconds", "only the Job's deadline ends a pod");
    }
    if (!field_ok(job)) {
        return;
    }
    Value *plain_pod = value_copy(pod.value);
    value_put(plain_pod, "restartPolicy", value_new_null(field_origin(&pod)));
    value_put(plain_pod, "activeDeadlineSeconds", value_new_null(field_origin(&pod)));
    Value *plain = spec_own(reading->spec, value_copy(template.value), (GDestroyNotify)value_unref);
    value_put(plain, "spec", plain_pod);
    template.value = plain;
    pod_manifest_read(reading, &template, &reading->workload->written);
    reading->workload->template_hash = value_hash(plain);
}

static void read_job(Reading *reading, const Field *job, ScaledJobSpec *scaled)
{
    const Field suspend = field_get(job, "suspend"), failures = field_get(job, "podFailurePolicy");
    const int32_t deadline_s = read_count(job, "activeDeadlineSeconds", 0, 0);
    scaled->deadline_ms = deadline_s > 0 ? deadline_s * SECOND_MS : TIME_NEVER;
    scaled->backoff_limit = read_count(job, "backoffLimit", DEFAULT_BACKOFF_LIMIT, 0);
    const int32_t parallelism = read_count(job, "parallelism", 1, 0);
    const int32_t completions = read_count(job, "completions", parallelism, 0);
    if (parallelism == 0 || completions != 1) {
        withhold(reading, "Job parallelism and completions", "each Job runs one pod, for one message");
    }
    if (field_bool(&suspend, false)) {
        withhold(reading, "Job suspend", "each Job starts at once");
    }
    reading_leave_out(reading, &failures);
    read_template(reading, job);
}

static ScaledJobRules read_rules(const Field *body, const Field *strategy)
{
    const Field name = field_get(strategy, "strategy"), maximum = field_get(body, "maxReplicaCount"),
                triggers = field_get(strategy, "multipleScalersCalculation"),
                share = field_get(strategy, "customScalingRunningJobPercentage");
    const int32_t least = read_count(body, "minReplicaCount", 0, 0);
    const int32_t most = read_count(body, "maxReplicaCount", DEFAULT_MAX_JOBS, 1);
    const bool has_maximum = field_present(&maximum);
    ScaledJobRules rules = {
        .min_jobs = has_maximum ? MIN(least, most) : least,
        .most_scaled = has_maximum && least <= most ? most - least : most,
        .strategy = (JobStrategy)field_choice(&name, 0, JOB_STRATEGY_NAMES),
        .triggers = (JobTriggerRule)field_choice(&triggers, 0, FIELD_WORDS("max", "min", "avg", "sum")),
        .deduction = read_count(strategy, "customScalingQueueLengthDeduction", 0, INT32_MIN)};
    rules.max_jobs = (int32_t)MIN((int64_t)rules.min_jobs + rules.most_scaled, INT32_MAX);
    const char *text = field_string(&share, "");
    char *end = NULL;
    rules.running_share = g_ascii_strtod(text, &end);
    /* KEDA takes the default strategy unless it can parse the percentage. */
    if (rules.strategy == JOB_STRATEGY_CUSTOM && (end == text || *end || !isfinite(rules.running_share))) {
        rules.strategy = JOB_STRATEGY_DEFAULT;
    }
    rules.running_share = rules.strategy == JOB_STRATEGY_CUSTOM ? rules.running_share : 0;
    return rules;
}

static JobPending read_pending(Reading *reading, const Field *strategy)
{
    const Field list = field_get(strategy, "pendingPodConditions");
    JobPending until = field_count(&list) > 0 ? JOB_PENDING_UNTIL_SCHEDULED : JOB_PENDING_UNTIL_RUNNING;
    for (size_t i = 0; i < field_count(&list); i++) {
        const Field entry = field_at(&list, i);
        const char *name = field_string(&entry, "");
        if (g_strv_contains(FIELD_WORDS("Ready", "ContainersReady"), name)) {
            until = JOB_PENDING_UNTIL_READY;
        } else if (g_strv_contains(FIELD_WORDS("Initialized", "PodReadyToStartContainers"), name)) {
            until = MAX(until, JOB_PENDING_UNTIL_RUNNING);
        } else if (!g_str_equal(name, "PodScheduled")) {
            withhold(reading, "pendingPodConditions", "a condition that the kubelet does not set is met");
        }
    }
    return until;
}

static void read_trigger(Reading *reading, const Field *entry, JobTrigger *read)
{
    HpaMetric metric = {0};
    const KedaTrigger *trigger = &read->trigger;
    keda_trigger_read(reading->spec, entry, &read->trigger, &metric);
    read->name = metric.name;
    read->target = (double)metric.target / 1000;
    if (!field_ok(entry) || trigger->kind == KEDA_TRIGGER_CRON) {
        return;
    }
    if (trigger->doubt || trigger->presumed.signal != SIGNAL_BACKLOG || trigger->partitions > 0 ||
        metric.target_type != HPA_TARGET_AVERAGE_VALUE) {
        withhold(reading, "ScaledJob trigger", "only a queue's length under an AverageValue is understood");
    } else {
        spec_assume(reading->spec, "%s of %s: taken to be %s.", metric.name, reading->workload->name,
                    trigger->meaning);
    }
}

/* KEDA passes over the cpu and memory triggers of a ScaledJob. */
static void read_triggers(Reading *reading, const Field *list, ScaledJobSpec *scaled)
{
    JobTrigger *triggers = spec_alloc(reading->spec, JobTrigger, field_count(list));
    if (field_count(list) == 0) {
        field_fail(list, "is empty, expected at least one trigger");
    }
    for (size_t i = 0; i < field_count(list) && field_ok(list); i++) {
        const Field entry = field_at(list, i);
        if (!keda_is_resource_trigger(entry.value)) {
            read_trigger(reading, &entry, &triggers[scaled->trigger_count++]);
        }
    }
    scaled->triggers = triggers;
}

static bool is_gradual(const Field *body)
{
    const Field rollout = field_get(body, "rollout"), strategy = field_get(&rollout, "strategy"),
                former = field_get(body, "rolloutStrategy");
    return g_str_equal(field_string(&former, field_string(&strategy, "")), "gradual");
}

static void read_scaled_job(Reading *reading, const Field *object)
{
    WorkloadSpec *workload = reading->workload;
    schema_check_object(object, SCALED_JOB, reading->spec->kubernetes.minor);
    const Field body = field_require(object, "spec"), job = field_require(&body, "jobTargetRef"),
                strategy = field_get(&body, "scalingStrategy"), triggers = field_require(&body, "triggers");
    const char *paused = manifest_annotation(object->value, "autoscaling.keda.sh/paused");
    ScaledJobSpec *scaled = spec_alloc(reading->spec, ScaledJobSpec, 1);
    scaled->rules = read_rules(&body, &strategy);
    scaled->polling_ms = read_count(&body, "pollingInterval", DEFAULT_POLLING_S, 1) * SECOND_MS;
    scaled->paused =
        paused && !g_strv_contains(FIELD_WORDS("0", "f", "F", "false", "False", "FALSE"), paused);
    scaled->pending = read_pending(reading, &strategy);
    scaled->gradual = is_gradual(&body);
    read_job(reading, &job, scaled);
    read_triggers(reading, &triggers, scaled);
    workload->scaled_job = scaled;
    workload->rollout = ROLLOUT_NONE;
    autoscaler_attach(workload, &SCALED_JOB_AUTOSCALER);
    spec_assume(reading->spec,
                "%s starts without Jobs. Each takes one message and ends; if it finds none it %s.",
                workload->name, scaled->rules.min_jobs > 0 ? "waits" : "exits");
}

/* Its app is a queue's consumer, and so takes the defaults of one. */
static void read_app(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    if (!workload->scaled_job) {
        return;
    }
    const Field kind = field_get(app, "kind"), policy = field_get(app, "autoscaler");
    field_choice(&kind, 0, FIELD_WORDS("queue"));
    if (field_present(&policy) || workload->hpa_count > 0 || workload->keda) {
        field_fail(app, "%s is a ScaledJob, which has no replicas, expected no other autoscaler",
                   workload->name);
    }
    g_autoptr(Value) keys = field_present(app) ? value_copy(app->value) : value_new_map(field_origin(app));
    value_put(keys, "kind", value_new_string(field_origin(app), "queue"));
    Field as_queue = *app;
    as_queue.value = keys;
    app_settings_read(workload, &as_queue);
    for (size_t i = 0; i < workload->scaled_job->trigger_count; i++) {
        const char *name = workload->scaled_job->triggers[i].name;
        if (name && value_get(value_get(keys, "metrics"), name)) {
            spec_not_modelled(spec, workload->name, "ScaledJob trigger", "app.metrics does not reach it");
        }
    }
    if (workload->app.model.workers != 1) {
        spec_not_modelled(spec, workload->name, "Job workers", "each Job takes one message");
    }
}

static const ManifestKind KINDS[] = {
    {.name = "ScaledJob",
     .api_version = KEDA_VERSION,
     .role = ROLE_WORKLOAD,
     .read = read_scaled_job,
     .setting = "keda"},
};

const AutoscalerInput SCALED_JOB_INPUT = {
    .kinds = KINDS, .kind_count = G_N_ELEMENTS(KINDS), .read_app = read_app};
