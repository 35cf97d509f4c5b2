#include "sim/input/scenario/surge.h"

#include <string.h>

#include "models/base/round.h"
#include "sim/spec/limits.h"

/* Of what the fewest and the most pods carry at their target: clear of the tolerance, and of noise. */
#define BASE_SHARE 0.6
#define PEAK_SHARE 0.9
/* Of a pod's capacity, where no metric tells at what load it is on target. */
#define USUAL_SHARE 0.7

#define LONGEST_WAIT_MS (6 * HOUR_MS)

static double cpu_target_rps(const Spec *spec, const WorkloadSpec *workload, const HpaMetric *metric)
{
    const PodTemplate *pod = &workload->pod;
    double spare_cores = (double)metric->target / 1000;
    if (metric->target_type == HPA_TARGET_UTILIZATION) {
        spare_cores *= (double)hpa_pod_request_milli(metric, pod, &spec->kubernetes) / 100;
    }
    double cpu_s = 0;
    for (size_t i = 0; i < pod->container_count; i++) {
        if (metric->source == HPA_SOURCE_RESOURCE ||
            strcmp(metric->container, pod->containers[i].name) == 0) {
            const ContainerUse *use = &workload->app.containers[i];
            spare_cores -= use->idle_cores;
            cpu_s += i == pod->main ? workload->app.model.cpu_per_request.mean_s : use->cpu_per_request_s;
        }
    }
    return spare_cores / cpu_s;
}

/* The load on one pod that puts the metric on its target; not positive or not finite if there is none. */
static double target_rps(const Spec *spec, const WorkloadSpec *workload, const AttachedHpa *hpa, size_t index,
                         double most_rps)
{
    const HpaMetric *metric = &hpa->spec.metrics[index];
    if (hpa_metric_is_resource(metric)) {
        return metric->resource == RESOURCE_CPU ? cpu_target_rps(spec, workload, metric) : NAN;
    }
    const ServerModel *model = &workload->app.model;
    const MetricSource *source = &hpa->sources[index];
    const double signal = (double)metric->target / 1000 / source->scale;
    const double pods = metric->target_type == HPA_TARGET_VALUE ? MAX(hpa->spec.min_replicas, 1) : 1;
    const double in_pod_s = model->cpu_per_request.mean_s + model->calls_s + model->wait_per_request.mean_s;
    switch (source->signal) {
    case SIGNAL_RPS:
        return signal / pods;
    case SIGNAL_INFLIGHT:
        return signal / pods / in_pod_s; /* Little's law */
    case SIGNAL_WORKER_UTILIZATION:
        return signal * model->workers / in_pod_s;
    case SIGNAL_BACKLOG:
    case SIGNAL_LATENCY:
        return most_rps; /* these move only when pods are full */
    default:
        return NAN;
    }
}

/* The same for an autoscaler without an HPA; NAN if it has no target. */
static double load_target_rps(const WorkloadSpec *workload, const TrafficPodState *state)
{
    const LoadTarget target = autoscaler_load_target(workload);
    return target.per_pod /
           (target.signal == SIGNAL_RPS ? 1 : capacity_service_s(&workload->app.model, state));
}

static double pod_rps(const Spec *spec, const WorkloadSpec *workload)
{
    const TrafficPodState state = workload_pod_state(&workload->app, &workload->pod);
    const double most_rps = capacity_rps(&workload->app.model, &state);
    double least_rps = load_target_rps(workload, &state);
    for (size_t i = 0; i < workload->hpa_count; i++) {
        for (size_t m = 0; m < workload->hpas[i].spec.metric_count; m++) {
            const double rps = target_rps(spec, workload, &workload->hpas[i], m, most_rps);
            least_rps = rps > 0 ? fmin(least_rps, rps) : least_rps;
        }
    }
    return isfinite(least_rps) ? fmin(least_rps, most_rps) : USUAL_SHARE * most_rps;
}

/* About how long the slowest policy takes to move the replicas by `pods`, starting from `from`. */
static TimeMs policy_delay_ms(const HpaRules *rules, double from, double pods)
{
    double longest_ms = 0;
    for (size_t i = 0; rules->select != HPA_SELECT_DISABLED && i < rules->policy_count; i++) {
        const HpaPolicy *policy = &rules->policies[i];
        const double each = policy->type == HPA_POLICY_PODS ? policy->value : from * policy->value / 100;
        longest_ms = fmax(longest_ms, (ceil(pods / fmax(each, 1)) - 1) * (double)policy->period_ms);
    }
    return (TimeMs)fmin(longest_ms, (double)LONGEST_WAIT_MS);
}

static double round_rps(double rps)
{
    return fmin(round_two_digits(rps), LIMIT_RPS);
}

static TimeMs whole_minutes(TimeMs time_ms)
{
    return (time_ms + MINUTE_MS - 1) / MINUTE_MS * MINUTE_MS;
}

Surge surge_for(const Spec *spec, const WorkloadSpec *workload)
{
    g_assert(workload_is_autoscaled(workload));
    /* Other autoscalers are given as long as an HPA with its defaults. */
    const HpaSpec *hpa = workload_has_hpa(workload) ? &workload_hpa(workload)->spec : &(HpaSpec){0};
    const double fewest = MAX(workload->range.min, 1);
    const double most = fmin(workload->range.max, fmax(3 * fewest, fewest + 3));
    const double rps = pod_rps(spec, workload);
    const AppSpec *app = &workload->app;
    const TimeMs up_ms = hpa_window_up_ms(hpa) + MIN(app->image_pull_ms + app->startup_ms, LONGEST_WAIT_MS) +
                         (hpa->has_behavior ? policy_delay_ms(&hpa->up, fewest, most - fewest) : 0);
    const TimeMs down_ms = hpa_window_down_ms(hpa, &spec->control.hpa) +
                           (hpa->has_behavior ? policy_delay_ms(&hpa->down, fewest, most - fewest) : 0);
    Surge surge = {.base_rps = round_rps(BASE_SHARE * fewest * rps),
                   .peak_rps = round_rps(PEAK_SHARE * most * rps),
                   .at_ms = 5 * MINUTE_MS,
                   .edge_ms = MINUTE_MS,
                   .hold_ms = 10 * MINUTE_MS + whole_minutes(up_ms)};
    if (workload_is_queue(workload) && workload_scales_to_zero(workload)) { /* to show an activation */
        surge.base_rps = 0;
        surge.at_ms += whole_minutes(down_ms);
    }
    surge.settled_ms =
        surge.at_ms + 2 * surge.edge_ms + surge.hold_ms + whole_minutes(down_ms) + 8 * MINUTE_MS;
    return surge;
}

Curve *surge_curve(const Surge *surge)
{
    const double at_s = time_to_s(surge->at_ms), edge_s = time_to_s(surge->edge_ms);
    const double falls_s = at_s + edge_s + time_to_s(surge->hold_ms);
    const double slope = (surge->peak_rps - surge->base_rps) / edge_s;
    const CurvePiece pieces[] = {{at_s, surge->base_rps, slope},
                                 {at_s + edge_s, surge->peak_rps, 0},
                                 {falls_s, surge->peak_rps, -slope},
                                 {falls_s + edge_s, surge->base_rps, 0}};
    return curve_pieces(pieces, G_N_ELEMENTS(pieces));
}
