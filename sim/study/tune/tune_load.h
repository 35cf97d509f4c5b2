/* The shape of a scenario's loads: where they peak, how fast they rise, and stretches of them as curves.
 *
 * Loads are in the units of each workload's curve at time 0. They follow timed `set` events, and have one
 * draw of any noise, so a peak is where it was found. */
#pragma once

#include "sim/study/tune/tune_excerpt.h"

typedef struct {
    TimeMs at_ms;    /* the start of the first of its busiest minutes, bursts included */
    double level;    /* the highest mean of a minute, without bursts; 0 without a load */
    double requests; /* in the busiest minute */
    TimeMs rise_ms;  /* the shortest time in which it gains `share` of that level; or TIME_NEVER */
} LoadPeak;

LoadPeak load_peak(const Spec *spec, size_t workload, double share);

/* From `from_ms` on, as a curve that starts at 0; the rates at the run's ends hold beyond them. NULL without
 * a load. */
Curve *load_stretch(const Spec *spec, size_t workload, TimeMs from_ms, TimeMs duration_ms);

/* The 24 hours before `until_ms`, which is a day at least, that hold the busiest hour. */
Excerpt *load_busiest_day(const Spec *spec, TimeMs until_ms);
