/* Making, freeing and digesting curves. */
#include "models/base/digest.h"
#include "models/base/random.h"
#include "models/traffic/curve_tree.h"

static Curve *curve_new(CurveKind kind, double ceiling, size_t count)
{
    Curve *curve = g_atomic_rc_box_new0(Curve);
    curve->kind = kind;
    curve->ceiling = ceiling;
    curve->count = count;
    return curve;
}

Curve *curve_constant(double rps)
{
    return curve_pieces(&(CurvePiece){.rps = rps}, 1);
}

Curve *curve_pieces(const CurvePiece *pieces, size_t count)
{
    g_assert(count > 0 && pieces[count - 1].slope == 0);
    Curve *curve = curve_new(CURVE_PIECES, pieces[count - 1].rps, count);
    curve->pieces = g_memdup2(pieces, count * sizeof *pieces);
    for (size_t i = 0; i + 1 < count; i++) {
        const double length_s = pieces[i + 1].from_s - pieces[i].from_s;
        g_assert(length_s >= 0 && pieces[i].rps >= 0);
        curve->ceiling = fmax(curve->ceiling, pieces[i].rps + fmax(pieces[i].slope * length_s, 0));
    }
    return curve;
}

Curve *curve_table(double *rps, size_t count)
{
    g_assert(count > 0);
    Curve *curve = curve_new(CURVE_TABLE, 0, count);
    curve->table = rps;
    for (size_t i = 0; i < count; i++) {
        curve->ceiling = MAX(curve->ceiling, rps[i]);
    }
    return curve;
}

static Curve *wave_new(double low_rps, double high_rps, double period_s, double peak_at_s, bool by_the_clock)
{
    g_assert(period_s > 0);
    const double per_second = 2 * G_PI / period_s;
    /* The mean of a cosine over a second is its value in the middle, times this. */
    const double flattening = sin(per_second / 2) / (per_second / 2);
    Curve *curve = curve_new(CURVE_WAVE, fmax(low_rps, high_rps), 0);
    curve->wave = (Wave){.middle_rps = (low_rps + high_rps) / 2,
                         .swing_rps = (high_rps - low_rps) / 2 * flattening,
                         .period_s = period_s,
                         .peak_at_s = peak_at_s,
                         .by_the_clock = by_the_clock,
                         .turns = g_new(Rotation, WAVE_STRIDE_S)};
    for (int i = 0; i < WAVE_STRIDE_S; i++) {
        curve->wave.turns[i] = (Rotation){cos(per_second * (i + 0.5)), sin(per_second * (i + 0.5))};
    }
    return curve;
}

Curve *curve_sine(double low_rps, double high_rps, double period_s)
{
    return wave_new(low_rps, high_rps, period_s, period_s / 2, false);
}

Curve *curve_daily(double low_rps, double high_rps, double peak_at_s)
{
    return wave_new(low_rps, high_rps, DAY_S, peak_at_s, true);
}

Curve *curve_noise(double sd, double period_s, uint64_t salt)
{
    g_assert(period_s > 0);
    Curve *curve = curve_new(CURVE_NOISE, 1, 0);
    curve->noise = (Noise){sqrt(log1p(sd * sd)), period_s, random_mix(salt + 1)};
    return curve;
}

static Curve *impulses_new(Impulses impulses)
{
    g_assert(impulses.period_ms > 0);
    Curve *curve = curve_new(CURVE_IMPULSES, impulses.count, 0);
    curve->impulses = impulses;
    curve->has_impulses = true;
    return curve;
}

Curve *curve_burst(TimeMs at_ms, double count)
{
    return impulses_new((Impulses){at_ms, TIME_NEVER, count});
}

Curve *curve_every(TimeMs period_ms, double count)
{
    return impulses_new((Impulses){0, period_ms, count});
}

static Curve *combination_new(CurveKind kind, const Curve *const *parts, size_t count)
{
    g_assert(count > 0);
    Curve *curve = curve_new(kind, kind == CURVE_SUM ? 0 : 1, count);
    curve->parts = g_new(const Curve *, count);
    for (size_t i = 0; i < count; i++) {
        g_assert(kind == CURVE_SUM || !(curve->has_impulses && parts[i]->has_impulses));
        curve->parts[i] = curve_ref(parts[i]);
        curve->has_impulses |= parts[i]->has_impulses;
        curve->ceiling =
            kind == CURVE_SUM ? curve->ceiling + parts[i]->ceiling : curve->ceiling * parts[i]->ceiling;
    }
    return curve;
}

Curve *curve_sum(const Curve *const *parts, size_t count)
{
    return combination_new(CURVE_SUM, parts, count);
}

Curve *curve_product(const Curve *const *parts, size_t count)
{
    return combination_new(CURVE_PRODUCT, parts, count);
}

static void curve_clear(void *data)
{
    Curve *curve = data;
    switch (curve->kind) {
    case CURVE_PIECES:
        g_free(curve->pieces);
        break;
    case CURVE_TABLE:
        g_free(curve->table);
        break;
    case CURVE_WAVE:
        g_free(curve->wave.turns);
        break;
    case CURVE_SUM:
    case CURVE_PRODUCT:
        for (size_t i = 0; i < curve->count; i++) {
            curve_unref(curve->parts[i]);
        }
        g_free((void *)curve->parts);
        break;
    case CURVE_NOISE:
    case CURVE_IMPULSES:
        break;
    }
}

const Curve *curve_ref(const Curve *curve)
{
    return g_atomic_rc_box_acquire((Curve *)curve);
}

void curve_unref(const Curve *curve)
{
    if (curve) {
        g_atomic_rc_box_release_full((Curve *)curve, curve_clear);
    }
}

void curve_digest(const Curve *curve, GChecksum *sum)
{
    digest_whole(sum, curve->kind);
    digest_whole(sum, curve->count);
    switch (curve->kind) {
    case CURVE_PIECES:
        for (size_t i = 0; i < curve->count; i++) {
            DIGEST_NUMBERS(sum, curve->pieces[i].from_s, curve->pieces[i].rps, curve->pieces[i].slope);
        }
        break;
    case CURVE_TABLE:
        digest_numbers(sum, curve->table, curve->count);
        break;
    case CURVE_WAVE:
        DIGEST_NUMBERS(sum, curve->wave.middle_rps, curve->wave.swing_rps, curve->wave.period_s,
                       curve->wave.peak_at_s, curve->wave.by_the_clock);
        break;
    case CURVE_NOISE:
        DIGEST_NUMBERS(sum, curve->noise.sigma, curve->noise.period_s);
        digest_whole(sum, curve->noise.salt);
        break;
    case CURVE_IMPULSES:
        DIGEST_NUMBERS(sum, (double)curve->impulses.first_ms, (double)curve->impulses.period_ms,
                       curve->impulses.count);
        break;
    case CURVE_SUM:
    case CURVE_PRODUCT:
        for (size_t i = 0; i < curve->count; i++) {
            curve_digest(curve->parts[i], sum);
        }
        break;
    }
}

bool curve_has_impulses(const Curve *curve)
{
    return curve->has_impulses;
}

double curve_ceiling(const Curve *curve)
{
    return curve->ceiling;
}
