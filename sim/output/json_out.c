#include "sim/output/json_out.h"

#include "sim/output/names.h"

/* Enough for any figure here, and few enough that 0.1 stays 0.1. */
#define PRECISION JSON_REAL_PRECISION(12)

static json_t *figure(double number)
{
    if (!isfinite(number)) {
        return json_null();
    }
    return number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

static json_t *text_or_null(const char *text)
{
    if (!text) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static void put(json_t *object, const char *key, json_t *value)
{
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    json_object_set_new(object, valid, value);
}

static json_t *sentences(const GPtrArray *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->len; i++) {
        json_array_append_new(array, text_or_null(list->pdata[i]));
    }
    return array;
}

static json_t *of_value(const Value *value)
{
    switch (value_kind(value)) {
    case VALUE_NULL:
        return json_null();
    case VALUE_BOOL:
        return json_boolean(value_bool(value));
    case VALUE_NUMBER:
        return figure(value_number(value));
    case VALUE_STRING:
        return text_or_null(value_string(value));
    case VALUE_LIST: {
        json_t *array = json_array();
        for (size_t i = 0; i < value_count(value); i++) {
            json_array_append_new(array, of_value(value_at(value, i)));
        }
        return array;
    }
    case VALUE_MAP: {
        json_t *object = json_object();
        for (size_t i = 0; i < value_count(value); i++) {
            put(object, value_key_at(value, i), of_value(value_at(value, i)));
        }
        return object;
    }
    case VALUE_OPAQUE:
        break;
    }
    g_autofree char *described = value_describe(value);
    return text_or_null(described);
}

static json_t *of_findings(const GPtrArray *findings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        json_t *object = json_object();
        put(object, "code", json_string(finding->code));
        put(object, "level", json_string(finding_level_name(finding->level)));
        put(object, "workload", text_or_null(finding->workload));
        put(object, "message", text_or_null(finding->message));
        put(object, "fix", text_or_null(finding->fix));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *of_latency(const Latency *latency)
{
    return json_pack("{so so so so}", "mean", figure(latency->mean_s), "p50", figure(latency->p50_s), "p95",
                     figure(latency->p95_s), "p99", figure(latency->p99_s));
}

static json_t *of_stretch(const Stretch *stretch)
{
    return json_pack("{so so so so so}", "start_s", figure(stretch->start_s), "end_s", figure(stretch->end_s),
                     "requests", figure(stretch->requests), "failed", figure(stretch->failed), "p95_s",
                     figure(stretch->p95_s));
}

static json_t *of_amounts(Resources amounts)
{
    const int64_t cpu = amounts.of[RESOURCE_CPU];
    const int64_t memory = amounts.of[RESOURCE_MEMORY];
    return json_pack("{so so}", "cpu_cores", figure(cpu == RESOURCE_UNSET ? NAN : (double)cpu / 1000),
                     "memory_bytes", memory == RESOURCE_UNSET ? json_null() : json_integer(memory));
}

static json_t *of_vpa(const WorkloadResult *workload)
{
    json_t *containers = json_object();
    for (guint i = 0; i < workload->recommendations->len; i++) {
        const VpaRecommendation *item = &g_array_index(workload->recommendations, VpaRecommendation, i);
        put(containers, item->container,
            json_pack("{so so so so}", "target", of_amounts(item->target), "lower_bound",
                      of_amounts(item->lower), "upper_bound", of_amounts(item->upper), "uncapped_target",
                      of_amounts(item->uncapped)));
    }
    return json_pack("{so so so}", "evictions", json_integer(workload->vpa_evictions), "resizes",
                     json_integer(workload->vpa_resizes), "recommendation", containers);
}

static json_t *of_wake(const WakeTimes *wake)
{
    static const char *const KEYS[WAKE_STAGES] = {"noticing_s", "node_s", "image_s", "startup_s", "probe_s"};
    json_t *object = json_pack("{so so}", "start_s", figure(wake->start_s), "total_s", figure(wake->total_s));
    for (size_t i = 0; i < WAKE_STAGES; i++) {
        put(object, KEYS[i], figure(wake->stage_s[i]));
    }
    return object;
}

static json_t *of_sleep(const Sleep *sleep)
{
    return json_pack("{so so so so}", "asleep_s", figure(sleep->asleep_s), "longest_s",
                     figure(sleep->longest_s), "slowest_wake",
                     sleep->has_slowest ? of_wake(&sleep->slowest) : json_null(), "unfinished_wake_s",
                     figure(sleep->unfinished_wake_s > 0 ? sleep->unfinished_wake_s : NAN));
}

static json_t *of_workload(const WorkloadResult *workload)
{
    json_t *failed_by = json_object();
    for (size_t i = 0; i < FAILURE_KINDS; i++) {
        put(failed_by, FAILURE_NAMES[i].key, figure(workload->failed_by[i]));
    }
    json_t *object = json_object();
    put(object, "requests", figure(workload->requests));
    put(object, "served", figure(workload->served));
    put(object, "failed", figure(workload->failed));
    put(object, "unfinished", figure(workload->unfinished));
    put(object, "interrupted", figure(workload->interrupted));
    put(object, "failed_by", failed_by);
    put(object, "latency_s", of_latency(&workload->latency));
    put(object, "backlog_max", figure(workload->backlog_max));
    put(object, "replicas",
        json_pack("{si si so si}", "min", workload->replicas_min, "max", workload->replicas_max, "mean",
                  figure(workload->replicas_mean), "final", workload->replicas_final));
    put(object, "pod_hours", figure(workload->pod_hours));
    put(object, "cost", figure(workload->cost));
    put(object, "scale_ups", json_integer(workload->scale_ups));
    put(object, "scale_downs", json_integer(workload->scale_downs));
    put(object, "restarts", json_integer(workload->restarts));
    put(object, "oom_kills", json_integer(workload->oom_kills));
    put(object, "evictions", json_integer(workload->evictions));
    put(object, "wakes", json_integer(workload->wakes));
    put(object, "vpa", workload->recommendations ? of_vpa(workload) : json_null());
    put(object, "sleep", workload->sleep.possible ? of_sleep(&workload->sleep) : json_null());
    put(object, "worst", workload->has_worst ? of_stretch(&workload->worst) : json_null());
    return object;
}

static json_t *of_nodes(const Result *result)
{
    const bool known = result->spec->cluster.present;
    json_t *object = json_object();
    put(object, "max", known ? json_integer(result->nodes_max) : json_null());
    put(object, "final", known ? json_integer(result->nodes_final) : json_null());
    put(object, "node_hours", known ? figure(result->node_hours) : json_null());
    return object;
}

static json_t *of_expectations(const GArray *expectations)
{
    json_t *array = json_array();
    for (size_t i = 0; i < expectations->len; i++) {
        const Expectation *expectation = &g_array_index(expectations, Expectation, i);
        json_t *object = json_object();
        put(object, "name", json_string(EXPECT_NAMES[expectation->kind]));
        put(object, "workload", text_or_null(expectation->workload));
        put(object, "limit", figure(expectation->limit));
        put(object, "value", figure(expectation->value));
        put(object, "met", json_boolean(expectation->met));
        put(object, "window_s", figure(expectation->window_s));
        put(object, "window_start_s", figure(expectation->window_start_s));
        json_array_append_new(array, object);
    }
    return array;
}

/* What it takes to make a run again, beside its inputs. */
static json_t *heading(const char *format, const Result *result)
{
    json_t *object = json_object();
    put(object, "format", json_string(format));
    put(object, "version", json_string(HPASIM_VERSION));
    put(object, "kubernetes", json_sprintf("1.%d", result->spec->kubernetes.minor));
    put(object, "engine", json_string(engine_name(result->engine)));
    put(object, "seed", json_integer((json_int_t)result->seed));
    put(object, "duration_s", figure(result->duration_s));
    return object;
}

json_t *json_of_result(const Result *result)
{
    json_t *workloads = json_object();
    for (size_t i = 0; i < result->workload_count; i++) {
        put(workloads, result->workloads[i].name, of_workload(&result->workloads[i]));
    }
    json_t *object = heading("hpasim-result/1", result);
    put(object, "cost", figure(result->cost));
    put(object, "workloads", workloads);
    put(object, "nodes", of_nodes(result));
    put(object, "expectations", of_expectations(result->expectations));
    put(object, "findings", of_findings(result->findings));
    put(object, "assumptions", sentences(result->assumptions));
    return object;
}

json_t *json_of_check(const Spec *spec, const GPtrArray *findings)
{
    return json_pack("{ss so so}", "format", "hpasim-check/1", "kubernetes",
                     json_sprintf("1.%d", spec->kubernetes.minor), "findings", of_findings(findings));
}

json_t *json_of_candidate(const Candidate *candidate)
{
    json_t *object = json_object();
    json_t *spreads = json_object();
    put(object, "name", text_or_null(candidate->name));
    put(object, "settings", candidate->settings ? of_value(candidate->settings) : json_object());
    put(object, "meets", json_boolean(candidate_seeds_met(candidate) == candidate->seeds));
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        const Spread spread = candidate_spread(candidate, kind);
        put(object, FIGURE_NAMES[kind], figure(spread.mean));
        put(spreads, FIGURE_NAMES[kind],
            json_pack("{so so so}", "sd", figure(spread.sd), "min", figure(spread.min), "max",
                      figure(spread.max)));
    }
    put(object, "spread", spreads);
    return object;
}

static json_t *of_differences(const Comparison *comparison, size_t index)
{
    json_t *object = json_object();
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        const Difference difference = comparison_difference(comparison, index, kind);
        put(object, FIGURE_NAMES[kind],
            json_pack("{ss so so}", "change", change_name(difference.change), "mean", figure(difference.mean),
                      "margin", figure(difference.margin)));
    }
    return object;
}

json_t *json_of_comparison(const Comparison *comparison)
{
    json_t *candidates = json_array();
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        json_t *entry = json_of_candidate(candidate);
        put(entry, "control", json_boolean(i > comparison->policy_count));
        put(entry, "difference", i == 0 ? json_null() : of_differences(comparison, i));
        put(entry, "findings", of_findings(candidate->example->findings));
        json_array_append_new(candidates, entry);
    }
    const Candidate *baseline = comparison_at(comparison, 0);
    g_autoptr(GPtrArray) assumptions = comparison_assumptions(comparison);
    json_t *object = heading("hpasim-compare/1", baseline->example);
    put(object, "seeds", json_integer((json_int_t)baseline->seeds));
    put(object, "candidates", candidates);
    put(object, "notes", sentences(comparison->notes));
    put(object, "assumptions", sentences(assumptions));
    return object;
}

static int append_bytes(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

static void append_with(GString *text, json_t *json, size_t flags)
{
    const int status = json_dump_callback(json, append_bytes, text, flags | PRECISION);
    g_assert(status == 0);
    g_string_append_c(text, '\n');
    json_decref(json);
}

void json_append(GString *text, json_t *json)
{
    append_with(text, json, JSON_INDENT(2));
}

void json_append_events(GString *text, const Result *result, const char *candidate)
{
    for (size_t i = 0; i < result->events->len; i++) {
        const LoggedEvent *event = &g_array_index(result->events, LoggedEvent, i);
        json_t *object = json_object();
        if (candidate) {
            put(object, "candidate", text_or_null(candidate));
        }
        put(object, "t", figure(event->t_s));
        put(object, "workload", text_or_null(event->workload));
        put(object, "type", json_string(event->warning ? "Warning" : "Normal"));
        put(object, "reason", text_or_null(event->reason));
        put(object, "message", text_or_null(event->message));
        append_with(text, object, 0);
    }
}
