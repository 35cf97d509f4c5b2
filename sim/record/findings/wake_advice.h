/* Fixes are worded for an HPA that the user has written. Those that `wake` and an HTTPScaledObject generate
 * take only a few of its settings. */
#pragma once

#include "sim/record/finding.h"

bool wake_advice_applies(const WorkloadSpec *workload);

/* Gives "PATH=VALUE" as such a workload takes it. Where it has no such setting this gives NULL, and says so
 * in the finding's fix. */
char *wake_advice_setting(const WorkloadSpec *workload, Finding *finding, const char *setting);

/* The same for the paths in a sentence. */
char *wake_advice_text(const WorkloadSpec *workload, const char *text);
