#include "models/cluster/cluster_autoscaler.h"

ClusterAutoscaler cluster_autoscaler_start(const ClusterAutoscalerOptions *options, Random random)
{
    const TimeMs phase_ms = (TimeMs)(random_uniform(&random) * (double)options->scan_interval_ms);
    ClusterAutoscaler autoscaler = {.random = random, .last_loop_ms = phase_ms - options->scan_interval_ms};
    for (size_t pool = 0; pool < POOLS_MOST; pool++) {
        autoscaler.last_add_ms[pool] = -TIME_NEVER;
        autoscaler.last_delete_ms[pool] = -TIME_NEVER;
    }
    return autoscaler;
}

TimeMs cluster_autoscaler_next_scan(const ClusterAutoscaler *autoscaler,
                                    const ClusterAutoscalerOptions *options, TimeMs from_ms)
{
    if (from_ms >= TIME_NEVER) {
        return TIME_NEVER;
    }
    const TimeMs interval_ms = options->scan_interval_ms;
    const TimeMs wait_ms = MAX(from_ms - autoscaler->last_loop_ms, 1);
    return autoscaler->last_loop_ms + (wait_ms + interval_ms - 1) / interval_ms * interval_ms;
}

/* When the delays after the last scale-up and scale-down end, for each pool. */
static void find_delay_ends(const ClusterAutoscaler *autoscaler, const ClusterAutoscalerOptions *options,
                            size_t pool_count, TimeMs *ends_ms)
{
    TimeMs latest_ms = -TIME_NEVER;
    for (size_t pool = 0; pool < pool_count; pool++) {
        ends_ms[pool] = MAX(autoscaler->last_add_ms[pool] + options->delay_after_add_ms,
                            autoscaler->last_delete_ms[pool] + options->delay_after_delete_ms);
        latest_ms = MAX(latest_ms, ends_ms[pool]);
    }
    for (size_t pool = 0; pool < pool_count && !options->delays_per_pool; pool++) {
        ends_ms[pool] = latest_ms;
    }
}

static TimeMs scale_down(ClusterAutoscaler *autoscaler, const ClusterAutoscalerOptions *options,
                         ClusterSnapshot *cluster, bool may_remove, GPtrArray *removals, TimeMs now_ms)
{
    const TimeMs survey_ms = scale_down_survey(&autoscaler->survey, options, cluster, removals, now_ms);
    if (!may_remove) {
        g_ptr_array_set_size(removals, 0);
    }
    TimeMs allowed_from_ms[POOLS_MOST];
    find_delay_ends(autoscaler, options, cluster->pool_count, allowed_from_ms);
    const TimeMs due_ms = scale_down_choose(options, cluster, allowed_from_ms, removals, now_ms);
    for (guint i = 0; i < removals->len; i++) {
        const NodeInfo *node = removals->pdata[i];
        autoscaler->last_delete_ms[node->pool] = now_ms;
    }
    return MIN(survey_ms, due_ms);
}

bool cluster_autoscaler_halts(ClusterSnapshot *cluster, int32_t not_ready)
{
    const int32_t registered = cluster_size(cluster) - cluster->in_phase[NODE_BOOTING];
    if (not_ready <= OK_UNREADY_COUNT || 100 * not_ready <= MAX_UNREADY_PERCENT * registered) {
        return false;
    }
    for (guint slot = 0; slot < cluster->nodes->len; slot++) {
        NodeInfo *node = cluster->nodes->pdata[slot];
        if (node && node->phase == NODE_READY) {
            node->unneeded_since_ms = TIME_NEVER;
            cluster->marks->data[slot] = MARK_CHANGED;
        }
    }
    return true;
}

ClusterAutoscalerDecision cluster_autoscaler_loop(ClusterAutoscaler *autoscaler,
                                                  const ClusterAutoscalerOptions *options,
                                                  ClusterSnapshot *cluster, WaitingPods *waiting,
                                                  size_t waiting_count, GPtrArray *removals, TimeMs now_ms)
{
    autoscaler->last_loop_ms = now_ms;
    const ScaleUp up = scale_up_plan(options, cluster, waiting, waiting_count, &autoscaler->random, now_ms);
    const bool too_early = up.outcome == SCALE_UP_TOO_EARLY;
    TimeMs next_ms = too_early || up.pods_too_young ? now_ms : TIME_NEVER;
    if (up.outcome == SCALE_UP_GROW) {
        autoscaler->last_add_ms[up.pool] = now_ms;
    } else if (options->scale_down) {
        const TimeMs down_ms = scale_down(autoscaler, options, cluster, !too_early, removals, now_ms);
        next_ms = MIN(next_ms, down_ms);
    }

    const bool scaled = up.outcome == SCALE_UP_GROW || removals->len > 0;
    if (up.outcome == SCALE_UP_GROW && options->frequent_loops) {
        return (ClusterAutoscalerDecision){up, now_ms};
    }
    return (ClusterAutoscalerDecision){
        up, cluster_autoscaler_next_scan(autoscaler, options, scaled ? now_ms : next_ms)};
}
