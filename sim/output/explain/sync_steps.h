/* A sync's arithmetic in sentences, from the numbers that the controller recorded. */
#pragma once

#include "sim/record/moment.h"

/* Of DecisionStep, in the controller's order. The sync must have happened. */
GArray *sync_steps(const KeptSync *sync);

/* What a metric's target comes to in plain units, for the caller to free; NULL if that cannot be said. */
char *sync_target_meaning(const KeptSync *sync, size_t index, const Kubernetes *kubernetes);
