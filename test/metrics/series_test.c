/* Expected values: extrapolatedRate in Prometheus' promql/functions.go. */
#include <criterion/criterion.h>

#include "models/metrics/series.h"

Test(series, a_steady_counter_reads_its_rate)
{
    g_autoptr(Series) series = series_new(MINUTE_MS);
    for (TimeMs at_ms = 0; at_ms <= 10 * MINUTE_MS; at_ms += 15000) {
        series_add(series, at_ms, 40 * time_to_s(at_ms));
    }
    cr_expect_float_eq(series_rate(series, 10 * MINUTE_MS + 7000), 40, 1e-9);
}

Test(series, a_young_series_reads_low_by_its_age_over_the_window)
{
    g_autoptr(Series) series = series_new(5 * MINUTE_MS);
    series_add(series, 0, 0);
    cr_expect(isnan(series_rate(series, 0)), "one sample is no rate");
    for (TimeMs at_ms = 15000; at_ms <= MINUTE_MS; at_ms += 15000) {
        series_add(series, at_ms, 100 * time_to_s(at_ms));
    }
    cr_expect_float_eq(series_rate(series, MINUTE_MS), 100.0 / 5, 1e-9);
}

Test(series, a_gauge_is_looked_up_for_five_minutes)
{
    g_autoptr(Series) series = series_new(0);
    series_add(series, 0, 3);
    cr_expect_eq(series_latest(series, 5 * MINUTE_MS - 1), 3);
    cr_expect(isnan(series_latest(series, 5 * MINUTE_MS)));
}
