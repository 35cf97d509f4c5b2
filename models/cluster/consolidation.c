#include "models/cluster/consolidation.h"

#include <math.h>

#include "models/base/compare.h"
#include "models/cluster/node_budgets.h"

enum {
    MOST_TOGETHER = 100
};

#define BALANCED_LEAST_SCORE 0.5
#define COST_PER_PRIORITY 0x1p-25
#define MOST_COST_OF_POD 10.0

typedef struct {
    int32_t booted, leaving;
    double price;
    double disruption; /* only under `Balanced` */
    NodeBudgets budgets;
} PoolTotals;

/* What the simulations of one pass share. Each leaves the provisioner as it found it. */
typedef struct {
    const ClusterSnapshot *cluster;
    Provisioner provisioner;
    guint mark;
    PoolTotals totals[POOLS_MOST];
} Pass;

void consolidation_clear(Consolidation *move)
{
    g_clear_pointer(&move->slots, g_array_unref);
}

static double disruption_cost(const GArray *groups)
{
    double cost = 1;
    for (guint i = 0; i < groups->len; i++) {
        const PodGroup *group = &g_array_index(groups, PodGroup, i);
        const double each = 1 + group->shape.template->priority * COST_PER_PRIORITY;
        cost += group->count * CLAMP(each, 0, MOST_COST_OF_POD);
    }
    return cost;
}

static void add_up(const ClusterSnapshot *cluster, PoolTotals *totals)
{
    for (guint slot = 0; slot < cluster->nodes->len; slot++) {
        const NodeInfo *node = cluster->nodes->pdata[slot];
        if (node && node->phase != NODE_BOOTING) {
            totals[node->pool].booted++;
            totals[node->pool].leaving += node->phase != NODE_READY;
            totals[node->pool].price += node->type->price_per_hour;
            if (cluster->pools[node->pool].karpenter.policy == CONSOLIDATE_BALANCED) {
                totals[node->pool].disruption += disruption_cost(node->pods);
            }
        }
    }
}

static int32_t budget_left(const NodePool *pool, const PoolTotals *totals, DisruptionReason reason)
{
    const NodeBudget *budget = &totals->budgets.of[reason];
    const int32_t allowed = MIN(budget->nodes, (totals->booted * budget->percent + 99) / 100);
    return MAX(MIN(allowed, totals->booted - pool->min) - totals->leaving, 0);
}

/* Pods on nodes that are about to be drained are placed first. */
static void pass_init(Pass *pass, ClusterSnapshot *cluster, int64_t now_unix_s)
{
    *pass = (Pass){.cluster = cluster};
    provisioner_init(&pass->provisioner, cluster);
    add_up(cluster, pass->totals);
    for (size_t i = 0; i < cluster->pool_count; i++) {
        pass->totals[i].budgets = node_budgets_at(&cluster->pools[i].karpenter, now_unix_s);
    }
    for (guint slot = 0; cluster->in_phase[NODE_TAINTED] > 0 && slot < cluster->nodes->len; slot++) {
        const NodeInfo *node = cluster->nodes->pdata[slot];
        for (guint i = 0; node && node->phase == NODE_TAINTED && i < node->pods->len; i++) {
            provisioner_place(&pass->provisioner, &g_array_index(node->pods, PodGroup, i), 0);
        }
    }
    pass->mark = trial_mark(&pass->provisioner.trial);
}

static void pass_clear(Pass *pass)
{
    provisioner_clear(&pass->provisioner);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

/* Whether the nodes' pods fit on the others and at most one new one, which is then put in `claims`. */
static bool simulate(Pass *pass, const Candidate *nodes, guint count, GArray *claims)
{
    Provisioner *provisioner = &pass->provisioner;
    const Allowances left = provisioner->left;
    g_autoptr(GArray) pods = g_array_new(FALSE, FALSE, sizeof(PodGroup));
    for (guint i = 0; i < count; i++) {
        const NodeInfo *node = nodes[i].node;
        g_array_append_vals(pods, nodes[i].pods->data, nodes[i].pods->len);
        allowance_charge(&provisioner->left.of[node->pool], node->type, -1);
        trial_remove_node(&provisioner->trial, node);
    }
    provisioning_sort(pods);
    bool placed = true;
    for (guint i = 0; placed && i < pods->len; i++) {
        placed = provisioner_place(provisioner, &g_array_index(pods, PodGroup, i), 1) == 0;
    }
    g_array_append_vals(claims, provisioner->claims->data, provisioner->claims->len);
    provisioner_undo(provisioner, pass->mark);
    provisioner->left = left;
    return placed;
}

/* Under `Balanced`, the share of its pool's cost that a move saves must be half the share that it disrupts.
 */
static bool is_worth_it(const Pass *pass, const Candidate *nodes, guint count, double share_saved)
{
    double price[POOLS_MOST] = {0};
    double disruption[POOLS_MOST] = {0};
    for (guint i = 0; i < count; i++) {
        price[nodes[i].node->pool] += nodes[i].node->type->price_per_hour;
        disruption[nodes[i].node->pool] += disruption_cost(nodes[i].pods);
    }
    for (size_t pool = 0; pool < pass->cluster->pool_count; pool++) {
        const PoolTotals *totals = &pass->totals[pool];
        if (pass->cluster->pools[pool].karpenter.policy == CONSOLIDATE_BALANCED &&
            share_saved * price[pool] * totals->disruption <
                BALANCED_LEAST_SCORE * disruption[pool] * totals->price) {
            return false;
        }
    }
    return true;
}

static Consolidation move_of(const Candidate *nodes, guint count, DisruptionReason reason)
{
    Consolidation move = {.slots = g_array_new(FALSE, FALSE, sizeof(size_t)), .reason = reason};
    for (guint i = 0; i < count; i++) {
        g_array_append_val(move.slots, nodes[i].node->slot);
    }
    return move;
}

static bool is_same_offer(const NodeType *a, const NodeType *b)
{
    return a->spot == b->spot && g_str_equal(a->name, b->name);
}

static Consolidation try_together(Pass *pass, const Candidate *nodes, guint count)
{
    g_autoptr(GArray) claims = g_array_new(FALSE, FALSE, sizeof(NodeClaim));
    if (!simulate(pass, nodes, count, claims)) {
        return (Consolidation){0};
    }
    const NodeClaim *claim = claims->len > 0 ? &g_array_index(claims, NodeClaim, 0) : NULL;
    const NodeType *type = claim ? claim_type(pass->cluster, claim) : NULL;
    double price = 0;
    bool same_type = false; /* then it is simpler to keep that node, and delete the rest */
    bool all_spot = true;   /* SpotToSpotConsolidation is off by default */
    for (guint i = 0; i < count; i++) {
        all_spot = all_spot && nodes[i].node->type->spot;
        price += nodes[i].node->type->price_per_hour;
        same_type = same_type || (type && is_same_offer(type, nodes[i].node->type));
    }
    if ((type && (same_type || (all_spot && type->spot) || type->price_per_hour >= price)) ||
        !is_worth_it(pass, nodes, count, type ? 1 - type->price_per_hour / price : 1)) {
        return (Consolidation){0};
    }
    Consolidation move = move_of(nodes, count, DISRUPTION_UNDERUTILIZED);
    move.replacement = type;
    move.replacement_zone = claim ? claim->zone : NULL;
    move.replacement_pool = claim ? claim->pool : 0;
    return move;
}

/* The candidates that may go for that reason, in order; with `together`, as many as the budgets allow. */
static GArray *eligible(const Pass *pass, const GArray *candidates, DisruptionReason reason, bool together)
{
    int32_t taken[POOLS_MOST] = {0};
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const size_t index = candidate->node->pool;
        const NodePool *pool = &pass->cluster->pools[index];
        const bool suits = reason == DISRUPTION_EMPTY
                               ? candidate->pods->len == 0
                               : candidate->pods->len > 0 && pool->karpenter.policy != CONSOLIDATE_EMPTY;
        if (suits && taken[index] < budget_left(pool, &pass->totals[index], reason)) {
            taken[index] += together;
            g_array_append_val(chosen, *candidate);
        }
    }
    return chosen;
}

static Consolidation try_several(Pass *pass, const GArray *candidates)
{
    g_autoptr(GArray) nodes = eligible(pass, candidates, DISRUPTION_UNDERUTILIZED, true);
    Consolidation best = {0};
    for (guint least = 2, most = MIN(nodes->len, MOST_TOGETHER); least <= most;) {
        const guint count = (least + most) / 2;
        const Consolidation move = try_together(pass, &g_array_index(nodes, Candidate, 0), count);
        if (move.slots) {
            consolidation_clear(&best);
            best = move;
            least = count + 1;
        } else {
            most = count - 1;
        }
    }
    return best;
}

static Consolidation try_each(Pass *pass, const GArray *candidates)
{
    g_autoptr(GArray) nodes = eligible(pass, candidates, DISRUPTION_UNDERUTILIZED, false);
    Consolidation move = {0};
    for (guint i = 0; !move.slots && i < nodes->len; i++) {
        move = try_together(pass, &g_array_index(nodes, Candidate, i), 1);
    }
    return move;
}

static int most_gain_first(const void *a, const void *b)
{
    return COMPARE(((const Candidate *)b)->gain, ((const Candidate *)a)->gain);
}

Consolidation consolidation_plan(ClusterSnapshot *cluster, GArray *candidates, int64_t now_unix_s)
{
    g_auto(Pass) pass;
    pass_init(&pass, cluster, now_unix_s);
    for (guint i = 0; i < candidates->len; i++) {
        Candidate *candidate = &g_array_index(candidates, Candidate, i);
        candidate->gain = candidate->node->type->price_per_hour / disruption_cost(candidate->pods);
    }
    g_array_sort(candidates, most_gain_first);
    g_autoptr(GArray) empty = eligible(&pass, candidates, DISRUPTION_EMPTY, true);
    if (empty->len > 0) {
        return move_of(&g_array_index(empty, Candidate, 0), empty->len, DISRUPTION_EMPTY);
    }
    const Consolidation several = try_several(&pass, candidates);
    return several.slots ? several : try_each(&pass, candidates);
}

bool consolidation_holds(ClusterSnapshot *cluster, GArray *candidates, const Consolidation *move,
                         int64_t now_unix_s)
{
    g_autofree bool *named = g_new0(bool, cluster->nodes->len);
    for (guint i = 0; i < move->slots->len; i++) {
        named[g_array_index(move->slots, size_t, i)] = true;
    }
    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        g_array_append_vals(remaining, candidate, named[candidate->node->slot]);
    }
    g_auto(Pass) pass;
    pass_init(&pass, cluster, now_unix_s);
    g_autoptr(GArray) nodes = eligible(&pass, remaining, move->reason, true);
    if (nodes->len < move->slots->len || move->reason == DISRUPTION_EMPTY) {
        return nodes->len == move->slots->len;
    }
    g_auto(Consolidation) again = try_together(&pass, &g_array_index(nodes, Candidate, 0), nodes->len);
    if (!again.slots || !again.replacement || !move->replacement) {
        return again.slots && again.replacement == move->replacement;
    }
    return again.replacement_pool == move->replacement_pool &&
           is_same_offer(again.replacement, move->replacement) &&
           g_strcmp0(again.replacement_zone, move->replacement_zone) == 0;
}
