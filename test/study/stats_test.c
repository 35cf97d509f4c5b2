#include "sim/study/stats.h"

#include <criterion/criterion.h>

enum {
    SEEDS = 5
};

static Difference difference_of(const double *before, const double *after, size_t seeds)
{
    Stats a[SEEDS] = {0};
    Stats b[SEEDS] = {0};
    for (size_t i = 0; i < seeds; i++) {
        a[i].of[STAT_COST] = before[i];
        b[i].of[STAT_COST] = after[i];
    }
    return stats_difference(a, b, seeds, STAT_COST);
}

static const double BEFORE[SEEDS] = {10, 50, 20, 90, 30};

/* The steps are 1 to 5: mean 3, sd sqrt(2.5). Student's t for 4 degrees of freedom at 97.5% is 2.776. */
Test(stats, pairing_finds_a_step_far_smaller_than_the_spread)
{
    const double after[SEEDS] = {11, 52, 23, 94, 35};
    const Difference difference = difference_of(BEFORE, after, SEEDS);
    cr_assert_eq(difference.change, CHANGE_HIGHER);
    cr_assert_float_eq(difference.mean, 3, 1e-12);
    cr_assert_float_eq(difference.margin, 2.776 * sqrt(2.5 / 5), 1e-3);
    cr_assert_eq(difference_of(after, BEFORE, SEEDS).change, CHANGE_LOWER);
}

/* By the formula: the steps have mean -0.66 and margin 0.73, the logarithms of the ratios -2.46 and 1.42. */
Test(stats, a_latency_that_falls_by_large_and_unlike_factors_is_lower)
{
    static const double BEFORE_S[SEEDS] = {0.08, 0.32, 0.64, 0.86, 1.6};
    Stats before[SEEDS] = {0};
    Stats after[SEEDS] = {0};
    for (size_t i = 0; i < SEEDS; i++) {
        before[i].of[STAT_P95] = before[i].of[STAT_COST] = BEFORE_S[i];
        after[i].of[STAT_P95] = after[i].of[STAT_COST] = 0.04;
    }
    cr_assert_eq(stats_difference(before, after, SEEDS, STAT_COST).change, CHANGE_NOISE);
    const Difference difference = stats_difference(before, after, SEEDS, STAT_P95);
    cr_assert_eq(difference.change, CHANGE_LOWER);
    cr_assert_float_eq(difference.mean, -0.66, 1e-12);
    cr_assert_eq(stats_difference(after, before, SEEDS, STAT_P95).change, CHANGE_HIGHER);
}

Test(stats, what_cannot_be_told_is_not_claimed)
{
    cr_assert_eq(difference_of(BEFORE, (double[]){13, 48, 21, 89, 32}, SEEDS).change, CHANGE_NOISE);
    cr_assert_eq(difference_of(BEFORE, (double[]){99}, 1).change, CHANGE_UNKNOWN);
    cr_assert_eq(difference_of(BEFORE, (double[]){11, NAN, 21, 91, 31}, SEEDS).change, CHANGE_UNKNOWN);
    cr_assert_eq(difference_of((double[]){0.3, 0.3}, (double[]){0.1 + 0.2, 0.1 + 0.2}, 2).change,
                 CHANGE_NONE);
}

Test(stats, a_spread_leaves_out_seeds_without_the_stat)
{
    const Stats by_seed[] = {{.of[STAT_COST] = 2}, {.of[STAT_COST] = NAN}, {.of[STAT_COST] = 4}};
    const Spread spread = stats_spread(by_seed, 3, STAT_COST);
    cr_assert(spread.mean == 3 && spread.min == 2 && spread.max == 4);
    cr_assert_float_eq(spread.sd, sqrt(2), 1e-12);
    cr_assert(isnan(stats_spread(by_seed + 1, 1, STAT_COST).mean));
}

/* A 95% interval errs one time in twenty: 200 of 4,000, with a standard deviation of 14. */
Test(stats, pure_noise_passes_for_a_difference_one_time_in_twenty)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int claimed = 0;
    for (int trial = 0; trial < 4000; trial++) {
        double after[SEEDS];
        for (size_t i = 0; i < SEEDS; i++) {
            after[i] = BEFORE[i];
            for (int term = 0; term < 12; term++) {
                after[i] += g_rand_double(random) - 0.5;
            }
        }
        claimed += difference_of(BEFORE, after, SEEDS).change != CHANGE_NOISE;
    }
    cr_assert(claimed > 150 && claimed < 250, "%d", claimed);
}
