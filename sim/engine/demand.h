/* For observers: how many pods a workload's load calls for, seen without delay, and how far its pods have
 * come. */
#pragma once

#include "sim/engine/observer.h"
#include "sim/spec/stage.h"

/* Pods are fractional here: those that would put the metric on its target. */
typedef struct {
    double pods;
    int32_t enough; /* the fewest that keep every metric within its tolerance and can serve the load */
    int32_t fewest; /* what a scale-down would come to; spec.replicas or more if none is due */
    bool from_load; /* `enough` follows the load curve, not what waits or is in flight */
} Demand;

/* Rates and CPU come from the load curve of the coming second, so chance arrivals do not move them. Other
 * metrics are measured since `before`, an earlier view at `before_ms`. */
Demand world_demand(const World *world, size_t workload, const WorkloadView *before, TimeMs before_ms);

/* Whether callers with too few pods hold back so much of the load that the ready pods are enough for the
 * rest. Its autoscaler then has nothing to see. */
bool world_demand_is_hidden(const World *world, size_t workload, const WorkloadView *before,
                            TimeMs before_ms);

/* What the `nth` pod waits for, from 1, the furthest first. One that is ready waits for its endpoint, which
 * counts as its probe. */
Stage world_pod_stage(const World *world, size_t workload, int32_t nth);

/* When metrics-server last scraped the workload; 0 if it has not in this run. */
TimeMs world_scraped_ms(const World *world, size_t workload);
