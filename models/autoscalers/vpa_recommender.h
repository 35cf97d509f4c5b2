/* The VPA's recommender (1.7.1, default flags): what the containers of one name have used, and the requests
 * that follow from it. Zeroed state is empty. Amounts are in the units of `Resources`. */
#pragma once

#include "models/autoscalers/vpa_spec.h"

enum {
    VPA_BUCKETS = 176
};

/* A sample's weight halves every day. */
typedef struct {
    double weights[VPA_BUCKETS];
    TimeMs reference_ms;
} VpaHistogram;

/* Of all containers of one name, past and present. */
typedef struct {
    VpaHistogram of[VPA_RESOURCES];
    int64_t cpu_samples;
    bool has_oom;
    TimeMs first_ms, last_ms; /* of the CPU samples */
} VpaHistory;

/* One container's highest memory in its current day, which is its one sample of that day. */
typedef struct {
    bool open;
    TimeMs ends_ms;
    int64_t measured_bytes, oom_bytes;
} VpaPeak;

/* RESOURCE_UNSET for what is not controlled. */
typedef struct {
    const char *container;
    Resources target, lower, upper, uncapped;
} VpaRecommendation;

void vpa_record_cpu(VpaHistory *history, int64_t millicores, TimeMs at_ms);
void vpa_record_memory(VpaHistory *history, VpaPeak *peak, int64_t bytes, TimeMs at_ms);
void vpa_record_oom(VpaHistory *history, VpaPeak *peak, const VpaPolicy *policy, int64_t request_bytes,
                    TimeMs at_ms);

/* The pod's minimum is shared among its `container_count` covered containers. Leaves `container` NULL. */
VpaRecommendation vpa_recommend(const VpaHistory *history, const VpaPolicy *policy, size_t container_count);
