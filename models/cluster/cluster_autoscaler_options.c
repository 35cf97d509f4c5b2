#include "models/cluster/cluster_autoscaler_options.h"

ClusterAutoscalerOptions cluster_autoscaler_defaults(int minor)
{
    return (ClusterAutoscalerOptions){
        .scan_interval_ms = 10 * SECOND_MS,
        .frequent_loops = minor >= 35,
        .expendable_priority_cutoff = -10,
        .expanders = {minor >= 33 ? EXPANDER_LEAST_WASTE : EXPANDER_RANDOM},
        .expander_count = 1,
        .max_nodes_per_scale_up = 1000,
        .max_provision_ms = 15 * MINUTE_MS,
        .scale_down = true,
        .utilization_threshold = 0.5,
        .gpu_utilization_threshold = 0.5,
        .threshold_inclusive = minor >= 35,
        .skip_system_pods = true,
        .skip_local_storage = true,
        .system_pod_timeout_ms = minor >= 33 ? HOUR_MS : TIME_NEVER,
        .unneeded_ms = 10 * MINUTE_MS,
        .recheck_ms = 5 * MINUTE_MS,
        .delay_after_add_ms = 10 * MINUTE_MS,
        .max_removals = 10,
        .max_drains = 1,
        .delay_after_taint_ms = 5 * SECOND_MS,
        .max_eviction_ms = 2 * MINUTE_MS,
        .max_grace_ms = 600 * SECOND_MS,
    };
}
