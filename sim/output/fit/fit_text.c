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
