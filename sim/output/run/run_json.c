#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"
#include "sim/output/common/shared_json.h"
#include "sim/output/common/stat_text.h"
#include "sim/output/common/verdict.h"
#include "sim/output/run/run_output.h"

static json_t *of_latency(const Latency *latency)
{
    return json_pack("{so so so so}", "mean", json_number_or_null(latency->mean_s), "p50",
                     json_number_or_null(latency->p50_s), "p95", json_number_or_null(latency->p95_s), "p99",
                     json_number_or_null(latency->p99_s));
}

static json_t *of_stretch(const Stretch *stretch)
{
    return json_pack("{so so so so so}", "start_s", json_number_or_null(stretch->start_s), "end_s",
                     json_number_or_null(stretch->end_s), "requests", json_number_or_null(stretch->requests),
                     "failed", json_number_or_null(stretch->failed), "p95_s",
                     json_number_or_null(stretch->p95_s));
}

static json_t *of_amounts(Resources amounts)
{
    const int64_t cpu = amounts.of[RESOURCE_CPU];
    const int64_t memory = amounts.of[RESOURCE_MEMORY];
    return json_pack("{so so}", "cpu_cores",
                     json_number_or_null(cpu == RESOURCE_UNSET ? NAN : (double)cpu / 1000), "memory_bytes",
                     memory == RESOURCE_UNSET ? json_null() : json_integer(memory));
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

static json_t *of_activation(const ActivationTimes *activation)
{
    static const char *const KEYS[ACTIVATION_STAGE_COUNT] = {"noticing_s", "node_s", "image_s", "startup_s",
                                                             "probe_s"};
    json_t *object = json_pack("{so so}", "start_s", json_number_or_null(activation->start_s), "total_s",
                               json_number_or_null(activation->total_s));
    for (size_t i = 0; i < ACTIVATION_STAGE_COUNT; i++) {
        json_put(object, KEYS[i], json_number_or_null(activation->stage_s[ACTIVATION_STAGES[i]]));
    }
    return object;
}

static json_t *of_zero(const ZeroStats *zero)
{
    return json_pack(
        "{so so so so}", "asleep_s", json_number_or_null(zero->at_zero_s), "longest_s",
        json_number_or_null(zero->longest_s), "slowest_wake",
        zero->has_slowest ? of_activation(&zero->slowest) : json_null(), "unfinished_wake_s",
        json_number_or_null(zero->unfinished_activation_s > 0 ? zero->unfinished_activation_s : NAN));
}

static json_t *of_calls(const WorkloadResult *workload)
{
    json_t *array = json_array();
    for (size_t i = 0; i < workload->call_count; i++) {
        const CallTotals *totals = &workload->calls[i].totals;
        json_t *object = json_object();
        json_put(object, "to", json_text(workload->calls[i].to));
        json_put(object, "calls", json_number_or_null(totals->calls));
        json_put(object, "tries", json_number_or_null(totals->tries));
        json_put(object, "failed", json_number_or_null(totals->failed));
        json_put(object, "timed_out", json_number_or_null(totals->timed_out));
        json_put(object, "refused", json_number_or_null(totals->refused));
        json_put(object, "latency_share", json_number_or_null(workload->calls[i].latency_share));
        json_put(object, "pool_wait_mean_s",
                 json_number_or_null(totals->tries > 0 ? totals->pool_wait_s / totals->tries : NAN));
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *of_dependency(const DependencyResult *dependency, const DependencySpec *spec)
{
    const ConnectionTotals *connections = &dependency->connections;
    const int32_t limit = spec->model.max_connections;
    json_t *object = json_object();
    json_put(object, "requests", json_number_or_null(dependency->requests));
    json_put(object, "served", json_number_or_null(dependency->served));
    json_put(object, "failed", json_number_or_null(dependency->failed));
    json_put(object, "latency_s", of_latency(&dependency->latency));
    json_put(object, "busy_mean", json_number_or_null(dependency->busy_mean));
    json_put(object, "utilization", json_number_or_null(dependency->utilization));
    json_put(object, "connections",
             json_pack("{so so so so}", "max", json_integer(connections->most_open), "max_wanted",
                       json_integer(connections->most_wanted), "final", json_integer(connections->open),
                       "limit", limit == SERVER_UNLIMITED ? json_null() : json_integer(limit)));
    return object;
}

static json_t *of_workload(const WorkloadResult *workload, const WorkloadSpec *spec)
{
    json_t *failed_by = json_object();
    for (size_t i = 0; i < FAILURE_KINDS; i++) {
        json_put(failed_by, FAILURE_NAMES[i].key, json_number_or_null(workload->failed_by[i]));
    }
    json_t *object = json_object();
    json_put(object, "front_door", json_boolean(verdict_is_front_door(spec)));
    json_put(object, "requests", json_number_or_null(workload->requests));
    json_put(object, "served", json_number_or_null(workload->served));
    json_put(object, "failed", json_number_or_null(workload->failed));
    json_put(object, "unfinished", json_number_or_null(workload->unfinished));
    json_put(object, "interrupted", json_number_or_null(workload->interrupted));
    json_put(object, "failed_by", failed_by);
    json_put(object, "latency_s", of_latency(&workload->latency));
    json_put(object, "calls", of_calls(workload));
    json_put(object, "throttled_share", json_number_or_null(workload->throttled_share));
    json_put(object, "backlog_max", json_number_or_null(workload->backlog_max));
    json_put(object, "replicas",
             json_pack("{si si so si}", "min", workload->replicas_min, "max", workload->replicas_max, "mean",
                       json_number_or_null(workload->replicas_mean), "final", workload->replicas_final));
    json_put(object, "pod_hours", json_number_or_null(workload->pod_hours));
    json_put(object, "cost", json_number_or_null(workload->cost));
    json_put(object, "scale_ups", json_integer(workload->scale_ups));
    json_put(object, "scale_downs", json_integer(workload->scale_downs));
    json_put(object, "restarts", json_integer(workload->restarts));
    json_put(object, "oom_kills", json_integer(workload->oom_kills));
    json_put(object, "evictions", json_integer(workload->evictions));
    json_put(object, "wakes", json_integer(workload->wakes));
    json_put(object, "vpa", workload->recommendations ? of_vpa(workload) : json_null());
    json_put(object, "sleep", workload->zero.possible ? of_zero(&workload->zero) : json_null());
    json_put(object, "worst", workload->has_worst ? of_stretch(&workload->worst) : json_null());
    return object;
}

static json_t *of_nodes(const Result *result)
{
    const bool known = result->spec->cluster.present;
    json_t *object = json_object();
    json_put(object, "max", known ? json_integer(result->nodes_max) : json_null());
    json_put(object, "final", known ? json_integer(result->nodes_final) : json_null());
    json_put(object, "node_hours", known ? json_number_or_null(result->node_hours) : json_null());
    return object;
}

static json_t *of_expectations(const GArray *expectations)
{
    json_t *array = json_array();
    for (size_t i = 0; i < expectations->len; i++) {
        const Expectation *expectation = &g_array_index(expectations, Expectation, i);
        json_t *object = json_of_bound(expectation);
        json_put(object, "met", json_boolean(expectation->met));
        json_put(object, "unknown", json_boolean(expectation->unknown));
        json_put(object, "within_noise", json_boolean(expectation->within_noise));
        json_put(object, "other_seeds", json_integer(expectation->other_seeds));
        json_put(object, "lowest",
                 json_number_or_null(expectation->other_seeds > 0 ? expectation->lowest : NAN));
        json_put(object, "highest",
                 json_number_or_null(expectation->other_seeds > 0 ? expectation->highest : NAN));
        json_put(object, "window_s", json_number_or_null(expectation->window_s));
        json_put(object, "window_start_s", json_number_or_null(expectation->window_start_s));
        json_array_append_new(array, object);
    }
    return array;
}

/* The checks are by workload, and `next` is the first that has not been looked at. */
static json_t *of_verdict(const Result *result, size_t workload, guint *next)
{
    const char *word = NULL;
    for (; *next < result->checks->len && g_array_index(result->checks, Check, *next).workload == workload;
         ++*next) {
        word = !g_array_index(result->checks, Check, *next).outcome.met ? "FAIL" : word ? word : "PASS";
    }
    return json_text(gaps_withhold(result->spec, &result->spec->workloads[workload]) ? VERDICT_UNKNOWN
                                                                                     : word);
}

json_t *json_of_result(const Result *result)
{
    json_t *workloads = json_object();
    guint next_check = 0;
    for (size_t i = 0; i < result->workload_count; i++) {
        json_t *workload = of_workload(&result->workloads[i], &result->spec->workloads[i]);
        json_put(workload, "verdict", of_verdict(result, i, &next_check));
        json_put(workloads, result->workloads[i].name, workload);
    }
    json_t *dependencies = json_object();
    for (size_t i = 0; i < result->dependency_count; i++) {
        json_put(dependencies, result->dependencies[i].name,
                 of_dependency(&result->dependencies[i], &result->spec->dependencies[i]));
    }
    json_t *object = json_heading("hpasim-result/1", result->spec, result->engine, result->seed);
    json_put(object, "cost", json_number_or_null(result->cost));
    json_put(object, "cost_month", json_number_or_null(cost_per_month(result->cost, result->duration_s)));
    json_put(object, "workloads", workloads);
    json_put(object, "dependencies", dependencies);
    json_put(object, "nodes", of_nodes(result));
    json_put(object, "expectations", of_expectations(result->expectations));
    json_put(object, "findings", json_of_findings(result->findings));
    json_put(object, "assumptions", json_sentences(result->assumptions));
    return object;
}

json_t *json_of_check(const Spec *spec, const GPtrArray *findings, const GArray *gaps)
{
    json_t *object = json_document("hpasim-check/1");
    json_put(object, "kubernetes", json_sprintf("1.%d", spec->kubernetes.minor));
    json_put(object, "findings", json_of_findings(findings));
    json_put(object, "not_modelled", json_of_gaps(gaps));
    return object;
}

void json_append_events(GString *text, const Result *result, const char *candidate)
{
    for (size_t i = 0; i < result->events->len; i++) {
        const LoggedEvent *event = &g_array_index(result->events, LoggedEvent, i);
        json_t *object = json_object();
        if (candidate) {
            json_put(object, "candidate", json_text(candidate));
        }
        json_put(object, "t", json_number_or_null(event->t_s));
        json_put(object, "workload", json_text(event->workload));
        json_put(object, "type", json_string(event->warning ? "Warning" : "Normal"));
        json_put(object, "reason", json_text(event->reason));
        json_put(object, "message", json_text(event->message));
        json_append_inline(text, object);
        g_string_append_c(text, '\n');
    }
}
