#include "sim/input/scenario/karpenter_settings.h"

#include <string.h>

#include "models/cluster/node_budgets.h"
#include "sim/input/manifests/resource_list.h"
#include "sim/input/scenario/keys/scenario_keys.h"

#define LONGEST_BUDGET_MS (HOUR_MS * 24 * 366 * 100)

static NodeBudget read_budget_size(const Field *budget)
{
    const Field nodes = field_get(budget, "nodes");
    if (value_kind(nodes.value) == VALUE_NUMBER) {
        return (NodeBudget){(int32_t)field_integer(&nodes, 0, 0, INT32_MAX), 100};
    }
    const char *text = field_string(&nodes, keys_find(&BUDGET_KEYS, "nodes")->fallback);
    const bool percent = g_str_has_suffix(text, "%");
    g_autofree char *digits = g_strndup(text, strlen(text) - percent);
    guint64 amount = 0;
    if (!g_ascii_string_to_unsigned(digits, 10, 0, percent ? 100 : INT32_MAX, &amount, NULL)) {
        field_expected(&nodes, "a number of nodes or a percentage, such as \"2\" or \"10%%\"");
    }
    return percent ? (NodeBudget){INT32_MAX, (int32_t)amount} : (NodeBudget){(int32_t)amount, 100};
}

static Cron read_schedule(const Field *field)
{
    static const Label SHORTHANDS[] = {{"@yearly", "0 0 1 1 *"},  {"@annually", "0 0 1 1 *"},
                                       {"@monthly", "0 0 1 * *"}, {"@weekly", "0 0 * * 0"},
                                       {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
                                       {"@hourly", "0 * * * *"}};
    const char *text = field_string(field, "");
    const char *spelt_out = labels_value(SHORTHANDS, G_N_ELEMENTS(SHORTHANDS), text);
    Cron cron = {0};
    if (!cron_parse(spelt_out ? spelt_out : text, &cron)) {
        field_expected(field,
                       "minute, hour, day, month and weekday, such as \"0 9 * * mon-fri\", or \"@daily\"");
    }
    return cron;
}

/* `scheduled` has room for it. */
static void read_budget(Spec *spec, const Field *budget, NodePool *pool, ScheduledBudget *scheduled)
{
    keys_allow(&BUDGET_KEYS, budget);
    const Field reasons = field_get(budget, "reasons");
    const Field schedule = field_get(budget, "schedule");
    const Field duration = field_get(budget, "duration");
    const NodeBudget size = read_budget_size(budget);
    unsigned named = field_count(&reasons) == 0 ? ~0U : 0;
    for (size_t i = 0; i < field_count(&reasons); i++) {
        const Field reason = field_at(&reasons, i);
        named |= 1U << field_choice(&reason, 0, keys_find(&BUDGET_KEYS, "reasons")->words);
    }
    if (field_present(&schedule) != field_present(&duration)) {
        field_fail(budget, "expected `schedule` and `duration` together, or neither");
    } else if (field_present(&schedule)) {
        const TimeMs duration_ms = field_duration(&duration, 0, 0, LONGEST_BUDGET_MS);
        scheduled[pool->karpenter.scheduled_count++] =
            (ScheduledBudget){read_schedule(&schedule), duration_ms / SECOND_MS, named, size};
        spec_assume(spec, "The budgets of pool %s follow the clock that the scenario's `starts_at` sets.",
                    pool->name);
    } else {
        node_budgets_tighten(pool->karpenter.budgets, named, size);
    }
}

void karpenter_read_disruption(Spec *spec, const Field *map, NodePool *pool)
{
    KarpenterRules *rules = &pool->karpenter;
    keys_store(&KARPENTER_RULE_KEYS, map, rules);
    const Field budgets = field_get(map, "budgets");
    if (!field_present(&budgets)) {
        return;
    }
    ScheduledBudget *scheduled = spec_alloc(spec, ScheduledBudget, field_count(&budgets));
    rules->scheduled = scheduled;
    rules->scheduled_count = 0;
    for (DisruptionReason reason = 0; reason < DISRUPTION_REASONS; reason++) {
        rules->budgets[reason] = (NodeBudget){INT32_MAX, 100};
    }
    for (size_t i = 0; i < field_count(&budgets); i++) {
        const Field budget = field_at(&budgets, i);
        read_budget(spec, &budget, pool, scheduled);
    }
}

void karpenter_read_expiry(const Field *map, NodePool *pool)
{
    keys_store(&KARPENTER_RULE_KEYS, map, &pool->karpenter);
}

void karpenter_read_limits(Spec *spec, const Field *map, NodePool *pool)
{
    keys_store(&KARPENTER_LIMIT_KEYS, map, &pool->karpenter);
    const Field limits = field_get(map, "limits");
    for (size_t i = 0; i < field_key_count(&limits); i++) {
        const Field limit = field_at(&limits, i);
        const ResourceKind kind = resource_list_kind(limit.key);
        if (kind < RESOURCE_KINDS) {
            pool->karpenter.limits.of[kind] = resource_list_amount(&limit, kind);
        } else if (g_str_equal(limit.key, "nodes")) {
            pool->karpenter.limits_nodes = field_present(&limit);
            pool->max = (int32_t)MIN(field_quantity(&limit, (Quantity){.whole = pool->max}).whole, pool->max);
            if (pool->max < pool->min) {
                field_expected(&limit, "at least %d", pool->min);
            }
        } else {
            spec_assume_weighted(spec, ASSUMPTION_OMISSION, "The limit of pool %s on %s is not modelled.",
                                 pool->name, limit.key);
        }
    }
}
