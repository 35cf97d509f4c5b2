/* Which finding explains which, by what their codes declare and by when each held. */
#pragma once

#include "sim/record/finding.h"

/* Takes findings with those of each workload together, and leaves out those that yield to their cause. The
 * rest end up by level, and within a level as stories: the one that broke first, each cause before its
 * symptoms. A story that accounts for few of the run's `failed` requests comes after the others. */
void causes_arrange(GPtrArray *findings, double failed);
