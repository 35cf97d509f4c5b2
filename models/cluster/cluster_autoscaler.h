/* The Cluster Autoscaler's main loop: it grows one pool, or else removes the nodes that are due.
 *
 * Loops come a scan interval apart. Each says how long the later ones would change nothing, so a caller may
 * leave those out until the cluster or the waiting pods change. */
#pragma once

#include "models/cluster/scale_down.h"
#include "models/cluster/scale_up.h"

typedef struct {
    Random random;
    Survey survey;
    TimeMs last_loop_ms;
    TimeMs last_add_ms[POOLS_MOST], last_delete_ms[POOLS_MOST];
} ClusterAutoscaler;

/* It has been running for long, and scans at a phase drawn from `random`. */
ClusterAutoscaler cluster_autoscaler_start(const ClusterAutoscalerOptions *options, Random random);

/* The defaults of ok-total-unready-count and max-total-unready-percentage. */
enum {
    OK_UNREADY_COUNT = 3,
    MAX_UNREADY_PERCENT = 45,
};
#define HALT_FLAG "max-total-unready-percentage"

/* With more NotReady nodes than both of those, a loop only forgets which nodes were unneeded. */
bool cluster_autoscaler_halts(ClusterSnapshot *cluster, int32_t not_ready);

typedef struct {
    ScaleUp scale_up;
    TimeMs next_ms; /* the next loop that matters if nothing else changes, or TIME_NEVER */
} ClusterAutoscalerDecision;

/* `removals` starts empty, and gets the nodes that the caller must now taint. */
ClusterAutoscalerDecision cluster_autoscaler_loop(ClusterAutoscaler *autoscaler,
                                                  const ClusterAutoscalerOptions *options,
                                                  ClusterSnapshot *cluster, WaitingPods *waiting,
                                                  size_t waiting_count, GPtrArray *removals, TimeMs now_ms);

/* The first scan after the last loop that is not before `from_ms`. */
TimeMs cluster_autoscaler_next_scan(const ClusterAutoscaler *autoscaler,
                                    const ClusterAutoscalerOptions *options, TimeMs from_ms);
