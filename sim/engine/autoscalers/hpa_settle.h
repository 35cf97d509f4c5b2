/* The replicas that an HPA has settled on by time 0. */
#pragma once

#include "sim/engine/workload.h"

/* The fewest that the first HPA allows at which no metric is over its target under `offered_rps`. Where no
 * metric can be worked out, `replicas` within its range. */
int32_t hpa_settle(const Workload *workload, double offered_rps, int32_t replicas);
