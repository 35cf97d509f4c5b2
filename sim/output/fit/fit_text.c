#include "sim/output/fit/fit_text.h"

#include "sim/output/common/verdict.h"
#include "sim/spec/format.h"

char *fit_backtest_text(const Backtest *backtest)
{
    return g_strdup_printf(
        "Mean error %.2f replicas over %zu seed%s; %s pod-hours simulated, %s measured (%+.1f%%).",
        backtest->errors.replica_mae, backtest->seeds, plural(backtest->seeds),
        format_number(backtest->simulated_pod_hours).text, format_number(backtest->measured_pod_hours).text,
        100 * backtest->errors.pod_hours_error);
}

char *fit_clock_text(const Fit *fit, double t_s, const char *format)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(fit->starts_at_unix_s + (int64_t)t_s);
    return time ? g_date_time_format(time, format) : g_strdup("after the year 9999");
}

char *fit_divergence_times(const Fit *fit, const Divergence *divergence)
{
    if (!fit->dated) {
        return g_strdup_printf("%s to %s", format_time(divergence->start_s).text,
                               format_time(divergence->end_s).text);
    }
    g_autofree char *start = fit_clock_text(fit, divergence->start_s, "%F %T");
    g_autofree char *end_day = fit_clock_text(fit, divergence->end_s, "%F");
    g_autofree char *end =
        fit_clock_text(fit, divergence->end_s, g_str_has_prefix(start, end_day) ? "%T" : "%F %T");
    return g_strdup_printf("%s to %s UTC", start, end);
}

bool fit_divergence_is_long(const Fit *fit, guint index, guint most)
{
    const GArray *all = fit->backtest.divergences;
    const Divergence *own = &g_array_index(all, Divergence, index);
    guint longer = 0;
    for (guint i = 0; i < all->len; i++) {
        const Divergence *other = &g_array_index(all, Divergence, i);
        const double excess_s = (other->end_s - other->start_s) - (own->end_s - own->start_s);
        longer += excess_s > 0 || (excess_s == 0 && i < index);
    }
    return longer < most;
}
