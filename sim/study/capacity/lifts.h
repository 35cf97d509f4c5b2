/* Settings that may lift what gave way in a run.
 *
 * A finding's fix is sized for the load of its run. Here a ceiling, which costs nothing until it is used, is
 * sized for the target at once, so that it gives way only once. Pods and nodes in reserve are paid for, and
 * grow in steps. */
#pragma once

#include "sim/study/capacity/load_run.h"

typedef struct {
    const Finding *finding; /* or NULL */
    const char *where;      /* a workload, or what several share */
    GStrv settings;
    GStrv unsized; /* for when the inputs refuse those */
} Lift;

/* The factors by which a fix's counts are raised. */
typedef struct {
    double ceiling, reserve;
} LiftGrowth;

/* An array of Lift. They borrow from the runs that they are for. */
GArray *lifts_new(void);

/* The likeliest first. */
void lifts_add_fixes(GArray *lifts, const Inputs *inputs, const LoadRun *failed, const Finding *finding,
                     LiftGrowth growth);

/* For a miss that no finding mends: more pods throughout, for each workload with traffic. */
void lifts_add_pods(GArray *lifts, const LoadRun *failed, LiftGrowth growth);

const char *lift_place_of(const Finding *finding);
