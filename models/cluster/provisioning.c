#include "models/cluster/provisioning.h"

#include "models/base/compare.h"

Allowances allowances_of(const ClusterSnapshot *cluster)
{
    Allowances left = {0};
    for (size_t i = 0; i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        left.of[i].nodes = cluster_pool_is_up(cluster, i) ? pool->max - cluster->pool_size[i] : 0;
        for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
            const int64_t limit = pool->karpenter.limits.of[kind];
            left.of[i].capacity.of[kind] =
                limit == RESOURCE_UNSET ? INT64_MAX : limit - cluster->pool_capacity[i].of[kind];
        }
    }
    return left;
}

void allowance_charge(Allowance *allowance, const NodeType *type, int32_t count)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (allowance->capacity.of[kind] != INT64_MAX) {
            allowance->capacity.of[kind] -= type->capacity.of[kind] * count;
        }
    }
}

bool allowance_covers(const Allowance *allowance, const NodeType *type)
{
    bool covered = true;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        covered = covered && type->capacity.of[kind] <= allowance->capacity.of[kind];
    }
    return covered;
}

static bool has_type(uint64_t types, size_t index)
{
    return (types >> index & 1) != 0;
}

const NodeType *claim_type(const ClusterSnapshot *cluster, const NodeClaim *claim)
{
    g_assert(claim->types != 0);
    size_t index = 0;
    while (!has_type(claim->types, index)) {
        index++;
    }
    return &cluster->pools[claim->pool].types[index];
}

static bool claim_fits(const NodeClaim *claim, const NodeType *type)
{
    const FreeResources remaining = free_resources_of_empty_node(type, claim->pool);
    bool fits = claim->pods <= remaining.pods;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        fits = fits && claim->requests.of[kind] <= remaining.resources.of[kind];
    }
    return fits;
}

/* Leaves the claim as it is if no type would hold one more such pod. */
static bool join(const ClusterSnapshot *cluster, NodeClaim *claim, const FreeResources *need)
{
    const NodePool *pool = &cluster->pools[claim->pool];
    if (!(need->pools & pool_set_of(claim->pool))) {
        return false;
    }
    NodeClaim grown = *claim;
    grown.pods++;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        grown.requests.of[kind] += need->resources.of[kind];
    }
    for (size_t i = 0; i < pool->type_count; i++) {
        if (has_type(grown.types, i) && !claim_fits(&grown, &pool->types[i])) {
            grown.types &= ~(UINT64_C(1) << i);
        }
    }
    if (grown.types != 0) {
        *claim = grown;
    }
    return grown.types != 0;
}

static bool comes_before(const NodePool *a, const NodePool *b)
{
    return a->karpenter.weight != b->karpenter.weight ? a->karpenter.weight > b->karpenter.weight
                                                      : g_strcmp0(a->name, b->name) < 0;
}

/* A claim for one such pod in the heaviest pool that can have one; it has no types if there is none. */
static NodeClaim open_claim(const ClusterSnapshot *cluster, const Allowances *left, const FreeResources *need)
{
    NodeClaim best = {0};
    for (size_t index = 0; index < cluster->pool_count; index++) {
        const NodePool *pool = &cluster->pools[index];
        if (left->of[index].nodes <= 0 || (best.types && !comes_before(pool, &cluster->pools[best.pool]))) {
            continue;
        }
        g_assert(pool->type_count <= 64);
        NodeClaim claim = {.pool = index};
        for (size_t i = 0; i < pool->type_count; i++) {
            claim.types |= (uint64_t)allowance_covers(&left->of[index], &pool->types[i]) << i;
        }
        if (join(cluster, &claim, need)) {
            best = claim;
        }
    }
    return best;
}

/* Which type it will be is open until the batch ends, so a claim is charged the most that it could take. */
static void charge_claim(const ClusterSnapshot *cluster, Allowance *allowance, const NodeClaim *claim)
{
    const NodePool *pool = &cluster->pools[claim->pool];
    NodeType largest = {0};
    for (size_t i = 0; i < pool->type_count; i++) {
        for (ResourceKind kind = 0; has_type(claim->types, i) && kind < RESOURCE_KINDS; kind++) {
            largest.capacity.of[kind] = MAX(largest.capacity.of[kind], pool->types[i].capacity.of[kind]);
        }
    }
    allowance_charge(allowance, &largest, 1);
    allowance->nodes--;
}

/* Tries the claims whose indices are in `open`, fewest pods first, and strikes out those that are full. */
static bool join_emptiest(const ClusterSnapshot *cluster, GArray *claims, GArray *open,
                          const FreeResources *need)
{
    while (open->len > 0) {
        guint place = 0;
        NodeClaim *emptiest = &g_array_index(claims, NodeClaim, g_array_index(open, guint, 0));
        for (guint i = 1; i < open->len; i++) {
            NodeClaim *claim = &g_array_index(claims, NodeClaim, g_array_index(open, guint, i));
            if (claim->pods < emptiest->pods) {
                emptiest = claim;
                place = i;
            }
        }
        if (join(cluster, emptiest, need)) {
            return true;
        }
        g_array_remove_index_fast(open, place);
    }
    return false;
}

int32_t provisioning_claim(const ClusterSnapshot *cluster, Allowances *left, GArray *claims, guint most,
                           const PodShape *shape, int32_t count)
{
    const FreeResources need = cluster_need(cluster, shape);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; count > 0 && i < claims->len; i++) {
        NodeClaim trial = g_array_index(claims, NodeClaim, i);
        if (join(cluster, &trial, &need)) {
            g_array_append_val(open, i);
        }
    }
    for (; count > 0; count--) {
        if (join_emptiest(cluster, claims, open, &need)) {
            continue;
        }
        const NodeClaim claim = claims->len < most ? open_claim(cluster, left, &need) : (NodeClaim){0};
        if (claim.types == 0) {
            break;
        }
        charge_claim(cluster, &left->of[claim.pool], &claim);
        g_array_append_val(open, claims->len);
        g_array_append_val(claims, claim);
    }
    return count;
}

static int compare_groups(const void *first, const void *second)
{
    const int64_t *a = ((const PodGroup *)first)->shape.requests.of;
    const int64_t *b = ((const PodGroup *)second)->shape.requests.of;
    const ResourceKind kind = a[RESOURCE_CPU] != b[RESOURCE_CPU] ? RESOURCE_CPU : RESOURCE_MEMORY;
    return COMPARE(b[kind], a[kind]);
}

void provisioning_sort(GArray *groups)
{
    g_array_sort(groups, compare_groups);
}

GArray *provisioning_plan(const ClusterSnapshot *cluster, GArray *batch)
{
    g_auto(FreeIndex) free_by_node = {0};
    for (guint slot = 0; slot < cluster->nodes->len; slot++) {
        const NodeInfo *node = cluster->nodes->pdata[slot];
        if (node && node_info_is_staying(node)) {
            free_index_set(&free_by_node, slot, node->remaining);
        }
    }
    Allowances left = allowances_of(cluster);
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(NodeClaim));
    provisioning_sort(batch);
    for (guint i = 0; i < batch->len; i++) {
        PodGroup *group = &g_array_index(batch, PodGroup, i);
        const FreeResources need = cluster_need(cluster, &group->shape);
        group->count -= free_index_pack(&free_by_node, &need, group->count);
        group->count = provisioning_claim(cluster, &left, claims, G_MAXUINT, &group->shape, group->count);
    }
    return claims;
}
