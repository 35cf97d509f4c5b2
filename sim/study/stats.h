/* The few figures of a run by which settings are judged, and their statistics over seeds. */
#pragma once

#include "sim/record/result.h"

/* Of all workloads together, or of one. A figure that does not exist is NAN. */
typedef struct {
    double of[STAT_KINDS];
    bool meets;
} Stats;

Stats stats_of_result(const Result *result);
Stats stats_of_workload(const WorkloadResult *workload); /* without `meets` */

/* Over the seeds in which the figure exists. `sd` needs two of them. */
typedef struct {
    double mean, sd, min, max;
} Spread;

Spread stats_spread(const Stats *by_seed, size_t seeds, StatKind kind);

typedef enum {
    CHANGE_UNKNOWN, /* one seed cannot tell, or the figure does not exist */
    CHANGE_NONE,    /* the same in every seed */
    CHANGE_NOISE,   /* the interval holds 0 */
    CHANGE_LOWER,
    CHANGE_HIGHER,
} Change;

typedef struct {
    Change change;
    double mean;   /* after minus before */
    double margin; /* half the width of its 95% confidence interval */
} Difference;

/* Pairs the runs seed by seed, since each pair met the same traffic: Student's paired t interval.
 * A latency's `change` is judged on the logarithms, as an overload multiplies it by a different factor in
 * each seed, and the largest of those would hide a cure. */
Difference stats_difference(const Stats *before, const Stats *after, size_t seeds, StatKind kind);
