/* Load over time: a rate in requests a second, plus impulses (so many requests at one instant).
 *
 * A curve is an immutable, reference-counted tree that threads may share. Its value at a time depends only on
 * that time and the context, never on what was asked before. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "models/base/time.h"

typedef struct Curve Curve;

typedef struct {
    uint64_t noise_key;       /* differs by seed and workload */
    int64_t starts_at_unix_s; /* the date and time of second 0 */
} CurveContext;

typedef struct {
    TimeMs at_ms;
    double count;
} Impulse;

const Curve *curve_ref(const Curve *curve);
void curve_unref(const Curve *curve);

/* The mean rate during each of `count` seconds from `first_s` on: finite, not negative, without impulses. */
void curve_rates(const Curve *curve, const CurveContext *context, int64_t first_s, size_t count, double *rps);

/* Appends to `impulses` (of Impulse) those in [from_ms, to_ms), in order of time. */
void curve_impulses(const Curve *curve, const CurveContext *context, TimeMs from_ms, TimeMs to_ms,
                    GArray *impulses);
