/* Where the cluster did what the model would not: the times in which its replicas were further from those of
 * every seed than the HPA's tolerance, rounding and the phase of its syncs explain. */
#pragma once

#include "sim/study/fit/fit_estimate.h"

/* Fills in the divergences of a backtest that has its points. `evidence` has the fitted workload. */
void divergences_find(Fit *fit, const Evidence *evidence);
