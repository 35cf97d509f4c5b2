#include "sim/study/fit/fit_study.h"

#include <math.h>

#include "sim/study/fit/fit_estimate.h"

static bool estimate(Fit *fit, const Evidence *evidence, GError **error)
{
    const bool has_requests = !evidence->observed->load_from_cpu;
    if (!has_requests) {
        fit_assume_cpu(fit, evidence);
    }
    if ((has_requests && !fit_cpu(fit, evidence, error)) || !fit_check_units(fit, evidence, error)) {
        return false;
    }
    if (has_requests) {
        fit_wait(fit, evidence);
    }
    fit_memory(fit, evidence);
    fit_startup(fit, evidence);
    return true;
}

Fit *fit_study(const Inputs *inputs, const Spec *spec, const WorkloadSpec *workload, Observed *observed,
               const BacktestPlan *plan, GError **error)
{
    if (!observed->series[OBSERVED_RPS] && !fit_load_from_cpu(observed, workload, error)) {
        return NULL;
    }
    g_autoptr(Fit) fit = fit_new(workload->name);
    fit->duration_s = ceil((double)observed->count * observed->step_s);
    Observed earlier = *observed;
    earlier.count = backtest_fitted_rows(plan, observed);
    if (!estimate(fit, &(Evidence){&earlier, workload, &spec->control}, error) ||
        !backtest_run(fit, inputs, workload, observed, plan, error)) {
        return NULL;
    }
    return g_steal_pointer(&fit);
}
