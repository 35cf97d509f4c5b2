/* What the calls between services did in the latest minute, as detectors need it. */
#pragma once

#include "sim/engine/observer.h"

typedef struct {
    const DependencySpec *dependency; /* the version in force; NULL for a workload */
    double requests, served;
    double too_slow;
    double latency_s, service_s; /* the mean of those served, or NAN; of one that does not wait */
    double capacity_rps;         /* of its ready pods; may be INFINITY */
    double utilization; /* of a dependency's concurrency; of a workload's capacity, by its requests */
    /* What would have reached it if every caller had kept up, and had tried only once. */
    double demand_rps;
    ConnectionTotals connections; /* of a dependency */
} ServiceStats;

/* One entry of a workload's calls. */
typedef struct {
    const CallModel *model; /* the version in force */
    const ServiceStats *callee;
    CallTotals totals;
    double demand_rps;  /* its part of the callee's */
    double first_tries; /* those of `totals.tries` that no retry, here or above, led to */
    double delay_s;     /* the part of `totals.worker_s` beyond what the calls take when nothing waits */
} CallStats;

typedef struct GraphStats GraphStats;

/* NULL for a spec without calls. */
GraphStats *graph_stats_new(const Spec *spec);
void graph_stats_free(GraphStats *graph);

/* At time 0, and at the end of each minute. */
void graph_stats_update(GraphStats *graph, const World *world, TimeMs now_ms);

const ServiceStats *graph_stats_service(const GraphStats *graph, size_t service);
const CallStats *graph_stats_calls(const GraphStats *graph, size_t workload); /* one for each entry */

/* The sum of `delay_s` over a workload's calls since this was last asked of it. */
double graph_stats_take_delay_s(GraphStats *graph, const World *world, size_t workload);
