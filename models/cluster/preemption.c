#include "models/cluster/preemption.h"

#include "models/base/compare.h"
#include "models/cluster/trial.h"

static void take(FreeResources *remaining, const PodShape *shape, int64_t count)
{
    free_resources_take(remaining, &(FreeResources){.resources = shape->requests}, count);
}

bool preemption_can_help(const NodeInfo *node, const FreeResources *need, int32_t priority)
{
    FreeResources remaining = node->remaining;
    for (guint i = 0; i < node->pods->len; i++) {
        const PodGroup *pods = &g_array_index(node->pods, PodGroup, i);
        if (pods->shape.template->priority < priority) {
            take(&remaining, &pods->shape, -pods->count);
        }
    }
    return node->phase == NODE_READY && free_resources_hold(&remaining, need);
}

static int most_important_first(const void *first, const void *second)
{
    const Occupant *a = first;
    const Occupant *b = second;
    if (a->shape.template->priority != b->shape.template->priority) {
        return a->shape.template->priority > b->shape.template->priority ? -1 : 1;
    }
    return COMPARE(a->started_ms, b->started_ms);
}

static int budget_breakers_first(const void *a, const void *b)
{
    return ((const Occupant *)b)->breaks_budget - ((const Occupant *)a)->breaks_budget;
}

static void mark_budget_breakers(const ClusterSnapshot *cluster, GArray *occupants)
{
    g_autoptr(GArray) allowed = g_array_copy(cluster->disruptions_allowed);
    for (guint i = 0; i < occupants->len; i++) {
        Occupant *occupant = &g_array_index(occupants, Occupant, i);
        const PodTemplate *template = occupant->shape.template;
        occupant->breaks_budget = false;
        for (size_t b = 0; b < template->budget_count; b++) {
            occupant->breaks_budget |= --g_array_index(allowed, int32_t, template->budgets[b]) < 0;
        }
    }
}

static void add_victim(PreemptionCost *cost, const Occupant *victim)
{
    const int32_t priority = victim->shape.template->priority;
    if (priority > cost->top_priority) {
        cost->top_priority = priority;
        cost->top_started_ms = victim->started_ms;
    } else if (priority == cost->top_priority) {
        cost->top_started_ms = MIN(cost->top_started_ms, victim->started_ms);
    }
    cost->broken_budgets += victim->breaks_budget;
    cost->priority_sum += (int64_t)priority - INT32_MIN;
    cost->victims++;
}

static bool passes_now(Filter *filter, size_t slot)
{
    if (filter->checks) {
        filter_renew(filter);
    }
    return filter_passes(filter, slot);
}

/* SelectVictimsOnNode: all go, and then each is let back in if the newcomer still fits. */
PreemptionCost preemption_choose_victims(ClusterSnapshot *cluster, const NodeInfo *node, Filter *filter,
                                         GArray *occupants)
{
    g_array_sort(occupants, most_important_first);
    mark_budget_breakers(cluster, occupants);
    g_array_sort(occupants, budget_breakers_first); /* stable */
    g_auto(Trial) trial = trial_begin(cluster);
    for (guint i = 0; i < occupants->len; i++) {
        trial_bind(&trial, node->slot, &g_array_index(occupants, Occupant, i).shape, -1);
    }
    PreemptionCost cost = {.top_priority = INT32_MIN, .top_started_ms = TIME_NEVER};
    const bool helps = passes_now(filter, node->slot);
    for (guint i = 0; helps && i < occupants->len; i++) {
        const Occupant occupant = g_array_index(occupants, Occupant, i);
        const guint mark = trial_mark(&trial);
        trial_bind(&trial, node->slot, &occupant.shape, 1);
        if (!passes_now(filter, node->slot)) {
            trial_undo(&trial, mark);
            g_array_index(occupants, Occupant, cost.victims) = occupant;
            add_victim(&cost, &occupant);
        }
    }
    g_array_set_size(occupants, (guint)cost.victims);
    return cost;
}

/* pickOneNodeForPreemption. */
bool preemption_is_cheaper(const PreemptionCost *a, const PreemptionCost *b)
{
    if (a->broken_budgets != b->broken_budgets) {
        return a->broken_budgets < b->broken_budgets;
    }
    if (a->top_priority != b->top_priority) {
        return a->top_priority < b->top_priority;
    }
    if (a->priority_sum != b->priority_sum) {
        return a->priority_sum < b->priority_sum;
    }
    return a->victims != b->victims ? a->victims < b->victims : a->top_started_ms > b->top_started_ms;
}

int32_t preemption_sample_size(int32_t nodes)
{
    return MAX(nodes / 10, 100);
}
