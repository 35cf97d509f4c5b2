/* What a pod needs of its node beside CPU, memory and GPUs: tolerations, host ports and other resources. */
#pragma once

#include "models/cluster/placement_rules.h"
#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* A pod tolerates the NoSchedule taint named after each extended resource that it requests, as the admission
 * plugin ExtendedResourceToleration of managed clusters has it. */
void node_needs_read(Spec *spec, const Field *pod_spec, PodTemplate *pod, PlacementRules *rules);
