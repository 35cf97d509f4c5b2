/* Fixes are worded for an HPA that the user has written. The one behind `wake` is generated, and takes only a
 * target and a maximum. */
#pragma once

#include "sim/record/finding.h"

/* Gives "PATH=VALUE" as such a workload takes it. Where it has no such setting this gives NULL, and says so
 * in the finding's fix. */
char *wake_advice_setting(Finding *finding, const char *setting);

/* The same for the paths in a sentence. */
char *wake_advice_text(const char *text);
