/* What workloads call and no manifest describes: a database, a cache or an outside API. It is one server that
 * never scales. Plain data. */
#pragma once

#include "models/traffic/capacity.h"

typedef struct {
    const char *name;    /* that no workload has */
    int32_t concurrency; /* requests that it serves at once; may be SERVER_UNLIMITED */
    ServerModel model;   /* `cpu_per_request` is its `time` */
} DependencySpec;

/* More than can ever be busy. */
enum {
    DEPENDENCY_MOST_CONCURRENCY = 1 << 20
};

static inline TrafficPodState dependency_server(const DependencySpec *dependency)
{
    return capacity_unlimited_pod(MIN(dependency->concurrency, DEPENDENCY_MOST_CONCURRENCY));
}

/* The most requests a second that it can serve; may be INFINITY. */
static inline double dependency_capacity_rps(const DependencySpec *dependency)
{
    return dependency->concurrency == SERVER_UNLIMITED
               ? INFINITY
               : dependency->concurrency / dependency->model.cpu_per_request.mean_s;
}
