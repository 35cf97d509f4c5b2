#include "models/traffic/curve.h"

#include <string.h>

#include "models/base/digest.h"
#include "models/base/random.h"

enum {
    BLOCK_S = 256, /* what a sum or a product works on at a time */
    WAVE_STRIDE_S = 64,
    DAY_S = 86400,
};

typedef enum {
    CURVE_PIECES,
    CURVE_TABLE,
    CURVE_WAVE,
    CURVE_NOISE,
    CURVE_IMPULSES,
    CURVE_SUM,
    CURVE_PRODUCT,
} CurveKind;

typedef struct {
    double cos, sin;
} Turn;

typedef struct {
    double middle_rps, swing_rps;
    double period_s, peak_at_s;
    bool by_the_clock;
    Turn *turns; /* the angle of each second within a stride */
} Wave;

typedef struct {
    double sigma; /* of the logarithm */
    double period_s;
    uint64_t salt;
} Noise;

typedef struct {
    TimeMs first_ms;
    TimeMs period_ms; /* TIME_NEVER: only once */
    double count;
} Impulses;

struct Curve {
    CurveKind kind;
    double ceiling;
    bool has_impulses;
    size_t count; /* of pieces, seconds or parts */
    union {
        CurvePiece *pieces;
        double *table;
        Wave wave;
        Noise noise;
        Impulses impulses;
        const Curve **parts;
    };
};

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
                         .turns = g_new(Turn, WAVE_STRIDE_S)};
    for (int i = 0; i < WAVE_STRIDE_S; i++) {
        curve->wave.turns[i] = (Turn){cos(per_second * (i + 0.5)), sin(per_second * (i + 0.5))};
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

static double not_negative(double rps)
{
    return rps > 0 ? rps : 0; /* rounding can undershoot a rate that falls to zero */
}

/* How many pieces have begun by `at_s`. */
static size_t pieces_begun(const Curve *curve, double at_s)
{
    size_t low = 0, high = curve->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (curve->pieces[middle].from_s <= at_s) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void pieces_rates(const Curve *curve, int64_t first_s, size_t count, double *rps)
{
    size_t next = pieces_begun(curve, (double)first_s);
    CurvePiece piece = next > 0 ? curve->pieces[next - 1] : (CurvePiece){.rps = curve->pieces[0].rps};
    double until_s = next < curve->count ? curve->pieces[next].from_s : INFINITY;
    for (size_t i = 0; i < count; i++) {
        double from_s = (double)(first_s + (int64_t)i);
        const double end_s = from_s + 1;
        double requests = 0;
        while (until_s < end_s) {
            requests +=
                (until_s - from_s) * (piece.rps + piece.slope * ((from_s + until_s) / 2 - piece.from_s));
            from_s = until_s;
            piece = curve->pieces[next++];
            until_s = next < curve->count ? curve->pieces[next].from_s : INFINITY;
        }
        requests += (end_s - from_s) * (piece.rps + piece.slope * ((from_s + end_s) / 2 - piece.from_s));
        rps[i] = not_negative(requests);
    }
}

static void table_rates(const Curve *curve, int64_t first_s, size_t count, double *rps)
{
    for (size_t i = 0; i < count; i++) {
        rps[i] = curve->table[CLAMP(first_s + (int64_t)i, 0, (int64_t)curve->count - 1)];
    }
}

/* One sine and cosine for each stride, and the rest by adding angles. Strides lie at fixed times, so the
 * rounding does not depend on where a call begins. */
static void wave_rates(const Wave *wave, const CurveContext *context, int64_t first_s, size_t count,
                       double *rps)
{
    const int64_t clock_s = first_s + (wave->by_the_clock ? context->starts_at_unix_s % DAY_S : 0);
    for (size_t i = 0; i < count;) {
        const int64_t second = clock_s + (int64_t)i;
        int64_t within = (second % WAVE_STRIDE_S + WAVE_STRIDE_S) % WAVE_STRIDE_S;
        const double angle = 2 * G_PI * ((double)(second - within) - wave->peak_at_s) / wave->period_s;
        const Turn stride = {cos(angle), sin(angle)};
        for (; within < WAVE_STRIDE_S && i < count; within++, i++) {
            const Turn turn = wave->turns[within];
            rps[i] = not_negative(wave->middle_rps +
                                  wave->swing_rps * (stride.cos * turn.cos - stride.sin * turn.sin));
        }
    }
}

/* A standard normal draw that is looked up by its index (Box and Muller). */
static double normal_at(uint64_t key, double index)
{
    const uint64_t first = random_mix(key + (uint64_t)(int64_t)index * UINT64_C(0x9e3779b97f4a7c15));
    const uint64_t second = random_mix(first + 1);
    return sqrt(-2 * log((double)((first >> 11) + 1) * 0x1.0p-53)) *
           cos(2 * G_PI * (double)(second >> 11) * 0x1.0p-53);
}

/* Blends independent normal draws, one for each period, with weights whose squares sum to 1: the spread is
 * then the same at every moment. */
static void noise_rates(const Noise *noise, const CurveContext *context, int64_t first_s, size_t count,
                        double *factors)
{
    const uint64_t key = random_mix(context->noise_key ^ noise->salt);
    double knot = NAN, before = 0, after = 0;
    for (size_t i = 0; i < count; i++) {
        const double periods = (double)(first_s + (int64_t)i) / noise->period_s;
        if (!(periods < knot + 1)) {
            knot = floor(periods);
            before = normal_at(key, knot);
            after = normal_at(key, knot + 1);
        }
        const double late = periods - knot, early = 1 - late;
        const double normal = (early * before + late * after) / sqrt(early * early + late * late);
        factors[i] = exp(noise->sigma * (normal - noise->sigma / 2));
    }
}

static void combination_rates(const Curve *curve, const CurveContext *context, int64_t first_s, size_t count,
                              double *rps)
{
    curve_rates(curve->parts[0], context, first_s, count, rps);
    for (size_t part = 1; part < curve->count; part++) {
        for (size_t done = 0; done < count; done += BLOCK_S) {
            double block[BLOCK_S];
            const size_t size = MIN((size_t)BLOCK_S, count - done);
            curve_rates(curve->parts[part], context, first_s + (int64_t)done, size, block);
            for (size_t i = 0; i < size; i++) {
                rps[done + i] =
                    curve->kind == CURVE_SUM ? rps[done + i] + block[i] : rps[done + i] * block[i];
            }
        }
    }
}

void curve_rates(const Curve *curve, const CurveContext *context, int64_t first_s, size_t count, double *rps)
{
    switch (curve->kind) {
    case CURVE_PIECES:
        pieces_rates(curve, first_s, count, rps);
        break;
    case CURVE_TABLE:
        table_rates(curve, first_s, count, rps);
        break;
    case CURVE_WAVE:
        wave_rates(&curve->wave, context, first_s, count, rps);
        break;
    case CURVE_NOISE:
        noise_rates(&curve->noise, context, first_s, count, rps);
        break;
    case CURVE_IMPULSES:
        memset(rps, 0, count * sizeof *rps);
        break;
    case CURVE_SUM:
    case CURVE_PRODUCT:
        combination_rates(curve, context, first_s, count, rps);
        break;
    }
}

static void list_impulses(const Impulses *train, TimeMs from_ms, TimeMs to_ms, GArray *impulses)
{
    const int64_t passed = (MAX(from_ms - train->first_ms, 0) + train->period_ms - 1) / train->period_ms;
    for (TimeMs at_ms = train->first_ms + passed * train->period_ms; at_ms < to_ms;
         at_ms += train->period_ms) {
        const Impulse impulse = {at_ms, train->count};
        g_array_append_val(impulses, impulse);
    }
}

static void multiply_impulse(const Curve *product, const CurveContext *context, Impulse *impulse)
{
    for (size_t part = 0; part < product->count; part++) {
        if (!product->parts[part]->has_impulses) {
            double factor = 0;
            curve_rates(product->parts[part], context, time_floor(impulse->at_ms) / SECOND_MS, 1, &factor);
            impulse->count *= factor;
        }
    }
}

static int compare_impulses(const void *left, const void *right)
{
    const Impulse *a = left, *b = right;
    if (a->at_ms != b->at_ms) {
        return a->at_ms < b->at_ms ? -1 : 1;
    }
    return (a->count > b->count) - (a->count < b->count);
}

void curve_impulses(const Curve *curve, const CurveContext *context, TimeMs from_ms, TimeMs to_ms,
                    GArray *impulses)
{
    if (!curve->has_impulses) {
        return;
    }
    if (curve->kind == CURVE_IMPULSES) {
        list_impulses(&curve->impulses, from_ms, to_ms, impulses);
        return;
    }
    const guint first = impulses->len;
    for (size_t part = 0; part < curve->count; part++) {
        curve_impulses(curve->parts[part], context, from_ms, to_ms, impulses);
    }
    if (curve->kind == CURVE_PRODUCT) {
        for (guint i = first; i < impulses->len; i++) {
            multiply_impulse(curve, context, &g_array_index(impulses, Impulse, i));
        }
    } else if (impulses->len > first) {
        qsort(&g_array_index(impulses, Impulse, first), impulses->len - first, sizeof(Impulse),
              compare_impulses);
    }
}
