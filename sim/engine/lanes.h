/* A clock for each workload, where workloads cannot affect each other.
 *
 * Each then runs alone from one tick of the observers to the next, while its state is in the processor's
 * cache. The result is the same as with one clock, but events of different workloads come out of the
 * order of time. */
#pragma once

#include "sim/engine/world.h"

typedef struct {
    World *world;
    Clock *clocks; /* by workload; NULL if all share the world's */
    Clock shared;  /* the world's own, while a workload's stands in for it */
} Lanes;

Lanes lanes_new(World *world);

/* Stops every timer. */
void lanes_clear(Lanes *lanes);

/* Between these two, world->clock is the workload's. They do nothing if the clock is shared. */
void lanes_enter(Lanes *lanes, size_t workload);
void lanes_leave(Lanes *lanes, size_t workload);
