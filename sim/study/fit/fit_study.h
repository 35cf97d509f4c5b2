/* From measurements in memory to a finished fit: the estimates, the backtest and the verdict. It keeps no
 * state, so several threads may each fit a workload. */
#pragma once

#include "sim/study/fit/backtest.h"

/* `spec` is `inputs` resolved, and lasts as long as the measurements; `workload` is one of its own. Every
 * workload of `inputs` is simulated, so give it no others than it needs.
 *
 * Measurements without a request rate get one from their CPU, and are marked `load_from_cpu`. NULL, with an
 * input error that names the cause, if they allow no fit. */
Fit *fit_study(const Inputs *inputs, const Spec *spec, const WorkloadSpec *workload, Observed *observed,
               const BacktestPlan *plan, GError **error);
