/* The replicas that a workload has at time 0. */
#pragma once

#include "sim/engine/workload.h"

/* For a settled start: the fewest that its autoscaler allows at which no metric is over its target under
 * `offered_rps`. Where no metric can be worked out, those of the manifest. */
int32_t settle_replicas(const Workload *workload, double offered_rps);
