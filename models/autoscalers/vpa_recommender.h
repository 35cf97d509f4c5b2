/* The VPA's recommender (1.7.1, default flags): what the containers of one name have used, and the requests
 * that follow from it. Zeroed state is empty. Amounts are in the units of `Resources`. */
#pragma once

#include "models/autoscalers/vpa_spec.h"

#define VPA_MARGIN 0.15

enum {
    VPA_BUCKETS = 176
};

/* A sample's weight halves every day. */
typedef struct {
    double weights[VPA_BUCKETS];
    TimeMs reference_ms;
} VpaHistogram;

/* Of containers of one name, past and present. */
typedef struct {
    VpaHistogram of[VPA_RESOURCES];
    int64_t cpu_samples;
    TimeMs first_ms, last_ms; /* of the CPU samples */
} VpaHistory;

/* One container's highest memory in its current day, which is its one sample of that day. */
typedef struct {
    bool open;
    TimeMs ends_ms, latest_ms; /* of the day, and of the last sample or kill */
    int64_t measured_bytes, oom_bytes;
} VpaPeak;

/* How one of the three amounts came about. */
typedef struct {
    double percentile;
    int64_t edge;        /* the upper edge of the percentile's bucket */
    int64_t with_margin; /* VPA_MARGIN on top */
    double factor;       /* for the confidence: 1 for the target; 0 or INFINITY without any */
    int64_t scaled;
    int64_t floored; /* raised to the container's part of the pod's minimum */
    int64_t allowed; /* within minAllowed and maxAllowed */
} VpaEstimate;

typedef struct {
    VpaEstimate target, lower, upper;
} VpaEstimates;

/* RESOURCE_UNSET for what is not controlled. */
typedef struct {
    const char *container;
    Resources target, lower, upper, uncapped;
    double confidence; /* in days */
    VpaEstimates estimates[VPA_RESOURCES];
} VpaRecommendation;

void vpa_record_cpu(VpaHistory *history, int64_t millicores, TimeMs at_ms);
void vpa_record_memory(VpaHistory *history, VpaPeak *peak, int64_t bytes, TimeMs at_ms);
void vpa_record_oom(VpaHistory *history, VpaPeak *peak, const VpaPolicy *policy, int64_t request_bytes,
                    TimeMs at_ms);

void vpa_merge(VpaHistory *into, const VpaHistory *other);

/* The pod's minimum is shared among its `container_count` covered containers. Leaves `container` NULL. */
VpaRecommendation vpa_recommend(const VpaHistory *history, const VpaPolicy *policy, size_t container_count);
