/* How much more load some settings can take before the goal breaks. */
#pragma once

#include "sim/study/tune/tune.h"
#include "sim/study/tune/tune_trial.h"

/* `trial` and `baseline` have run on `plan`. The load moves away from today's in growing strides until the
 * verdict changes, and the last stride is then halved. */
bool headroom_measure(const Inputs *inputs, const Trial *trial, const Trial *baseline, const TrialPlan *plan,
                      TuneHeadroom *headroom, GError **error);
