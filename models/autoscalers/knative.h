/* Knative's pod autoscaler, as of Serving 1.23: a stable and a panic window over one figure a second, and the
 * way down to zero. Time must not go back between calls; the spec may change. */
#pragma once

#include "models/autoscalers/knative_spec.h"

#define KNATIVE_TICK_MS (2 * SECOND_MS)

typedef struct Knative Knative;

/* The means over the two windows. `stable` is NAN if that window has no data. */
typedef struct {
    double stable, panic;
} KnativeMeans;

typedef struct {
    int32_t proposed; /* before the delay and the bounds; -1 without data */
    int32_t replicas; /* to apply */
    bool panicking;
    double excess_burst_capacity;
} KnativeDecision;

/* A `fresh` revision has yet to reach its initial scale. Another has been active for long, if it has
 * replicas.
 */
Knative *knative_new(bool fresh, int32_t replicas);
void knative_free(Knative *knative);

/* What one pod should carry. */
double knative_target(const KnativeSpec *spec);

/* The revision's total for one second. */
void knative_record(Knative *knative, const KnativeSpec *spec, int64_t second, double total);
KnativeMeans knative_means(const Knative *knative, const KnativeSpec *spec, int64_t second);

KnativeDecision knative_decide(Knative *knative, const KnativeSpec *spec, TimeMs now_ms, KnativeMeans means,
                               int32_t replicas, int32_t ready);
