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
    void (*prefetch_pod)(const Traffic *traffic, TrafficPod pod); /* may be NULL */
    void (*take_latencies)(Traffic *traffic, Histogram *latencies);
    TrafficUsage (*blur_usage)(Traffic *traffic, TrafficPod pod, TrafficUsage used, double span_s);
    double (*blur_count)(Traffic *traffic, double count);
    double (*blur_gauge)(Traffic *traffic, double inflight);
} TrafficEngineType;

struct Traffic {
    const TrafficEngineType *type;
};

extern const TrafficEngineType flow_engine, requests_engine;

/* The same for every engine, so that all meet the same load on one seed. */
CurveContext traffic_curve_context(const TrafficSetup *setup);
