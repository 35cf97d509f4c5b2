/* A NodePool's disruption budgets over time. One with a schedule holds for its duration from each moment that
 * the schedule names, in UTC. */
#pragma once

#include "models/autoscalers/cron.h"
#include "models/cluster/karpenter_options.h"

struct ScheduledBudget {
    Cron schedule;
    int64_t duration_s;
    unsigned reasons; /* a bit for each DisruptionReason */
    NodeBudget size;
};

/* Lowers those of `budgets`, one for each DisruptionReason, whose bit is set. */
void node_budgets_tighten(NodeBudget *budgets, unsigned reasons, NodeBudget size);

typedef struct {
    NodeBudget of[DISRUPTION_REASONS];
    int64_t until_unix_s; /* none gets looser before then; or INT64_MAX */
} NodeBudgets;

NodeBudgets node_budgets_at(const KarpenterRules *rules, int64_t unix_s);
