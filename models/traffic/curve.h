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

/* The rate from `from_s` until the next piece begins. */
typedef struct {
    double from_s;
    double rps;
    double slope; /* requests a second, per second */
} CurvePiece;

/* Constructors give one reference. Rates must be finite and not negative. */
Curve *curve_constant(double rps);

/* Copies at least one piece, in order of time. The first one's starting rate also holds before it; the last
 * one must be level. */
Curve *curve_pieces(const CurvePiece *pieces, size_t count);

/* Takes over `rps`, from g_malloc: a rate for each second from 0 on. The ends hold beyond the table. */
Curve *curve_table(double *rps, size_t count);

/* A sine that is at `low_rps` at time 0. */
Curve *curve_sine(double low_rps, double high_rps, double period_s);

/* A sine that peaks `peak_at_s` after each midnight, UTC. */
Curve *curve_daily(double low_rps, double high_rps, double peak_at_s);

/* A lognormal factor with mean 1 that wanders, and has forgotten its value after two periods. Noises with
 * different salts are independent. */
Curve *curve_noise(double sd, double period_s, uint64_t salt);

/* `count` requests at one instant; or at time 0 and after each period. */
Curve *curve_burst(TimeMs at_ms, double count);
Curve *curve_every(TimeMs period_ms, double count);

/* Both add references to the parts. In a product, the impulses of one part are multiplied by the rates of
 * the others in that second; at most one part may have impulses. */
Curve *curve_sum(const Curve *const *parts, size_t count);
Curve *curve_product(const Curve *const *parts, size_t count);

const Curve *curve_ref(const Curve *curve);
void curve_unref(const Curve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curve, curve_unref)

/* Adds all that decides its rates and impulses. */
void curve_digest(const Curve *curve, GChecksum *sum);

bool curve_has_impulses(const Curve *curve);

/* No rate or impulse is larger than this, noise aside. */
double curve_ceiling(const Curve *curve);

/* The mean rate during each of `count` seconds from `first_s` on: finite, not negative, without impulses. */
void curve_rates(const Curve *curve, const CurveContext *context, int64_t first_s, size_t count, double *rps);

/* Appends to `impulses` (of Impulse) those in [from_ms, to_ms), in order of time. */
void curve_impulses(const Curve *curve, const CurveContext *context, TimeMs from_ms, TimeMs to_ms,
                    GArray *impulses);
