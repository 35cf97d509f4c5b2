/* How far a backtest can be trusted. The worst of replicas, pod-hours, CPU and latency decides. */
#pragma once

#include "sim/spec/observed.h"
#include "sim/study/fit/fit.h"

/* Sets the quality, the reason and the verdict of a fit that has its errors and divergences. */
void fit_judge(Fit *fit, const Observed *observed);
