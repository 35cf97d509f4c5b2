#include "models/traffic/flow/shapes.h"

/* A density, up to a constant factor: x^power * e^(-x / scale) * (1 - x / limit)^limit_power *
 * e^(-log(x / centre)^2 * narrowness). */
typedef struct {
    double power, per_scale, limit_s, limit_power, narrowness;
    double centre_s; /* where it is neither tiny nor huge */
} Density;

static double log_density(const Density *density, double at_s)
{
    const double log_x = log(at_s / density->centre_s);
    double result = (density->power - density->narrowness * log_x) * log_x -
                    (at_s - density->centre_s) * density->per_scale;
    if (density->limit_power > 0) {
        result +=
            density->limit_power * log((density->limit_s - at_s) / (density->limit_s - density->centre_s));
    }
    return result;
}

static void fill(Histogram *into, const Density *density, double lowest_s, double highest_s)
{
    const int first = histogram_bucket(lowest_s);
    const int last = histogram_bucket(highest_s);
    /* A broad distribution changes little from one bucket to the next. */
    const int stride = last - first > 4 * HISTOGRAM_BUCKETS_PER_OCTAVE ? 2 : 1;
    double shares[HISTOGRAM_BUCKETS];
    double total = 0;
    double height = 0;
    for (int i = first; i <= last; i++) {
        const double from_s = i == first ? lowest_s : histogram_edge_s(i);
        const double to_s = i == last ? highest_s : histogram_edge_s(i + 1);
        if ((i - first) % stride == 0) {
            height = exp(log_density(density, stride == 2 && i + 1 < last ? to_s : (from_s + to_s) / 2));
        }
        total += shares[i - first] = height * (to_s - from_s);
    }
    if (density->power > -1 && density->power < 2 && density->narrowness == 0) {
        /* Down to 0 the density is a power, and its weight goes to the first bucket. */
        const double below = exp(log_density(density, lowest_s)) * lowest_s / (density->power + 1);
        shares[0] += below;
        total += below;
    }
    if (!(total > 0)) {
        histogram_add(into, density->centre_s, 1);
        return;
    }
    for (int i = 0; i <= last - first; i++) {
        shares[i] /= total;
    }
    histogram_add_shares(into, lowest_s, highest_s, shares, 1);
}

void shape_of_wait(Histogram *into, double mean_s, double variance_s2, double limit_s)
{
    if (mean_s <= 0 || variance_s2 <= 0 || limit_s <= mean_s) {
        histogram_add(into, mean_s, 1);
        return;
    }
    const double shape = mean_s * mean_s / variance_s2;
    Density density = {.power = shape - 1, .per_scale = shape / mean_s, .centre_s = mean_s};
    if (isfinite(limit_s)) {
        /* No narrower than a density that stays finite at the limit allows. */
        const double part = mean_s / limit_s;
        const double size = MAX(shape * (1 - part) / part - 1, 1 / (1 - part));
        density = (Density){.power = part * size - 1,
                            .limit_s = limit_s,
                            .limit_power = (1 - part) * size - 1,
                            .centre_s = mean_s};
    }
    const double sd_s = sqrt(variance_s2);
    fill(into, &density, MAX(mean_s / 32, mean_s - 6 * sd_s),
         MIN(limit_s, mean_s + 4 * sd_s + 7 * variance_s2 / mean_s));
}

void shape_of_dist(Histogram *into, const Dist *dist, double mean_s)
{
    if (dist->kind == DIST_LOGNORMAL && dist->cv > 1e-3 && mean_s > 0) {
        const double log_variance = log1p(dist->cv * dist->cv);
        const double median_s = mean_s * exp(-log_variance / 2);
        const double reach = exp(4.2 * sqrt(log_variance));
        const Density density = {.power = -1, .narrowness = 0.5 / log_variance, .centre_s = median_s};
        fill(into, &density, median_s / reach, median_s * reach);
    } else {
        shape_of_wait(into, mean_s, dist->kind == DIST_EXPONENTIAL ? mean_s * mean_s : 0, INFINITY);
    }
}

/* Some of a histogram's weight, at its mean. */
typedef struct {
    double at_s, weight;
} Atom;

static double middle_s(const Histogram *histogram, int bucket)
{
    const double from_s = bucket == histogram->first ? histogram->lowest_s : histogram_edge_s(bucket);
    const double to_s = bucket == histogram->end - 1 ? histogram->highest_s : histogram_edge_s(bucket + 1);
    return (from_s + to_s) / 2;
}

/* Each atom takes about `grain` of the weight, and less in the upper tail, which sets the quantiles. */
static int split_into_atoms(const Histogram *histogram, double grain, Atom *atoms)
{
    int count = 0;
    double above = 1;
    Atom sum = {0};
    for (int i = histogram->first; i < histogram->end; i++) {
        sum.weight += histogram->buckets[i];
        sum.at_s += histogram->buckets[i] * middle_s(histogram, i);
        const bool enough = sum.weight >= grain * MIN(1, 5 * above + 0.002) || i == histogram->end - 1;
        if (enough && sum.weight > 0) {
            atoms[count++] = (Atom){sum.at_s / sum.weight, sum.weight};
            above -= sum.weight;
            sum = (Atom){0};
        }
    }
    return count;
}

void shape_of_sum(Histogram *into, const Histogram *one, const Histogram *other)
{
    const bool one_is_broader = one->highest_s - one->lowest_s > other->highest_s - other->lowest_s;
    const Histogram *broad = one_is_broader ? one : other;
    const Histogram *narrow = one_is_broader ? other : one;
    Atom fine[HISTOGRAM_BUCKETS];
    Atom coarse[HISTOGRAM_BUCKETS];
    const int fine_count = split_into_atoms(broad, narrow->end - narrow->first > 1 ? 0.01 : 0, fine);
    const int coarse_count = split_into_atoms(narrow, 0.08, coarse);
    const double lowest_s = one->lowest_s + other->lowest_s;
    const double highest_s = one->highest_s + other->highest_s;
    const int first = histogram_bucket(lowest_s);
    double shares[HISTOGRAM_BUCKETS + 1] = {0};
    for (int i = 0; i < coarse_count; i++) {
        for (int j = 0; j < fine_count; j++) {
            shares[histogram_bucket(coarse[i].at_s + fine[j].at_s)] += coarse[i].weight * fine[j].weight;
        }
    }
    /* Rounding may have carried a sum just past either end. */
    const int last = histogram_bucket(highest_s);
    shares[first] += first > 0 ? shares[first - 1] : 0;
    shares[last] += shares[last + 1];
    histogram_add_shares(into, lowest_s, highest_s, &shares[first], 1);
}
