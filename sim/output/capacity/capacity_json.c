#include "sim/output/capacity/capacity_output.h"
#include "sim/output/common/shared_json.h"
#include "sim/output/common/stat_text.h"

static const char *const END_NAMES[] = {
    [CAPACITY_REACHED] = "reached",         [CAPACITY_NO_FIX] = "no-fix",
    [CAPACITY_OVER_BUDGET] = "over-budget", [CAPACITY_TOO_MANY_LIFTS] = "too-many-lifts",
    [CAPACITY_INTERRUPTED] = "interrupted",
};

static json_t *of_settings(char *const *settings)
{
    json_t *array = json_array();
    for (; settings && *settings; settings++) {
        json_array_append_new(array, json_text(*settings));
    }
    return array;
}

static json_t *of_run(const LoadRun *run)
{
    if (!run) {
        return json_null();
    }
    const Result *result = run->result;
    json_t *object = json_object(), *replicas = json_object();
    json_put(object, "multiple", json_number_or_null(run->multiple));
    json_put(object, "seed", json_count(result->seed));
    json_put(object, "meets", json_boolean(result->meets));
    json_put(object, "requests", json_number_or_null(result->requests));
    json_put(object, "failed", json_number_or_null(result->failed_share));
    json_put(object, "p95_s", json_number_or_null(result->latency.p95_s));
    json_put(object, "nodes", run->spec->cluster.present ? json_integer(result->nodes_max) : json_null());
    json_put(object, "cost", json_number_or_null(result->cost));
    json_put(object, "cost_month", json_number_or_null(cost_per_month(result->cost, result->duration_s)));
    for (size_t i = 0; i < result->workload_count; i++) {
        json_put(replicas, result->workloads[i].name, json_integer(result->workloads[i].replicas_max));
    }
    json_put(object, "replicas", replicas);
    return object;
}

static json_t *of_break(const CapacityBreak *one)
{
    json_t *object = json_object();
    json_put(object, "order", json_count(one->order));
    json_put(object, "holds_at", json_number_or_null(one->holds_at));
    json_put(object, "fails_at", json_number_or_null(one->fails_at));
    json_put(object, "holds_again_at", json_number_or_null(one->holds_again_at));
    json_put(object, "seed", json_count(one->seed));
    json_put(object, "missed", json_of_bound(load_run_miss(one->failed)));
    json_put(object, "workload", json_text(one->finding ? one->finding->workload : NULL));
    json_put(object, "message", json_text(one->finding ? one->finding->message : NULL));
    json_put(object, "settings", of_settings(one->settings));
    json_put(object, "past", of_run(one->past));
    return object;
}

static json_t *of_limit(const CapacityLimit *limit)
{
    json_t *object = json_pack("{so so}", "code", json_text(limit->code), "where", json_text(limit->where));
    json_object_update_new(object, of_break(capacity_break(limit, 0)));
    json_t *again = json_array();
    for (guint i = 1; i < limit->breaks->len; i++) {
        json_array_append_new(again, of_break(capacity_break(limit, i)));
    }
    json_put(object, "again", again);
    return object;
}

static json_t *of_reached(const CapacityStudy *study)
{
    json_t *object = of_run(study->reached);
    if (study->reached) {
        g_autofree char *flags = capacity_flags(study, " ");
        json_put(object, "seeds_met", json_count(study->seeds_met));
        json_put(object, "settings", of_settings(study->reached->settings));
        json_put(object, "flags", json_text(flags));
    }
    return object;
}

json_t *json_of_capacity(const CapacityStudy *study)
{
    const Result *today = study->today->result;
    json_t *object = json_heading("hpasim-capacity/1", today->spec, today->engine, study->plan.seed);
    json_put(object, "seeds", json_count(study->plan.seeds));
    json_put(object, "runs", json_count(study->runs));
    json_put(object, "up_to", json_number_or_null(study->plan.up_to));
    json_put(object, "load_scale", json_number_or_null(study->load_scale));
    json_put(object, "meets", json_boolean(capacity_study_succeeded(study)));
    json_put(object, "end", json_string(END_NAMES[study->end]));
    json_put(object, "default_goal", of_settings(study->default_goal));
    json_put(object, "today", of_run(study->today));
    json_t *limits = json_array();
    for (guint i = 0; i < study->limits->len; i++) {
        json_array_append_new(limits, of_limit(study->limits->pdata[i]));
    }
    json_put(object, "limits", limits);
    json_put(object, "reached", of_reached(study));
    json_put(object, "assumptions", json_sentences(today->assumptions));
    return object;
}
