/* What a workload is asked to do: when requests come and what they cost. Neither depends on the pods, so two
 * policies on one seed meet the same traffic. */
#pragma once

#include "models/base/random.h"
#include "models/traffic/requests/request.h"
#include "models/traffic/server_model.h"

/* A distribution scaled to a mean of 1. */
typedef struct {
    DistKind kind;
    double sigma; /* of a lognormal's logarithm */
} UnitDist;

typedef struct {
    Random random;
    UnitDist cpu, io;
} WorkSource;

UnitDist unit_dist_of(const Dist *dist);
void work_configure(WorkSource *source, const ServerModel *model);
double work_lognormal(Random *random, double sigma);

static inline float unit_dist_draw(const UnitDist *dist, Random *random)
{
    if (dist->kind == DIST_FIXED) {
        return 1;
    }
    return (float)(dist->kind == DIST_EXPONENTIAL ? random_exponential(random)
                                                  : work_lognormal(random, dist->sigma));
}

static inline Work work_draw(WorkSource *source)
{
    const float cpu = unit_dist_draw(&source->cpu, &source->random);
    return (Work){cpu, unit_dist_draw(&source->io, &source->random)};
}

/* Arrivals lie on an axis of expected arrivals, which the rate of each step turns into time. */
typedef struct {
    Random random;
    WorkSource work;
    bool is_even;
    double next; /* the next arrival, from the start of the step */
} Source;

void source_configure(Source *source, const ServerModel *model);

/* From here on its draws depend on nothing but `key`. Even arrivals keep their rhythm. */
void source_reseed(Source *source, uint64_t key);

static inline void source_pass(Source *source)
{
    source->next += source->is_even ? 1 : random_exponential(&source->random);
}

enum {
    SOURCE_BLOCK = 64
};

typedef struct {
    double at[SOURCE_BLOCK]; /* on the axis */
    Work work[SOURCE_BLOCK];
} ArrivalBlock;

/* Passes the next arrivals that come before `expected`, and returns how many. The draws are those of
 * source_pass and work_draw, in loops that keep the generator in registers. */
int source_draw_block(Source *source, double expected, ArrivalBlock *block);

/* Passes a whole step of so many expected arrivals without drawing them, and returns how many there are. */
static inline double source_skip(Source *source, double expected)
{
    const double beyond = expected - source->next;
    const double whole = beyond > 0 ? (double)(int64_t)beyond : 0;
    const double count = whole + (whole < beyond);
    source->next = count - beyond;
    return count;
}
