#include "sim/engine/pods/oom.h"

#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/workload.h"
#include "sim/spec/format.h"

static bool kill_if_over(Pod *pod, size_t container, double bytes, double limit)
{
    if (bytes <= limit) {
        return false;
    }
    const char *what = container == WHOLE_POD ? "the pod" : pod->template->containers[container].name;
    g_autofree char *text =
        g_strdup_printf("%s passed its memory limit of %s", what, format_bytes(limit).text);
    const Event kill = {
        .kind = EVENT_POD_OOM_KILLED, .text = text, .memory = pod_memory_parts(pod, container)};
    WORLD_NOTIFY(pod->workload->world, process_killed, pod, &kill);
    return true;
}

bool oom_enforce_limits(Pod *pod)
{
    double total_bytes = 0;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        const Container *container = &pod->template->containers[i];
        const double bytes = pod_memory_container_now_bytes(pod, i);
        if (kill_if_over(pod, i, bytes, memory_limit_bytes(&container->limits))) {
            return true;
        }
        total_bytes += bytes;
    }
    return kill_if_over(pod, WHOLE_POD, total_bytes, memory_limit_bytes(&pod->template->limits));
}

static void run_out(void *owner)
{
    oom_enforce_limits(owner);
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
    oom_enforce_limits(pod);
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
        if (pod_memory_use(pod, i).per_request_bytes > 0) {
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

void oom_watch(Pod *pod)
{
    if (!pod_is_listening(pod)) {
        return;
    }
    Clock *clock = &pod->workload->world->clock;
    const TimeMs life_ms = pod_memory_lifetime_ms(pod);
    clock_stop(clock, &pod->oom_timer);
    if (life_ms < TIME_NEVER) {
        const TimeMs at_ms = MAX(pod->leaks_since_ms + life_ms, clock->now_ms);
        clock_set(clock, &pod->oom_timer, at_ms, PRIORITY_PODS, run_out, pod);
    }
    if (!pod->held && requests_need_memory(pod)) {
        begin_holding(pod);
    }
}

void oom_stop(Pod *pod)
{
    clock_stop(&pod->workload->world->clock, &pod->oom_timer);
    g_clear_pointer(&pod->held, g_free);
    g_clear_pointer(&pod->samples.held, g_free);
}
