/* Lag along the call graph: shortages that follow each other from a caller to its callees, and the calls that
 * make a front door slow. All of it is read from a Result with episodes, and points into that. */
#pragma once

#include "sim/record/result.h"

typedef struct {
    const Episode *episode;
    double added_s; /* past the ends of the links before; of the first, its lag */
} ChainLink;

/* Of ChainLink, callers first: the shortages that overlap this one along a path of calls. Each ends later
 * than the one before, or waited for its callers. It holds `episode`, and may hold no other. */
GArray *episode_chain(const Result *result, const Episode *episode);
double episode_chain_lag_s(const GArray *chain);

/* Whether `caller` is another workload, whose requests lead to calls of `callee`. */
bool episode_chain_calls(const Spec *spec, const char *caller, const char *callee);

/* The names of the autoscaled front doors that wait for this callee, and had pods enough meanwhile. */
GPtrArray *episode_chain_bystanders(const Result *result, const Episode *episode);

/* One entry of `calls`, over the whole run. */
typedef struct {
    const char *from, *to;
    bool to_dependency;
    bool waits_for_pool;       /* for most of its time */
    double mean_s, unloaded_s; /* of a call; the second when nothing waits */
    double failed_share;
} SlowCall;

/* Of SlowCall: from a front door down to the service that its time or its failures mostly come from. Empty if
 * it served well, or if the cause is its own. */
GArray *episode_chain_slow_calls(const Result *result, size_t workload);

/* It is autoscaled, and had no shortage. */
bool episode_chain_had_enough(const Result *result, size_t workload);
