/* What an engine implements. Each function is that of traffic.h with the same name. An engine's own state
 * begins with a Traffic. */
#pragma once

#include "models/traffic/traffic.h"

typedef struct {
    Traffic *(*create)(const Service *service, const TrafficSetup *setup);
    void (*destroy)(Traffic *traffic);
    void (*configure)(Traffic *traffic, const Service *service);
    void (*advance)(Traffic *traffic, TimeMs to_ms);
    TrafficPod (*add_pod)(Traffic *traffic, const TrafficPodState *state);
    void (*change_pod)(Traffic *traffic, TrafficPod pod, const TrafficPodState *state);
    bool (*pod_is_drained)(const Traffic *traffic, TrafficPod pod);
    void (*remove_pod)(Traffic *traffic, TrafficPod pod);
    TrafficTotals (*totals)(const Traffic *traffic);
    TrafficPodLoad (*pod_load)(const Traffic *traffic, TrafficPod pod);
    double (*most_wanted_cores)(const Traffic *traffic);
    TrafficUsage (*pod_usage)(const Traffic *traffic, TrafficPod pod, TimeMs at_ms);
    void (*prefetch)(const Traffic *traffic);                     /* may be NULL */
    void (*prefetch_pod)(const Traffic *traffic, TrafficPod pod); /* likewise */
    void (*take_latencies)(Traffic *traffic, Histogram *latencies);
    TrafficUsage (*blur_usage)(Traffic *traffic, TrafficPod pod, TrafficUsage used, double span_s);
    double (*blur_count)(Traffic *traffic, double count);
    double (*blur_gauge)(Traffic *traffic, double inflight);
} TrafficEngineType;

struct Traffic {
    const TrafficEngineType *type;
};

extern const TrafficEngineType FLOW_ENGINE, REQUESTS_ENGINE;

/* Of a ring with a slot for each second that traffic_pod_usage must reach: a power of two. */
static inline uint64_t traffic_history_slots(const TrafficSetup *setup)
{
    return UINT64_C(1) << g_bit_storage((gulong)(setup->history_ms / SECOND_MS + 1));
}

/* The last of `free_handles` (of TrafficPod), which it removes; without any, `unused`. */
static inline TrafficPod traffic_take_handle(GArray *free_handles, TrafficPod unused)
{
    if (free_handles->len == 0) {
        return unused;
    }
    const TrafficPod handle = g_array_index(free_handles, TrafficPod, free_handles->len - 1);
    g_array_set_size(free_handles, free_handles->len - 1);
    return handle;
}
