/* Which miss a failed run is told by, and which finding explains it. */
#pragma once

#include "sim/record/result.h"

/* The first that is missed, and the picked workload's before any other; NULL if all are met. */
const Expectation *blame_miss(const Result *result);

/* Whether the workload misses a bound that it must meet. */
bool blame_workload_misses(const Result *result, const WorkloadResult *workload);

/* The root cause of the finding that best explains the miss, or NULL. It may be in another workload. */
const Finding *blame_finding(const GPtrArray *findings, const Expectation *miss);
