#include "sim/engine/metrics/signals.h"

#include "sim/engine/pods/usage.h"

/* The waiting formula is not trusted closer to saturation than this. */
#define BUSIEST 0.99
#define RATE_PRECISION 1e-3

static double pod_wait_s(const ServerModel *model, const TrafficPodState *pod, double busy)
{
    const double variability = capacity_variability(model, model->cpu_per_request.cv);
    const double servers = MIN(pod->cores, model->workers);
    return capacity_mean_wait_s(fmin(busy, BUSIEST), servers, servers / capacity_rps(model, pod),
                                variability);
}

/* Solves rate = users / (round + wait) by bisection. A user waits only for the others (Schweitzer). */
double signals_sent_rps(const WorkloadSpec *spec, double offered_rps, int32_t pods)
{
    const ServerModel *model = &spec->app.model;
    if (!model->has_users || offered_rps == 0) {
        return offered_rps;
    }
    const TrafficPodState pod = workload_pod_state(&spec->app, &spec->pod);
    const double most_rps = fmax(pods * capacity_rps(model, &pod), offered_rps);
    const double round_s = model->load_scale / server_model_rps_per_load(model);
    const double users = offered_rps * round_s, others = fmax(users - 1, 0) / users;
    double low_rps = 0, high_rps = offered_rps;
    while (high_rps - low_rps > RATE_PRECISION * high_rps) {
        const double rps = (low_rps + high_rps) / 2;
        const bool reached = rps * (round_s + others * pod_wait_s(model, &pod, rps / most_rps)) <= users;
        low_rps = reached ? rps : low_rps;
        high_rps = reached ? high_rps : rps;
    }
    return high_rps;
}

Signals signals_steady(const WorkloadSpec *spec, double offered_rps, int32_t pods)
{
    const ServerModel *model = &spec->app.model;
    const TrafficPodState state = workload_pod_state(&spec->app, &spec->pod);
    const double most_rps = pods > 0 ? pods * capacity_rps(model, &state) : 0;
    const double sent_rps = signals_sent_rps(spec, offered_rps, pods);
    const double served_rps = fmin(sent_rps, most_rps);
    const double service_s = capacity_service_s(model, &state);
    const double wait_s =
        served_rps > 0 && isfinite(most_rps) ? pod_wait_s(model, &state, served_rps / most_rps) : 0;
    const double inflight = served_rps * (service_s + wait_s);
    return (Signals){.pods = pods,
                     .offered_rps = sent_rps,
                     .served_rps = served_rps,
                     .cores = served_rps * model->cpu_per_request.mean_s,
                     .inflight = inflight,
                     .busy_workers = fmin(inflight, (double)pods * model->workers),
                     .backlog = model->kind == SERVER_QUEUE ? inflight : served_rps * wait_s,
                     .latency_s = served_rps > 0 ? service_s + wait_s : 0};
}

double signals_backlog(const ServerModel *model, const TrafficTotals *totals)
{
    return model->kind == SERVER_QUEUE ? totals->inflight : totals->waiting;
}

Signals signals_between(const WorkloadView *before, const WorkloadView *after, double span_s)
{
    const TrafficTotals *from = &before->traffic;
    const TrafficTotals *to = &after->traffic;
    const double served = to->served - from->served;
    return (Signals){.pods = (after->ready_s - before->ready_s) / span_s,
                     .offered_rps = (to->requests - from->requests) / span_s,
                     .served_rps = served / span_s,
                     .cores = (to->cpu_s - from->cpu_s) / span_s,
                     .inflight = (to->inflight_s - from->inflight_s) / span_s,
                     .busy_workers = (to->busy_worker_s - from->busy_worker_s) / span_s,
                     .backlog = signals_backlog(&after->spec->app.model, to),
                     .latency_s = served > 0 ? (to->latency_sum_s - from->latency_sum_s) / served : 0};
}

static double signal_value(const Signals *signals, const ServerModel *model, Signal signal, bool per_pod)
{
    const double sharers = per_pod ? signals->pods : 1;
    switch (signal) {
    case SIGNAL_RPS:
        return (per_pod ? signals->served_rps : signals->offered_rps) / sharers;
    case SIGNAL_INFLIGHT:
        return signals->inflight / sharers;
    case SIGNAL_BACKLOG:
        return signals->backlog / sharers;
    case SIGNAL_WORKER_UTILIZATION:
        return signals->pods > 0 ? signals->busy_workers / (signals->pods * model->workers) : 0;
    case SIGNAL_LATENCY:
        return signals->latency_s;
    case SIGNAL_SCRIPT:
    case SIGNAL_SCHEDULE:
    case SIGNAL_FORMULA:
        break;
    }
    return NAN;
}

double signals_source_value(const Signals *signals, const ServerModel *model, const MetricSource *source,
                            bool per_pod)
{
    if (signals->pods <= 0 && (per_pod || source->needs_pods)) {
        return NAN;
    }
    const bool summed =
        !per_pod && source->signal == SIGNAL_WORKER_UTILIZATION && source->over_pods == OVER_PODS_SUM;
    return signal_value(signals, model, source->signal, per_pod || source->over_pods == OVER_PODS_MEAN) *
           source->scale * (summed ? signals->pods : 1);
}

double signals_whole_value(const Signals *signals, const Workload *workload, const MetricSource *source)
{
    const ServerModel *model = &workload->spec->app.model;
    if (source->signal != SIGNAL_FORMULA) {
        return signals_source_value(signals, model, source, false);
    }
    const KedaTriggerList *terms = &workload->spec->keda->terms;
    const int64_t now_unix_s =
        workload->world->spec->starts_at_unix_s + workload_now_ms(workload) / SECOND_MS;
    g_autofree double *values = g_new(double, terms->count);
    for (size_t i = 0; i < terms->count; i++) {
        const KedaTrigger *term = &terms->triggers[i];
        if (terms->sources[i].signal == SIGNAL_SCRIPT) {
            return NAN;
        }
        values[i] = term->kind == KEDA_TRIGGER_CRON
                        ? keda_cron_value(term, now_unix_s)
                        : fmax(signals_source_value(signals, model, &terms->sources[i], false), 0);
        if (term->partitions > 0) {
            values[i] = keda_kafka_lag(values[i], signals_hpa_target(&terms->metrics[i]), term->partitions,
                                       term->even_partitions);
        }
    }
    bool is_nil;
    return keda_formula_evaluate(workload->spec->keda->formula, values, &is_nil);
}

/* A VPA gives each pod requests of its own. */
static double mean_request_milli(const Workload *workload, const HpaMetric *metric)
{
    const Kubernetes *kubernetes = &workload->world->spec->kubernetes;
    double sum_milli = 0, pods = 0;
    for (guint i = 0; workload->spec->vpa && i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        if (pod->ready && !pod->terminating) {
            sum_milli += (double)hpa_pod_request_milli(metric, pod->template, kubernetes);
            pods++;
        }
    }
    return pods > 0 ? sum_milli / pods
                    : (double)hpa_pod_request_milli(metric, &workload->spec->pod, kubernetes);
}

static double resource_value(const Signals *signals, const Workload *workload, const HpaMetric *metric,
                             const double *memory_bytes)
{
    const WorkloadSpec *spec = workload->spec;
    if (signals->pods <= 0 || metric->resource > RESOURCE_MEMORY) {
        return NAN;
    }
    const TrafficUsage per_second = {.cpu_s = signals->cores / signals->pods,
                                     .completed = signals->served_rps / signals->pods};
    double sum = NAN;
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        if (metric->source == HPA_SOURCE_RESOURCE ||
            g_str_equal(metric->container, spec->pod.containers[i].name)) {
            sum = isnan(sum) ? 0 : sum;
            sum += metric->resource == RESOURCE_CPU
                       ? usage_steady_cores(&spec->app, &spec->pod, i, per_second)
                       : memory_bytes[i];
        }
    }
    if (metric->target_type != HPA_TARGET_UTILIZATION) {
        return sum;
    }
    const double request_milli = mean_request_milli(workload, metric);
    return request_milli > 0 ? sum * 1000 / request_milli : NAN;
}

double signals_hpa_value(const Signals *signals, const Workload *workload, const AttachedHpa *hpa,
                         size_t metric, const double *memory_bytes)
{
    const HpaMetric *spec = &hpa->spec.metrics[metric];
    const ServerModel *model = &workload->spec->app.model;
    if (spec->target_type == HPA_TARGET_UNUSABLE) {
        return NAN;
    }
    if (hpa_metric_is_resource(spec)) {
        return resource_value(signals, workload, spec, memory_bytes);
    }
    const bool per_pod = spec->source == HPA_SOURCE_PODS;
    const double value = per_pod ? signals_source_value(signals, model, &hpa->sources[metric], true)
                                 : signals_whole_value(signals, workload, &hpa->sources[metric]);
    return !per_pod && spec->target_type == HPA_TARGET_AVERAGE_VALUE ? value / fmax(signals->pods, 1) : value;
}

double signals_hpa_target(const HpaMetric *metric)
{
    return (double)metric->target / (metric->target_type == HPA_TARGET_UTILIZATION ? 100 : 1000);
}
