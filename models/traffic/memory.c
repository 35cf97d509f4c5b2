#include "models/traffic/memory.h"

double memory_held_requests(const MemoryUse *use, double held, double inflight, TimeMs elapsed_ms)
{
    if (inflight >= held || use->release_half_life_ms == 0) {
        return inflight;
    }
    if (use->release_half_life_ms == TIME_NEVER) {
        return held;
    }
    return inflight + (held - inflight) * exp2(-(double)elapsed_ms / (double)use->release_half_life_ms);
}

double memory_working_set_bytes(const MemoryUse *use, double held_requests, TimeMs age_ms)
{
    return use->base_bytes + use->per_request_bytes * held_requests +
           use->leak_bytes_per_hour * (double)age_ms / (double)HOUR_MS;
}
