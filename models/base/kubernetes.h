/* The Kubernetes release being simulated, and the feature gates that bear on autoscaling. A gate is taken to
 * be the same in the API server and in the controller manager. */
#pragma once

#include <stdbool.h>

enum {
    KUBERNETES_OLDEST_MINOR = 30,
    KUBERNETES_NEWEST_MINOR = 37,
};

typedef struct {
    int minor;                   /* 37 for 1.37 */
    bool configurable_tolerance; /* HPAConfigurableTolerance */
    bool scale_to_zero;          /* HPAScaleToZero */
    bool hpa_generation;         /* HPAGeneration */
    bool pod_level_resources;    /* PodLevelResources */
} Kubernetes;

/* That release with its gates at their defaults. */
Kubernetes kubernetes_release(int minor);
