/* A PodDisruptionBudget: the disruption controller's count, and what the eviction API makes of it. */
#pragma once

#include "models/cluster/deployment.h"

typedef enum {
    BUDGET_UNBOUNDED, /* neither field is set, which allows nothing */
    BUDGET_MIN_AVAILABLE,
    BUDGET_MAX_UNAVAILABLE,
} BudgetBound;

typedef struct {
    const char *name;
    BudgetBound bound;
    PodCount count;
    bool always_evicts_unhealthy; /* unhealthyPodEvictionPolicy: AlwaysAllow */
    const size_t *workloads;      /* those whose pods it selects */
    size_t workload_count;
} DisruptionBudget;

/* Summed over the selected workloads. */
typedef struct {
    int64_t replicas;
    int64_t healthy; /* Ready and not terminating */
} BudgetPods;

/* status.disruptionsAllowed. */
int32_t disruption_budget_allowed(const DisruptionBudget *budget, BudgetPods pods);

/* Whether one of its running pods may be evicted. */
bool disruption_budget_lets_go(const DisruptionBudget *budget, BudgetPods pods, bool pod_is_ready);
