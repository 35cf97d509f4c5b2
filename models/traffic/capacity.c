#include "models/traffic/capacity.h"

#define SILENT_CORES 1e-18

TrafficPodState capacity_unlimited_pod(int32_t cores)
{
    return (TrafficPodState){.routed = true,
                             .listening = true,
                             .cores = cores,
                             .quota_cores = INFINITY,
                             .tick_s = CPU_QUOTA_TICK_S,
                             .node_cores = INFINITY,
                             .slowdown = 1,
                             .probe_timeout_s = INFINITY,
                             .most_inflight = INFINITY,
                             .killed_in_s = INFINITY};
}

TrafficPodState capacity_silent_pod(void)
{
    TrafficPodState pod = capacity_unlimited_pod(1);
    pod.node_cores = SILENT_CORES;
    return pod;
}

bool capacity_answers(const TrafficPodState *pod)
{
    return pod->listening && pod->node_cores > SILENT_CORES;
}

bool capacity_same_pod(const TrafficPodState *one, const TrafficPodState *other)
{
    return one->routed == other->routed && one->listening == other->listening &&
           one->terminating == other->terminating && one->canary == other->canary &&
           one->takes_one == other->takes_one && one->cores == other->cores &&
           one->quota_cores == other->quota_cores && one->tick_s == other->tick_s &&
           one->node_cores == other->node_cores && one->slowdown == other->slowdown &&
           one->probe_timeout_s == other->probe_timeout_s && one->most_inflight == other->most_inflight;
}

double capacity_cores(const TrafficPodState *pod)
{
    const double granted = MIN(pod->quota_cores, pod->node_cores);
    return MIN(granted, pod->cores);
}

bool capacity_quota_binds(const ServerModel *model, const TrafficPodState *pod)
{
    return pod->quota_cores < pod->node_cores && pod->quota_cores < MIN(pod->cores, model->workers);
}

double capacity_rps(const ServerModel *model, const TrafficPodState *pod)
{
    const double cpu_s = model->cpu_per_request.mean_s * pod->slowdown;
    const double by_cpu = capacity_cores(pod) / cpu_s;
    if (model->workers == SERVER_UNLIMITED) {
        return by_cpu;
    }
    const double by_workers = model->workers / capacity_service_s(model, pod);
    return MIN(by_cpu, by_workers);
}

/* It runs at full speed for one period's quota, and from then on at the pace of the quota. */
double capacity_burn_s(const TrafficPodState *pod, double warm_cpu_s)
{
    const double cpu_s = warm_cpu_s * pod->slowdown;
    const double speed = MIN(pod->node_cores, 1);
    const double within_quota_s = MIN(cpu_s, pod->quota_cores * CPU_QUOTA_PERIOD_S);
    return within_quota_s / speed + (cpu_s - within_quota_s) / MIN(pod->quota_cores, speed);
}

double capacity_service_s(const ServerModel *model, const TrafficPodState *pod)
{
    return capacity_burn_s(pod, model->cpu_per_request.mean_s) + model->calls_s +
           model->wait_per_request.mean_s;
}

/* Random balancing makes even arrivals look like Poisson's to one pod. A queue has no balancer. */
double capacity_variability(const ServerModel *model, double service_cv)
{
    const bool paced =
        model->arrivals == ARRIVALS_EVEN && (model->kind == SERVER_QUEUE || model->balance != BALANCE_RANDOM);
    return ((paced ? 0 : 1) + service_cv * service_cv) / 2;
}

/* The relaxation time of M/M/1 is S / (1 - sqrt(rho))^2. As in heavy traffic, it grows with the variability,
 * and pods that share a backlog act as one faster server. */
double capacity_settling_s(const ServerModel *model, const TrafficPodState *pod, double pods,
                           double utilization)
{
    if (utilization >= 1) {
        return INFINITY;
    }
    const bool pooled = model->kind == SERVER_QUEUE;
    const bool holds_workers = model->workers != SERVER_UNLIMITED && model->wait_per_request.mean_s > 0;
    const double cv = MAX(model->cpu_per_request.cv, holds_workers ? model->wait_per_request.cv : 0);
    const double between_departures_s = 1 / capacity_rps(model, pod) / (pooled ? pods : 1);
    const double slack = 1 - sqrt(utilization);
    return capacity_service_s(model, pod) +
           capacity_variability(model, cv) * between_departures_s / (slack * slack);
}

/* Sakasegawa's approximation for G/G/c. */
double capacity_mean_wait_s(double utilization, double servers, double service_s, double variability)
{
    return variability * service_s * pow(utilization, sqrt(2 * (servers + 1)) - 1) /
           (servers * (1 - utilization));
}

/* The longest of n exponential times is the harmonic number H(n) times their mean, and that of fixed ones no
 * longer. */
double capacity_calls_in_turn(const CallModel *call)
{
    return call->parallel && call->per_request > 1 ? 1 + log(call->per_request) / 2 : call->per_request;
}
