/* Every combination of some settings, each over several seeds.
 *
 * The result is plain data that holds no spec, so it can be read back from JSON and joined with others. It
 * does not depend on the number of threads, and a row does not depend on which others were run. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/input/settings/vary.h"
#include "sim/study/runner.h"
#include "sim/study/tier_stats.h"

typedef struct {
    size_t index;  /* among all combinations; the last axis changes fastest */
    char *problem; /* why it was skipped, and the rest is void; or NULL */
    size_t seeds_met;
    bool withheld; /* it has no verdict (gaps.h) */
    Spread of[STAT_KINDS];
    GArray *tiers; /* of Tier, the means over the seeds; NULL if nothing calls */
} SweepRow;

typedef struct {
    GPtrArray *axes; /* of Vary, each with its `values` */
    size_t combinations;
    size_t shard, shards; /* this is the share with index % shards == shard; 0 and 1 for the whole */
    int kubernetes_minor;
    TrafficEngine engine;
    uint64_t seed; /* the first */
    size_t seeds;
    double duration_s;
    bool has_expectations;
    bool partial;           /* it was interrupted, and rows are missing */
    GArray *rows;           /* of SweepRow, by rising index; it frees their problems and tiers */
    GArray *not_modelled;   /* a gap set, over all rows */
    GPtrArray *assumptions; /* sentences, the same in every share; it frees them */
} Sweep;

/* The whole sweep, without rows. It keeps a reference to `axes`. Fails if an axis has no values, or if there
 * are too many combinations. */
Sweep *sweep_new(GPtrArray *axes, GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

const Vary *sweep_axis(const Sweep *sweep, size_t axis);
const SweepRow *sweep_row(const Sweep *sweep, size_t nth);

/* Which of an axis's values a combination has. */
size_t sweep_position(const Sweep *sweep, size_t index, size_t axis);
/* A combination as a map of paths to values. */
Value *sweep_settings(const Sweep *sweep, size_t index);
/* The same with scripts as their text, for results. */
Value *sweep_shown_settings(const Sweep *sweep, size_t index);
/* "hpa.target=50 hpa.minReplicas=2", for the caller to free. */
char *sweep_name(const Sweep *sweep, size_t index);
/* How far apart the indexes of two combinations are that differ by one step on an axis. */
size_t sweep_stride(const Sweep *sweep, size_t axis);
/* The number of rows with a problem. */
size_t sweep_skipped(const Sweep *sweep);
/* The number of combinations in this share. */
size_t sweep_shard_size(const Sweep *sweep);
/* In a whole sweep: its values gave the same figures, whatever the other axes were. */
bool sweep_axis_changed_nothing(const Sweep *sweep, size_t axis);
/* An array with a Tier, of any row, for each service that a row has. For the caller to free. */
GArray *sweep_tiers(const Sweep *sweep);
/* It ran, and met the expectations in every seed. */
bool sweep_meets(const Sweep *sweep, const SweepRow *row);

typedef struct {
    EngineChoice engine; /* auto is settled once, by the cost of all shares together */
    uint64_t seed;
    size_t seeds;
    int threads;        /* 0: one for each core */
    Progress *progress; /* or NULL */
} SweepPlan;

/* Runs the share that `shard` and `shards` name. Fails if the inputs are bad as they are, or if a whole sweep
 * has no valid combination. */
bool sweep_run(Sweep *sweep, const Inputs *inputs, const SweepPlan *plan, GError **error);

/* Fails if every combination of the whole sweep was skipped. */
bool sweep_check_any_valid(const Sweep *sweep, GError **error);
