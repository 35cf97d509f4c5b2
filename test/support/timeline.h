/* Reading the first workload's timeline, sampled each second. */
#pragma once

#include "test/support/small_run.h"

typedef struct {
    Spec *spec;
    Result *result;
    const WorkloadResult *web;
} Played;

/* With its timeline, events and findings. Fails the test on any error. */
Played *play(SmallRun run);
void played_free(Played *played);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Played, played_free)

const Snapshot *played_at(const Played *played, int t_s);

/* The first second from `from_s` on at which a column is at least `value`; -1 if there is none. */
#define FIRST_REACHING(played, column, value, from_s)                                                        \
    played_first_reaching(played, offsetof(Snapshot, column), value, from_s)
int played_first_reaching(const Played *played, size_t offset, double value, int from_s);

#define LOWEST(played, column) played_extreme(played, offsetof(Snapshot, column), fmin)
#define HIGHEST(played, column) played_extreme(played, offsetof(Snapshot, column), fmax)
double played_extreme(const Played *played, size_t offset, double (*pick)(double, double));
