#include "sim/record/episodes.h"

#include "sim/record/recorders.h"

const char *const STAGE_NAMES[STAGE_KINDS] = {
    [STAGE_METRICS] = "metrics",       [STAGE_SYNC] = "sync",
    [STAGE_NO_METRICS] = "no_metrics", [STAGE_TOLERANCE] = "tolerance",
    [STAGE_AUTOSCALER] = "autoscaler", [STAGE_STABILIZATION] = "stabilization",
    [STAGE_RATE_LIMIT] = "rate_limit", [STAGE_MAX_REPLICAS] = "max_replicas",
    [STAGE_QUOTA] = "quota",           [STAGE_NODE] = "node",
    [STAGE_IMAGE_PULL] = "image_pull", [STAGE_STARTUP] = "startup",
    [STAGE_PROBE] = "probe",           [STAGE_UNHEALTHY] = "unhealthy",
};

const char *const STAGE_DESCRIPTIONS[STAGE_KINDS] = {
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

Stage episode_longest_stage(const Episode *episode)
{
    Stage longest = 0;
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        longest = episode->stage_s[stage] > episode->stage_s[longest] ? stage : longest;
    }
    return longest;
}

bool episode_is_worse(const Episode *episode, const Episode *than)
{
    if (episode->surplus) {
        return episode->spare_pod_s > than->spare_pod_s;
    }
    if (round(episode->failed) != round(than->failed)) {
        return episode->failed > than->failed;
    }
    return round(episode->slow) != round(than->slow) ? episode->slow > than->slow
                                                     : episode->lag_s > than->lag_s;
}
