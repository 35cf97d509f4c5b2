/* What tuned settings must achieve, and how near the runs of a candidate come to breaking it.
 *
 * The goal is `expect`, and two guards against savings that it would not notice: a workload whose service no
 * bound covers is held to the baseline's, and none may leave work unfinished at the end of the run.
 * A callee is judged through its callers, but for what they cannot show: a queue's service, and the failures
 * of optional calls. */
#pragma once

#include "sim/record/result.h"

/* How much worse than the baseline's mean still counts as no worse. */
#define GOAL_SLACK 0.02

typedef struct {
    double strain;    /* the highest ratio of a figure to its bound, with a margin for other seeds */
    bool meets;       /* in these seeds, without that margin */
    bool guards_hold; /* whatever `expect` says */
    bool leaves_work;
} GoalVerdict;

/* Both arrays hold a Result for each seed. `load_scale` is the factor by which the load of
 * `runs` exceeds the baseline's, and then cost and scale events may grow; or 0 for the same load. */
GoalVerdict goal_judge(const GPtrArray *baseline, const GPtrArray *runs, double load_scale);

/* For runs of a drill: at most 1 if each workload meets each bound on service, or misses it by no more than
 * in `baseline`, and the guards hold. */
double goal_drill_strain(const GPtrArray *baseline, const GPtrArray *runs);

/* A figure this many times its bound is a clear miss. Nearer misses show a search where the goal breaks. */
#define GOAL_CLEAR_MISS 4.0

/* Whether a run that passes `ratio` times a bound is sure to have that much strain. */
bool goal_can_stop_at(double ratio);

/* The guards as bounds on one run, by workload: a run that passes some multiple of them takes the mean of all
 * seeds past that multiple. For the caller to free. */
Expect *goal_guards_for_one_run(const GPtrArray *baseline, double load_scale);

bool goal_holds_to_baseline(const Spec *spec, size_t workload);

/* Only its failures are held to the baseline's, as an optional call hides them and no bound covers them. */
bool goal_holds_failures_to_baseline(const Spec *spec, size_t workload);

/* The workload that --workload picked, if it is judged through its callers; else NULL. */
const WorkloadSpec *goal_picked_callee(const Spec *spec);

/* Whose latency and failures a tuning shows: the picked workload's or, for a callee, its front door's. NULL
 * for those of all front doors together. */
const WorkloadSpec *goal_shown_workload(const Spec *spec);

/* Appends the worst case of each Expectation that some run misses. */
void goal_list_missed(const GPtrArray *runs, GArray *missed);
