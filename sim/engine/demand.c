#include "sim/engine/demand.h"

#include "sim/engine/metrics/signals.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/spec/limits.h"
#include "sim/spec/services.h"

#define ROUNDING 1e-6

static int32_t whole_pods(double pods)
{
    return (int32_t)fmin(ceil(fmax(pods - ROUNDING, 0)), LIMIT_PODS);
}

/* The signals if the ready pods served all of the load. */
static Signals demanded_signals(const Workload *workload, double offered_rps, const WorkloadView *before,
                                TimeMs before_ms)
{
    const WorkloadView now = world_workload(workload->world, workload->index);
    const double span_s = time_to_s(workload_now_ms(workload) - before_ms);
    Signals signals = span_s > 0 ? signals_between(before, &now, span_s) : workload->before_run;
    signals.pods = MAX(now.ready, 1);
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
    const AttachedHpa *hpa = workload_hpa(workload->spec);
    const double tolerance = hpa_tolerance_up(&hpa->spec, &workload->world->spec->control.hpa);
    bool known = true;
    for (size_t i = 0; i < hpa->spec.metric_count; i++) {
        const HpaMetric *metric = &hpa->spec.metrics[i];
        const bool resource = hpa_metric_is_resource(metric);
        g_autofree double *memory_bytes =
            resource && metric->resource == RESOURCE_MEMORY ? pod_memory_mean_bytes(workload) : NULL;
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
    const LoadTarget target = autoscaler_load_target(spec);
    const bool by_rate = target.signal == SIGNAL_RPS;
    if (!isnan(target.per_pod)) {
        call_for(demand, (by_rate ? signals->offered_rps : signals->inflight) / target.per_pod,
                 target.tolerance, by_rate);
    }
    return !isnan(target.per_pod);
}

static Demand demand_of(const Workload *state, double offered_rps, const WorkloadView *before,
                        TimeMs before_ms)
{
    const World *world = state->world;
    const WorkloadSpec *spec = state->spec;
    const Signals signals = demanded_signals(state, offered_rps, before, before_ms);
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
        spec->hpa_count > 0 ? hpa_tolerance_down(&workload_hpa(spec)->spec, &world->spec->control.hpa) : 0;
    const bool due = has_target && demand.pods < (1 - band) * state->stats.ready;
    const int32_t fewest = idle && demand.enough == 0 ? 0 : MAX(whole_pods(demand.pods), 1);
    demand.fewest = due ? MAX(fewest, spec->range.min) : state->replicas;
    return demand;
}

/* Users who wait for an answer send nothing, so a slow system lowers its own load. */
static double demanded_rps(const Workload *workload)
{
    const AppSpec *app = &workload->spec->app;
    double rps = workload_offered_rps(workload);
    for (size_t i = 0; i < app->upstream_count; i++) {
        const Workload *door = &workload->world->workloads[app->upstream[i].workload];
        const ServerModel *model = &door->spec->app.model;
        if (model->has_users && model->think.mean_s > 0) {
            const double most_rps = traffic_offered_rps(model, &door->traffic_setup, workload_now_ms(door));
            const double users = most_rps * model->load_scale / server_model_rps_per_load(model);
            const double thinking = fmax(users - traffic_totals(door->traffic).unfinished, 0);
            rps -= app->upstream[i].visits * fmax(most_rps - thinking / model->think.mean_s, 0);
        }
    }
    return fmax(rps, 0);
}

Demand world_demand(const World *world, size_t workload, const WorkloadView *before, TimeMs before_ms)
{
    const Workload *state = &world->workloads[workload];
    return demand_of(state, demanded_rps(state), before, before_ms);
}

/* The part of its offered load that does not reach a workload, as each caller passes on no more than its
 * ready pods can serve. */
static double held_back_rps(const World *world, size_t workload)
{
    const Spec *spec = world->spec;
    g_autofree double *held_rps = g_new0(double, service_count(spec));
    for (const size_t *service = spec->call_order; *service != workload; service++) {
        if (service_model(spec, *service)->call_count == 0) {
            continue;
        }
        const Workload *caller = &world->workloads[*service];
        const ServerModel *model = &caller->spec->app.model;
        const TrafficPodState pod = workload_pod_state(&caller->spec->app, &caller->spec->pod);
        const double most_rps = caller->stats.ready > 0 ? caller->stats.ready * capacity_rps(model, &pod) : 0;
        const double lost_rps = fmax(held_rps[*service], demanded_rps(caller) - most_rps);
        for (size_t i = 0; i < model->call_count; i++) {
            held_rps[model->calls[i].callee] += lost_rps * model->calls[i].per_request;
        }
    }
    return held_rps[workload];
}

bool world_demand_is_hidden(const World *world, size_t workload, const WorkloadView *before, TimeMs before_ms)
{
    const Workload *state = &world->workloads[workload];
    const double held_rps = state->spec->app.is_called ? held_back_rps(world, workload) : 0;
    return held_rps > 0 &&
           demand_of(state, fmax(demanded_rps(state) - held_rps, 0), before, before_ms).enough <=
               state->stats.ready;
}

static Stage stage_of(const Pod *pod)
{
    if (pod->times.scheduled_ms == TIME_NEVER) {
        return STAGE_NODE;
    }
    if (pod->process == PROCESS_DEAD || pod->restarts > 0 || pod->times.ready_ms != TIME_NEVER) {
        return STAGE_UNHEALTHY;
    }
    const TimeMs pulled_ms = pod->times.pulled_ms;
    if (pod->process == PROCESS_NOT_STARTED && pod->app->image_pull_ms > 0 &&
        (pulled_ms == TIME_NEVER || pulled_ms > workload_now_ms(pod->workload))) {
        return STAGE_IMAGE_PULL;
    }
    return pod_is_listening(pod) ? STAGE_PROBE : STAGE_STARTUP;
}

Stage world_pod_stage(const World *world, size_t workload, int32_t nth)
{
    static const Stage FURTHEST_FIRST[] = {STAGE_PROBE,      STAGE_STARTUP, STAGE_UNHEALTHY,
                                           STAGE_IMAGE_PULL, STAGE_NODE,    STAGE_QUOTA};
    const Workload *state = &world->workloads[workload];
    int32_t counts[STAGE_KINDS] = {[STAGE_QUOTA] = state->refused};
    for (guint i = 0; i < state->pods->len; i++) {
        const Pod *pod = workload_pod(state, i);
        if (pod->ready) {
            nth -= !pod->terminating;
        } else {
            counts[stage_of(pod)] += !pod->terminating;
        }
    }
    Stage last = STAGE_STARTUP; /* a pod that is not made yet waits for those before it */
    for (size_t i = 0; i < G_N_ELEMENTS(FURTHEST_FIRST); i++) {
        const Stage stage = FURTHEST_FIRST[i];
        nth -= counts[stage];
        if (nth <= 0) {
            return stage;
        }
        last = counts[stage] > 0 ? stage : last;
    }
    return last;
}

TimeMs world_scraped_ms(const World *world, size_t workload)
{
    return world->workloads[workload].scraped_ms;
}
