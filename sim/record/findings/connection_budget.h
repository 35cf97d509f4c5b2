/* The connections that the pools of all callers can ask of a dependency, and how to make them fit. */
#pragma once

#include "sim/record/findings/advice.h"

typedef struct {
    double at_max;     /* with every caller at its most replicas */
    double in_rollout; /* and with the surge of a rolling update on top */
    double pods;       /* in such a rollout, once for each entry that calls it, with a pool or without */
    bool has_unpooled; /* some entry opens a connection for each call */
} ConnectionBudget;

ConnectionBudget connection_budget(const Spec *spec, size_t service);

/* Ends the latest message with that sum. */
void report_connection_budget(Report *report, size_t service);

/* `wanted` is the most connections that a run asked for, or 0. */
void report_fix_connections(Report *report, size_t service, double limit, double wanted);
