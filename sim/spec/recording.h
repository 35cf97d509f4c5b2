/* What a real HPA controller was shown, sync by sync, and perhaps what it answered. Plain data. */
#pragma once

#include "models/autoscalers/hpa.h"
#include "sim/spec/spec.h"

/* The part of a sync's outcome that can be seen from outside the controller. */
typedef struct {
    int32_t replicas;
    int32_t desired_replicas;
    HpaCondition conditions[HPA_CONDITION_TYPES];
} SyncAnswer;

typedef struct {
    int line;
    HpaInput input;
    bool has_observed;
    SyncAnswer observed;
} RecordedSync;

typedef struct {
    Spec *spec; /* the release and the controller's flags; it owns all that the recording points to */
    const char *file;
    HpaSpec hpa;
    const RecordedSync *syncs; /* by time */
    size_t sync_count;
} Recording;

static inline void recording_free(Recording *recording)
{
    spec_free(recording->spec);
    g_free(recording);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)
