#include "sim/output/run/json_out.h"

#include "sim/output/formats/json_parts.h"
#include "sim/output/run/names.h"
#include "sim/study/compare_workloads.h"

/* Enough for any figure here, and few enough that 0.1 stays 0.1. */
#define PRECISION JSON_REAL_PRECISION(12)

json_t *json_figure(double number)
{
    if (!isfinite(number)) {
        return json_null();
    }
    return number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

json_t *json_text(const char *text)
{
    if (!text) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void json_put(json_t *object, const char *key, json_t *value)
{
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    json_object_set_new(object, valid, value);
}

json_t *json_sentences(const GPtrArray *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->len; i++) {
        json_array_append_new(array, json_text(list->pdata[i]));
    }
    return array;
}

json_t *json_of_value(const Value *value)
{
    switch (value_kind(value)) {
    case VALUE_NULL:
        return json_null();
    case VALUE_BOOL:
        return json_boolean(value_bool(value));
    case VALUE_NUMBER:
        return json_figure(value_number(value));
    case VALUE_STRING:
        return json_text(value_string(value));
    case VALUE_LIST: {
        json_t *array = json_array();
        for (size_t i = 0; i < value_count(value); i++) {
            json_array_append_new(array, json_of_value(value_at(value, i)));
        }
        return array;
    }
    case VALUE_MAP: {
        json_t *object = json_object();
        for (size_t i = 0; i < value_count(value); i++) {
            json_put(object, value_key_at(value, i), json_of_value(value_at(value, i)));
        }
        return object;
    }
    case VALUE_OPAQUE:
        break;
    }
    g_autofree char *described = value_describe(value);
    return json_text(described);
}

json_t *json_of_findings(const GPtrArray *findings)
{
    json_t *array = json_array();
    for (size_t i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        json_t *object = json_object();
        json_put(object, "code", json_string(finding->code));
        json_put(object, "level", json_string(finding_level_name(finding->level)));
        json_put(object, "workload", json_text(finding->workload));
        json_put(object, "message", json_text(finding->message));
        json_put(object, "fix", json_text(finding->fix));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *of_latency(const Latency *latency)
{
    return json_pack("{so so so so}", "mean", json_figure(latency->mean_s), "p50",
                     json_figure(latency->p50_s), "p95", json_figure(latency->p95_s), "p99",
                     json_figure(latency->p99_s));
}

static json_t *of_stretch(const Stretch *stretch)
{
    return json_pack("{so so so so so}", "start_s", json_figure(stretch->start_s), "end_s",
                     json_figure(stretch->end_s), "requests", json_figure(stretch->requests), "failed",
                     json_figure(stretch->failed), "p95_s", json_figure(stretch->p95_s));
}

static json_t *of_amounts(Resources amounts)
{
    const int64_t cpu = amounts.of[RESOURCE_CPU];
    const int64_t memory = amounts.of[RESOURCE_MEMORY];
    return json_pack("{so so}", "cpu_cores", json_figure(cpu == RESOURCE_UNSET ? NAN : (double)cpu / 1000),
                     "memory_bytes", memory == RESOURCE_UNSET ? json_null() : json_integer(memory));
}

static json_t *of_vpa(const WorkloadResult *workload)
{
    json_t *containers = json_object();
    for (guint i = 0; i < workload->recommendations->len; i++) {
        const VpaRecommendation *item = &g_array_index(workload->recommendations, VpaRecommendation, i);
        json_put(containers, item->container,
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
    json_t *object =
        json_pack("{so so}", "start_s", json_figure(wake->start_s), "total_s", json_figure(wake->total_s));
    for (size_t i = 0; i < WAKE_STAGES; i++) {
        json_put(object, KEYS[i], json_figure(wake->stage_s[i]));
    }
    return object;
}

static json_t *of_sleep(const Sleep *sleep)
{
    return json_pack("{so so so so}", "asleep_s", json_figure(sleep->asleep_s), "longest_s",
                     json_figure(sleep->longest_s), "slowest_wake",
                     sleep->has_slowest ? of_wake(&sleep->slowest) : json_null(), "unfinished_wake_s",
                     json_figure(sleep->unfinished_wake_s > 0 ? sleep->unfinished_wake_s : NAN));
}

static json_t *of_workload(const WorkloadResult *workload)
{
    json_t *failed_by = json_object();
    for (size_t i = 0; i < FAILURE_KINDS; i++) {
        json_put(failed_by, FAILURE_NAMES[i].key, json_figure(workload->failed_by[i]));
    }
    json_t *object = json_object();
    json_put(object, "requests", json_figure(workload->requests));
    json_put(object, "served", json_figure(workload->served));
    json_put(object, "failed", json_figure(workload->failed));
    json_put(object, "unfinished", json_figure(workload->unfinished));
    json_put(object, "interrupted", json_figure(workload->interrupted));
    json_put(object, "failed_by", failed_by);
    json_put(object, "latency_s", of_latency(&workload->latency));
    json_put(object, "backlog_max", json_figure(workload->backlog_max));
    json_put(object, "replicas",
             json_pack("{si si so si}", "min", workload->replicas_min, "max", workload->replicas_max, "mean",
                       json_figure(workload->replicas_mean), "final", workload->replicas_final));
    json_put(object, "pod_hours", json_figure(workload->pod_hours));
    json_put(object, "cost", json_figure(workload->cost));
    json_put(object, "scale_ups", json_integer(workload->scale_ups));
    json_put(object, "scale_downs", json_integer(workload->scale_downs));
    json_put(object, "restarts", json_integer(workload->restarts));
    json_put(object, "oom_kills", json_integer(workload->oom_kills));
    json_put(object, "evictions", json_integer(workload->evictions));
    json_put(object, "wakes", json_integer(workload->wakes));
    json_put(object, "vpa", workload->recommendations ? of_vpa(workload) : json_null());
    json_put(object, "sleep", workload->sleep.possible ? of_sleep(&workload->sleep) : json_null());
    json_put(object, "worst", workload->has_worst ? of_stretch(&workload->worst) : json_null());
    return object;
}

static json_t *of_nodes(const Result *result)
{
    const bool known = result->spec->cluster.present;
    json_t *object = json_object();
    json_put(object, "max", known ? json_integer(result->nodes_max) : json_null());
    json_put(object, "final", known ? json_integer(result->nodes_final) : json_null());
    json_put(object, "node_hours", known ? json_figure(result->node_hours) : json_null());
    return object;
}

static json_t *of_expectations(const GArray *expectations)
{
    json_t *array = json_array();
    for (size_t i = 0; i < expectations->len; i++) {
        const Expectation *expectation = &g_array_index(expectations, Expectation, i);
        json_t *object = json_object();
        json_put(object, "name", json_string(EXPECT_NAMES[expectation->kind]));
        json_put(object, "workload", json_text(expectation->workload));
        json_put(object, "limit", json_figure(expectation->limit));
        json_put(object, "value", json_figure(expectation->value));
        json_put(object, "met", json_boolean(expectation->met));
        json_put(object, "window_s", json_figure(expectation->window_s));
        json_put(object, "window_start_s", json_figure(expectation->window_start_s));
        json_array_append_new(array, object);
    }
    return array;
}

/* What it takes to make a run again, beside its inputs. */
json_t *json_heading(const char *format, const Result *result)
{
    json_t *object = json_object();
    json_put(object, "format", json_string(format));
    json_put(object, "version", json_string(HPASIM_VERSION));
    json_put(object, "kubernetes", json_sprintf("1.%d", result->spec->kubernetes.minor));
    json_put(object, "engine", json_string(engine_name(result->engine)));
    json_put(object, "seed", json_integer((json_int_t)result->seed));
    json_put(object, "duration_s", json_figure(result->duration_s));
    return object;
}

json_t *json_of_result(const Result *result)
{
    json_t *workloads = json_object();
    for (size_t i = 0; i < result->workload_count; i++) {
        json_put(workloads, result->workloads[i].name, of_workload(&result->workloads[i]));
    }
    json_t *object = json_heading("hpasim-result/1", result);
    json_put(object, "cost", json_figure(result->cost));
    json_put(object, "workloads", workloads);
    json_put(object, "nodes", of_nodes(result));
    json_put(object, "expectations", of_expectations(result->expectations));
    json_put(object, "findings", json_of_findings(result->findings));
    json_put(object, "assumptions", json_sentences(result->assumptions));
    return object;
}

json_t *json_of_check(const Spec *spec, const GPtrArray *findings)
{
    return json_pack("{ss so so}", "format", "hpasim-check/1", "kubernetes",
                     json_sprintf("1.%d", spec->kubernetes.minor), "findings", json_of_findings(findings));
}

void json_put_spreads(json_t *object, const Spread of[FIGURE_KINDS])
{
    json_t *spreads = json_object();
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        json_put(object, FIGURE_NAMES[kind], json_figure(of[kind].mean));
        json_put(spreads, FIGURE_NAMES[kind],
                 json_pack("{so so so}", "sd", json_figure(of[kind].sd), "min", json_figure(of[kind].min),
                           "max", json_figure(of[kind].max)));
    }
    json_put(object, "spread", spreads);
}

json_t *json_of_candidate(const Candidate *candidate)
{
    json_t *object = json_object();
    json_put(object, "name", json_text(candidate->name));
    json_put(object, "settings", candidate->settings ? json_of_value(candidate->settings) : json_object());
    json_put(object, "meets", json_boolean(candidate_seeds_met(candidate) == candidate->seeds));
    Spread of[FIGURE_KINDS];
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        of[kind] = candidate_spread(candidate, kind);
    }
    json_put_spreads(object, of);
    return object;
}

json_t *json_of_difference(Difference difference)
{
    return json_pack("{ss so so}", "change", change_name(difference.change), "mean",
                     json_figure(difference.mean), "margin", json_figure(difference.margin));
}

static json_t *of_differences(const Comparison *comparison, size_t index)
{
    json_t *object = json_object();
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        const Difference difference = comparison_difference(comparison, index, kind);
        json_put(object, FIGURE_NAMES[kind], json_of_difference(difference));
    }
    return object;
}

static json_t *of_effects(const Comparison *comparison, size_t index)
{
    static const char *const NAMES[] = {
        [EFFECT_UNKNOWN] = "unknown", [EFFECT_NOISE] = "noise", [EFFECT_BETTER] = "better",
        [EFFECT_WORSE] = "worse",     [EFFECT_MIXED] = "mixed", [EFFECT_REMOVED] = "removed"};
    const Spec *spec = comparison_at(comparison, 0)->spec;
    json_t *object = json_object();
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadEffect effect = comparison_effect(comparison, index, i);
        json_t *differences = json_object();
        for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
            json_put(differences, FIGURE_NAMES[kind], json_of_difference(effect.of[kind]));
        }
        json_put(object, spec->workloads[i].name,
                 json_pack("{ss so}", "verdict", NAMES[effect.kind], "difference", differences));
    }
    return object;
}

json_t *json_of_comparison(const Comparison *comparison)
{
    json_t *candidates = json_array();
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        json_t *entry = json_of_candidate(candidate);
        json_put(entry, "control", json_boolean(i > comparison->policy_count));
        json_put(entry, "difference", i == 0 ? json_null() : of_differences(comparison, i));
        json_put(entry, "workloads", i == 0 ? json_null() : of_effects(comparison, i));
        json_put(entry, "findings", json_of_findings(candidate->example->findings));
        json_array_append_new(candidates, entry);
    }
    const Candidate *baseline = comparison_at(comparison, 0);
    g_autoptr(GPtrArray) assumptions = comparison_assumptions(comparison);
    json_t *object = json_heading("hpasim-compare/1", baseline->example);
    json_put(object, "seeds", json_integer((json_int_t)baseline->seeds));
    json_put(object, "candidates", candidates);
    json_put(object, "notes", json_sentences(comparison->notes));
    json_put(object, "assumptions", json_sentences(assumptions));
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

void json_append_inline(GString *text, json_t *json)
{
    append_with(text, json, 0);
    g_string_truncate(text, text->len - 1);
}

void json_append_events(GString *text, const Result *result, const char *candidate)
{
    for (size_t i = 0; i < result->events->len; i++) {
        const LoggedEvent *event = &g_array_index(result->events, LoggedEvent, i);
        json_t *object = json_object();
        if (candidate) {
            json_put(object, "candidate", json_text(candidate));
        }
        json_put(object, "t", json_figure(event->t_s));
        json_put(object, "workload", json_text(event->workload));
        json_put(object, "type", json_string(event->warning ? "Warning" : "Normal"));
        json_put(object, "reason", json_text(event->reason));
        json_put(object, "message", json_text(event->message));
        append_with(text, object, 0);
    }
}
