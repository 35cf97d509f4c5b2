/* Karpenter's settings, and what a NodePool says beyond its nodes. Plain data. */
#pragma once

#include "models/cluster/instance_families.h"
#include "models/cluster/pod_template.h"

typedef struct {
    TimeMs batch_idle_ms, batch_max_ms;
} KarpenterOptions;

typedef enum {
    CONSOLIDATE_EMPTY_OR_UNDERUTILIZED,
    CONSOLIDATE_EMPTY,
    CONSOLIDATE_BALANCED,
} ConsolidationPolicy;

typedef enum {
    DISRUPTION_EMPTY,
    DISRUPTION_UNDERUTILIZED,
    DISRUPTION_REASONS,
} DisruptionReason;

/* How many of a pool's nodes may be leaving at once. The smaller of the two holds. */
typedef struct {
    int32_t nodes, percent;
} NodeBudget;

typedef struct ScheduledBudget ScheduledBudget;

typedef struct {
    Resources limits; /* on the summed capacity of its nodes; RESOURCE_UNSET: none */
    int32_t weight;
    ConsolidationPolicy policy;
    TimeMs consolidate_after_ms, expire_after_ms; /* or TIME_NEVER */
    NodeBudget budgets[DISRUPTION_REASONS];       /* those that always hold */
    const ScheduledBudget *scheduled;
    size_t scheduled_count;
    bool limits_nodes; /* the pool's `max` was written as limits.nodes */
    bool from_manifest;
    Cloud cloud; /* of a manifest's node class */
} KarpenterRules;

#define KARPENTER_DEFAULTS ((KarpenterOptions){.batch_idle_ms = SECOND_MS, .batch_max_ms = 10 * SECOND_MS})

#define KARPENTER_DEFAULT_RULES                                                                              \
    ((KarpenterRules){.limits = RESOURCES_UNSET,                                                             \
                      .expire_after_ms = 720 * HOUR_MS,                                                      \
                      .budgets = {{INT32_MAX, 10}, {INT32_MAX, 10}}})
