/* The load that is made up for an autoscaled workload that was given none: calm, a surge that makes its
 * autoscaler add pods, and enough calm for it to take them away again. */
#pragma once

#include "sim/spec/spec.h"

typedef struct {
    double base_rps, peak_rps;
    TimeMs at_ms, edge_ms, hold_ms;
    TimeMs settled_ms; /* when the replicas should be back down */
} Surge;

/* The workload's containers and metric sources must be complete. */
Surge surge_for(const Spec *spec, const WorkloadSpec *workload);

Curve *surge_curve(const Surge *surge);
