/* An autoscaler answered a backlog with far more pods than it then kept under the same load. */
#include "sim/record/findings/detector.h"

#define LEAST_RATIO 3.0     /* of the peak to what it settled at */
#define LEAST_EXCESS 5      /* pods */
#define SAME_LOAD_SHARE 0.7 /* of the load at the peak */
#define HARMFUL_SHARE 0.1   /* of the run's pod time */
#define LONGEST_S 1800.0    /* from the peak until it has settled */

/* One climb and the way down from it. */
typedef struct {
    int32_t peak, settled;
    double start_s, peak_s;
    double rps;         /* the highest up to the peak */
    double pod_s;       /* the workload's, as it began */
    double spare_pod_s; /* once it has settled */
    bool panicked;
} Climb;

typedef struct {
    int32_t highest; /* in the interval under way */
    bool panicked;   /* likewise */
    Climb open, worst;
    Periods periods;
    int64_t count;
    double spare_pod_s, peak_rps;
    int32_t most_settled;
} Overshoots;

static void note_scale(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Overshoots *all = state;
    if (event->kind == EVENT_SCALED && event->by && event->to > event->from) {
        all->highest = MAX(all->highest, event->to);
    }
}

static void note_decision(void *state, const Decision *decision)
{
    ((Overshoots *)state)->panicked |= decision->mode == DECISION_PANIC;
}

static void settle(Overshoots *all, const Interval *interval)
{
    Climb *open = &all->open;
    const double end_s = interval->start_s + interval->span_s;
    open->settled = interval->now->replicas;
    open->spare_pod_s = fmax(interval->now->pod_s - open->pod_s - open->settled * (end_s - open->start_s), 0);
    periods_add(&all->periods, open->start_s, open->peak_s);
    all->count++;
    all->spare_pod_s += open->spare_pod_s;
    all->most_settled = MAX(all->most_settled, open->settled);
    all->worst = open->spare_pod_s >= all->worst.spare_pod_s ? *open : all->worst;
}

static void note_interval(void *state, const Interval *interval)
{
    Overshoots *all = state;
    Climb *open = &all->open;
    const WorkloadView *now = interval->now;
    const double inflight =
        (now->traffic.inflight_s - interval->before->traffic.inflight_s) / interval->span_s;
    const bool backlog = interval->overloaded || inflight > interval->rps * (1 + 2 * interval->service_s);
    all->peak_rps = fmax(all->peak_rps, interval->rps);
    if (all->highest > open->peak && (open->peak > 0 || backlog || all->panicked)) {
        if (open->peak == 0) {
            *open = (Climb){.start_s = interval->start_s, .pod_s = interval->before->pod_s};
        }
        open->peak = all->highest;
        open->peak_s = interval->start_s;
        open->rps = fmax(open->rps, interval->rps);
        open->panicked |= all->panicked;
    } else if (open->peak > 0 && (interval->rps < SAME_LOAD_SHARE * open->rps || interval->rps == 0 ||
                                  interval->start_s > open->peak_s + LONGEST_S)) {
        open->peak = 0;
    } else if (open->peak >= LEAST_RATIO * now->replicas && open->peak >= now->replicas + LEAST_EXCESS &&
               now->replicas > 0 && now->replicas == interval->before->replicas) {
        settle(all, interval);
        open->peak = 0;
    }
    all->highest = 0;
    all->panicked = false;
}

static void report_overshoots(const void *state, Report *report)
{
    const Overshoots *all = state;
    const Climb *worst = &all->worst;
    if (all->count == 0) {
        return;
    }
    const double spare_hours = all->spare_pod_s / 3600;
    report_raise(report, CODE_OVERSHOOT,
                 spare_hours > HARMFUL_SHARE * report->run->pod_hours ? LEVEL_WARNING : LEVEL_INFO,
                 "From %s on, requests piled up while pods started, and %s%s took that for load: it went to "
                 "%d pods, and "
                 "then kept %d under the same load. That happened %s, and took %s of the run's %s pod-hours.",
                 format_time(floor(worst->start_s)).text, report->workload->range.by->name,
                 worst->panicked ? ", in panic mode," : "", worst->peak, worst->settled,
                 format_count((double)all->count, "time").text, format_number(spare_hours).text,
                 format_number(report->run->pod_hours).text);
    report_measured(report, &all->periods, all->spare_pod_s, 0);
    report_latest(report)->spare_pod_hours = spare_hours;
    if (all->count == 1) {
        report_latest(report)->kind.brings &= ~(uint32_t)SWINGS;
    }
    const double needed =
        fmax(all->most_settled,
             workload_pods_for_load(report->workload, &report->spec->kubernetes, all->peak_rps));
    const double most = fmax(2 * needed + 2, report->workload->range.min);
    if (most < worst->peak) {
        report_fix(report, "Bound it at about twice what the peak load needs. Raise that as the load grows.");
        report_set_autoscaler(report, SETTING_MAX_REPLICAS, most);
    }
    report_fix_by_reserve(report, needed);
}

const Detector DETECT_OVERSHOOT = {.state_size = sizeof(Overshoots),
                                   .interval_passed = note_interval,
                                   .on_event = note_scale,
                                   .decided = note_decision,
                                   .report = report_overshoots};
