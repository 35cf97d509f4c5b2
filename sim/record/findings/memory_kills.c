/* Pods that ran out of memory: at their own limit, or on a full node. What filled it decides the cure. */
#include "sim/record/findings/detector.h"
#include "sim/record/findings/kills.h"

#define HEADROOM 1.25
#define MEBIBYTE (1024.0 * 1024)

typedef struct {
    Kills kills;
    const WorkloadSpec *workload; /* these two are of the first kill */
    MemoryParts parts;
    double pod_rps;      /* the most that a pod was offered */
    int32_t pods_before; /* an interval earlier: the pods that met a rise, before any came to help */
} Shortage;

typedef enum {
    FILLED_BY_BASE,
    FILLED_BY_REQUESTS,
    FILLED_BY_LEAK,
} Filler;

static void note_load(void *state, const Interval *interval)
{
    Shortage *shortage = state;
    const int32_t pods = interval->before->pods;
    const int32_t fewest = shortage->pods_before > 0 ? MIN(pods, shortage->pods_before) : pods;
    shortage->pod_rps = fmax(shortage->pod_rps, interval->rps / MAX(fewest, 1));
    shortage->pods_before = pods;
}

static void note_kill(Shortage *shortage, const WorkloadSpec *workload, const Event *event, EventKind kind)
{
    if (event->kind == kind && shortage->kills.count == 0) {
        shortage->workload = workload;
        shortage->parts = event->memory;
        /* An outdated pod may have containers that the template in force has not. */
        if (event->memory.container >= workload->pod.container_count) {
            shortage->parts.container = WHOLE_POD;
        }
    }
    kills_note(&shortage->kills, event, kind);
}

static void note_oom(void *state, const WorkloadSpec *workload, const Event *event)
{
    note_kill(state, workload, event, EVENT_POD_OOM_KILLED);
}

static void note_eviction(void *state, const WorkloadSpec *workload, const Event *event)
{
    note_kill(state, workload, event, EVENT_POD_EVICTED);
}

static bool covers(const PodTemplate *pod, size_t scope, size_t container)
{
    return pod->containers[container].role != CONTAINER_INIT && (scope == WHOLE_POD || scope == container);
}

static MemoryUse use_of(const WorkloadSpec *workload, size_t scope)
{
    MemoryUse sum = {0};
    for (size_t i = 0; i < workload->pod.container_count; i++) {
        if (covers(&workload->pod, scope, i)) {
            const MemoryUse *use = &workload->app.containers[i].memory;
            sum.base_bytes += use->base_bytes;
            sum.per_request_bytes += use->per_request_bytes;
            sum.leak_bytes_per_hour += use->leak_bytes_per_hour;
        }
    }
    return sum;
}

static double total_bytes(const MemoryParts *parts)
{
    return parts->base_bytes + parts->for_requests_bytes + parts->leaked_bytes;
}

static Filler what_grew(const MemoryParts *parts)
{
    return parts->leaked_bytes > parts->for_requests_bytes ? FILLED_BY_LEAK : FILLED_BY_REQUESTS;
}

static int64_t with_headroom(double bytes)
{
    return llround(fmin(ceil(HEADROOM * bytes / (16 * MEBIBYTE)) * 16 * MEBIBYTE, 1e15));
}

static void report_filler(Report *report, const Shortage *shortage, Filler filler)
{
    const MemoryParts *parts = &shortage->parts;
    const MemoryUse use = use_of(shortage->workload, parts->container);
    const ShortText base = format_bytes(parts->base_bytes);
    switch (filler) {
    case FILLED_BY_BASE:
        report_more(report, "It needs %s before any request (app.memory.base).", base.text);
        break;
    case FILLED_BY_REQUESTS:
        report_more(report, "Requests in flight did it: they had added %s, at %s each, to a base of %s.",
                    format_bytes(parts->for_requests_bytes).text, format_bytes(use.per_request_bytes).text,
                    base.text);
        break;
    case FILLED_BY_LEAK:
        report_more(report, "A leak did it: it had added %s, at %s an hour, to a base of %s.",
                    format_bytes(parts->leaked_bytes).text, format_bytes(use.leak_bytes_per_hour).text,
                    base.text);
        break;
    }
}

/* No size is enough for a queue without a bound. Returns what the pod can then come to hold. */
static double bound_requests(Report *report, const Shortage *shortage)
{
    const WorkloadSpec *workload = shortage->workload;
    const ServerModel *model = &workload->app.model;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double rps = fmin(shortage->pod_rps, capacity_rps(model, &pod));
    const double working = fmin(rps * capacity_service_s(model, &pod), model->workers);
    const double places = fmin(fmax(ceil(working / 2), 20), model->max_waiting);
    if (places < model->max_waiting) {
        report_set(report, "app.max_waiting=%.0f", places);
    }
    const double held = working + places + 5 * sqrt(working + places); /* with room for chance */
    const MemoryUse use = use_of(workload, shortage->parts.container);
    return use.base_bytes + shortage->parts.leaked_bytes + use.per_request_bytes * held;
}

static double limit_of(const PodTemplate *pod, size_t scope)
{
    return (double)(scope == WHOLE_POD ? pod->limits : pod->containers[scope].limits).of[RESOURCE_MEMORY];
}

static bool report_cannot_start(Report *report)
{
    const PodTemplate *pod = &report->workload->pod;
    for (size_t i = 0; i <= pod->container_count; i++) {
        const size_t scope = i < pod->container_count ? i : WHOLE_POD;
        const double base = use_of(report->workload, scope).base_bytes;
        const double limit = limit_of(pod, scope);
        if (limit > 0 && base > limit) {
            report_raise(
                report, CODE_OOM_KILLED, LEVEL_ERROR,
                "The memory limit of %s is %s, and it needs %s before any request (app.memory.base): it is "
                "killed at every start, and stays in CrashLoopBackOff.",
                format_container(pod, scope).text, format_bytes(limit).text, format_bytes(base).text);
            report_fix(report, "Raise the memory limit.");
            report_set_resource(report, scope, "limits", RESOURCE_MEMORY, with_headroom(base));
            return true;
        }
    }
    return false;
}

static void report_oom(const void *state, Report *report)
{
    const Shortage *shortage = state;
    if (report_cannot_start(report) || shortage->kills.count == 0) {
        return;
    }
    const MemoryParts *parts = &shortage->parts;
    const PodTemplate *pod = &shortage->workload->pod;
    const double limit = limit_of(pod, parts->container);
    const Filler filler = parts->base_bytes > limit ? FILLED_BY_BASE : what_grew(parts);
    report_raise(report, CODE_OOM_KILLED, LEVEL_WARNING,
                 "The memory limit of %s, %s, killed it %s, first at %s.",
                 format_container(pod, parts->container).text, format_bytes(limit).text,
                 format_count((double)shortage->kills.count, "time").text,
                 format_time(shortage->kills.periods.first_s).text);
    report_filler(report, shortage, filler);
    report_kills(report, &shortage->kills);
    if (filler == FILLED_BY_LEAK) {
        report_fix(report, "Mend the leak: a higher limit only makes the kills rarer.");
        return;
    }
    report_fix(report,
               filler == FILLED_BY_BASE
                   ? "Raise the memory limit."
                   : "Have the app turn away what it cannot hold, and size the limit for what it admits.");
    const int64_t bytes =
        with_headroom(filler == FILLED_BY_BASE ? parts->base_bytes : bound_requests(report, shortage));
    if ((double)bytes > limit) {
        report_set_resource(report, parts->container, "limits", RESOURCE_MEMORY, bytes);
    }
}

const Detector DETECT_OOM_KILLED = {
    .state_size = sizeof(Shortage), .interval_passed = note_load, .on_event = note_oom, .report = report_oom};

static void report_evictions(const void *state, Report *report)
{
    const Shortage *shortage = state;
    if (shortage->kills.count == 0) {
        return;
    }
    const MemoryParts *parts = &shortage->parts;
    const PodTemplate *pod = &shortage->workload->pod;
    const double request = (double)pod_template_requests(pod).of[RESOURCE_MEMORY];
    report_raise(report, CODE_EVICTED, LEVEL_WARNING,
                 "A node that ran out of memory evicted %s, first at %s. That pod used %s and requests %s.",
                 format_count((double)shortage->kills.count, "pod").text,
                 format_time(shortage->kills.periods.first_s).text, format_bytes(total_bytes(parts)).text,
                 format_bytes(request).text);
    const double grown = parts->for_requests_bytes + parts->leaked_bytes;
    const Filler filler =
        parts->base_bytes - request >= grown || grown == 0 ? FILLED_BY_BASE : what_grew(parts);
    report_filler(report, shortage, filler);
    report_kills(report, &shortage->kills);
    if (filler == FILLED_BY_LEAK) {
        report_fix(
            report,
            "Mend the leak. Until then, a memory limit restarts the pod in place and spares its neighbours.");
        return;
    }
    report_fix(
        report, "%s the memory that a pod uses, so that the scheduler reserves it. That may take more nodes.",
        filler == FILLED_BY_BASE ? "Request" : "Have the app turn away what it cannot hold, and request");
    const double needed = filler == FILLED_BY_BASE ? total_bytes(parts) : bound_requests(report, shortage);
    report_raise_request(report, pod, RESOURCE_MEMORY, with_headroom(needed));
}

const Detector DETECT_EVICTED = {.state_size = sizeof(Shortage),
                                 .interval_passed = note_load,
                                 .on_event = note_eviction,
                                 .report = report_evictions};
