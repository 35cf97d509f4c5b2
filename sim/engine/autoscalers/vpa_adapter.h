/* The VPA in a run: its recommender and updater are timers, and its webhook sizes new pods.
 *
 * A sized pod points to a template that the adapter owns until the run ends. Pods of one size share it. */
#pragma once

#include "models/autoscalers/vpa_aggregates.h"
#include "models/autoscalers/vpa_updater.h"
#include "sim/engine/workload.h"

typedef struct {
    Workload *workload;
    VpaAggregates *aggregates;
    GArray *recommendations; /* of VpaRecommendation */
    GHashTable *sizes;       /* the templates of sized pods */
    Timer recommender, updater;
} Vpa;

/* What the VPA knows of one pod. The pod owns it. */
struct VpaPod {
    TimeMs sampled_ms;
    TimeMs waits_since_ms; /* for a resize; or TIME_NEVER */
    bool quick_oom;
    VpaPeak peaks[]; /* by container */
};

/* vpa_admission.c */
Vpa *vpa_of(const Workload *workload); /* NULL if it has none */
VpaPod *vpa_adapter_pod(Pod *pod);
VpaStatus vpa_adapter_status(const Workload *workload);
GHashTable *vpa_sizes_new(void);
AdmissionRequest vpa_adapter_size(const PodOwner *owner, const PodTemplate *from);
void vpa_admit(const PodOwner *owner, AdmissionRequest *request); /* without a recommendation, does nothing */

/* vpa_updating.c */
void vpa_update_pods(Workload *workload, GArray *steps); /* `steps` may be NULL */
