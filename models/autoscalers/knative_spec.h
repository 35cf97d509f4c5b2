/* What a revision's annotations and the ConfigMap config-autoscaler tell Knative's pod autoscaler. Plain
 * data.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "models/base/time.h"

typedef enum {
    KNATIVE_CONCURRENCY,
    KNATIVE_RPS,
} KnativeMetric;

enum {
    KNATIVE_LONGEST_WINDOW_S = 3600
};

typedef struct {
    KnativeMetric metric;
    double capacity;    /* of one pod, in the metric's unit */
    double utilization; /* the share of it to aim for */
    TimeMs window_ms;   /* whole seconds */
    double panic_window_share, panic_threshold;
    double up_rate, down_rate;
    int32_t min, max, initial, activation;
    TimeMs scale_down_delay_ms, retention_ms, grace_ms, progress_deadline_ms;
    bool scales_to_zero;
    double burst_capacity; /* 0: the activator is in the path only at zero; -1: always */
    bool weighted;         /* recent seconds count for more */
} KnativeSpec;
