/* Karpenter's adapter: batches, passes and expiry. It skips the passes in which nothing has changed. */
#include "models/cluster/node_budgets.h"
#include "sim/engine/nodes/state.h"
#include "sim/engine/pods/budgets.h"
#include "sim/spec/format.h"

#define REQUEUE_MS (10 * SECOND_MS) /* pods that are still pending are looked at again this often */
#define EARMARK_MS (20 * SECOND_MS) /* a new node is kept this long for the pods that it was launched for */
#define KEPT_NOTICE_MS (5 * MINUTE_MS) /* between announcements of the nodes that budgets keep */

static void provision(void *owner);
static void disrupt(void *owner);

static TimeMs now_of(const Nodes *nodes)
{
    return MAX(nodes->world->clock.now_ms, 0);
}

static int64_t now_unix_s(const Nodes *nodes)
{
    return nodes->world->spec->starts_at_unix_s + now_of(nodes) / SECOND_MS;
}

/* Passes come a period apart, so this is the first of them that is not before `from_ms`. */
static void pass_by(Nodes *nodes, TimeMs from_ms)
{
    Karpenter *karpenter = &nodes->karpenter;
    if (karpenter->move.slots || from_ms >= TIME_NEVER) {
        return;
    }
    const TimeMs periods = (MAX(from_ms - karpenter->last_pass_ms, 1) - 1) / CONSOLIDATION_PERIOD_MS + 1;
    const TimeMs at_ms = karpenter->last_pass_ms + periods * CONSOLIDATION_PERIOD_MS;
    if (!timer_is_set(&karpenter->pass_timer) || at_ms < karpenter->pass_due_ms) {
        karpenter->pass_due_ms = at_ms;
        clock_set(&nodes->world->clock, &karpenter->pass_timer, at_ms, PRIORITY_AUTOSCALERS, disrupt, nodes);
    }
}

static void cluster_changed(Nodes *nodes)
{
    Karpenter *karpenter = &nodes->karpenter;
    pass_by(nodes, now_of(nodes));
    if (!timer_is_set(&karpenter->batch_timer) && !g_sequence_is_empty(nodes->scheduling.unschedulable)) {
        clock_set(&nodes->world->clock, &karpenter->batch_timer, now_of(nodes) + REQUEUE_MS,
                  PRIORITY_AUTOSCALERS, provision, nodes);
    }
}

static void extend_batch(Nodes *nodes)
{
    Karpenter *karpenter = &nodes->karpenter;
    const KarpenterOptions *options = &nodes->world->spec->cluster.karpenter;
    karpenter->batch_opened_ms = MIN(karpenter->batch_opened_ms, now_of(nodes));
    const TimeMs closes_ms =
        MIN(now_of(nodes) + options->batch_idle_ms, karpenter->batch_opened_ms + options->batch_max_ms);
    clock_set(&nodes->world->clock, &karpenter->batch_timer, MAX(closes_ms, now_of(nodes)),
              PRIORITY_AUTOSCALERS, provision, nodes);
}

static void count_movable(Movable *movable, const Pod *pod)
{
    GArray *groups = movable->groups;
    const PodGroup none = {shape_of(pod), 0};
    guint i = 0;
    while (i < groups->len && !pod_shape_equal(&g_array_index(groups, PodGroup, i).shape, &none.shape)) {
        i++;
    }
    g_array_append_vals(groups, &none, i == groups->len);
    g_array_index(groups, PodGroup, i).count++;
    const TimeMs protected_ms = placement_rules_of(pod->template)->do_not_disrupt_ms;
    if (pod->template->blocks_karpenter) {
        movable->protected_until_ms = TIME_NEVER;
    } else if (protected_ms > 0) {
        movable->protected_until_ms =
            MAX(movable->protected_until_ms, pod->times.scheduled_ms + protected_ms);
    }
    movable->under_budget |= pod->template->budget_count > 0;
}

static const Movable *movable_of(Node *node)
{
    if (!node->movable.groups) {
        node->movable = (Movable){.groups = g_array_new(FALSE, FALSE, sizeof(PodGroup))};
        for (const GList *link = node->pods.head; link; link = link->next) {
            if (!((const Pod *)link->data)->terminating) {
                count_movable(&node->movable, link->data);
            }
        }
    }
    return &node->movable;
}

/* The pods that fit nowhere, and those that are yet to be evicted from nodes that are leaving. */
static GArray *list_batch(const Nodes *nodes)
{
    GArray *batch = g_array_new(FALSE, FALSE, sizeof(PodGroup));
    for (const GList *link = nodes->all.head; link; link = link->next) {
        Node *node = link->data;
        if (!node->gone && node->info.phase == NODE_TAINTED) {
            const GArray *groups = movable_of(node)->groups;
            g_array_append_vals(batch, groups->data, groups->len);
        }
    }
    GSequenceIter *place = g_sequence_get_begin_iter(nodes->scheduling.unschedulable);
    for (; !g_sequence_iter_is_end(place); place = g_sequence_iter_next(place)) {
        const PendingQueue *queue = g_sequence_get(place);
        const PodGroup group = {queue->shape, (int32_t)queue->pods.length};
        g_array_append_val(batch, group);
    }
    return batch;
}

static void provision(void *owner)
{
    Nodes *nodes = owner;
    nodes->karpenter.batch_opened_ms = TIME_NEVER;
    g_autoptr(GArray) batch = list_batch(nodes);
    g_autoptr(GArray) claims = provisioning_plan(&nodes->cluster, batch);
    for (guint i = 0; i < claims->len && !nodes->world->error; i++) {
        const NodeClaim *claim = &g_array_index(claims, NodeClaim, i);
        const NodeType *type = claim_type(&nodes->cluster, claim);
        g_autofree char *why = g_strdup_printf(
            "for %d pod%s; Karpenter chose %s%s at %s an hour", claim->pods, plural((size_t)claim->pods),
            type->name, type->spot ? " (spot)" : "", format_money(type->price_per_hour).text);
        node_request_type(nodes, claim->pool, type, claim->zone, why);
    }
    /* After a launch the limits may have more left than the batch reckoned with, and the next one tells. */
    for (guint i = 0; claims->len == 0 && i < batch->len; i++) {
        const PodGroup *group = &g_array_index(batch, PodGroup, i);
        PendingQueue *queue = g_hash_table_lookup(nodes->scheduling.queues, &group->shape);
        if (queue) {
            pending_queue_announce(nodes, queue, &queue->announced_no_scale_up, (guint)group->count,
                                   EVENT_NO_NODE_HELPS, reason_no_pool_helps);
        }
    }
}

/* Karpenter sets no deadline of its own for a drain. */
static void retire(Node *node, PodDeletion deletion, const char *why, TimeMs delay_ms)
{
    node_retire(node, why,
                (DrainRules){.deletion = deletion,
                             .delay_ms = delay_ms,
                             .timeout_ms = TIME_NEVER,
                             .max_grace_ms = TIME_NEVER});
}

/* A pod on the node that its PodDisruptionBudget would not let go, or NULL. */
static const Pod *held_pod(Node *node)
{
    for (const GList *link = movable_of(node)->under_budget ? node->pods.head : NULL; link;
         link = link->next) {
        if (!budgets_let_go(link->data)) {
            return link->data;
        }
    }
    return NULL;
}

static void candidate_clear(void *candidate)
{
    g_array_unref(((Candidate *)candidate)->pods);
}

/* Lowers `next_ms` to when a node that is passed over may become one without any change to the cluster. */
static GArray *list_candidates(const Nodes *nodes, bool heed_budgets, TimeMs *next_ms)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    for (const GList *link = nodes->all.head; link; link = link->next) {
        Node *node = link->data;
        if (node->gone || node->info.phase != NODE_READY ||
            movable_of(node)->protected_until_ms == TIME_NEVER) {
            continue;
        }
        const TimeMs ready_ms = node->requested_ms + (node->launched ? pool_of(node)->boot_ms : 0);
        const TimeMs quiet_ms =
            MAX(node->pods_changed_ms, ready_ms) + pool_of(node)->karpenter.consolidate_after_ms;
        const TimeMs from_ms =
            MAX(MAX(quiet_ms, node->movable.protected_until_ms), node->launched ? ready_ms + EARMARK_MS : 0);
        if (from_ms > now_of(nodes) || (heed_budgets && held_pod(node))) {
            *next_ms = MIN(*next_ms, MAX(from_ms, now_of(nodes) + 1));
            continue;
        }
        const Candidate candidate = {.node = &node->info, .pods = g_array_ref(movable_of(node)->groups)};
        g_array_append_val(candidates, candidate);
    }
    return candidates;
}

/* Expiry heeds no node budget and launches nothing first. Returns when the next node expires. */
static TimeMs expire(Nodes *nodes)
{
    TimeMs next_ms = TIME_NEVER;
    for (GList *link = nodes->all.head; link; link = link->next) {
        Node *node = link->data;
        if (node->gone || node->info.phase != NODE_READY) {
            continue;
        }
        const TimeMs life_ms = pool_of(node)->karpenter.expire_after_ms;
        if (node->requested_ms + life_ms > now_of(nodes)) {
            next_ms = MIN(next_ms, node->requested_ms + life_ms);
        } else if (movable_of(node)->protected_until_ms > now_of(nodes)) {
            next_ms = MIN(next_ms, node->movable.protected_until_ms);
        } else {
            g_autofree char *why = g_strdup_printf("expired after %s (expireAfter)", format_ms(life_ms).text);
            retire(node, DELETED_BY_NODE_EXPIRY, why, 0);
            extend_batch(nodes);
        }
    }
    return next_ms;
}

static Node *node_leaving_in(const Nodes *nodes, const Consolidation *move, guint index)
{
    return node_of(nodes->cluster.nodes->pdata[g_array_index(move->slots, size_t, index)]);
}

/* The old nodes are tainted at once, and drained when their replacement is ready. */
static void carry_out(Nodes *nodes, const Consolidation *move)
{
    const NodeType *type = move->replacement;
    g_autofree char *why =
        type ? g_strdup_printf("consolidated: replaced by %s, which costs less", type->name)
             : g_strdup(move->reason == DISRUPTION_EMPTY ? "consolidated: it was empty"
                                                         : "consolidated: its pods fit on the other nodes");
    if (type) {
        g_autofree char *purpose =
            g_strdup_printf("to replace %u node%s by %s at %s an hour", move->slots->len,
                            plural(move->slots->len), type->name, format_money(type->price_per_hour).text);
        node_request_type(nodes, move->replacement_pool, type, move->replacement_zone, purpose);
    }
    for (guint i = 0; i < move->slots->len; i++) {
        retire(node_leaving_in(nodes, move, i), DELETED_BY_CONSOLIDATION, why,
               type ? nodes->cluster.pools[move->replacement_pool].boot_ms : 0);
    }
}

static void finish_move(Nodes *nodes)
{
    TimeMs unused_ms = TIME_NEVER;
    g_autoptr(GArray) candidates = list_candidates(nodes, true, &unused_ms);
    if (consolidation_holds(&nodes->cluster, candidates, &nodes->karpenter.move, now_unix_s(nodes))) {
        carry_out(nodes, &nodes->karpenter.move);
    }
    consolidation_clear(&nodes->karpenter.move);
}

/* With nothing to do: announces the nodes that would go next but for a PodDisruptionBudget. */
static void announce_kept(Nodes *nodes, guint candidate_count)
{
    if (nodes->world->spec->budget_count == 0 || now_of(nodes) < nodes->karpenter.kept_notice_ms) {
        return;
    }
    TimeMs unused_ms = TIME_NEVER;
    g_autoptr(GArray) candidates = list_candidates(nodes, false, &unused_ms);
    if (candidates->len == candidate_count) {
        return;
    }
    nodes->karpenter.kept_notice_ms = now_of(nodes) + KEPT_NOTICE_MS;
    g_auto(Consolidation) move = consolidation_plan(&nodes->cluster, candidates, now_unix_s(nodes));
    for (guint i = 0; move.slots && i < move.slots->len; i++) {
        const Pod *held = held_pod(node_leaving_in(nodes, &move, i));
        if (held) {
            budgets_announce_kept(held);
        }
    }
}

/* When a budget with a schedule next stops holding. */
static TimeMs next_budget_end_ms(const Nodes *nodes)
{
    int64_t end_s = INT64_MAX;
    for (size_t i = 0; i < nodes->cluster.pool_count; i++) {
        const NodeBudgets budgets = node_budgets_at(&nodes->cluster.pools[i].karpenter, now_unix_s(nodes));
        end_s = MIN(end_s, budgets.until_unix_s);
    }
    return end_s == INT64_MAX ? TIME_NEVER : (end_s - nodes->world->spec->starts_at_unix_s) * SECOND_MS;
}

static void disrupt(void *owner)
{
    Nodes *nodes = owner;
    Karpenter *karpenter = &nodes->karpenter;
    if (nodes->world->error) {
        return;
    }
    karpenter->last_pass_ms = now_of(nodes);
    if (karpenter->move.slots) {
        finish_move(nodes);
    }
    TimeMs next_ms = expire(nodes);
    nodes_restore_minimums(nodes);
    g_autoptr(GArray) candidates = list_candidates(nodes, true, &next_ms);
    if (candidates->len > 0) {
        karpenter->move = consolidation_plan(&nodes->cluster, candidates, now_unix_s(nodes));
    }
    if (karpenter->move.slots) {
        clock_set(&nodes->world->clock, &karpenter->pass_timer, now_of(nodes) + CONSOLIDATION_VALIDATION_MS,
                  PRIORITY_AUTOSCALERS, disrupt, nodes);
    } else {
        announce_kept(nodes, candidates->len);
    }
    pass_by(nodes, next_ms);
    pass_by(nodes, next_budget_end_ms(nodes));
}

static const Hooks HOOKS = {.pod_unschedulable = extend_batch, .cluster_changed = cluster_changed};

void karpenter_init(Nodes *nodes)
{
    world_subscribe(nodes->world, &HOOKS);
    Random random = random_stream(random_key(nodes->world->seed, "cluster", "karpenter"));
    nodes->karpenter = (Karpenter){.batch_opened_ms = TIME_NEVER,
                                   .last_pass_ms = -(TimeMs)random_below(&random, CONSOLIDATION_PERIOD_MS)};
}

void karpenter_clear(Nodes *nodes)
{
    clock_stop(&nodes->world->clock, &nodes->karpenter.batch_timer);
    clock_stop(&nodes->world->clock, &nodes->karpenter.pass_timer);
    consolidation_clear(&nodes->karpenter.move);
}
