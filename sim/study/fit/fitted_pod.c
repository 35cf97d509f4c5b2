#include "sim/study/fit/fitted_pod.h"

#include "models/traffic/traffic.h"

/* Below this share of its capacity, requests next to never meet. */
#define LEAST_UTILIZATION 0.01

Dist fitted_cost(double mean_s, double cv)
{
    const DistKind varied = cv == 1 ? DIST_EXPONENTIAL : DIST_LOGNORMAL;
    return (Dist){cv == 0 ? DIST_FIXED : varied, mean_s, cv};
}

/* Paced arrivals stay paced at a pod only if it gets all of them, or gets them in turn. */
static Arrivals arrivals_at_pod(const Evidence *evidence)
{
    const ServerModel *model = &evidence->workload->app.model;
    for (size_t row = 0; model->balance != BALANCE_ROUND_ROBIN && row < evidence->observed->count; row++) {
        if (evidence_pods(evidence, row) > 1) {
            return ARRIVALS_POISSON;
        }
    }
    return model->arrivals;
}

FittedPod fitted_pod(const Evidence *evidence, const Fit *fit)
{
    const WorkloadSpec *workload = evidence->workload;
    g_autofree ContainerUse *uses =
        g_memdup2(workload->app.containers, workload->pod.container_count * sizeof(ContainerUse));
    uses[workload->pod.main].idle_cores = fit->app[FIT_IDLE_CPU].value;
    AppSpec app = workload->app;
    app.containers = uses;
    app.model = (ServerModel){.load_scale = 1,
                              .cpu_per_request =
                                  fitted_cost(fit->app[FIT_CPU_PER_REQUEST].value,
                                              isnan(fit->cpu_cv) ? evidence_cpu_cv(evidence) : fit->cpu_cv),
                              .arrivals = arrivals_at_pod(evidence),
                              .wait_per_request = {.kind = DIST_FIXED},
                              .workers = app.model.workers,
                              .max_waiting = SERVER_UNLIMITED,
                              .shares_cores = app.model.shares_cores,
                              .timeout_s = INFINITY};
    FittedPod pod = {.model = app.model, .state = workload_pod_state(&app, &workload->pod)};
    pod.capacity_rps = capacity_rps(&pod.model, &pod.state);
    return pod;
}

TrafficTotals fitted_pod_measure(const FittedPod *pod, double rps, double requests, Histogram *latencies)
{
    rps = fmax(rps, LEAST_UTILIZATION * pod->capacity_rps);
    g_autoptr(Curve) load = curve_constant(rps);
    ServerModel model = pod->model;
    model.load = load;
    const TrafficSetup setup = {.workload = "", .history_ms = SECOND_MS};
    g_autoptr(Traffic) traffic = traffic_new(TRAFFIC_REQUESTS, &model, &setup);
    traffic_add_pod(traffic, &pod->state);
    traffic_start(traffic);
    traffic_advance(traffic, time_from_s(ceil(fmin(requests / rps, time_to_s(7 * DAY_MS)))));
    traffic_take_latencies(traffic, latencies);
    return traffic_totals(traffic);
}

static double odds_at(int load)
{
    return (load + 1.0) / (FITTED_POD_LOADS - load);
}

static double mean_at_s(FittedPod *pod, int load)
{
    if (pod->mean_s[load] == 0) {
        g_autofree Histogram *latencies = g_new0(Histogram, 1);
        const double rps = pod->capacity_rps * (load + 1) / (FITTED_POD_LOADS + 1);
        const TrafficTotals totals = fitted_pod_measure(pod, rps, FITTED_POD_REQUESTS, latencies);
        pod->mean_s[load] = totals.latency_sum_s / totals.served;
    }
    return pod->mean_s[load];
}

/* The wait in a queue grows about linearly with the odds of the utilization. */
double fitted_pod_mean_s(FittedPod *pod, double rps)
{
    const double utilization = rps / pod->capacity_rps;
    const int below = CLAMP((int)(utilization * (FITTED_POD_LOADS + 1)) - 1, 0, FITTED_POD_LOADS - 2);
    const double past =
        (utilization / (1 - utilization) - odds_at(below)) / (odds_at(below + 1) - odds_at(below));
    return (1 - past) * mean_at_s(pod, below) + past * mean_at_s(pod, below + 1);
}
