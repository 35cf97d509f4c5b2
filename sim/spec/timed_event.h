/* One of the scenario's `events`. Plain data. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "models/base/time.h"

typedef struct Spec Spec;

typedef enum {
    TIMED_SCALE,
    TIMED_ROLLOUT,
    TIMED_APPLY,
    TIMED_KILL_PODS,
    TIMED_KILL_NODES,
    TIMED_INTERRUPT_NODES,
    TIMED_ZONE_OUTAGE,
    TIMED_METRICS_OUTAGE,
    TIMED_SET,
} TimedKind;

static inline bool timed_kind_takes_nodes(TimedKind kind)
{
    return kind == TIMED_KILL_NODES || kind == TIMED_INTERRUPT_NODES || kind == TIMED_ZONE_OUTAGE;
}

#define EVERY_WORKLOAD SIZE_MAX

/* The sources that a `metrics_outage` may name: metrics-server, and whatever serves all other metrics. */
#define OUTAGE_RESOURCE "resource"
#define OUTAGE_EXTERNAL "external"

typedef struct {
    TimeMs at_ms;
    TimedKind kind;
    size_t workload;         /* an index, or EVERY_WORKLOAD */
    int32_t count;           /* replicas, pods or nodes */
    TimeMs duration_ms;      /* of an outage; 0 if a zone's lasts to the end */
    const char *source;      /* of a metrics outage: one of the above, a metric's name, or NULL for all */
    const char *pool, *zone; /* the nodes that it may take; NULL for any */
    /* TIMED_SET: the spec from then on. It has the same workloads, HPAs, namespaces, budgets and pools, in
     * the same order, and no events of its own. */
    const Spec *version;
} TimedEvent;
