/* Steps of one workload that are looked up instead of simulated.
 *
 * A step is steady if every pod's load lies between two entries of its table in which the queue settles soon,
 * and in which chance stayed well clear of a timeout, a full queue, a failed probe and the memory limit.
 * Its requests count as served at once. Counts, latency and what is in flight get the sampling noise that the
 * entries measured, so autoscalers and windows meet chance here too. */
#pragma once

#include "models/traffic/flow/steady_table.h"
#include "models/traffic/requests/dispatcher.h"

/* Below this, the gaps between requests matter, and simulating them costs little. */
#define LOOKUP_MANY_RPS 10.0

/* A gamma variate of mean 1 as a function of a standard normal z: (offset + slope z)^3. */
typedef struct {
    double offset, slope;
} Skew;

/* What the tables say of one load. It serves for loads that are nearly the same. */
typedef struct {
    double rps;
    double lowest_rps, highest_rps; /* that it serves for */
    double span_s;                  /* for which it has served */
    double refused_share;
    SteadyMeans sums;                     /* over all requests of a second */
    double own_latency_s;                 /* the mean by the tables, which know nothing of calls */
    double utilization, p99_s, slowest_s; /* the highest of any pod */
    double count_sd, tilt_sd;             /* in a second */
    double kept, renewed;                 /* the weights of the old congestion and of a new draw */
    Skew inflight_skew;
} LookupPlan;

typedef struct {
    SteadyTables *tables;
    int32_t table_requests;
    uint64_t key;
    GPtrArray *uses; /* the tables that it has read, with the latencies that it has yet to hand over */
    GArray *rows;    /* one for each routed endpoint */
    bool stale;      /* set it when the dispatcher has been refreshed */
    bool possible;   /* with these pods, at some load */
    double steady_s; /* looked up so far */

    double rps; /* of the step that was planned last */
    LookupPlan plan;
    uint64_t plans; /* made so far */

    /* In a network, what takes the place of the tables' latencies; else NULL. */
    const SteadyState *measured;
    double scale;
    double measured_requests, measured_tilted, measured_scaled; /* that it has yet to hand over */

    double congestion; /* a standard normal that wanders from second to second */
    double tilt_owed, refused_owed;
    int64_t second;
    double count_draw, congestion_draw, rounding_draw; /* of that second */
} Lookup;

/* Takes a reference to `tables`. */
void lookup_init(Lookup *lookup, SteadyTables *tables, int32_t table_requests, uint64_t key);
void lookup_clear(Lookup *lookup);

/* Whether the last plan serves for that rate too, and is now the plan for it. */
static inline bool lookup_plan_serves(Lookup *lookup, double rps)
{
    const bool serves = !lookup->stale && rps > lookup->plan.lowest_rps && rps < lookup->plan.highest_rps;
    lookup->rps = serves ? rps : lookup->rps;
    return serves;
}

/* Whether a step at that rate is steady. Only then may the next three be called. */
bool lookup_plan(Lookup *lookup, Dispatcher *dispatcher, double rps);

/* Has the plan take its latencies and what is in flight from a state that was measured in a network, `scale`
 * times as long. The state must live until the next such call, or until the latencies have been taken. */
void lookup_use_measured(Lookup *lookup, Dispatcher *dispatcher, const SteadyState *state, double scale);

/* The peak of a run is about the ten-thousandth request's. Where tails fall exponentially, twice as far is
 * then the hundred-millionth. */
static inline bool lookup_stays_clear(double usual, double peak, double limit)
{
    return peak + (peak - usual) <= limit;
}

/* Whether chance stays clear of the limits of every routed pod in that state. */
bool lookup_is_safe(const Lookup *lookup, const ServerModel *model, const SteadyState *state);

/* Whether only pods that serve hold requests, and none is for a caller who has gone or will try again. */
bool lookup_servers_are_plain(const Lookup *lookup, const Dispatcher *dispatcher);

/* Whether what the servers hold now is what they might hold in that steady state. */
bool lookup_matches_servers(const Lookup *lookup, const Dispatcher *dispatcher);

/* The standard deviation of a second's mean of requests in flight, as a share of it. */
double lookup_inflight_noise(const Lookup *lookup);

/* Adds the step, which lies within `second`, to the dispatcher's totals and to its endpoints. */
void lookup_step(Lookup *lookup, Dispatcher *dispatcher, int64_t second, double span_s);

/* Sets `inflight` and `waiting`, as of the last step. */
void lookup_read_gauges(const Lookup *lookup, TrafficTotals *totals);

/* Moves the latencies of its steps into `latencies`. */
void lookup_take_latencies(Lookup *lookup, Histogram *latencies);
