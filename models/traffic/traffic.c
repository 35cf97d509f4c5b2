#include "models/traffic/traffic.h"

#include "models/traffic/engine.h"
#include "models/traffic/load_reader.h"

static const TrafficEngineType *const ENGINES[] = {
    [TRAFFIC_FLOW] = &FLOW_ENGINE,
    [TRAFFIC_REQUESTS] = &REQUESTS_ENGINE,
};

bool traffic_pod_states_equal(const TrafficPodState *one, const TrafficPodState *other)
{
    return one->routed == other->routed && one->listening == other->listening &&
           one->terminating == other->terminating && one->cores == other->cores &&
           one->cap_cores == other->cap_cores && one->slowdown == other->slowdown;
}

double traffic_offered_rps(const Service *service, const TrafficSetup *setup, TimeMs at_ms)
{
    double rps = 0;
    if (service->load) {
        const CurveContext context = load_context(setup);
        curve_rates(service->load, &context, time_floor(at_ms) / SECOND_MS, 1, &rps);
    }
    return rps * service->load_scale;
}

Traffic *traffic_new(TrafficEngine engine, const Service *service, const TrafficSetup *setup)
{
    g_assert((size_t)engine < G_N_ELEMENTS(ENGINES));
    Traffic *traffic = ENGINES[engine]->create(service, setup);
    traffic->type = ENGINES[engine];
    return traffic;
}

void traffic_free(Traffic *traffic)
{
    if (traffic) {
        traffic->type->destroy(traffic);
    }
}

void traffic_configure(Traffic *traffic, const Service *service)
{
    traffic->type->configure(traffic, service);
}

void traffic_advance(Traffic *traffic, TimeMs to_ms)
{
    traffic->type->advance(traffic, to_ms);
}

TrafficPod traffic_add_pod(Traffic *traffic, const TrafficPodState *state)
{
    return traffic->type->add_pod(traffic, state);
}

void traffic_change_pod(Traffic *traffic, TrafficPod pod, const TrafficPodState *state)
{
    traffic->type->change_pod(traffic, pod, state);
}

bool traffic_pod_is_drained(const Traffic *traffic, TrafficPod pod)
{
    return traffic->type->pod_is_drained(traffic, pod);
}

void traffic_remove_pod(Traffic *traffic, TrafficPod pod)
{
    traffic->type->remove_pod(traffic, pod);
}

TrafficTotals traffic_totals(const Traffic *traffic)
{
    return traffic->type->totals(traffic);
}

TrafficPodLoad traffic_pod_load(const Traffic *traffic, TrafficPod pod)
{
    return traffic->type->pod_load(traffic, pod);
}

double traffic_most_wanted_cores(const Traffic *traffic)
{
    return traffic->type->most_wanted_cores(traffic);
}

TrafficUsage traffic_pod_usage(const Traffic *traffic, TrafficPod pod, TimeMs at_ms)
{
    return traffic->type->pod_usage(traffic, pod, at_ms);
}

void traffic_prefetch(const Traffic *traffic)
{
    if (traffic->type->prefetch) {
        traffic->type->prefetch(traffic);
    }
}

void traffic_prefetch_pod(const Traffic *traffic, TrafficPod pod)
{
    if (traffic->type->prefetch_pod) {
        traffic->type->prefetch_pod(traffic, pod);
    }
}

void traffic_take_latencies(Traffic *traffic, Histogram *latencies)
{
    traffic->type->take_latencies(traffic, latencies);
}

TrafficUsage traffic_blur_usage(Traffic *traffic, TrafficPod pod, TrafficUsage used, double span_s)
{
    return traffic->type->blur_usage(traffic, pod, used, span_s);
}

double traffic_blur_count(Traffic *traffic, double count)
{
    return traffic->type->blur_count(traffic, count);
}

double traffic_blur_gauge(Traffic *traffic, double inflight)
{
    return traffic->type->blur_gauge(traffic, inflight);
}
