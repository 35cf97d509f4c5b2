/* The Cluster Autoscaler's flags, as far as they are modelled. Plain data. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "models/base/time.h"

typedef enum {
    EXPANDER_LEAST_WASTE,
    EXPANDER_MOST_PODS,
    EXPANDER_LEAST_NODES,
    EXPANDER_PRIORITY,
    EXPANDER_RANDOM,
    EXPANDER_KINDS,
} Expander;

typedef struct {
    TimeMs scan_interval_ms;
    bool frequent_loops;
    int32_t expendable_priority_cutoff;

    TimeMs new_pod_delay_ms;
    Expander expanders[EXPANDER_KINDS]; /* each settles the ties of the one before */
    size_t expander_count;
    int32_t max_nodes_per_scale_up, max_nodes_total; /* 0: no limit */
    TimeMs max_provision_ms;

    bool scale_down;
    double utilization_threshold, gpu_utilization_threshold;
    bool threshold_inclusive; /* a node exactly at the threshold may go */
    bool ignore_daemons;      /* in utilization */
    bool skip_system_pods, skip_local_storage;
    TimeMs system_pod_timeout_ms; /* an older kube-system pod keeps no node; or TIME_NEVER */
    TimeMs unneeded_ms, recheck_ms;
    TimeMs delay_after_add_ms, delay_after_delete_ms;
    bool delays_per_pool;
    int32_t max_removals, max_drains; /* at one time */
    TimeMs delay_after_taint_ms, max_eviction_ms, max_grace_ms;
} ClusterAutoscalerOptions;

/* Those of the release that goes with Kubernetes 1.`minor`. */
ClusterAutoscalerOptions cluster_autoscaler_defaults(int minor);
