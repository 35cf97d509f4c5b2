#include "models/cluster/disruption_budget.h"

#include <glib.h>

/* A percentage is rounded up, whichever bound it is. */
static int64_t desired_healthy(const DisruptionBudget *budget, BudgetPods pods)
{
    const int64_t value = budget->count.value;
    const int64_t count = budget->count.percent ? (value * pods.replicas + 99) / 100 : value;
    return budget->bound == BUDGET_MAX_UNAVAILABLE ? MAX(pods.replicas - count, 0) : count;
}

int32_t disruption_budget_allowed(const DisruptionBudget *budget, BudgetPods pods)
{
    const bool counts_pods = budget->bound == BUDGET_MIN_AVAILABLE && !budget->count.percent;
    if (budget->bound == BUDGET_UNBOUNDED || (!counts_pods && pods.replicas == 0)) {
        return 0;
    }
    const int64_t spare = pods.healthy - desired_healthy(budget, pods);
    return (int32_t)MAX(spare, 0);
}

bool disruption_budget_lets_go(const DisruptionBudget *budget, BudgetPods pods, bool pod_is_ready)
{
    const int64_t desired = desired_healthy(budget, pods);
    if (!pod_is_ready && (budget->always_evicts_unhealthy || (desired > 0 && pods.healthy >= desired))) {
        return true;
    }
    return disruption_budget_allowed(budget, pods) > 0;
}
