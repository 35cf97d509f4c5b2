/* What a workload is asked to do: when requests come and what they cost. Neither depends on the pods, so two
 * policies on one seed meet the same traffic. */
#pragma once

#include "models/base/random.h"
#include "models/traffic/load_reader.h"
#include "models/traffic/requests/request.h"

/* A distribution scaled to a mean of 1. */
typedef struct {
    DistKind kind;
    double sigma; /* of a lognormal's logarithm */
} Spread;

enum {
    DRAWS_AHEAD = 32
};

/* Exponential draws with a mean of 1. Made in batches, their logarithms overlap in the processor. */
typedef struct {
    int left;
    double values[DRAWS_AHEAD];
} Exponentials;

void exponentials_refill(Exponentials *ahead, Random *random);

typedef struct {
    Random random;
    Exponentials ahead;
    Spread cpu, io;
} WorkSource;

void work_configure(WorkSource *source, const Service *service);
double work_lognormal(Random *random, double sigma);

static inline double draw_exponential(Exponentials *ahead, Random *random)
{
    if (ahead->left == 0) {
        exponentials_refill(ahead, random);
    }
    return ahead->values[--ahead->left];
}

static inline float spread_draw(const Spread *spread, WorkSource *source)
{
    if (spread->kind == DIST_FIXED) {
        return 1;
    }
    return (float)(spread->kind == DIST_EXPONENTIAL ? draw_exponential(&source->ahead, &source->random)
                                                    : work_lognormal(&source->random, spread->sigma));
}

static inline Work work_draw(WorkSource *source)
{
    const float cpu = spread_draw(&source->cpu, source);
    return (Work){cpu, spread_draw(&source->io, source)};
}

/* Arrivals lie on an axis of expected requests, which the rate of each second turns into time. */
typedef struct {
    Random random;
    Exponentials gaps;
    WorkSource work;
    bool is_even;
    double from_s, rps, gap_s; /* the rate since `from_s` */
    double next;               /* the next arrival, in expected requests since then */

    LoadReader load;
    double owed; /* what rounding the impulses has left over */
} Source;

void source_init(Source *source, const Service *service, const TrafficSetup *setup);
void source_free(Source *source);
void source_configure(Source *source, const Service *service);

/* Begins the arrivals afresh at `from_s`, at a steady rate. */
void source_restart(Source *source, double from_s, double rps);

/* Takes up the rate of the second that holds `now_ms`. Call it at least at every whole second. */
void source_follow_load(Source *source, const Service *service, TimeMs now_ms);

/* Takes the impulses of this moment, and says how many requests they are. */
int64_t source_take_impulses(Source *source, const Service *service, TimeMs now_ms);

static inline double source_next_s(const Source *source)
{
    return source->rps > 0 ? source->from_s + source->next * source->gap_s : INFINITY;
}

static inline void source_pass(Source *source)
{
    source->next += source->is_even ? 1 : draw_exponential(&source->gaps, &source->random);
}
