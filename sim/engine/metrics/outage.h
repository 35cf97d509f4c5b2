/* Which of a workload's metrics the scenario's `metrics_outage` events have taken away. */
#pragma once

#include "sim/engine/workload.h"

/* Call it at the event's time, for events in the order of the spec's list. */
void outage_begin(World *world, const TimedEvent *event);

/* `source` is OUTAGE_RESOURCE or OUTAGE_EXTERNAL. With `metric` NULL, it asks about that source as a whole.
 */
bool outage_hides(const Workload *workload, const char *source, const char *metric);
