/* The kubelet's probes of a pod. Those of the main container are played out; a sidecar listens from its
 * start, so its probes only delay readiness. A probe whose result cannot change any more stops costing
 * anything. */
#pragma once

#include "sim/engine/pods/pod.h"

/* The containers have just started. The caller calls pod_update. */
void prober_start(Pod *pod);

/* For a running pod: if its probes wait in line with requests, they go on for as long as it lives. */
void prober_resume(Pod *pod);

void prober_stop(Pod *pod);
