/* The sliding window against sums that are taken afresh at each step. */
#include "sim/record/window.h"

#include <criterion/criterion.h>

enum {
    STEPS = 200,
    LENGTH = 7,
};

Test(window, holds_just_its_last_steps)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Window) window = window_new(LENGTH);
    double latency_s[STEPS];
    double served[STEPS];
    TrafficTotals totals = {0};
    for (int step = 0; step < STEPS; step++) {
        latency_s[step] = exp(g_rand_double_range(random, -7, 3));
        served[step] = exp(g_rand_double_range(random, 0, 14));
        totals.served += served[step];
        Histogram one = {0};
        histogram_add(&one, latency_s[step], served[step]);
        window_add_latencies(window, &one);
        const WindowView view = window_step(window, (step + 1) * SECOND_MS, &totals);

        const int first = MAX(step + 1 - LENGTH, 0);
        Histogram afresh = {0};
        for (int i = first; i <= step; i++) {
            histogram_add(&afresh, latency_s[i], served[i]);
        }
        cr_assert_eq(view.start_ms, first * SECOND_MS);
        cr_assert_eq(window_is_full(window), step + 1 >= LENGTH);
        cr_assert_float_eq(view.served / afresh.weight, 1, 1e-6);
        /* A bucket is at most 1/32 wide. */
        cr_assert_float_eq(histogram_quantile_s(view.latencies, 0.95) / histogram_quantile_s(&afresh, 0.95),
                           1, 0.032);
    }
}
