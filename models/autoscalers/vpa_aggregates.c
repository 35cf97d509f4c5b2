#include "models/autoscalers/vpa_aggregates.h"

#define COLLECTION_PERIOD_MS HOUR_MS
#define KEPT_MS (8 * DAY_MS)

typedef struct {
    const char *container;
    uint32_t revision;
    bool runs; /* asked for since the last recommendation */
    VpaHistory history;
} Aggregate;

struct VpaAggregates {
    GPtrArray *all; /* of Aggregate, oldest first */
    TimeMs collection_ms;
};

VpaAggregates *vpa_aggregates_new(void)
{
    VpaAggregates *aggregates = g_new0(VpaAggregates, 1);
    aggregates->all = g_ptr_array_new_with_free_func(g_free);
    return aggregates;
}

void vpa_aggregates_free(VpaAggregates *aggregates)
{
    g_ptr_array_unref(aggregates->all);
    g_free(aggregates);
}

VpaHistory *vpa_aggregates_history(VpaAggregates *aggregates, const char *container, uint32_t revision)
{
    for (guint i = aggregates->all->len; i-- > 0;) {
        Aggregate *known = aggregates->all->pdata[i];
        if (known->revision == revision && g_str_equal(known->container, container)) {
            known->runs = true;
            return &known->history;
        }
    }
    Aggregate *fresh = g_new(Aggregate, 1);
    *fresh = (Aggregate){.container = container, .revision = revision, .runs = true};
    g_ptr_array_add(aggregates->all, fresh);
    return &fresh->history;
}

/* garbageCollectAggregateCollectionStates */
static void collect_garbage(VpaAggregates *aggregates, TimeMs now_ms)
{
    const bool due = now_ms >= aggregates->collection_ms;
    if (due) {
        aggregates->collection_ms = now_ms + COLLECTION_PERIOD_MS;
    }
    for (guint i = aggregates->all->len; i-- > 0;) {
        Aggregate *aggregate = aggregates->all->pdata[i];
        const VpaHistory *history = &aggregate->history;
        const bool stale = history->cpu_samples > 0 ? now_ms - history->last_ms >= KEPT_MS : !aggregate->runs;
        aggregate->runs = false;
        if (due && stale) {
            g_ptr_array_remove_index(aggregates->all, i);
        }
    }
}

void vpa_aggregates_recommend(VpaAggregates *aggregates, const VpaSpec *spec, TimeMs now_ms,
                              GArray *recommendations)
{
    const GPtrArray *all = aggregates->all;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const char *name = ((const Aggregate *)all->pdata[i])->container;
        if (vpa_covers(spec, &(Container){.name = name}) &&
            !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
            g_ptr_array_add(names, (char *)name);
        }
    }
    g_array_set_size(recommendations, 0);
    for (guint n = 0; n < names->len; n++) {
        const char *name = names->pdata[n];
        VpaHistory merged = {0};
        for (guint i = 0; i < all->len; i++) {
            const Aggregate *aggregate = all->pdata[i];
            if (g_str_equal(aggregate->container, name)) {
                vpa_merge(&merged, &aggregate->history);
            }
        }
        const VpaPolicy policy = vpa_policy(spec, &(Container){.name = name});
        VpaRecommendation recommendation = vpa_recommend(&merged, &policy, names->len);
        recommendation.container = name;
        g_array_append_val(recommendations, recommendation);
    }
    collect_garbage(aggregates, now_ms);
}
