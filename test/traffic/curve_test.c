/* Expected values are integrals done on paper, the cosine of the C library, and a lognormal's moments. */
#include "models/traffic/curve.h"

#include <criterion/criterion.h>
#include <gsl/gsl_statistics_double.h>

#include "models/base/random.h"

static const CurveContext CONTEXT = {.noise_key = 7};

static double rate_at(const Curve *curve, const CurveContext *context, int64_t second)
{
    double rps;
    curve_rates(curve, context, second, 1, &rps);
    return rps;
}

Test(curve, a_second_has_the_mean_of_its_pieces)
{
    const CurvePiece pieces[] = {{10, 100, 2}, {20, 120, 0}, {30.25, 0, 0}, {30.75, 40, 0}};
    g_autoptr(Curve) curve = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    cr_expect_eq(rate_at(curve, &CONTEXT, -5), 100);
    cr_expect_eq(rate_at(curve, &CONTEXT, 9), 100);
    cr_expect_eq(rate_at(curve, &CONTEXT, 14), 109);
    cr_expect_eq(rate_at(curve, &CONTEXT, 30), 120 * 0.25 + 40 * 0.25);
    cr_expect_eq(rate_at(curve, &CONTEXT, 1000000), 40);
    cr_expect_eq(curve_ceiling(curve), 120);
}

Test(curve, a_table_holds_its_ends)
{
    const double rps[] = {3, 9, 5};
    g_autoptr(Curve) curve = curve_table(g_memdup2(rps, sizeof rps), 3);
    double got[5];
    curve_rates(curve, &CONTEXT, -1, 5, got);
    cr_expect_arr_eq(got, ((double[]){3, 3, 9, 5, 5}), sizeof got);
}

Test(curve, a_sine_is_its_integral_over_each_second)
{
    g_autoptr(Curve) curve = curve_sine(100, 300, 37);
    const double turn = 2 * G_PI / 37;
    for (int t = -100; t < 300; t++) {
        cr_assert_float_eq(rate_at(curve, &CONTEXT, t),
                           200 - 100 * (sin(turn * (t + 1)) - sin(turn * t)) / turn, 1e-9);
    }
}

Test(curve, a_daily_wave_follows_the_clock)
{
    g_autoptr(Curve) curve = curve_daily(10, 90, 14 * 3600);
    const CurveContext at_eight = {.starts_at_unix_s = 1709280000}; /* 2024-03-01T08:00:00Z */
    cr_expect_float_eq(rate_at(curve, &at_eight, 6 * INT64_C(3600)), 90, 1e-4);
    cr_expect_float_eq(rate_at(curve, &at_eight, 18 * INT64_C(3600)), 10, 1e-4);
    cr_expect_float_eq(rate_at(curve, &at_eight, 0), 50, 1e-2);
}

Test(curve, noise_has_its_mean_spread_and_memory)
{
    const size_t count = 400000;
    g_autoptr(Curve) noise = curve_noise(0.2, 10, 0);
    g_autoptr(Curve) other = curve_noise(0.2, 10, 1);
    g_autofree double *factors = g_new(double, count);
    g_autofree double *others = g_new(double, count);
    curve_rates(noise, &CONTEXT, 0, count, factors);
    curve_rates(other, &CONTEXT, 0, count, others);
    cr_expect_float_eq(gsl_stats_mean(factors, 1, count), 1, 0.005);
    cr_expect_float_eq(gsl_stats_sd(factors, 1, count), 0.2, 0.005);
    cr_expect_gt(gsl_stats_lag1_autocorrelation(factors, 1, count), 0.95);
    cr_expect_float_eq(gsl_stats_correlation(factors, 1, factors + 20, 1, count - 20), 0, 0.02);
    cr_expect_float_eq(gsl_stats_correlation(factors, 1, others, 1, count), 0, 0.02);
    cr_expect_neq(rate_at(noise, &(CurveContext){.noise_key = 8}, 5), factors[5]);
}

Test(curve, a_rate_does_not_depend_on_how_it_is_asked_for)
{
    g_autoptr(Curve) sine = curve_sine(5, 50, 700);
    g_autoptr(Curve) ramp = curve_pieces((CurvePiece[]){{100.5, 0, 0.25}, {900, 7, 0}}, 2);
    g_autoptr(Curve) noise = curve_noise(0.3, 7.5, 0);
    g_autoptr(Curve) sum = curve_sum((const Curve *[]){sine, ramp}, 2);
    g_autoptr(Curve) curve = curve_product((const Curve *[]){sum, noise}, 2);
    double whole[2000], part[1000];
    curve_rates(curve, &CONTEXT, -200, G_N_ELEMENTS(whole), whole);
    Random random = random_stream(1);
    for (int round = 0; round < 200; round++) {
        const int64_t first = random_below(&random, 1000);
        const size_t count = 1 + random_below(&random, 1000);
        curve_rates(curve, &CONTEXT, first - 200, count, part);
        cr_assert_arr_eq(part, whole + first, count * sizeof *part);
    }
    cr_expect_eq(whole[500], (rate_at(sine, &CONTEXT, 300) + 50) * rate_at(noise, &CONTEXT, 300));
}

Test(curve, impulses_are_in_order_and_scaled_by_the_other_factors)
{
    g_autoptr(Curve) every = curve_every(MINUTE_MS, 1);
    g_autoptr(Curve) burst = curve_burst(90500, 100);
    g_autoptr(Curve) factor = curve_pieces((CurvePiece[]){{0, 2, 0}, {100, 3, 0}}, 2);
    g_autoptr(Curve) sum = curve_sum((const Curve *[]){every, burst}, 2);
    g_autoptr(Curve) curve = curve_product((const Curve *[]){factor, sum}, 2);
    g_autoptr(GArray) impulses = g_array_new(FALSE, FALSE, sizeof(Impulse));
    curve_impulses(curve, &CONTEXT, MINUTE_MS, 3 * MINUTE_MS, impulses);
    const Impulse wanted[] = {{60000, 2}, {90500, 200}, {120000, 3}};
    cr_assert_eq(impulses->len, 3);
    cr_expect_arr_eq(impulses->data, wanted, sizeof wanted);
    cr_expect_eq(rate_at(curve, &CONTEXT, 90), 0);
    curve_impulses(burst, &CONTEXT, 90501, DAY_MS, impulses);
    cr_expect_eq(impulses->len, 3);
}
