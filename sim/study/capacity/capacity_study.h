/* Where does it break? The load is raised until the goal fails, the limit that gave way is lifted, and so on
 * up to a target. Loads are multiples of the inputs' own.
 *
 * Every figure is that of a run. Which runs are made depends on the inputs and the seed, never on the
 * threads. */
#pragma once

#include "sim/study/capacity/load_run.h"

enum {
    CAPACITY_MOST_LIFTS = 60
};

/* One time that a limit gave way. */
typedef struct {
    /* With the settings of the time. `holds_at` is NAN if no run with those held: this limit was right behind
     * another, or showed on another seed, or at the least load. */
    double holds_at, fails_at;
    double holds_again_at; /* a higher multiple that met the goal all the same; or NAN */
    uint64_t seed;
    size_t order;           /* among the breaks of all limits, from 0 */
    LoadRun *failed;        /* the run at `fails_at`, with its findings */
    const Finding *finding; /* of that run; NULL if none explains the miss */
    const char *where;      /* a workload, or what several share; NULL if unknown */
    GStrv settings;         /* that lifted it; NULL if none did */
    LoadRun *past; /* the run that met the goal at `fails_at`, once all limits there were lifted; or NULL */
} CapacityBreak;

typedef struct {
    const char *code;  /* its finding's; NULL without one */
    const char *where; /* as in its breaks */
    GArray *breaks;    /* of CapacityBreak, in order; never empty */
} CapacityLimit;

typedef enum {
    CAPACITY_REACHED,
    CAPACITY_NO_FIX,
    CAPACITY_OVER_BUDGET, /* only bounds that are not on service are missed */
    CAPACITY_TOO_MANY_LIFTS,
    CAPACITY_INTERRUPTED,
} CapacityEnd;

typedef struct {
    double up_to;
    EngineChoice engine; /* ENGINE_AUTO means flow */
    uint64_t seed;       /* of the search */
    size_t seeds;        /* that confirm its outcome, counting up from there */
    int threads;
    Progress *progress; /* or NULL */
} CapacityPlan;

typedef struct {
    CapacityPlan plan;
    double load_scale;  /* the --load-scale that a multiple of 1 stands for */
    GStrv default_goal; /* settings that bound service, where the inputs do not; else empty */
    LoadRun *today;     /* at a multiple of 1, with its findings */
    GPtrArray *limits;  /* of CapacityLimit, as they first gave way */
    CapacityEnd end;
    LoadRun *reached; /* the highest load that met the goal, with its settings; or NULL */
    size_t seeds_met; /* by those, of the plan's; 0 if interrupted */
    size_t runs;
} CapacityStudy;

/* An interruption is no error. */
CapacityStudy *capacity_study_run(const Inputs *inputs, const CapacityPlan *plan, GError **error);
void capacity_study_free(CapacityStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CapacityStudy, capacity_study_free)

/* Whether the target was met on every seed. */
bool capacity_study_succeeded(const CapacityStudy *study);

static inline const CapacityBreak *capacity_break(const CapacityLimit *limit, size_t index)
{
    return &g_array_index(limit->breaks, CapacityBreak, index);
}
