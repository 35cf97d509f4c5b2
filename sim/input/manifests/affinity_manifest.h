/* A pod's `affinity` and `topologySpreadConstraints`, checked as the API server does. */
#pragma once

#include "models/cluster/placement_rules.h"
#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* After the pod's labels are read. A term that cannot be modelled is dropped, and named in `left_out`. */
void affinity_manifest_read(Spec *spec, const Field *pod_spec, const PodTemplate *pod, PlacementRules *rules);
