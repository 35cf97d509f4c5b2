#include "models/cluster/node_budgets.h"

void node_budgets_tighten(NodeBudget *budgets, unsigned reasons, NodeBudget size)
{
    for (DisruptionReason reason = 0; reason < DISRUPTION_REASONS; reason++) {
        NodeBudget *kept = &budgets[reason];
        if (reasons >> reason & 1) {
            *kept = (NodeBudget){MIN(kept->nodes, size.nodes), MIN(kept->percent, size.percent)};
        }
    }
}

NodeBudgets node_budgets_at(const KarpenterRules *rules, int64_t unix_s)
{
    NodeBudgets now = {.until_unix_s = INT64_MAX};
    for (DisruptionReason reason = 0; reason < DISRUPTION_REASONS; reason++) {
        now.of[reason] = rules->budgets[reason];
    }
    for (size_t i = 0; i < rules->scheduled_count; i++) {
        const ScheduledBudget *budget = &rules->scheduled[i];
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        const int64_t began_s = cron_next_s(&budget->schedule, utc, unix_s - budget->duration_s);
        if (began_s <= unix_s) {
            node_budgets_tighten(now.of, budget->reasons, budget->size);
            now.until_unix_s = MIN(now.until_unix_s, began_s + budget->duration_s);
        }
    }
    return now;
}
