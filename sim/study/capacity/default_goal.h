/* What counts as holding, for inputs whose `expect` bounds no latency, failures or backlog. */
#pragma once

#include "sim/record/result.h"

#define DEFAULT_GOAL_TEXT                                                                                    \
    "at most 1% failed, and a p95 within twice today's or 100ms, at each workload with a load"

/* Settings that state it, given the run at today's load. None if the inputs have a goal of their own. */
GStrv default_goal_settings(const Result *today);
