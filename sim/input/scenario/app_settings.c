#include "sim/input/scenario/app_settings.h"

#include "sim/input/scenario/app_server.h"
#include "sim/input/scenario/expect.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/input/scenario/metric_sources.h"
#include "sim/spec/limits.h"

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
    keys_allow(&APP_KEYS, &all);
    keys_allow(&APP_KEYS, &own);
    g_autoptr(Value) defaults = field_present(&all) ? inherited(&all, &own) : NULL;
    return merge(defaults, own.value);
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
    return guessed && hpa->spec.min_replicas == 0 && metric_sources_suggests_queue(metric);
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
    const Field warmup = field_get(app, "warmup"), start = field_get(app, "start"),
                expect = field_get(app, "expect");
    AppSpec *spec = &workload->app;
    *spec = (AppSpec){.model.kind = is_scaled_on_a_queue(workload, app) ? SERVER_QUEUE : SERVER_HTTP,
                      .model.max_connections = SERVER_UNLIMITED,
                      .warmup_slowdown = 1};
    app_server_take_runtime(spec, app);
    keys_store(&APP_KEYS, app, spec);
    app_server_complete(spec, app);
    if (field_present(&warmup)) {
        keys_read(&WARMUP_KEYS, &warmup, spec);
    }
    read_start(spec, &start);
    workload->expect = expect_read(&expect);
    expect_check_window(&expect, expect_takes_window(&workload->expect));
}
