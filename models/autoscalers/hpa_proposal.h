/* The replicas that one metric asks for: the controller's ReplicaCalculator. It keeps no state. */
#pragma once

#include "models/autoscalers/hpa.h"

/* Fills in all of `proposal`, for the metric at `index` of the spec. */
void hpa_propose(const HpaSpec *spec, size_t index, const HpaFlags *flags, const Kubernetes *kubernetes,
                 const HpaInput *input, HpaProposal *proposal);

/* The reason that conditions and events give when such a metric fails. */
HpaReason hpa_failure_reason(HpaSource source);
