#include "sim/record/flow_doubts.h"

enum {
    FEW_PLACES = 10,
    LONG_JOB_S = 60,
};

static bool may_collapse(const WorkloadSpec *workload)
{
    const Service *service = &workload->app.service;
    return service->serves_abandoned && isfinite(service->timeout_s);
}

static bool has_few_places(const WorkloadSpec *workload)
{
    const Service *service = &workload->app.service;
    return service->kind == SERVICE_HTTP && service->max_waiting < FEW_PLACES &&
           (service->retries > 0 || service->balance == BALANCE_LEAST_REQUEST);
}

static bool has_a_long_tail(const WorkloadSpec *workload)
{
    const Service *service = &workload->app.service;
    const double cv = service->cpu_per_request.cv;
    return cv > 2 || (cv > 1 && service->balance == BALANCE_LEAST_REQUEST);
}

static bool shares_its_limit(const WorkloadSpec *workload)
{
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    return MIN(pod.cores, workload->app.service.workers) > 2 * ceil(pod.cap_cores);
}

static bool a_line_takes_memory(const WorkloadSpec *workload)
{
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        if (workload->app.containers[i].memory.per_request_bytes > 0) {
            return true;
        }
    }
    return false;
}

static bool a_line_fails_probes(const WorkloadSpec *workload)
{
    const Container *main = &workload->pod.containers[workload->pod.main];
    return workload->app.shared_probes && (main->readiness.present || main->liveness.present);
}

static bool warms_up(const WorkloadSpec *workload)
{
    return workload->app.warmup_ms > 0 && workload->app.warmup_slowdown > 1;
}

static bool has_long_jobs(const WorkloadSpec *workload)
{
    const Service *service = &workload->app.service;
    return workload_is_queue(workload) &&
           service->cpu_per_request.mean_s + service->wait_per_request.mean_s >= LONG_JOB_S;
}

static const struct {
    bool (*applies)(const WorkloadSpec *workload);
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
    {a_line_takes_memory, "memory and OOM kills",
     "it misses the long lines that chance makes in one pod, and the memory that they take"},
    {a_line_fails_probes, "probe failures", "it misses those that a chance line causes, which can cascade"},
    {has_long_jobs, "latency and sleep", "it splits long jobs into fractions, which a real queue cannot"},
    {warms_up, "failures and tail latency",
     "in an overloaded pod it misses the relief that the end of warm-up brings"},
};

static bool applies_in(const Spec *version, size_t index, size_t doubt)
{
    const WorkloadSpec *workload = &version->workloads[index];
    return workload->app.service.load && DOUBTS[doubt].applies(workload);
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

bool flow_doubts_exist(const Spec *spec)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    flow_doubts_list(spec, sentences);
    return sentences->len > 0;
}
