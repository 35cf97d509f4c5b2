/* What Knative's model has reported, as steps. */
#pragma once

#include "models/autoscalers/knative.h"
#include "sim/spec/steps.h"

void knative_steps(GArray *steps, const KnativeSpec *spec, const KnativeDecision *decision);
