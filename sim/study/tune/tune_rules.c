#include "sim/study/tune/tune_rules.h"

#include "sim/study/tune/tune_resources.h"

/* Shares of a run at the maximum. An overshoot may touch it, and today's time there is allowed up to the
 * second. */
#define BRIEFLY_AT_MAX 0.05
#define MOSTLY_AT_MAX 0.5
#define AT_MAX_SLACK 0.01

/* The peak over the many seeds of a confirmation is higher than over the few of a search. */
#define CPU_MARGIN 0.1
/* Scale events differ between sets of seeds, so the confirmation allows this share more than the search. */
#define FRESH_EVENTS_SLACK 0.05
#define TIGHTER 0.03
#define MOST_MARGIN 0.5

/* Of one workload over the seeds: the highest of each peak, and the mean of the rest. */
typedef struct {
    const WorkloadSpec *spec;
    double peak_memory_bytes, peak_utilization;
    double share_at_max, scale_events;
} Behavior;

static Behavior behavior_of(const GPtrArray *runs, size_t workload)
{
    Behavior all = {.spec = &((const Result *)runs->pdata[0])->spec->workloads[workload]};
    for (guint i = 0; i < runs->len; i++) {
        const Result *run = runs->pdata[i];
        const WorkloadResult *one = &run->workloads[workload];
        all.peak_memory_bytes = fmax(all.peak_memory_bytes, one->peak_memory_bytes);
        all.peak_utilization = fmax(all.peak_utilization, one->peak_utilization);
        all.share_at_max += one->at_max_s / run->duration_s / runs->len;
        all.scale_events += (double)(one->scale_ups + one->scale_downs) / runs->len;
    }
    return all;
}

static double request_of(const WorkloadSpec *workload, size_t container, ResourceKind kind)
{
    return (double)MAX(workload->pod.containers[container].requests.of[kind], 0);
}

/* A request that is cut may have covered what another container uses beyond its own. */
static double pod_memory_ratio(const Behavior *before, const Behavior *after)
{
    const WorkloadSpec *today = before->spec;
    const int64_t request = pod_template_requests(&after->spec->pod).of[RESOURCE_MEMORY];
    if (request >= pod_template_requests(&today->pod).of[RESOURCE_MEMORY]) {
        return 0;
    }
    double peak = fmax(before->peak_memory_bytes, after->peak_memory_bytes);
    for (size_t i = 0; i < today->pod.container_count; i++) {
        if (i != today->pod.main && today->pod.containers[i].role != CONTAINER_INIT) {
            peak += today->app.containers[i].memory.base_bytes;
        }
    }
    return peak / fmax((double)request, 1);
}

/* Today's use counts too: where the scenario gives no memory, it is taken to follow the request. */
static double memory_ratio(const Rules *rules, const Behavior *before, const Behavior *after)
{
    const WorkloadSpec *today = before->spec, *workload = after->spec;
    double ratio = pod_memory_ratio(before, after);
    for (size_t i = 0; i < MIN(today->pod.container_count, workload->pod.container_count); i++) {
        const bool is_main = i == workload->pod.main;
        const bool searched = is_main && axes_move_request(rules->axes, workload, RESOURCE_MEMORY);
        const double request = request_of(workload, i, RESOURCE_MEMORY);
        if (searched || request < request_of(today, i, RESOURCE_MEMORY)) {
            const double peak = is_main ? fmax(before->peak_memory_bytes, after->peak_memory_bytes)
                                        : today->app.containers[i].memory.base_bytes;
            ratio =
                fmax(ratio, fmax(peak, searched ? (double)rules->memory_floor_bytes : 0) / fmax(request, 1));
        }
    }
    return ratio;
}

static double cpu_ratio(const Rules *rules, const Behavior *before, const Behavior *after)
{
    const bool lowered = pod_template_requests(&after->spec->pod).of[RESOURCE_CPU] <
                         pod_template_requests(&before->spec->pod).of[RESOURCE_CPU];
    return lowered || axes_move_request(rules->axes, after->spec, RESOURCE_CPU) ? after->peak_utilization : 0;
}

/* What the main container still uses once the load has gone. */
static double steady_bytes(const Behavior *behavior)
{
    const MemoryUse *use = &behavior->spec->app.containers[behavior->spec->pod.main].memory;
    return use->release_half_life_ms == TIME_NEVER || use->leak_bytes_per_hour > 0
               ? fmax(behavior->peak_memory_bytes, use->base_bytes)
               : use->base_bytes;
}

/* Where memory holds the replicas today, it may hold them no harder. */
static double hold_ratio(const Spec *today, const Spec *spec, const Behavior *before, const Behavior *after)
{
    const double bytes = steady_bytes(before);
    return resources_memory_hold(spec, after->spec, bytes) /
           fmax(resources_memory_hold(today, before->spec, bytes), 1);
}

/* Where the maximum is one pod, being there only means being awake. */
static double at_max_ratio(const Behavior *before, const Behavior *after)
{
    if (after->spec->range.max <= 1) {
        return 0;
    }
    return after->share_at_max / CLAMP(before->share_at_max + AT_MAX_SLACK, BRIEFLY_AT_MAX, MOSTLY_AT_MAX);
}

/* One more is no rise, or a workload that never scales today could not change at all. */
static double events_ratio(const Rules *rules, const Behavior *before, const Behavior *after)
{
    return rules->events_may_rise || after->spec->expect.has[STAT_SCALE_EVENTS]
               ? 0
               : after->scale_events / (before->scale_events + 1);
}

/* By kind, the highest ratio of a figure to what is allowed. */
typedef struct {
    double of[FLAW_KINDS];
} Ratios;

static Ratios ratios_of(const Rules *rules, const GPtrArray *baseline, const GPtrArray *runs)
{
    const Spec *spec = ((const Result *)runs->pdata[0])->spec;
    const Spec *today = ((const Result *)baseline->pdata[0])->spec;
    Ratios ratios = {0};
    for (size_t i = 0; i < spec->workload_count; i++) {
        const Behavior before = behavior_of(baseline, i), after = behavior_of(runs, i);
        ratios.of[FLAW_MEMORY] = fmax(ratios.of[FLAW_MEMORY], memory_ratio(rules, &before, &after));
        ratios.of[FLAW_CPU] = fmax(ratios.of[FLAW_CPU], cpu_ratio(rules, &before, &after));
        if (runs != baseline && axes_name_workload(rules->axes, after.spec)) {
            ratios.of[FLAW_MEMORY_HOLDS] =
                fmax(ratios.of[FLAW_MEMORY_HOLDS], hold_ratio(today, spec, &before, &after));
            ratios.of[FLAW_AT_MAXIMUM] = fmax(ratios.of[FLAW_AT_MAXIMUM], at_max_ratio(&before, &after));
            if (!spec->expect.has[STAT_SCALE_EVENTS]) {
                ratios.of[FLAW_SCALE_EVENTS] =
                    fmax(ratios.of[FLAW_SCALE_EVENTS], events_ratio(rules, &before, &after));
            }
        }
    }
    return ratios;
}

Rules rules_for_search(const GPtrArray *axes)
{
    return (Rules){.axes = axes, .margins[FLAW_CPU] = CPU_MARGIN};
}

Rules rules_for_confirmation(const Rules *search)
{
    return (Rules){.axes = search->axes,
                   .memory_floor_bytes = search->memory_floor_bytes,
                   .events_may_rise = search->events_may_rise,
                   .margins[FLAW_SCALE_EVENTS] = -FRESH_EVENTS_SLACK};
}

void rules_tighten(Rules *rules, Flaw flaw, const GPtrArray *baseline, const GPtrArray *runs)
{
    const double seen = ratios_of(rules, baseline, runs).of[flaw.kind];
    if (seen > 0) {
        const double most = seen / flaw.ratio * (1 - TIGHTER);
        rules->margins[flaw.kind] = fmax(rules->margins[flaw.kind], fmin(1 - most, MOST_MARGIN));
    }
}

Flaw rules_check(const Rules *rules, const GPtrArray *baseline, const GPtrArray *runs)
{
    const Ratios today = ratios_of(rules, baseline, baseline), ratios = ratios_of(rules, baseline, runs);
    for (FlawKind kind = 0; kind < FLAW_KINDS; kind++) {
        const double most = fmax(1 - rules->margins[kind], today.of[kind] <= 1 ? today.of[kind] : 0);
        if (ratios.of[kind] > most) {
            return (Flaw){kind, ratios.of[kind] / most};
        }
    }
    return (Flaw){FLAW_NONE, 0};
}
