/* What the VPA's recommender and updater have reported, as steps. */
#pragma once

#include "models/autoscalers/vpa_updater.h"
#include "sim/spec/steps.h"

typedef enum {
    VPA_ACTION_NONE,    /* the pod is not due, or there is no permission */
    VPA_ACTION_PENDING, /* it cannot be resized yet */
    VPA_ACTION_EVICTED,
    VPA_ACTION_BUDGET, /* a PodDisruptionBudget refuses the eviction */
    VPA_ACTION_RESIZED,
    VPA_ACTION_WAITS, /* for a resize, before it is evicted */
    VPA_ACTION_HELD,  /* likewise, and it is never evicted */
} VpaAction;

/* What one run of the updater made of a pod. */
typedef struct {
    VpaUpdatePriority priority;
    VpaPermission permission;
    VpaAction action;
    const char *obstacle; /* to a resize; or NULL */
} VpaVerdict;

void vpa_steps_recommendations(GArray *steps, const VpaStatus *status);

/* `verdicts` has a VpaVerdict for each pod, and is empty in a mode that leaves running pods alone. */
void vpa_steps_update(GArray *steps, const VpaStatus *status, const GArray *verdicts);
