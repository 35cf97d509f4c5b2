/* The replicas that one metric asks for: the controller's ReplicaCalculator. It keeps no state. */
#pragma once

#include "models/autoscalers/hpa.h"

/* Fills in all of `proposal`, for the metric at `index` of the spec. */
void hpa_propose(const HpaSpec *spec, size_t index, const HpaFlags *flags, const Kubernetes *kubernetes,
                 const HpaInput *input, HpaProposal *proposal);

/* Whether the controller takes such a ratio to the target as no cause for change. */
bool hpa_within_tolerance(const HpaSpec *spec, const HpaFlags *flags, const Kubernetes *kubernetes,
                          double ratio);

/* The reason that conditions and events give when such a metric fails. */
HpaReason hpa_failure_reason(HpaSource source);
