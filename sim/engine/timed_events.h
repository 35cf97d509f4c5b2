/* Plays the scenario's `events`. Those of one moment happen in their written order, and before pods, metrics
 * and autoscalers act in it. */
#pragma once

#include "sim/engine/world.h"

typedef struct {
    World *world;
    const TimedEvent *next, *end;
    Timer timer;
} TimedEvents;

/* `events` must stay in place for the run. */
void timed_events_start(TimedEvents *events, World *world);
