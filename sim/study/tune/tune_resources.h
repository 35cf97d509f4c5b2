/* What follows from a pod's requests besides its cost: its QoS class, and whether an HPA that reads memory
 * can scale down. */
#pragma once

#include "sim/spec/spec.h"

bool resources_are_guaranteed(const PodTemplate *pod);

/* A pod's memory does not fall as pods are added, so an HPA that reads too much of it keeps them for good.
 * Both take the main container to use `main_bytes`, and give 0 without a memory target. */

/* The reading over the highest at which every HPA comes back to its minimum. */
double resources_memory_hold(const Spec *spec, const WorkloadSpec *workload, double main_bytes);

/* The least request of the main container, in bytes, at which that is 1 under each Utilization target. */
double resources_memory_to_scale_down(const Spec *spec, const WorkloadSpec *workload, double main_bytes);
