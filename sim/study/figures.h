/* The few figures of a run by which settings are judged, and their statistics over seeds. */
#pragma once

#include "sim/record/result.h"

typedef enum {
    FIGURE_COST,
    FIGURE_P50,
    FIGURE_P95,
    FIGURE_P99,
    FIGURE_FAILED,
    FIGURE_SCALE_EVENTS,
    FIGURE_POD_HOURS,
    FIGURE_KINDS,
} FigureKind;

/* Their names in result files, by kind. */
extern const char *const FIGURE_NAMES[FIGURE_KINDS];

/* Of all workloads together, or of one. A figure that does not exist is NAN. */
typedef struct {
    double of[FIGURE_KINDS];
    bool meets;
} Figures;

Figures figures_of_result(const Result *result);
Figures figures_of_workload(const WorkloadResult *workload); /* without `meets` */

/* Over the seeds in which the figure exists. `sd` needs two of them. */
typedef struct {
    double mean, sd, min, max;
} Spread;

Spread figures_spread(const Figures *by_seed, size_t seeds, FigureKind kind);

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
Difference figures_difference(const Figures *before, const Figures *after, size_t seeds, FigureKind kind);
