/* The search for the cheapest settings that meet a goal, and all that it found. Plain data once it has run.
 *
 * Settings are searched on some seeds and confirmed on others, so the figures of the answer come from traffic
 * that had no part in finding it. The outcome does not depend on the number of threads.
 * An answer also keeps to the rules of tune_rules.h, and passes the drills of tune_drills.h. */
#pragma once

#include "sim/study/candidate.h"
#include "sim/study/runner.h"
#include "sim/study/tune/tune_flaw.h"

/* What one of the chosen settings is worth: the chosen ones with it alone taken back, against all of them, on
 * the seeds of the search. */
typedef struct {
    const char *path;
    const Value *value;
    bool valid;                  /* false if the others cannot stand without it; the rest is then unset */
    bool needed;                 /* without it the goal is missed, or met with too little to spare */
    Difference back[STAT_KINDS]; /* without it, minus with it */
} TuneEffect;

/* The greatest factor on the load, in steps of 0.05, under which the goal held.
 * Bounds on cost and on scale events are left out. */
typedef struct {
    double scale;  /* 0: not even at the least that was tried; NAN: not measured */
    bool at_least; /* it held at the most that was tried */
} TuneHeadroom;

typedef struct {
    char *what; /* a phrase; NULL if the drill was not run */
    DrillScore today, chosen;
} TuneDrill;

typedef struct {
    /* Of Candidate, in the order tried, with the figures of the search. The first is the baseline. Each has a
     * spec, and `settings` holds only what differs from the baseline. `meets` is about the goal. */
    GPtrArray *candidates;
    GPtrArray *front; /* those that no other beats in both mean cost and mean p95, cheapest first; borrowed */
    GPtrArray *paths; /* of the settings that were searched */
    bool own_ranges;  /* they were picked here, for want of --vary */
    size_t stopped;   /* candidates that were given up as clear misses; they have no figures */
    size_t invalid;   /* combinations that were refused, and skipped */
    size_t rejected[FLAW_KINDS]; /* candidates that met the goal, by the flaw that was found in them */
    TimeMs searched_from_ms, searched_ms; /* the part of the run that the search saw */
    TimeMs held_out_ms;                   /* the end of the run, which the search was kept from; or 0 */
    TrafficEngine engine;
    uint64_t search_seed; /* the first of them */
    size_t search_seeds;

    /* Without any `expect` the goal is the baseline's p95, p99, failures and backlog, within their noise. */
    bool goal_is_baseline;

    /* The search was interrupted, so it has no answer: `candidates` holds those that had finished, the
     * baseline at least. Of what follows only `notes` is set. */
    bool partial;

    /* There was no search: only these workloads miss the goal, and no varied setting reaches them. Else NULL.
     */
    char *out_of_reach;

    /* These ran on the same fresh seeds, and each has an `example` with findings. Exactly one of `best` and
     * `nearest` is set. If no change does better, its `settings` is NULL or empty. */
    Candidate *baseline, *best, *nearest;
    uint64_t confirm_seed; /* the first of them */
    GArray *missed;        /* of Expectation: each that `nearest` misses, with its worst value in any seed */

    FlawKind flaw;                 /* of `nearest`, if it meets the goal */
    TuneDrill drills[DRILL_KINDS]; /* on the seeds of the search */

    GArray *effects; /* of TuneEffect, for each setting of the chosen one; those that matter most first */
    TuneHeadroom baseline_headroom, best_headroom;
    bool headroom_is_fresh; /* on fresh seeds, as the search gave another verdict or saw only a part */

    GPtrArray *notes; /* sentences that qualify the answer; all must be shown */
} Tuning;

typedef struct {
    EngineChoice engine; /* auto: flow, as a search makes hundreds of runs */
    uint64_t seed;
    size_t seeds;       /* of the search; 0: the default */
    int threads;        /* 0: one for each core */
    Progress *progress; /* or NULL */
    bool timelines;     /* in the examples */
    bool skip_drills;   /* the cheapest that meets the goal on this load alone: scale events may rise too */
    /* Its own ranges also hold every workload's CPU request and limit and, given a floor, its memory. */
    bool with_resources;
    /* The main container's least memory, such as a measured peak with a margin; 0: what the model uses. */
    int64_t memory_floor_bytes;
    int64_t cpu_floor_milli; /* the least in its own range of that container's CPU request, but for today's */
    /* Few combinations, searched on the busiest day and confirmed on few seeds. Headroom is not measured.
     */
    bool quick;
} TunePlan;

/* A setting to search, and the values that it may take. Neighbours in the list should behave alike. */
typedef struct {
    const char *path;
    const Value *values; /* a list */
} TuneRange;

/* Without ranges it picks its own for every autoscaled workload. An interruption gives a partial
 * tuning, or an error if not even the baseline had run. */
Tuning *tuning_run(const Inputs *inputs, const TuneRange *ranges, size_t range_count, const TunePlan *plan,
                   GError **error);
void tuning_free(Tuning *tuning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tuning, tuning_free)

/* NULL if it is partial. */
static inline const Candidate *tuning_chosen(const Tuning *tuning)
{
    return tuning->best ? tuning->best : tuning->nearest;
}
