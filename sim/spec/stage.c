#include "sim/spec/stage.h"

const char *const STAGE_NAMES[STAGE_KINDS] = {
    [STAGE_UPSTREAM] = "upstream",
    [STAGE_METRICS] = "metrics",
    [STAGE_SYNC] = "sync",
    [STAGE_NO_METRICS] = "no_metrics",
    [STAGE_TOLERANCE] = "tolerance",
    [STAGE_AUTOSCALER] = "autoscaler",
    [STAGE_STABILIZATION] = "stabilization",
    [STAGE_RATE_LIMIT] = "rate_limit",
    [STAGE_MAX_REPLICAS] = "max_replicas",
    [STAGE_QUOTA] = "quota",
    [STAGE_NODE] = "node",
    [STAGE_IMAGE_PULL] = "image_pull",
    [STAGE_STARTUP] = "startup",
    [STAGE_PROBE] = "probe",
    [STAGE_UNHEALTHY] = "unhealthy",
};

const char *const STAGE_DESCRIPTIONS[STAGE_KINDS] = {
    [STAGE_UPSTREAM] = "waiting for callers",
    [STAGE_METRICS] = "metrics catching up",
    [STAGE_SYNC] = "waiting for a sync",
    [STAGE_NO_METRICS] = "no usable metric",
    [STAGE_TOLERANCE] = "metric asks no change",
    [STAGE_AUTOSCALER] = "autoscaler deciding",
    [STAGE_STABILIZATION] = "stabilization window",
    [STAGE_RATE_LIMIT] = "rate limit",
    [STAGE_MAX_REPLICAS] = "at the maximum",
    [STAGE_QUOTA] = "pods refused",
    [STAGE_NODE] = "waiting for a node",
    [STAGE_IMAGE_PULL] = "image pull",
    [STAGE_STARTUP] = "start-up",
    [STAGE_PROBE] = "readiness probe",
    [STAGE_UNHEALTHY] = "crashed or unready",
};

const Stage ACTIVATION_STAGES[ACTIVATION_STAGE_COUNT] = {STAGE_AUTOSCALER, STAGE_NODE, STAGE_IMAGE_PULL,
                                                         STAGE_STARTUP, STAGE_PROBE};
