/* A curve's rates and impulses at given times. */
#include <string.h>

#include "models/base/compare.h"
#include "models/base/random.h"
#include "models/traffic/curve_tree.h"

enum {
    BLOCK_S = 256 /* what a sum or a product works on at a time */
};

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
        const Rotation stride = {cos(angle), sin(angle)};
        for (; within < WAVE_STRIDE_S && i < count; within++, i++) {
            const Rotation turn = wave->turns[within];
            rps[i] = not_negative(wave->middle_rps +
                                  wave->swing_rps * (stride.cos * turn.cos - stride.sin * turn.sin));
        }
    }
}

/* A standard normal draw that is looked up by its index (Box and Muller). */
static double normal_at(uint64_t key, double index)
{
    const uint64_t first = random_mix(key + (uint64_t)(int64_t)index * RANDOM_GOLDEN_STEP);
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
    return a->at_ms != b->at_ms ? COMPARE(a->at_ms, b->at_ms) : COMPARE(a->count, b->count);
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
