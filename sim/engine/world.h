/* The state of a run, shared by the adapters in this folder and by nothing outside it.
 *
 * Each controller's adapter reads this state, calls its model and applies the decision. Controllers never
 * call each other, so their conflicts emerge unaided. */
#pragma once

#include "models/base/random.h"
#include "sim/engine/clock.h"
#include "sim/engine/observer.h"

typedef struct Node Node;
typedef struct Nodes Nodes;
typedef struct Pod Pod;
typedef struct Workload Workload;

struct World {
    const Spec *spec; /* the version in force */
    uint64_t seed;
    TrafficEngine engine;
    Clock clock;
    Workload *workloads;
    size_t workload_count;
    Nodes *nodes;
    const Observer *observers;
    size_t observer_count;
    GError *error; /* ends the run */
};

/* Tells the observers, with the time filled in. */
void world_announce(World *world, Happening happening);

/* Ends the run as bad input. */
void world_fail(World *world, const char *format, ...) G_GNUC_PRINTF(2, 3);
