#include "sim/engine/pods/usage.h"

#include "sim/engine/node.h"
#include "sim/engine/pods/pod_memory.h"

int64_t usage_request_milli(const PodTemplate *template)
{
    if (template->requests.of[RESOURCE_CPU] != RESOURCE_UNSET) {
        return template->requests.of[RESOURCE_CPU];
    }
    int64_t sum = 0;
    for (size_t i = 0; i < template->container_count; i++) {
        if (template->containers[i].role != CONTAINER_INIT) {
            sum += MAX(template->containers[i].requests.of[RESOURCE_CPU], 0);
        }
    }
    return sum;
}

/* A value of `startup_share`, from when it was given. */
typedef struct {
    TimeMs from_ms;
    double share;
} StartupShare;

/* What the main container wants while it starts. */
static double starting_cores(const Pod *pod)
{
    const size_t main = pod->template->main;
    const double wanted = fmax(pod->app->startup_cores, pod->app->containers[main].idle_cores);
    return fmin(wanted, pod_template_limit_cores(pod->template, main));
}

double usage_steady_cores(const AppSpec *app, const PodTemplate *template, size_t container,
                          TrafficUsage per_second)
{
    if (template->containers[container].role == CONTAINER_INIT) {
        return 0;
    }
    const ContainerUse *use = &app->containers[container];
    const double for_requests =
        container == template->main ? per_second.cpu_s : per_second.completed * use->cpu_per_request_s;
    const double cores = use->idle_cores + for_requests;
    const double limit = pod_template_limit_cores(template, container);
    return cores < limit ? cores : limit;
}

double usage_idle_cores(const Pod *pod)
{
    double cores = 0;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        cores += usage_steady_cores(pod->app, pod->template, i, (TrafficUsage){0});
    }
    return cores;
}

double usage_fixed_cores(const Pod *pod, double startup_share)
{
    double cores = 0;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        const bool starting = i == pod->template->main && pod->process == PROCESS_STARTING;
        cores += starting ? startup_share * starting_cores(pod)
                          : usage_steady_cores(pod->app, pod->template, i, (TrafficUsage){0});
    }
    return cores;
}

void usage_begin_startup(Pod *pod)
{
    pod->startup_share = 1;
    g_clear_pointer(&pod->startup_shares, g_array_unref);
}

void usage_share_startup(Pod *pod, double share)
{
    if (!pod->startup_shares) {
        pod->startup_shares = g_array_new(FALSE, FALSE, sizeof(StartupShare));
    }
    const StartupShare entry = {workload_now_ms(pod->workload), share};
    g_array_append_val(pod->startup_shares, entry);
    pod->startup_share = share;
}

/* What the main container got in a span of its latest start. Spans are recent, so this goes backwards. */
static double starting_cpu_s(const Pod *pod, TimeMs from_ms, TimeMs to_ms)
{
    double full_s = 0; /* as long as that would take with all that it wants */
    for (guint i = pod->startup_shares ? pod->startup_shares->len : 0; i > 0 && to_ms > from_ms; i--) {
        const StartupShare *entry = &g_array_index(pod->startup_shares, StartupShare, i - 1);
        const TimeMs since_ms = CLAMP(entry->from_ms, from_ms, to_ms);
        full_s += entry->share * time_to_s(to_ms - since_ms);
        to_ms = since_ms;
    }
    return starting_cores(pod) * (full_s + time_to_s(to_ms - from_ms));
}

double usage_starved_cores(const Pod *pod)
{
    const TimeMs from_ms = pod->process_start_ms,
                 to_ms = MIN(workload_now_ms(pod->workload), pod->listens_ms);
    return pod->startup_shares && to_ms > from_ms
               ? starting_cpu_s(pod, from_ms, to_ms) / time_to_s(to_ms - from_ms)
               : 0;
}

/* Of the probes that go on queueing with its requests; INFINITY if there are none. */
static double shortest_probe_timeout_s(const Pod *pod)
{
    TimeMs shortest_ms = TIME_NEVER;
    for (ProbeKind kind = PROBE_READINESS; kind < PROBE_KINDS; kind++) {
        if (pod_probe_queues(pod, kind)) {
            shortest_ms = MIN(shortest_ms, pod_main_probe(pod, kind)->timeout_ms);
        }
    }
    return shortest_ms < TIME_NEVER ? time_to_s(shortest_ms) : INFINITY;
}

TrafficPodState usage_traffic_state(const Pod *pod)
{
    TrafficPodState state =
        workload_pod_state_on(pod->app, pod->template, pod->node ? node_type(pod->node) : NULL);
    state.node_cores = pod->granted_cores;
    state.probe_timeout_s = shortest_probe_timeout_s(pod);
    state.most_inflight = pod_memory_most_requests(pod);
    state.routed = pod->routed;
    state.listening = pod_is_listening(pod) && (!pod->stopping || pod->app->on_sigterm == SIGTERM_SERVE);
    state.terminating = pod->stopping;
    state.canary = pod->owner->is_canary;
    state.takes_one = pod->workload->spec->scaled_job != NULL;
    state.slowdown = pod->process == PROCESS_WARMING ? pod->app->warmup_slowdown : 1;
    if (pod->terminating) {
        const TimeMs now_ms = workload_now_ms(pod->workload);
        const TimeMs killed_ms = pod->app->on_sigterm == SIGTERM_EXIT ? pod->sigterm_ms : pod->kill_ms;
        state.sigterm_in_s = time_to_s(MAX(pod->sigterm_ms - now_ms, 0));
        state.killed_in_s = time_to_s(MAX(killed_ms - now_ms, 0));
    }
    return state;
}

TrafficUsage usage_counter(const Pod *pod, TimeMs at_ms)
{
    if (at_ms > 0) {
        return traffic_pod_usage(pod->workload->traffic, pod->traffic, at_ms);
    }
    const Signals *before = &pod->workload->before_run;
    const double share_s = before->pods > 0 ? time_to_s(at_ms) / before->pods : 0;
    return (TrafficUsage){.cpu_s = before->cores * share_s, .completed = before->served_rps * share_s};
}

/* Of the main container, in a span that began before it listened. */
G_GNUC_NO_INLINE static double cores_since_start(const Pod *pod, double cpu_s, TimeMs from_ms, TimeMs to_ms)
{
    const size_t main = pod->template->main;
    const TimeMs listening_ms = MAX(to_ms - pod->listens_ms, 0);
    const double startup_cpu_s = starting_cpu_s(pod, from_ms, to_ms - listening_ms);
    const double idle_cpu_s = pod->app->containers[main].idle_cores * time_to_s(listening_ms);
    return fmin((startup_cpu_s + idle_cpu_s + cpu_s) * (1000.0 / (double)(to_ms - from_ms)),
                pod_template_limit_cores(pod->template, main));
}

double usage_container_cores(const Pod *pod, size_t container, TrafficUsage used, TimeMs from_ms,
                             TimeMs to_ms)
{
    if (G_UNLIKELY(from_ms < pod->listens_ms && container == pod->template->main)) {
        return cores_since_start(pod, used.cpu_s, from_ms, to_ms);
    }
    const double per_s = 1000.0 / (double)(to_ms - from_ms);
    const TrafficUsage per_second = {.cpu_s = used.cpu_s * per_s, .completed = used.completed * per_s};
    return usage_steady_cores(pod->app, pod->template, container, per_second);
}
