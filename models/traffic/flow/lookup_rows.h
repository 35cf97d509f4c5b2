/* What the planning of a lookup and its steps share. */
#pragma once

#include "models/traffic/flow/lookup.h"

/* One table as this workload reads it, without a lock. */
typedef struct {
    SteadyKey key;
    SteadyTable *table;
    SteadyTable *fine_table; /* NULL until it is needed */
    bool is_fine[STEADY_ENTRIES];
    double dwelt_s[STEADY_ENTRIES];            /* between each entry and the next */
    const SteadyState *states[STEADY_ENTRIES]; /* those that it has asked for, and that settle */
    int first, end;                            /* of the entries that have requests */
    double requests[STEADY_ENTRIES], tilted[STEADY_ENTRIES];
} TableUse;

/* One routed endpoint. */
typedef struct {
    Endpoint *endpoint;
    TableUse *use; /* NULL if the pod refuses requests */
    double capacity_rps, cpu_s;

    int entry;                  /* the lower of the two that its load lies between */
    double low_odds, high_odds; /* of those two */
    bool steady;
    double rps;               /* of one pod */
    double upper;             /* the weight of the higher entry */
    double latency_s, tilt_s; /* between the two */
    double requests, tilted;  /* that its table's use has yet to hear of */
} LookupRow;

/* Wilson and Hilferty's approximation. It holds up to a variance of about twice the squared mean; what varies
 * more is so small that rounding it to a count gives the rest. */
static inline Skew skew_of(double mean, double variance)
{
    const double spread = mean > 0 ? MIN(variance / (mean * mean), 2) / 9 : 0;
    return (Skew){1 - spread, sqrt(spread)};
}

static inline double skewed(Skew skew, double normal)
{
    const double root = skew.offset + skew.slope * normal;
    return root > 0 ? root * root * root : 0;
}
