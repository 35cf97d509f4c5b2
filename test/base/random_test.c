/* The exponential sampler against its density exp(-x), and its ziggurat against the definition (Marsaglia and
 * Tsang, 2000). */
#include <criterion/criterion.h>
#include <gsl/gsl_cdf.h>

#include "models/base/random.h"

#define FALSE_ALARM 1e-5

/* The base is a rectangle and the tail beyond it. Widths have 12 digits. */
Test(ziggurat, all_layers_have_the_same_area)
{
    const double *widths = RANDOM_LAYER_WIDTHS;
    const double area = (widths[1] + 1) * exp(-widths[1]);
    cr_expect_float_eq(widths[0] * exp(-widths[1]) / area, 1, 1e-8);
    for (int layer = 1; layer < RANDOM_LAYERS; layer++) {
        const double height = exp(-widths[layer + 1]) - exp(-widths[layer]);
        cr_expect_float_eq(widths[layer] * height / area, 1, 1e-8, "layer %d", layer);
    }
    cr_expect_eq(widths[RANDOM_LAYERS], 0);
}

/* Pearson's test, on bins of equal width and one for the rest. */
static double p_value(double width, int bins)
{
    enum {
        DRAWS = 4000000,
        MOST_BINS = 1000
    };
    double counts[MOST_BINS + 1] = {0}, statistic = 0;
    Random random = random_stream(1);
    for (int i = 0; i < DRAWS; i++) {
        counts[(int)fmin(random_exponential(&random) / width, bins)]++;
    }
    for (int bin = 0; bin <= bins; bin++) {
        const double expected = DRAWS * exp(-bin * width) * (bin < bins ? -expm1(-width) : 1);
        statistic += pow(counts[bin] - expected, 2) / expected;
    }
    return gsl_cdf_chisq_Q(statistic, bins);
}

Test(ziggurat, draws_follow_the_density)
{
    cr_expect_gt(p_value(0.005, 1000), FALSE_ALARM, "within the layers");
    cr_expect_gt(p_value(0.5, 24), FALSE_ALARM, "into the tail, which begins at 7.7");
}
