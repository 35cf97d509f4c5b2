/* Expected values are those of the same periods kept without any bound. */
#include <criterion/criterion.h>
#include <glib.h>

#include "sim/record/periods.h"

Test(periods, an_effect_counts_whole_if_it_begins_during_its_cause_or_soon_after)
{
    Periods cause = {0}, effect = {0};
    periods_add(&cause, 100, 200);
    periods_add(&effect, 0, 50);
    periods_add(&effect, 250, 400);
    cr_expect_float_eq(periods_share_following(&effect, &cause, 60), 150.0 / 200, 1e-9);
    cr_expect_eq(periods_share_following(&effect, &cause, 40), 0);
}

Test(periods, merging_loses_no_moment_and_keeps_the_order)
{
    for (guint32 seed = 1; seed <= 50; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Periods all = {0};
        double starts_s[40], at_s = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(starts_s); i++) {
            starts_s[i] = at_s += g_rand_int_range(random, 0, 500);
            periods_add(&all, at_s, at_s + 15);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(starts_s); i++) {
            Periods moment = {0};
            periods_add(&moment, starts_s[i] + 7, starts_s[i] + 7);
            cr_expect_eq(periods_share_following(&moment, &all, 0), 1, "seed %u", seed);
        }
        for (int i = 1; i < all.count; i++) {
            cr_expect(all.start_s[i] > all.end_s[i - 1] && all.end_s[i] > all.start_s[i], "seed %u", seed);
        }
    }
}
