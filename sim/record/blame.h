/* Which miss a failed run is told by, and which finding explains it. A finding of one workload never explains
 * the miss of another. */
#pragma once

#include "sim/record/result.h"

/* The first that is missed, and the picked workload's before any other; NULL if all are met. */
const Expectation *blame_miss(const Result *result);

/* Whether the workload misses a bound that it must meet. */
bool blame_workload_misses(const Result *result, const WorkloadResult *workload);

/* The one of `findings` that best explains the miss, or NULL. */
const Finding *blame_finding(const GPtrArray *findings, const Expectation *miss);
