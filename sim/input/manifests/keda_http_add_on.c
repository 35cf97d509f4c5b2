#include "sim/input/manifests/keda_http_add_on.h"

#include "sim/input/document/schema.h"
#include "sim/input/manifests/keda_manifest.h"
#include "sim/input/manifests/keda_scalers.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

#define SKIP_ANNOTATION "httpscaledobject.keda.sh/skip-scaledobject-creation"
#define POLLING_MS (15 * SECOND_MS)
#define FALLBACK_AFTER_MS (30 * SECOND_MS)

enum {
    DEFAULT_TARGET = 100
};

static const Value *spec_key(const Manifest *manifest, const char *key)
{
    return value_get(value_get(manifest->object, "spec"), key);
}

static Manifest *find(const GPtrArray *manifests, const char *kind, const char *name, const char *home)
{
    for (guint i = 0; i < manifests->len; i++) {
        Manifest *manifest = manifests->pdata[i];
        if (g_str_equal(manifest->kind->name, kind) && g_str_equal(manifest->name, name) &&
            (!home || !manifest->namespace_name || g_str_equal(home, manifest->namespace_name))) {
            return manifest;
        }
    }
    return NULL;
}

static void link_triggers(const Documents *documents, GPtrArray *autoscalers, const Manifest *scaled_object,
                          GError **error)
{
    const Field object = manifest_field(scaled_object, error);
    const Field body = field_get(&object, "spec"), triggers = field_get(&body, "triggers");
    for (size_t i = 0; i < field_count(&triggers); i++) {
        const Field trigger = field_at(&triggers, i);
        const char *name = keda_add_on_name(trigger.value);
        const bool routed = keda_external_reference(trigger.value, "interceptorRoute") != NULL;
        const char *kind = routed ? "InterceptorRoute" : "HTTPScaledObject";
        if (!name || find(autoscalers, kind, name, NULL)) {
            continue;
        }
        Manifest *route =
            routed ? find(documents->manifests, kind, name, scaled_object->namespace_name) : NULL;
        if (route) {
            g_ptr_array_add(autoscalers, route);
        } else {
            field_fail(&trigger, "%s/%s is not given for this workload, expected its manifest as well", kind,
                       name);
        }
    }
}

static bool is_add_on(const Manifest *manifest)
{
    return manifest->kind->read == http_scaled_object_read || manifest->kind->read == interceptor_route_read;
}

static int add_on_last(const void *a, const void *b)
{
    return is_add_on(*(const Manifest *const *)a) - is_add_on(*(const Manifest *const *)b);
}

void http_add_on_link(Documents *documents, GError **error)
{
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < documents->workloads->len; i++) {
        GPtrArray *autoscalers = ((LinkedWorkload *)documents->workloads->pdata[i])->autoscalers;
        for (guint a = 0; a < autoscalers->len; a++) {
            Manifest *manifest = autoscalers->pdata[a];
            g_hash_table_add(linked, manifest);
            if (manifest->kind->read == keda_manifest_read) {
                link_triggers(documents, autoscalers, manifest, error);
            }
        }
        g_ptr_array_sort(autoscalers, add_on_last); /* stable */
    }
    for (guint i = 0; i < documents->manifests->len; i++) {
        const Manifest *manifest = documents->manifests->pdata[i];
        if (is_add_on(manifest) && !g_hash_table_contains(linked, manifest)) {
            sentences_add(documents->notes,
                          "%s scales and holds nothing, as no ScaledObject's trigger names it.",
                          manifest->label);
        }
    }
}

const char *http_add_on_hpa_path(const Manifest *manifest, const Manifest *scaled_object, const char *path)
{
    const bool is_first =
        !scaled_object ||
        g_strcmp0(keda_add_on_name(value_at(spec_key(scaled_object, "triggers"), 0)), manifest->name) == 0;
    if (g_str_equal(path, "target") && is_first) {
        const Value *metrics = spec_key(manifest, "scalingMetric");
        const bool rate =
            value_get(metrics, "requestRate") &&
            (manifest->kind->read == http_scaled_object_read || !value_get(metrics, "concurrency"));
        return rate ? "scalingMetric.requestRate.targetValue" : "scalingMetric.concurrency.targetValue";
    }
    if (scaled_object) {
        return NULL;
    }
    return g_str_equal(path, "minReplicas")   ? "replicas.min"
           : g_str_equal(path, "maxReplicas") ? "replicas.max"
                                              : NULL;
}

typedef struct {
    const char *name, *meaning;
    MetricSource source;
    int64_t target;
} Measure;

/* `fallback` is 0 where the target is required. */
static int64_t read_target(const Field *metric, int64_t fallback)
{
    const Field target = fallback ? field_get(metric, "targetValue") : field_require(metric, "targetValue");
    return field_integer(&target, MAX(fallback, 1), 1, INT32_MAX);
}

static Measure read_concurrency(const Field *metric, int64_t fallback)
{
    field_allow_keys(metric, FIELD_WORDS("targetValue"));
    return (Measure){"http-concurrency",
                     "the requests that are held or in service",
                     {.signal = SIGNAL_INFLIGHT, .scale = 1},
                     read_target(metric, fallback)};
}

/* The add-on divides by its buckets, not by seconds. */
static Measure read_rate(const Field *metric, int64_t fallback)
{
    field_allow_keys(metric, FIELD_WORDS("targetValue", "window", "granularity"));
    const Field window = field_get(metric, "window"), granularity = field_get(metric, "granularity");
    const TimeMs window_ms = field_duration(&window, MINUTE_MS, SECOND_MS, DAY_MS);
    const TimeMs bucket_ms = field_duration(&granularity, SECOND_MS, 1, window_ms);
    return (Measure){"http-rate",
                     bucket_ms == SECOND_MS ? "requests a second"
                                            : "requests for each `granularity`, not each second",
                     {.signal = SIGNAL_RPS, .scale = time_to_s(bucket_ms), .window_ms = window_ms},
                     read_target(metric, fallback)};
}

/* The first measure goes to the trigger at `index`; a second becomes the last trigger. */
static void fill_trigger(Spec *spec, WorkloadSpec *workload, size_t index, const Measure *measures,
                         size_t count)
{
    KedaSpec *keda = workload->keda;
    HpaSpec *hpa = &workload->hpas[keda->hpa_index].spec;
    const size_t before = keda->trigger_count;
    KedaTrigger *triggers = spec_alloc(spec, KedaTrigger, before + count);
    HpaMetric *metrics = spec_alloc(spec, HpaMetric, before + count);
    for (size_t i = 0; i < before + count - 1; i++) {
        triggers[i] = keda->triggers[i < before ? i : index];
        metrics[i] = hpa->metrics[i < before ? i : index];
        if (i == index || i == before) {
            const Measure *measure = &measures[i == before];
            triggers[i].add_on = NULL;
            triggers[i].presumed = measure->source;
            triggers[i].meaning = measure->meaning;
            metrics[i].name = measure->name;
            metrics[i].target = measure->target * 1000;
            workload->add_on.counts_arrivals |= measure->source.signal == SIGNAL_RPS;
        }
    }
    keda->triggers = triggers;
    hpa->metrics = metrics;
    keda->trigger_count = hpa->metric_count = before + count - 1;
}

/* False if no trigger of the workload names the object. A paused ScaledObject is taken to. */
static bool fill_triggers(const Reading *reading, const Measure *measures, size_t count)
{
    const KedaSpec *keda = reading->workload->keda;
    bool named = keda && keda->paused;
    for (size_t i = 0; keda && i < keda->trigger_count; i++) {
        if (g_strcmp0(keda->triggers[i].add_on, reading->manifest->name) == 0) {
            fill_trigger(reading->spec, reading->workload, i, measures, count);
            named = true;
        }
    }
    for (size_t i = 0; keda && i < keda->terms.count; i++) {
        KedaTrigger *term = &keda->terms.triggers[i];
        if (g_strcmp0(term->add_on, reading->manifest->name) == 0) {
            term->add_on = NULL;
            term->presumed = measures->source;
            term->meaning = measures->meaning;
            term->doubt = count > 1 ? "it has two metrics, and one name in the formula" : NULL;
            reading->workload->add_on.counts_arrivals |= measures->source.signal == SIGNAL_RPS;
            named = true;
        }
    }
    return named;
}

static void check_envelope(const Reading *reading, const Field *object)
{
    field_allow_keys(object, FIELD_WORDS("apiVersion", "kind", "metadata", "spec", "status"));
    const Field metadata = field_get(object, "metadata");
    schema_check(&metadata, SCHEMA_METADATA, reading->spec->kubernetes.minor);
}

static void limit_hold(HttpAddOn *add_on, TimeMs limit_ms, const char *path)
{
    if (limit_ms > 0 && (add_on->hold_ms == 0 || limit_ms < add_on->hold_ms)) {
        add_on->hold_ms = limit_ms;
        add_on->hold_path = path;
    }
}

/* Gives 0 for no limit. */
static TimeMs read_timeout(const Field *timeouts, const char *key, TimeMs fallback_ms)
{
    const Field field = field_get(timeouts, key);
    const TimeMs time_ms = field_duration(&field, 0, 0, LIMIT_DURATION_MS);
    return time_ms > 0 ? time_ms : fallback_ms;
}

static void assume_diverted(const Reading *reading)
{
    spec_assume(reading->spec, "%s: requests that get its fallback or placeholder count as failed.",
                reading->manifest->label);
}

static void generate_scaled_object(const Reading *reading, const Field *body)
{
    Spec *spec = reading->spec;
    const Field replicas = field_get(body, "replicas"), cooldown = field_get(body, "scaledownPeriod"),
                initial = field_get(body, "initialCooldownPeriod");
    field_allow_keys(&replicas, FIELD_WORDS("min", "max"));
    const Field least = field_get(&replicas, "min"), most = field_get(&replicas, "max");
    KedaRules rules = keda_default_rules();
    rules.polling_ms = POLLING_MS;
    rules.cooldown_ms = field_integer(&cooldown, rules.cooldown_ms / SECOND_MS, 0, INT32_MAX) * SECOND_MS;
    rules.initial_cooldown_ms = field_integer(&initial, 0, 0, INT32_MAX) * SECOND_MS;
    rules.max_replicas = (int32_t)field_integer(&most, rules.max_replicas, 1, INT32_MAX);
    rules.min_replicas = (int32_t)field_integer(&least, 0, 0, rules.max_replicas);

    KedaTrigger *trigger = spec_alloc(spec, KedaTrigger, 1);
    *trigger = (KedaTrigger){.kind = KEDA_TRIGGER_EXTERNAL, .add_on = reading->manifest->name};
    HpaMetric *metric = spec_alloc(spec, HpaMetric, 1);
    *metric = (HpaMetric){
        .source = HPA_SOURCE_EXTERNAL, .resource = RESOURCE_KINDS, .target_type = HPA_TARGET_AVERAGE_VALUE};
    KedaSpec *keda = spec_alloc(spec, KedaSpec, 1);
    *keda = (KedaSpec){.name = reading->manifest->name,
                       .origin = spec_own(spec, origin_text(field_origin(body->parent)), g_free),
                       .rules = rules,
                       .triggers = trigger,
                       .trigger_count = 1};
    keda_manifest_read_annotations(body->parent, keda); /* the add-on copies them */
    const HpaSpec hpa = {.name = spec_printf(spec, "keda-hpa-%s", keda->name),
                         .min_replicas = MAX(rules.min_replicas, 1),
                         .max_replicas = rules.max_replicas,
                         .metrics = metric,
                         .metric_count = 1};
    keda_manifest_attach(spec, reading->workload, keda, &hpa);
    reading->workload->add_on.generates |= reading->workload->keda == keda;
}

static void read_scaled_object_hold(Reading *reading, const Field *body)
{
    HttpAddOn *add_on = &reading->workload->add_on;
    const Field timeouts = field_get(body, "timeouts"),
                failover = field_get(body, "coldStartTimeoutFailoverRef");
    field_allow_keys(&timeouts, FIELD_WORDS("conditionWait", "responseHeader"));
    const Field seconds = field_get(&failover, "timeoutSeconds");
    add_on->header_timeout_ms = read_timeout(&timeouts, "responseHeader", 0);
    add_on->present = true;
    const TimeMs wait_ms = read_timeout(&timeouts, "conditionWait", 0);
    if (field_present(&failover)) {
        assume_diverted(reading);
        limit_hold(add_on, field_integer(&seconds, FALLBACK_AFTER_MS / SECOND_MS, 0, INT32_MAX) * SECOND_MS,
                   "coldStartTimeoutFailoverRef.timeoutSeconds");
    }
    if (add_on->hold_ms == 0) { /* the failover's timeout overrides it */
        limit_hold(add_on, wait_ms, "timeouts.conditionWait");
    }
}

void http_scaled_object_read(Reading *reading, const Field *object)
{
    check_envelope(reading, object);
    const Field body = field_require(object, "spec");
    field_allow_keys(&body, FIELD_WORDS("hosts", "pathPrefixes", "headers", "scaleTargetRef", "replicas",
                                        "targetPendingRequests", "scaledownPeriod", "initialCooldownPeriod",
                                        "scalingMetric", "timeouts", "coldStartTimeoutFailoverRef"));
    const Field metrics = field_get(&body, "scalingMetric"),
                pending = field_get(&body, "targetPendingRequests");
    field_allow_keys(&metrics, FIELD_WORDS("concurrency", "requestRate"));
    const Field concurrency = field_get(&metrics, "concurrency"), rate = field_get(&metrics, "requestRate");
    const int64_t usual = field_integer(&pending, DEFAULT_TARGET, 1, INT32_MAX);
    Measure measure = read_concurrency(&concurrency, field_present(&concurrency) ? DEFAULT_TARGET : usual);
    if (field_present(&rate)) {
        measure = read_rate(&rate, DEFAULT_TARGET);
        if (field_present(&concurrency)) {
            spec_assume(reading->spec, "%s has both metrics, so the add-on scales on requestRate alone.",
                        reading->manifest->label);
        }
    }
    const bool skips = g_strcmp0(manifest_annotation(object->value, SKIP_ANNOTATION), "true") == 0;
    const bool named = fill_triggers(reading, &measure, 1);
    if (!named && !skips) {
        generate_scaled_object(reading, &body);
        fill_triggers(reading, &measure, 1);
    } else {
        spec_assume(reading->spec,
                    "%s generates no ScaledObject here, so its replicas and periods do not count.",
                    reading->manifest->label);
    }
    read_scaled_object_hold(reading, &body);
}

static void read_route_hold(Reading *reading, const Field *body)
{
    HttpAddOn *add_on = &reading->workload->add_on;
    const Field timeouts = field_get(body, "timeouts"), cold = field_get(body, "coldStart");
    field_allow_keys(&timeouts, FIELD_WORDS("readiness", "responseHeader", "request"));
    field_allow_keys(&cold, FIELD_WORDS("fallback", "placeholder"));
    const Field fallback = field_get(&cold, "fallback"), placeholder = field_get(&cold, "placeholder");
    add_on->header_timeout_ms = read_timeout(&timeouts, "responseHeader", 0);
    add_on->present = true;
    add_on->answers_at_once = field_present(&placeholder);
    limit_hold(add_on, read_timeout(&timeouts, "readiness", field_present(&fallback) ? FALLBACK_AFTER_MS : 0),
               "timeouts.readiness");
    limit_hold(add_on, read_timeout(&timeouts, "request", 0), "timeouts.request");
    if (field_present(&fallback) || field_present(&placeholder)) {
        assume_diverted(reading);
    }
}

void interceptor_route_read(Reading *reading, const Field *object)
{
    check_envelope(reading, object);
    const Field body = field_require(object, "spec");
    field_allow_keys(&body, FIELD_WORDS("target", "rules", "scalingMetric", "timeouts", "coldStart"));
    const Field metrics = field_require(&body, "scalingMetric");
    field_allow_keys(&metrics, FIELD_WORDS("concurrency", "requestRate"));
    const Field concurrency = field_get(&metrics, "concurrency"), rate = field_get(&metrics, "requestRate");
    Measure measures[2];
    size_t count = 0;
    if (field_present(&concurrency)) {
        measures[count++] = read_concurrency(&concurrency, 0);
    }
    if (field_present(&rate)) {
        measures[count++] = read_rate(&rate, 0);
    }
    if (count == 0) {
        field_fail(&metrics, "is empty, expected concurrency, requestRate or both");
        return;
    }
    fill_triggers(reading, measures, count);
    read_route_hold(reading, &body);
}
