/* The expected quantiles are those of evenly spread values. */
#include "models/base/histogram.h"

#include <criterion/criterion.h>
#include <math.h>

Test(histogram, quantiles_have_the_same_small_error_at_any_scale)
{
    for (int power = -4; power <= 6; power += 2) {
        const double most_s = pow(10, power);
        Histogram histogram = {0};
        for (int i = 1; i <= 10000; i++) {
            histogram_add(&histogram, most_s * i / 10000, 0.25);
        }
        cr_expect(fabs(histogram_quantile_s(&histogram, 0.5) / most_s - 0.5) < 0.001);
        cr_expect(fabs(histogram_quantile_s(&histogram, 0.99) / most_s - 0.99) < 0.001);
    }
}

Test(histogram, a_constant_is_exact_and_nothing_has_no_quantile)
{
    Histogram histogram = {0};
    histogram_add(&histogram, 0.201, 7);
    cr_expect(histogram_quantile_s(&histogram, 0.95) == 0.201);
    histogram_clear(&histogram);
    cr_expect(isnan(histogram_quantile_s(&histogram, 0.95)));
}

Test(histogram, merging_adds_weights)
{
    Histogram quick = {0};
    Histogram slow = {0};
    histogram_add(&quick, 0, 90);
    histogram_add(&slow, 30, 10);
    histogram_merge(&quick, &slow);
    cr_expect(histogram_quantile_s(&quick, 0.89) < 1e-6);
    cr_expect(fabs(histogram_quantile_s(&quick, 0.91) - 30) < 0.5);
}
