#include "sim/record/flow_doubts.h"

enum {
    FEW_PLACES = 10
};

static bool may_collapse(const Service *service, const TrafficPodState *pod G_GNUC_UNUSED)
{
    return service->serves_abandoned && isfinite(service->timeout_s);
}

static bool has_few_places(const Service *service, const TrafficPodState *pod G_GNUC_UNUSED)
{
    return service->kind == SERVICE_HTTP && service->max_waiting < FEW_PLACES &&
           (service->retries > 0 || service->balance == BALANCE_LEAST_REQUEST);
}

static bool has_a_long_tail(const Service *service, const TrafficPodState *pod G_GNUC_UNUSED)
{
    const double cv = service->cpu_per_request.cv;
    return cv > 2 || (cv > 1 && service->balance == BALANCE_LEAST_REQUEST);
}

static bool shares_its_limit(const Service *service, const TrafficPodState *pod)
{
    return MIN(pod->cores, service->workers) > 2 * ceil(pod->cap_cores);
}

static const struct {
    bool (*applies)(const Service *service, const TrafficPodState *pod);
    const char *figures, *reason;
} DOUBTS[] = {
    {may_collapse, "failures and latency",
     "where abandoned requests are served, chance alone can start a collapse that it does not see, above all "
     "with retries"},
    {has_few_places, "failures",
     "it counts too few where max_waiting is small and there are retries or least_request"},
    {has_a_long_tail, "latency", "cpu_per_request varies too widely for it"},
    {shares_its_limit, "latency",
     "with cores far above the CPU limit, its median is too high and its tail too low"},
};

static bool applies_in(const Spec *version, size_t index, size_t doubt)
{
    const WorkloadSpec *workload = &version->workloads[index];
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    return workload->app.service.load && DOUBTS[doubt].applies(&workload->app.service, &pod);
}

static bool ever_applies(const Spec *spec, size_t index, size_t doubt)
{
    bool applies = applies_in(spec, index, doubt);
    for (size_t i = 0; i < spec->event_count && !applies; i++) {
        applies = spec->events[i].kind == TIMED_SET && applies_in(spec->events[i].version, index, doubt);
    }
    return applies;
}

void flow_doubts_list(const Spec *spec, GPtrArray *sentences)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        for (size_t doubt = 0; doubt < G_N_ELEMENTS(DOUBTS); doubt++) {
            if (ever_applies(spec, i, doubt)) {
                g_ptr_array_add(sentences,
                                g_strdup_printf("%s: the flow engine's %s cannot be trusted: %s. Check "
                                                "with --engine requests.",
                                                spec->workloads[i].name, DOUBTS[doubt].figures,
                                                DOUBTS[doubt].reason));
            }
        }
    }
}
