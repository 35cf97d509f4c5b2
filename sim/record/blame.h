/* Which miss a failed run is told by, and which finding explains it. */
#pragma once

#include "sim/record/result.h"

/* One that is unknown is not met, and is no miss either. */
static inline bool blame_is_miss(const Expectation *bound)
{
    return !bound->met && !bound->unknown;
}

/* A fix for a workload with a gap would rest on a model that lacks part of it, so its findings get none. */
void blame_withhold_fixes(GPtrArray *findings, const Spec *spec);

/* The first that is missed, and the picked workload's before any other; NULL if none is. */
const Expectation *blame_miss(const Result *result);

/* Whether the workload misses a bound that it must meet. */
bool blame_workload_misses(const Result *result, const WorkloadResult *workload);

/* The root cause of the finding that best explains the miss, or NULL. It may be in another workload. */
const Finding *blame_finding(const GPtrArray *findings, const Expectation *miss);
