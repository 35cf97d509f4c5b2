/* The measured load, replayed through the fitted model from the measured replicas, and the verdict on it. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/spec/observed.h"
#include "sim/study/fit/fit.h"

typedef struct {
    EngineChoice engine;
    uint64_t first_seed;
    size_t seeds; /* at least 1 */
    int jobs;
    double held_out_share; /* of the measurements, at their end, that no estimate sees; from 0 to below 1 */
} BacktestPlan;

/* The rows before those that are held out. */
size_t backtest_fitted_rows(const BacktestPlan *plan, const Observed *observed);

/* The fitted values and the measured load, as the `settings` of a Policy. NULL on failure. */
Value *backtest_settings(const Fit *fit, const WorkloadSpec *workload, const Observed *observed,
                         GError **error);

/* `inputs` must last as long as the measurements. `workload` is the fitted one, as `inputs` resolve it. */
bool backtest_run(Fit *fit, const Inputs *inputs, const WorkloadSpec *workload, const Observed *observed,
                  const BacktestPlan *plan, GError **error);
