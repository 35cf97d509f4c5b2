/* How the Deployment controller shares its replicas among ReplicaSets during a rolling update.
 *
 * Sets are given oldest first; the last is the new one. Only their sizes change. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A number of pods, or a percentage of the replicas. */
typedef struct {
    int32_t value;
    bool percent;
} PodCount;

typedef struct {
    int64_t replicas, surge, unavailable;
} RolloutBounds;

RolloutBounds deployment_bounds(int32_t replicas, PodCount max_surge, PodCount max_unavailable);

typedef struct {
    int64_t size; /* its own spec.replicas */
    int64_t available;
    int64_t sized_for; /* replicas plus surge when it was last scaled */
} SetSize;

/* The replicas have changed. In mid-rollout the change is shared out in proportion, so old pods are added. */
void deployment_scale(SetSize *sets, size_t count, const RolloutBounds *bounds);

/* One pass of a rolling update. True if it changed a size, in which case another pass may too. */
bool deployment_roll(SetSize *sets, size_t count, const RolloutBounds *bounds);
