#include "sim/engine/pods/pod_memory.h"

#include "sim/engine/autoscalers/vpa_adapter.h"
#include "sim/engine/pods/process.h"
#include "sim/engine/workload.h"
#include "sim/spec/format.h"

static double limit_bytes(const Resources *limits)
{
    return limits->of[RESOURCE_MEMORY] > 0 ? (double)limits->of[RESOURCE_MEMORY] : INFINITY;
}

static MemoryUse use_of(const Pod *pod, size_t container)
{
    const bool has_exited = pod->template->containers[container].role == CONTAINER_INIT;
    return has_exited ? (MemoryUse){0} : pod->app->containers[container].memory;
}

double pod_memory_container_bytes(const Pod *pod, size_t container, double held_requests, TimeMs at_ms)
{
    const MemoryUse use = use_of(pod, container);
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
            const MemoryUse use = use_of(pod, i);
            parts.base_bytes += use.base_bytes;
            parts.for_requests_bytes += pod->held ? use.per_request_bytes * pod->held[i].now : 0;
            parts.leaked_bytes += pod_memory_container_bytes(pod, i, 0, now_ms) - use.base_bytes;
        }
    }
    return parts;
}

static bool kill_if_over(Pod *pod, size_t container, double bytes, double limit)
{
    if (bytes <= limit) {
        return false;
    }
    const char *what = container == WHOLE_POD ? "the pod" : pod->template->containers[container].name;
    g_autofree char *text =
        g_strdup_printf("%s passed its memory limit of %s", what, format_bytes(limit).text);
    vpa_adapter_note_oom(pod, container == WHOLE_POD ? pod->template->main : container);
    process_crash(
        pod, (Event){.kind = EVENT_POD_OOM_KILLED, .text = text, .memory = pod_memory_parts(pod, container)});
    return true;
}

bool pod_memory_enforce_limits(Pod *pod)
{
    double total_bytes = 0;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        const Container *container = &pod->template->containers[i];
        const double bytes = pod_memory_container_now_bytes(pod, i);
        if (kill_if_over(pod, i, bytes, limit_bytes(&container->limits))) {
            return true;
        }
        total_bytes += bytes;
    }
    return kill_if_over(pod, WHOLE_POD, total_bytes, limit_bytes(&pod->template->limits));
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
        const MemoryUse use = use_of(pod, i);
        least = fmin(least, until_over(&use, limit_bytes(&pod->template->containers[i].limits)));
        total.base_bytes += use.base_bytes;
        total.per_request_bytes += use.per_request_bytes;
        total.leak_bytes_per_hour += use.leak_bytes_per_hour;
    }
    return fmin(least, until_over(&total, limit_bytes(&pod->template->limits)));
}

/* The age at which its leaks alone take it past a limit. */
static TimeMs lifetime_ms(const Pod *pod)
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

TimeMs pod_memory_settled_age_ms(const Pod *pod)
{
    return pod->app->pod_age_ms % lifetime_ms(pod);
}

static void run_out(void *owner)
{
    pod_memory_enforce_limits(owner);
}

static void follow_requests(Pod *pod)
{
    Workload *workload = pod->workload;
    const double inflight = traffic_sample_pod_load(workload->traffic, pod->traffic).inflight;
    const bool sampled = kubelet_sample(&pod->samples.sampler, workload->world->spec->control.housekeeping_ms,
                                        workload_now_ms(workload));
    for (size_t i = 0; i < pod->template->container_count; i++) {
        HeldRequests *held = &pod->held[i];
        held->now = memory_held_requests(&pod->app->containers[i].memory, held->now, inflight, SECOND_MS);
        held->sampled = sampled ? held->now : held->sampled;
    }
    pod_memory_enforce_limits(pod);
}

static void tick(void *owner);

static void set_tick(Workload *workload)
{
    Clock *clock = &workload->world->clock;
    clock_set(clock, &workload->memory_timer, time_floor(clock->now_ms) + SECOND_MS, PRIORITY_PODS, tick,
              workload);
}

static void tick(void *owner)
{
    Workload *workload = owner;
    bool any = false;
    workload_advance(workload);
    for (guint i = 0; i < workload->pods->len; i++) {
        Pod *pod = workload_pod(workload, i);
        if (pod->held) {
            follow_requests(pod);
            any = true;
        }
    }
    if (any) {
        set_tick(workload);
    }
}

static bool requests_need_memory(const Pod *pod)
{
    for (size_t i = 0; i < pod->template->container_count; i++) {
        if (use_of(pod, i).per_request_bytes > 0) {
            return true;
        }
    }
    return false;
}

static void begin_holding(Pod *pod)
{
    const size_t count = pod->template->container_count;
    const Signals *before = &pod->workload->before_run;
    const bool settled =
        pod->process_start_ms <= 0 && workload_now_ms(pod->workload) == 0 && before->pods > 0;
    const double held = settled ? before->inflight / before->pods : 0;
    pod->held = g_new(HeldRequests, count);
    pod->samples.held = g_new0(double, count);
    for (size_t i = 0; i < count; i++) {
        pod->held[i] = (HeldRequests){held, held};
    }
    if (!timer_is_set(&pod->workload->memory_timer)) {
        set_tick(pod->workload);
    }
}

void pod_memory_watch(Pod *pod)
{
    if (!pod_is_listening(pod)) {
        return;
    }
    Clock *clock = &pod->workload->world->clock;
    const TimeMs life_ms = lifetime_ms(pod);
    clock_stop(clock, &pod->oom_timer);
    if (life_ms < TIME_NEVER) {
        const TimeMs at_ms = MAX(pod->leaks_since_ms + life_ms, clock->now_ms);
        clock_set(clock, &pod->oom_timer, at_ms, PRIORITY_PODS, run_out, pod);
    }
    if (!pod->held && requests_need_memory(pod)) {
        begin_holding(pod);
    }
}

void pod_memory_release(Pod *pod)
{
    clock_stop(&pod->workload->world->clock, &pod->oom_timer);
    g_clear_pointer(&pod->held, g_free);
    g_clear_pointer(&pod->samples.held, g_free);
}
