#include "sim/input/scenario/app_settings.h"

#include "sim/input/scenario/app_fields.h"
#include "sim/input/scenario/app_server.h"
#include "sim/input/scenario/expect.h"
#include "sim/input/scenario/metric_sources.h"
#include "sim/spec/limits.h"

#define MOST_SLOWDOWN 1000.0

static const char *const APP_KEYS[] = {"kind",
                                       "runtime",
                                       "load",
                                       "load_scale",
                                       "users",
                                       "think",
                                       "arrivals",
                                       "cpu_per_request",
                                       "wait_per_request",
                                       "workers",
                                       "cores",
                                       "max_waiting",
                                       "timeout",
                                       "abandoned",
                                       "retries",
                                       "retry_backoff",
                                       "balance",
                                       "connection_lifetime",
                                       "idle_cpu",
                                       "image_pull",
                                       "startup",
                                       "startup_cpu",
                                       "warmup",
                                       "probes",
                                       "on_sigterm",
                                       "memory",
                                       "containers",
                                       "metrics",
                                       "wake",
                                       "autoscaler",
                                       "start",
                                       "pod_age",
                                       "expect",
                                       NULL};

static const Value *merge(const Value *under, const Value *over)
{
    if (value_kind(over) == VALUE_NULL) {
        return value_ref(under);
    }
    if (value_kind(under) != VALUE_MAP || value_kind(over) != VALUE_MAP) {
        return value_ref(over);
    }
    Value *merged = value_copy(over);
    for (size_t i = 0; i < value_count(under); i++) {
        const char *key = value_key_at(under, i);
        value_put(merged, key, merge(value_at(under, i), value_get(over, key)));
    }
    return merged;
}

/* A workload that gives its load in one way does not inherit the keys of the other. */
static Value *inherited(const Field *all, const Field *own)
{
    const Field load = field_get(own, "load"), users = field_get(own, "users");
    Value *kept = value_new_map(value_origin(all->value));
    for (size_t i = 0; i < field_key_count(all); i++) {
        const char *key = value_key_at(all->value, i);
        const bool of_users = g_str_equal(key, "users") || g_str_equal(key, "think");
        if (!(of_users && field_present(&load)) && !(g_str_equal(key, "load") && field_present(&users))) {
            value_put(kept, key, value_ref(value_at(all->value, i)));
        }
    }
    return kept;
}

const Value *app_settings_merge(const Field *apps, const char *workload)
{
    const Field all = field_get(apps, "*"), own = field_get(apps, workload);
    field_allow_keys(&all, APP_KEYS);
    field_allow_keys(&own, APP_KEYS);
    g_autoptr(Value) defaults = field_present(&all) ? inherited(&all, &own) : NULL;
    return merge(defaults, own.value);
}

static void read_warmup(AppSpec *app, const Field *warmup)
{
    app->warmup_slowdown = 1;
    if (field_present(warmup)) {
        field_allow_keys(warmup, FIELD_WORDS("duration", "slowdown"));
        const Field duration = field_require(warmup, "duration"),
                    slowdown = field_require(warmup, "slowdown");
        app->warmup_ms = field_duration(&duration, 0, 0, LIMIT_DURATION_MS);
        app->warmup_slowdown = field_number(&slowdown, 1, 1, MOST_SLOWDOWN);
    }
}

static void read_start(AppSpec *app, const Field *start)
{
    const char *word = value_string(start->value);
    if (value_kind(start->value) == VALUE_NUMBER) {
        app->start = START_COUNT;
        app->start_replicas = (int32_t)field_integer(start, 0, 0, LIMIT_PODS);
    } else if (g_strcmp0(word, "fresh") == 0) {
        app->start = START_FRESH;
    } else if (field_present(start) && g_strcmp0(word, "settled") != 0) {
        field_expected(start, "\"settled\", \"fresh\" or a number of pods");
    }
}

static bool reads_a_queue(const WorkloadSpec *workload, const AttachedHpa *hpa, size_t index,
                          const Field *app)
{
    const HpaMetric *metric = &hpa->spec.metrics[index];
    const bool guessed = value_kind(value_get(value_get(app->value, "metrics"), metric->name)) == VALUE_NULL;
    if (hpa->owner == &KEDA_AUTOSCALER) {
        const KedaTrigger *trigger = &workload->keda->triggers[index];
        return trigger->from_queue || (guessed && trigger->suggests_queue);
    }
    return guessed && hpa->owner != &WAKE_AUTOSCALER && hpa->spec.min_replicas == 0 &&
           metric_sources_suggests_queue(metric);
}

static bool is_scaled_on_a_queue(const WorkloadSpec *workload, const Field *app)
{
    if (workload->wake.route) {
        return false; /* a route shows that it serves HTTP */
    }
    for (size_t i = 0; i < workload->hpa_count; i++) {
        for (size_t m = 0; m < workload->hpas[i].spec.metric_count; m++) {
            if (workload->hpas[i].spec.metrics[m].source == HPA_SOURCE_EXTERNAL &&
                reads_a_queue(workload, &workload->hpas[i], m, app)) {
                return true;
            }
        }
    }
    return false;
}

void app_settings_read(WorkloadSpec *workload, const Field *app)
{
    const Field startup_cpu = field_get(app, "startup_cpu"), warmup = field_get(app, "warmup"),
                start = field_get(app, "start"), expect = field_get(app, "expect");
    AppSpec *spec = &workload->app;
    *spec = (AppSpec){0};
    app_server_read(spec, app, is_scaled_on_a_queue(workload, app) ? SERVER_QUEUE : SERVER_HTTP);
    spec->image_pull_ms = app_field_duration(app, "image_pull", 0);
    spec->startup_ms = app_field_duration(app, "startup", 0);
    spec->startup_cores = app_field_amount(&startup_cpu, RESOURCE_CPU, 0);
    read_warmup(spec, &warmup);
    read_start(spec, &start);
    spec->pod_age_ms = app_field_duration(app, "pod_age", HOUR_MS);
    workload->expect = expect_read(&expect);
    expect_check_window(&expect, expect_takes_window(&workload->expect));
}
