/* A Knative Service, as the workload that its latest revision makes. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* What the activator and queue-proxy do to the requests, once the app's keys are read. Leaves other workloads
 * alone. */
void knative_manifest_shape_traffic(Spec *spec, WorkloadSpec *workload, const Field *app);
