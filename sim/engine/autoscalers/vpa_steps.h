/* What the VPA's recommender and updater have reported, as steps. */
#pragma once

#include "models/autoscalers/vpa_updater.h"
#include "sim/spec/steps.h"

void vpa_steps_recommendations(GArray *steps, const VpaStatus *status);

/* `verdicts` has a VpaVerdict for each pod, and is empty in a mode that leaves running pods alone. */
void vpa_steps_update(GArray *steps, const VpaStatus *status, const GArray *verdicts);
