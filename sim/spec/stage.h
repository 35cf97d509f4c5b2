/* What can stand between a change in load and the pods that it calls for. */
#pragma once

/* In the order in which a new pod meets them. */
typedef enum {
    STAGE_UPSTREAM,      /* its pods are enough for the part of the load that its callers let through */
    STAGE_METRICS,       /* the autoscaler's metrics do not show it yet */
    STAGE_SYNC,          /* they do, and it has not looked yet */
    STAGE_NO_METRICS,    /* it cannot read them, or is switched off */
    STAGE_TOLERANCE,     /* it has looked, and the metric is within its band */
    STAGE_AUTOSCALER,    /* one that is not an HPA has not asked yet */
    STAGE_STABILIZATION, /* the window holds the count */
    STAGE_RATE_LIMIT,
    STAGE_MAX_REPLICAS,
    STAGE_QUOTA,
    STAGE_NODE,
    STAGE_IMAGE_PULL,
    STAGE_STARTUP,   /* until it listens */
    STAGE_PROBE,     /* until it is Ready */
    STAGE_UNHEALTHY, /* it had started, and is dead, restarting or failing probes */
    STAGE_KINDS,
} Stage;

/* By stage: their names in result files, and what each means in a few words. */
extern const char *const STAGE_NAMES[STAGE_KINDS];
extern const char *const STAGE_DESCRIPTIONS[STAGE_KINDS];

/* Those of a start from zero, in their order: until the autoscaler asks for a pod, and then the pod's own. */
enum {
    ACTIVATION_STAGE_COUNT = 5
};
extern const Stage ACTIVATION_STAGES[ACTIVATION_STAGE_COUNT];
