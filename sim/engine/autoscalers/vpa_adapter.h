/* The VPA in a run: its recommender and updater are timers, and its webhook sizes new pods.
 *
 * A sized pod points to a template that the adapter owns until the run ends. Pods of one size share it. */
#pragma once

#include "models/autoscalers/vpa_updater.h"
#include "sim/engine/workload.h"

typedef struct {
    const PodTemplate *template;
    const char *refusal; /* why a LimitRange refuses it, or NULL */
} SizedPod;

/* What the VPA knows of one pod. The pod owns it. */
struct VpaPod {
    TimeMs sampled_ms;
    TimeMs waits_since_ms; /* for a resize; or TIME_NEVER */
    bool quick_oom;
    VpaPeak peaks[]; /* by container */
};

/* The next pod of a set. Without a VPA that has something to say, it is the set's own. */
SizedPod vpa_adapter_admit(const ReplicaSet *set);

/* A container is about to be killed for memory. The workload need not have a VPA. */
void vpa_adapter_note_oom(Pod *pod, size_t container);

/* The rest is for vpa_updating.c. */
VpaStatus vpa_adapter_status(const Workload *workload);
SizedPod vpa_adapter_size(const ReplicaSet *set, const PodTemplate *from);
VpaPod *vpa_adapter_pod(Pod *pod);
void vpa_update_pods(Workload *workload);
