/* The inputs under one policy, and how they fared over several seeds: the unit of compare, sweep and tune. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/study/tier_stats.h"

typedef struct {
    char *name;
    const Value *settings; /* a map of paths to values, or NULL */
    Spec *spec;
    Stats *by_seed;          /* these six are set by candidates_run */
    Stats *by_workload;      /* for each in the spec, by seed */
    GPtrArray *expectations; /* by seed, an array of Expectation */
    GPtrArray *tiers;        /* by seed, what tiers_of_result() gave */
    size_t seeds;
    Result *example; /* the whole result of the first seed, or NULL */
    bool stopped;    /* tune gave it up as a clear miss, so every stat is NAN */
} Candidate;

/* `policy` NULL gives the inputs as they are, named "baseline". */
Candidate *candidate_new(const Inputs *inputs, const Policy *policy, GError **error);
void candidate_free(Candidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Candidate, candidate_free)

Spread candidate_spread(const Candidate *candidate, StatKind kind);
size_t candidate_seeds_met(const Candidate *candidate);
bool candidate_meets(const Candidate *candidate); /* its expectations, on every seed */

typedef struct {
    Expectation worst; /* as on the seed that missed it by most */
    size_t seeds;      /* that missed it */
} MissedBound;

/* An array with a MissedBound for each expectation that any seed missed. */
GArray *candidate_misses(const Candidate *candidate);

/* The means over the seeds, for the caller to free; NULL if nothing calls, or if it has not run. */
GArray *candidate_tiers(const Candidate *candidate);

/* By seed; NULL if it has no such workload. */
const Stats *candidate_workload_stats(const Candidate *candidate, const char *name);

typedef struct {
    /* The engine and the first seed. The other seeds count up from it and record only totals; if it asks for
     * more than those, each candidate keeps its `example`. */
    RecordOptions first;
    size_t seeds;
    int threads; /* 0: one for each core */
} TrialPlan;

/* Runs every candidate on every seed. ENGINE_AUTO is settled once, by the costliest candidate, so that no
 * difference between two of them comes from the engine. */
bool candidates_run(Candidate *const *candidates, size_t count, const TrialPlan *plan, GError **error);
