/* A part of a scenario, to run in place of the whole: its first days, its busiest day, or a drill.
 *
 * An excerpt holds nothing that a setting changes but the load, so one serves every candidate. */
#pragma once

#include "sim/spec/spec.h"

typedef struct {
    TimeMs from_ms, duration_ms;
    /* Of Curve, by workload; NULL for one without a load. They replace the scenario's, noise included, and
     * `events` replace its events. Without the array, the excerpt is the scenario's beginning as it is. */
    GPtrArray *loads;
    GArray *events;    /* of TimedEvent, by time */
    double cpu_factor; /* on the CPU of a request, in the workloads that are tuned */
} Excerpt;

Excerpt *excerpt_of_beginning(TimeMs duration_ms);

/* For the caller to add a load for each workload, and any events. */
Excerpt *excerpt_new(TimeMs from_ms, TimeMs duration_ms);
void excerpt_free(Excerpt *excerpt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Excerpt, excerpt_free)

/* `whole` cut to the excerpt, with bounds on cost and scale events in proportion. It borrows from both. */
Spec *excerpt_apply(const Excerpt *excerpt, const Spec *whole);

/* Whether --workload picked it, or none. */
bool tune_covers(const Spec *spec, const WorkloadSpec *workload);
