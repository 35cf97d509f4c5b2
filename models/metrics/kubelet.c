#include "models/metrics/kubelet.h"

#include <glib.h>

#include "models/base/random.h"

KubeletSampler kubelet_sampler(TimeMs container_start_ms, uint64_t key)
{
    const TimeMs first_ms = time_floor(container_start_ms);
    return (KubeletSampler){.latest_ms = first_ms, .next_ms = first_ms, .draws = key};
}

bool kubelet_sample(KubeletSampler *sampler, TimeMs housekeeping_ms, TimeMs now_ms)
{
    const TimeMs before_ms = sampler->latest_ms;
    if (housekeeping_ms == 0) {
        sampler->latest_ms = time_floor(now_ms);
        sampler->next_ms = sampler->latest_ms + SECOND_MS;
    }
    while (sampler->next_ms <= now_ms) {
        const TimeMs jitter_ms =
            (TimeMs)((random_mix(sampler->draws++) >> 48) * (uint64_t)housekeeping_ms >> 16);
        const int64_t gap_s = (int64_t)((uint64_t)(housekeeping_ms + jitter_ms + SECOND_MS / 2) / SECOND_MS);
        sampler->latest_ms = sampler->next_ms;
        sampler->next_ms += MAX(gap_s, 1) * SECOND_MS;
    }
    return sampler->latest_ms != before_ms;
}
