/* Sets up a workload's traffic, controllers and autoscalers, and passes a new version of the spec on to them.
 */
#pragma once

#include "sim/engine/workload.h"

/* With no pods and no controller running yet. */
void workload_init(Workload *workload, World *world, size_t index);
void workload_clear(Workload *workload);

/* Makes the pods of time 0. */
void workload_populate(Workload *workload);

/* world->spec has changed. */
void workload_reconfigure(Workload *workload);
