#include "sim/engine/pods/pod_memory.h"

#include "sim/engine/workload.h"

MemoryUse pod_memory_use(const Pod *pod, size_t container)
{
    const bool has_exited = pod->template->containers[container].role == CONTAINER_INIT;
    return has_exited ? (MemoryUse){0} : pod->app->containers[container].memory;
}

double pod_memory_container_bytes(const Pod *pod, size_t container, double held_requests, TimeMs at_ms)
{
    const MemoryUse use = pod_memory_use(pod, container);
    return memory_working_set_bytes(&use, held_requests, MAX(at_ms - pod->leaks_since_ms, 0));
}

double pod_memory_container_now_bytes(const Pod *pod, size_t container)
{
    if (!pod_is_running(pod)) {
        return 0;
    }
    const double held = pod->held ? pod->held[container].now : 0;
    return pod_memory_container_bytes(pod, container, held, workload_now_ms(pod->workload));
}

double pod_memory_bytes(const Pod *pod)
{
    double bytes = 0;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        bytes += pod_memory_container_now_bytes(pod, i);
    }
    return bytes;
}

MemoryParts pod_memory_parts(const Pod *pod, size_t container)
{
    MemoryParts parts = {.container = container};
    const TimeMs now_ms = workload_now_ms(pod->workload);
    for (size_t i = 0; i < pod->template->container_count; i++) {
        if (container == WHOLE_POD || container == i) {
            const MemoryUse use = pod_memory_use(pod, i);
            parts.base_bytes += use.base_bytes;
            parts.for_requests_bytes += pod->held ? use.per_request_bytes * pod->held[i].now : 0;
            parts.leaked_bytes += pod_memory_container_bytes(pod, i, 0, now_ms) - use.base_bytes;
        }
    }
    return parts;
}

static double hours_until_over(const MemoryUse *use, double limit)
{
    if (use->base_bytes > limit) {
        return 0;
    }
    return use->leak_bytes_per_hour > 0 ? (limit - use->base_bytes) / use->leak_bytes_per_hour : INFINITY;
}

/* Over the limits of its containers and its own. */
static double least_until_over(const Pod *pod, double (*until_over)(const MemoryUse *use, double limit))
{
    MemoryUse total = {0};
    double least = INFINITY;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        const MemoryUse use = pod_memory_use(pod, i);
        least = fmin(least, until_over(&use, memory_limit_bytes(&pod->template->containers[i].limits)));
        total.base_bytes += use.base_bytes;
        total.per_request_bytes += use.per_request_bytes;
        total.leak_bytes_per_hour += use.leak_bytes_per_hour;
    }
    return fmin(least, until_over(&total, memory_limit_bytes(&pod->template->limits)));
}

TimeMs pod_memory_lifetime_ms(const Pod *pod)
{
    return time_from_s(least_until_over(pod, hours_until_over) * time_to_s(HOUR_MS)) + 1;
}

static double requests_until_over(const MemoryUse *use, double limit)
{
    return use->per_request_bytes > 0 ? (limit - use->base_bytes) / use->per_request_bytes : INFINITY;
}

double pod_memory_most_requests(const Pod *pod)
{
    return least_until_over(pod, requests_until_over);
}

double *pod_memory_mean_bytes(const Workload *workload)
{
    const size_t count = workload->spec->pod.container_count;
    double *bytes = g_new0(double, count);
    int32_t pods = 0;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        if (pod->ready && !pod->terminating && pod->template->container_count == count) {
            pods++;
            for (size_t container = 0; container < count; container++) {
                bytes[container] += pod_memory_container_now_bytes(pod, container);
            }
        }
    }
    for (size_t container = 0; container < count; container++) {
        bytes[container] = pods > 0 ? bytes[container] / pods : NAN;
    }
    return bytes;
}
