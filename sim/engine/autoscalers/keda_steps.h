/* What KEDA's model has reported, as steps. */
#pragma once

#include "sim/spec/steps.h"
#include "sim/spec/workload.h"

/* One read of the trigger at `index`. */
typedef struct {
    size_t index;
    double value;     /* NAN if it failed */
    int64_t failures; /* in a row */
} KedaReading;

/* What the HPA is told of that reading. */
typedef struct {
    double value; /* NAN for an error */
    bool cached, in_fallback;
    double threshold;
    int32_t wanted, sharers; /* in fallback */
} KedaReply;

void keda_steps_trigger(GArray *steps, const WorkloadSpec *workload, KedaReading reading,
                        KedaActivity activity);
void keda_steps_decision(GArray *steps, const KedaRules *rules, const KedaDecision *decision);
void keda_steps_reply(GArray *steps, const WorkloadSpec *workload, KedaReading reading,
                      const KedaReply *reply);
