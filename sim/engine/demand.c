#include "sim/engine/demand.h"

#include "models/autoscalers/knative.h"
#include "sim/engine/metrics/signals.h"
#include "sim/spec/limits.h"

#define ROUNDING 1e-6

static int32_t whole_pods(double pods)
{
    return (int32_t)fmin(ceil(fmax(pods - ROUNDING, 0)), LIMIT_PODS);
}

/* The signals if the ready pods served all of the load. */
static Signals demanded_signals(const Workload *workload, const WorkloadView *before, TimeMs before_ms)
{
    const WorkloadView now = world_workload(workload->world, workload->index);
    const double span_s = time_to_s(workload_now_ms(workload) - before_ms);
    Signals signals = span_s > 0 ? signals_between(before, &now, span_s) : workload->before_run;
    signals.pods = MAX(now.ready, 1);
    const double offered_rps =
        traffic_offered_rps(&workload->spec->app.model, &workload->traffic_setup, workload_now_ms(workload));
    signals.offered_rps = signals.served_rps = signals_sent_rps(workload->spec, offered_rps, now.ready);
    signals.cores = signals.offered_rps * workload->spec->app.model.cpu_per_request.mean_s;
    return signals;
}

static void call_for(Demand *demand, double pods, double tolerance, bool from_load)
{
    const int32_t enough = whole_pods(pods / (1 + tolerance));
    demand->pods = fmax(demand->pods, pods);
    if (enough > demand->enough) {
        demand->enough = enough;
        demand->from_load = from_load;
    }
}

/* Returns whether every metric has a value. */
static bool ask_hpa(Demand *demand, const Workload *workload, const Signals *signals)
{
    const AttachedHpa *hpa = &workload->spec->hpas[0];
    const double tolerance = hpa_tolerance_up(&hpa->spec, &workload->world->spec->control.hpa);
    bool known = true;
    for (size_t i = 0; i < hpa->spec.metric_count; i++) {
        const HpaMetric *metric = &hpa->spec.metrics[i];
        const bool resource = hpa_metric_is_resource(metric);
        g_autofree double *memory_bytes =
            resource && metric->resource == RESOURCE_MEMORY ? workload_mean_memory_bytes(workload) : NULL;
        const double ratio =
            signals_hpa_value(signals, workload, hpa, i, memory_bytes) / signals_hpa_target(metric);
        if (isfinite(ratio)) {
            call_for(demand, ratio * signals->pods, tolerance,
                     resource ? !memory_bytes : hpa->sources[i].signal == SIGNAL_RPS);
        }
        known = known && isfinite(ratio);
    }
    return known;
}

/* Returns whether it has a target that says when there are too many pods. */
static bool ask_autoscaler(Demand *demand, const Workload *workload, const Signals *signals)
{
    const WorkloadSpec *spec = workload->spec;
    if (spec->hpa_count > 0) {
        return ask_hpa(demand, workload, signals);
    }
    if (spec->knative && spec->knative->autoscaler) {
        const KnativeSpec *knative = spec->knative->autoscaler;
        const bool by_rate = knative->metric == KNATIVE_RPS;
        const double total = by_rate ? signals->offered_rps : signals->inflight;
        call_for(demand, total / knative_target(knative), knative->capacity / knative_target(knative) - 1,
                 by_rate);
        return true;
    }
    if (spec->range.by == SCALER_WAKE) {
        call_for(demand, signals->inflight / spec->wake.target_concurrency, 0, false);
        return true;
    }
    return false;
}

Demand world_demand(const World *world, size_t workload, const WorkloadView *before, TimeMs before_ms)
{
    const Workload *state = &world->workloads[workload];
    const WorkloadSpec *spec = state->spec;
    const Signals signals = demanded_signals(state, before, before_ms);
    const TrafficPodState pod = workload_pod_state(&spec->app, &spec->pod);
    Demand demand = {.from_load = true};
    call_for(&demand, signals.offered_rps / capacity_rps(&spec->app.model, &pod), 0, true);
    const bool has_target = ask_autoscaler(&demand, state, &signals);

    const TrafficTotals totals = traffic_totals(state->traffic);
    const bool has_work = totals.inflight > 0 || totals.requests - before->traffic.requests > 0;
    const bool idle = !has_work && signals.offered_rps == 0;
    if (idle || (state->replicas == 0 && !has_work)) {
        demand.enough = state->stats.ready > 0 && demand.enough > 1 ? demand.enough : 0;
    } else {
        demand.enough = MAX(demand.enough, 1);
    }

    const double band =
        spec->hpa_count > 0 ? hpa_tolerance_down(&spec->hpas[0].spec, &world->spec->control.hpa) : 0;
    const bool due = has_target && demand.pods < (1 - band) * state->stats.ready;
    const int32_t fewest = idle && demand.enough == 0 ? 0 : MAX(whole_pods(demand.pods), 1);
    demand.fewest = due ? MAX(fewest, spec->range.min) : state->replicas;
    return demand;
}

static PodStep step_of(const Pod *pod)
{
    if (pod->ready) {
        return STEP_READY;
    }
    if (pod->times.scheduled_ms == TIME_NEVER) {
        return STEP_NODE;
    }
    if (pod->process == PROCESS_DEAD || pod->restarts > 0 || pod->times.ready_ms != TIME_NEVER) {
        return STEP_UNHEALTHY;
    }
    const TimeMs pulled_ms = pod->times.pulled_ms;
    if (pod->process == PROCESS_NOT_STARTED && pod->app->image_pull_ms > 0 &&
        (pulled_ms == TIME_NEVER || pulled_ms > workload_now_ms(pod->workload))) {
        return STEP_IMAGE;
    }
    return pod_is_listening(pod) ? STEP_PROBE : STEP_STARTUP;
}

PodStep world_pod_step(const World *world, size_t workload, int32_t nth)
{
    const Workload *state = &world->workloads[workload];
    int32_t counts[STEP_REFUSED + 1] = {[STEP_REFUSED] = state->refused};
    for (guint i = 0; i < state->pods->len; i++) {
        const Pod *pod = workload_pod(state, i);
        counts[step_of(pod)] += !pod->terminating;
    }
    PodStep last = STEP_STARTUP; /* a pod that is not made yet waits for those before it */
    for (PodStep step = STEP_READY; step <= STEP_REFUSED; step++) {
        nth -= counts[step];
        if (nth <= 0) {
            return step;
        }
        last = step != STEP_READY && counts[step] > 0 ? step : last;
    }
    return last;
}

TimeMs world_scraped_ms(const World *world, size_t workload)
{
    return world->workloads[workload].scraped_ms;
}
