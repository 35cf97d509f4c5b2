/* A PodDisruptionBudget keeps nodes that a node autoscaler would remove. */
#include "sim/record/findings/detector.h"

/* A budget is used up for a while by any rollout or drain, which is its purpose. */
#define PASSING_MS (10 * MINUTE_MS)

typedef struct {
    GHashTable *nodes; /* their names; NULL until one is kept */
    TimeMs first_ms, last_ms;
    char *why;
    bool lasting;
} Kept;

static void note_kept(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Kept *kept = state;
    if (event->kind != EVENT_NODE_KEPT) {
        return;
    }
    if (!kept->nodes) {
        kept->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    /* Passing refusals that are far apart do not add up. */
    const bool afresh = !kept->why || (!kept->lasting && kept->last_ms - kept->first_ms < PASSING_MS &&
                                       event->at_ms - kept->last_ms > PASSING_MS);
    if (afresh) {
        kept->first_ms = event->at_ms;
        g_hash_table_remove_all(kept->nodes);
    }
    g_hash_table_add(kept->nodes, g_strdup(event->node));
    kept->last_ms = event->at_ms;
    kept->lasting = kept->lasting || event->lasting;
    g_free(kept->why);
    kept->why = g_strdup(event->text);
}

static void report_kept(const void *state, Report *report)
{
    const Kept *kept = state;
    if (!kept->nodes || (!kept->lasting && kept->last_ms - kept->first_ms < PASSING_MS)) {
        return;
    }
    report_raise(report, CODE_BUDGET_KEEPS_NODES, kept->lasting ? LEVEL_WARNING : LEVEL_INFO,
                 "%s could not be removed, first at %s: %s.",
                 format_count(g_hash_table_size(kept->nodes), "node").text, format_ms(kept->first_ms).text,
                 kept->why);
    report_latest(report)->start_s = time_to_s(kept->first_ms);
    if (report->workload->pod.budget_count > 1) {
        report_fix(report, "Change the selectors so that one budget covers these pods.");
    } else if (kept->lasting) {
        report_fix(report, "Let the budget spare a pod at the fewest replicas: write maxUnavailable: 1, or "
                           "keep more replicas than its minAvailable asks for.");
    } else {
        report_fix(report, "Pods that are not Ready used the budget up: find out why, or widen it.");
    }
}

static void clear(void *state)
{
    Kept *kept = state;
    g_clear_pointer(&kept->nodes, g_hash_table_unref);
    g_free(kept->why);
}

const Detector DETECT_BUDGET_KEEPS_NODES = {
    .state_size = sizeof(Kept), .on_event = note_kept, .report = report_kept, .clear = clear};
