/* Objects of unknown kinds that are simulated as Deployments. Such an object has one pod template in
 * `spec.template`, whose pods keep running, and an autoscaler aims at it. Any other stays a gap. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* Gives each such manifest a kind of its own, which has ROLE_WORKLOAD and is named as the object is. It is a
 * reference-counted box, which the manifest and its copies hold. */
void other_workloads_adopt(const GPtrArray *manifests);
