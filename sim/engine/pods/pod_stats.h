/* Sums over pods, kept up to date as pods change so that nobody need count them. They are whole numbers, so
 * they do not drift however often pods come and go. Amounts are doubles only so that absurd ones cannot
 * overflow. */
#pragma once

#include "models/cluster/pod_template.h"

typedef struct {
    int32_t existing;
    int32_t active; /* not terminating; the next three count only such pods */
    int32_t ready, available;
    int32_t pending;              /* waiting for a node */
    int32_t placed;               /* on a node */
    int32_t contended;            /* slowed by CPU contention */
    double fixed_microcores;      /* idle and start-up CPU */
    double running_request_milli; /* the CPU that running containers request */
    double placed_requests[RESOURCE_KINDS];
} PodStats;

/* `sign` is 1 or -1. */
static inline void pod_stats_add(PodStats *sum, const PodStats *part, int32_t sign)
{
    sum->existing += sign * part->existing;
    sum->active += sign * part->active;
    sum->ready += sign * part->ready;
    sum->available += sign * part->available;
    sum->pending += sign * part->pending;
    sum->placed += sign * part->placed;
    sum->contended += sign * part->contended;
    sum->fixed_microcores += sign * part->fixed_microcores;
    sum->running_request_milli += sign * part->running_request_milli;
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        sum->placed_requests[kind] += sign * part->placed_requests[kind];
    }
}
