/* A container's working set: an idle size, plus what requests in flight need, plus a leak. A runtime gives
 * back what requests needed only with a half-life, or never. */
#pragma once

#include "models/base/time.h"

typedef struct {
    double base_bytes;
    double per_request_bytes;
    double leak_bytes_per_hour;
    TimeMs release_half_life_ms; /* 0: at once; TIME_NEVER: never */
} MemoryUse;

/* The requests whose memory the runtime holds, `elapsed_ms` after it held that of `held`. */
double memory_held_requests(const MemoryUse *use, double held, double inflight, TimeMs elapsed_ms);

double memory_working_set_bytes(const MemoryUse *use, double held_requests, TimeMs age_ms);
