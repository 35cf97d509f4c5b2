/* When the kubelet samples a pod: once as it starts, then after each gap of one to two housekeeping periods.
 *
 * Samples are not events. Whoever asks works out those that were due, and gets the same times however often
 * it asks. They fall on whole seconds, and the containers of a pod share them. */
#pragma once

#include <stdbool.h>

#include "models/base/time.h"

typedef struct {
    TimeMs latest_ms, next_ms;
    uint64_t draws;
} KubeletSampler;

KubeletSampler kubelet_sampler(TimeMs container_start_ms, uint64_t key);

/* Brings `latest_ms` up to date; true if it changed. Without housekeeping every sample is fresh. */
bool kubelet_sample(KubeletSampler *sampler, TimeMs housekeeping_ms, TimeMs now_ms);
