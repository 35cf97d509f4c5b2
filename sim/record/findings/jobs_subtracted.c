/* A ScaledJob's default strategy subtracts the running Jobs from a length that does not count their messages,
 * so messages wait although there is a place for more Jobs. */
#include "sim/record/findings/detector.h"

typedef struct {
    IntervalStats intervals;
    int32_t most_jobs;
    const WorkloadSpec *workload; /* the version in force */
} Subtracted;

/* Whether messages wait that no starting pod will take, and the subtraction leaves no Job for them. */
static bool is_held(const WorkloadView *view)
{
    const ScaledJobSpec *spec = view->spec->scaled_job;
    if (!spec || spec->paused || spec->rules.strategy != JOB_STRATEGY_DEFAULT ||
        view->replicas >= spec->rules.max_jobs) {
        return false;
    }
    const double waiting = view->traffic.waiting, working = view->backlog - waiting;
    for (size_t i = 0; i < spec->trigger_count && waiting > view->replicas - working; i++) {
        const JobTrigger *entry = &spec->triggers[i];
        if (entry->trigger.presumed.waiting_only && waiting > entry->trigger.activation &&
            ceil(waiting / entry->target) <= view->replicas - spec->rules.min_jobs) {
            return true;
        }
    }
    return false;
}

static void note_interval(void *state, const Interval *interval)
{
    Subtracted *held = state;
    if (is_held(interval->before) && is_held(interval->now)) {
        held->workload = interval->now->spec;
        held->most_jobs = MAX(held->most_jobs, interval->now->replicas);
        interval_stats_add(&held->intervals, interval, interval->span_s);
    }
}

static void report_subtracted(const void *state, Report *report)
{
    const Subtracted *held = state;
    if (held->intervals.total_s <= LASTING_S) {
        return;
    }
    report_raise(report, CODE_RUNNING_JOBS_SUBTRACTED, LEVEL_WARNING,
                 "Messages waited for %s, first at %s, with at most %d of %s running. The default strategy "
                 "subtracts the running Jobs from the queue's length, which no longer counts their messages.",
                 format_duration(held->intervals.total_s).text,
                 format_time(held->intervals.periods.first_s).text, held->most_jobs,
                 format_count(held->workload->range.max, "Job").text);
    report_during(report, &held->intervals);
    report_fix(report, "Subtract only the Jobs that have yet to start.");
    report_set(report, "keda.scalingStrategy.strategy=accurate");
}

const Detector DETECT_JOBS_SUBTRACTED = {
    .state_size = sizeof(Subtracted), .interval_passed = note_interval, .report = report_subtracted};
