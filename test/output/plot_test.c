/* Plots as gnuplot scripts. What is expected follows from the few rows given, and gnuplot's syntax. */
#include "sim/output/formats/plot.h"

#include <criterion/criterion.h>

#include "sim/output/formats/plot_axis.h"

/* The script for one line of load, a row a second. */
static char *script_of(const char *title, const double *rps, size_t count)
{
    g_autoptr(GArray) timeline = g_array_new(FALSE, FALSE, sizeof(Snapshot));
    for (size_t i = 0; i < count; i++) {
        const Snapshot row = {.t = (double)i, .rps = rps[i]};
        g_array_append_val(timeline, row);
    }
    const Result result = {.duration_s = (double)count, .sample_s = 1};
    g_autoptr(Plot) plot = plot_new(g_strdup(title), g_strdup(title));
    Panel *panel = plot_add_panel(plot_add_column(plot, g_strdup(title), 0, result.duration_s),
                                  g_strdup(title), SCALE_NUMBER);
    plot_add_series(panel,
                    (Series){title, "#000000", STROKE_LINE, &result, timeline, offsetof(Snapshot, rps)});
    return plot_script(plot, PLOT_SVG);
}

Test(plot, a_value_holds_until_the_next_and_a_missing_one_is_a_gap)
{
    g_autofree char *script = script_of("t", (double[]){5, 5, 7, NAN, 2}, 5);
    cr_assert(strstr(script, "EOD\n0 5\n2 5\n2 7\n3 7\n\n4 2\n5 2\n\nEOD\n"), "%s", script);
}

Test(plot, thinning_a_long_run_keeps_a_peak_and_a_dip_of_one_second)
{
    const size_t count = 86400;
    g_autofree double *rps = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        rps[i] = 100 + (double)(i % 7);
    }
    rps[40001] = 999;
    rps[70003] = 3;
    g_autofree char *script = script_of("t", rps, count);
    cr_assert(strstr(script, "\n40001 999\n") && strstr(script, "\n70003 3\n"));
    cr_assert_lt(strlen(script), count);
}

Test(plot, no_punctuation_of_the_user_reaches_the_script)
{
    g_autofree char *script = script_of("a`b@c\"d\ne\\f", (double[]){1}, 1);
    cr_assert(strstr(script, "\"a\\140b\\100c\\042d e\\134f\""));
    cr_assert_null(strpbrk(script, "`@"));
}

Test(plot_axis, it_holds_its_values_and_has_marks)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 5000; trial++) {
        const double most = pow(10, g_rand_double_range(random, -6, 12));
        const double least = most / pow(10, g_rand_double_range(random, 0, 5));
        const Axis axis = plot_axis((Scale)(trial % (SCALE_SECONDS + 1)), least, most);
        cr_assert(axis.low <= least && most <= axis.high);
        cr_assert(axis.mark_count >= 1 && axis.marks[axis.mark_count - 1] <= axis.high);
    }
    cr_assert_gt(plot_axis(SCALE_SECONDS, NAN, NAN).high, 0);
}
