/* The measured load, replayed through the fitted model from the measured replicas, and the verdict on it. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/spec/observed.h"
#include "sim/study/fit/fit.h"

typedef struct {
    EngineChoice engine;
    uint64_t first_seed;
    size_t seeds;
    int jobs;
} BacktestPlan;

/* `inputs` must last as long as the measurements. `workload` is the fitted one, as `inputs` resolve it. */
bool backtest_run(Fit *fit, const Inputs *inputs, const WorkloadSpec *workload, const Observed *observed,
                  const BacktestPlan *plan, GError **error);
