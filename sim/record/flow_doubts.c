#include "sim/record/flow_doubts.h"

#include "sim/record/recorders.h"

enum {
    FEW_PLACES = 10,
    LONG_JOB_S = 60,
    MINUTE_S = 60,
};

/* Above this, chance leaves no gap as long as an idle time. */
#define SPARSE_RPS 0.25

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
    const Container *main = pod_template_main(&workload->pod);
    return workload->app.shared_probes && (main->readiness.present || main->liveness.present);
}

static bool warms_up(const WorkloadSpec *workload)
{
    return app_warms_up(&workload->app);
}

static bool has_long_jobs(const WorkloadSpec *workload)
{
    const Service *service = &workload->app.service;
    return workload_is_queue(workload) &&
           service->cpu_per_request.mean_s + service->wait_per_request.mean_s >= LONG_JOB_S;
}

static bool sleeps_by_the_clock(const WorkloadSpec *workload)
{
    const KedaSpec *keda = workload->keda;
    for (size_t i = 0; keda && i < keda->trigger_count; i++) {
        if (keda->triggers[i].kind == KEDA_TRIGGER_EXTERNAL) {
            return false;
        }
    }
    return keda != NULL;
}

/* A queue that is kept up with is often empty at any rate. */
static bool misses_gaps(const Spec *version, const WorkloadSpec *workload)
{
    if (!workload_can_sleep(workload) || sleeps_by_the_clock(workload)) {
        return false;
    }
    const Service *service = &workload->app.service;
    const CurveContext context = {.starts_at_unix_s = version->starts_at_unix_s};
    const double most_rps = workload_is_queue(workload) ? (double)INFINITY : SPARSE_RPS;
    const int64_t end_s = version->duration_ms / SECOND_MS;
    for (int64_t at_s = 0; at_s + MINUTE_S <= end_s; at_s += MINUTE_S) {
        double rps[MINUTE_S];
        curve_rates(service->load, &context, at_s, MINUTE_S, rps);
        double mean_rps = 0;
        for (size_t i = 0; i < MINUTE_S; i++) {
            mean_rps += service->load_scale * rps[i] / MINUTE_S;
        }
        if (mean_rps > 0 && mean_rps <= most_rps) {
            return true;
        }
    }
    return false;
}

static const struct {
    bool (*applies)(const WorkloadSpec *workload);
    const char *figures, *reason;
    bool (*applies_over_time)(const Spec *version, const WorkloadSpec *workload); /* in place of `applies` */
} DOUBTS[] = {
    {may_collapse, "failures and latency",
     "where abandoned requests are served, chance alone can start a collapse that it does not see, above all "
     "with retries",
     NULL},
    {has_few_places, "failures",
     "it counts too few where max_waiting is small and there are retries or least_request", NULL},
    {has_a_long_tail, "latency", "cpu_per_request varies too widely for it", NULL},
    {shares_its_limit, "latency",
     "with cores far above the CPU limit, its median is too high and its tail too low", NULL},
    {a_line_takes_memory, "memory and OOM kills",
     "it misses the long lines that chance makes in one pod, and the memory that they take", NULL},
    {a_line_fails_probes, "probe failures", "it misses those that a chance line causes, which can cascade",
     NULL},
    {has_long_jobs, "latency and sleep", "it splits long jobs into fractions, which a real queue cannot",
     NULL},
    {warms_up, "failures and tail latency",
     "in an overloaded pod it misses the relief that the end of warm-up brings", NULL},
    {NULL, "sleep, wakes and cost",
     "it sees neither the gaps in a low rate nor the moments when a queue is empty, so it stays awake where "
     "real pods would go to zero",
     misses_gaps},
};

static bool applies_in(const Spec *version, size_t index, size_t doubt)
{
    const WorkloadSpec *workload = &version->workloads[index];
    return workload->app.service.load &&
           (DOUBTS[doubt].applies ? DOUBTS[doubt].applies(workload)
                                  : DOUBTS[doubt].applies_over_time(version, workload));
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
