/* The kubelet's probes of a pod. Those of the main container are played out; a sidecar listens from its
 * start, so its probes only delay readiness. An HTTP or gRPC probe is a request that costs no CPU: it passes
 * when it has had its turn, and fails at its timeout. A probe whose result cannot change costs nothing. */
#pragma once

#include "sim/engine/pods/pod.h"

/* The containers have just started. The caller calls pod_update. */
void prober_start(Pod *pod);

/* For a running pod: if its probes wait with requests, they go on for as long as it lives. */
void prober_resume(Pod *pod);

void prober_stop(Pod *pod);
