/* Turns waits into a distribution of latencies: wait + CPU + I/O.
 *
 * Adding is cheap, since it only puts weight on the nearest points of a grid of waits. Each point's
 * distribution is worked out once, when it is first taken. */
#pragma once

#include "models/traffic/flow/line.h"
#include "models/traffic/traffic.h"

typedef struct Latencies Latencies;

/* Adds a reference to `shapes`, which may be NULL. */
Latencies *latencies_new(LatencyShapes *shapes);
void latencies_free(Latencies *latencies);

/* Applies to what is added from now on. */
void latencies_configure(Latencies *latencies, const Service *service);

/* `burn_s` is the mean time that the CPU of these requests took. */
void latencies_add(Latencies *latencies, double count, const Wait *wait, double burn_s);

/* Adds to `into` all that was added since the last call. */
void latencies_take(Latencies *latencies, Histogram *into);
