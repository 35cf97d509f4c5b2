/* One of the scenario's `events`. Plain data. */
#pragma once

#include <stddef.h>

#include "models/base/time.h"

typedef struct Spec Spec;

typedef enum {
    TIMED_SCALE,
    TIMED_ROLLOUT,
    TIMED_APPLY,
    TIMED_KILL_PODS,
    TIMED_KILL_NODES,
    TIMED_METRICS_OUTAGE,
    TIMED_SET,
} TimedKind;

#define EVERY_WORKLOAD SIZE_MAX

typedef struct {
    TimeMs at_ms;
    TimedKind kind;
    size_t workload; /* an index, or EVERY_WORKLOAD */
    int32_t count;   /* replicas, pods or nodes */
    TimeMs duration_ms;
    /* TIMED_SET: the spec from then on. It has the same workloads, HPAs, namespaces, budgets and pools, in
     * the same order, and no events of its own. */
    const Spec *version;
} TimedEvent;
