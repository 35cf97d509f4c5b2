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

static bool has_type(const TypeSet *types, size_t index)
{
    return (types->words[index / 64] >> index % 64 & 1) != 0;
}

static void add_type(TypeSet *types, size_t index)
{
    types->words[index / 64] |= UINT64_C(1) << index % 64;
}

const NodeType *claim_type(const ClusterSnapshot *cluster, const NodeClaim *claim)
{
    return &cluster->pools[claim->pool].types[claim->type];
}

static size_t site_as(const ClusterSnapshot *cluster, const NodeClaim *claim, size_t type)
{
    const NodePool *pool = &cluster->pools[claim->pool];
    return census_site(cluster->census, (Site){pool, &pool->types[type], claim->zone});
}

static bool claim_fits(const NodeClaim *claim, const NodeType *type)
{
    const FreeResources remaining = free_resources_of_empty_node(type);
    bool fits = claim->pods <= remaining.pods;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        fits = fits && claim->requests.of[kind] <= remaining.resources.of[kind];
    }
    return fits;
}

/* Leaves the claim as it is if no type would take one more such pod. The types that stay are in the same
 * domains, so that the pod's rules hold whichever is launched. */
static bool join(const ClusterSnapshot *cluster, NodeClaim *claim, const Filter *filter)
{
    const NodePool *pool = &cluster->pools[claim->pool];
    NodeClaim grown = *claim;
    grown.types = (TypeSet){0};
    grown.pods++;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        grown.requests.of[kind] += filter->need.resources.of[kind];
    }
    bool any = false;
    size_t first_site = 0;
    for (size_t i = claim->type; i < pool->type_count; i++) {
        if (!has_type(&claim->types, i) || !claim_fits(&grown, &pool->types[i])) {
            continue;
        }
        const size_t site = site_as(cluster, claim, i);
        if (filter_obstacle(filter, site, claim->slot) == OBSTACLE_NONE &&
            (!any || filter_sees_alike(filter, first_site, site))) {
            add_type(&grown.types, i);
            grown.type = any ? grown.type : i;
            first_site = any ? first_site : site;
            any = true;
        }
    }
    if (any) {
        *claim = grown;
    }
    return any;
}

static bool comes_before(const NodePool *a, const NodePool *b)
{
    return a->karpenter.weight != b->karpenter.weight ? a->karpenter.weight > b->karpenter.weight
                                                      : g_strcmp0(a->name, b->name) < 0;
}

static bool open_in_pool(const ClusterSnapshot *cluster, const Allowance *left, size_t index,
                         const Filter *filter, NodeClaim *opened)
{
    const NodePool *pool = &cluster->pools[index];
    NodeClaim claim = {.pool = index, .slot = NO_SLOT};
    for (size_t i = 0; i < pool->type_count; i++) {
        if (allowance_covers(left, &pool->types[i])) {
            add_type(&claim.types, i);
        }
    }
    size_t places[ZONES_MOST];
    const size_t count = cluster_rank_places(cluster, index, NULL, places);
    for (size_t i = 0; i < count; i++) {
        claim.zone = pool_place(pool, places[(i + (size_t)left->claims) % count]);
        if (join(cluster, &claim, filter)) {
            *opened = claim;
            return true;
        }
    }
    return false;
}

/* In the heaviest pool that can have one. */
bool provisioning_first_claim(const ClusterSnapshot *cluster, const Allowances *left, const Filter *filter,
                              NodeClaim *claim)
{
    bool found = false;
    for (size_t index = 0; index < cluster->pool_count; index++) {
        if (left->of[index].nodes > 0 &&
            (!found || comes_before(&cluster->pools[index], &cluster->pools[claim->pool]))) {
            found = open_in_pool(cluster, &left->of[index], index, filter, claim) || found;
        }
    }
    return found;
}

/* Which type it will be is open until the batch ends, so a claim is charged the most that it could take. */
static void charge_claim(const ClusterSnapshot *cluster, Allowance *allowance, const NodeClaim *claim)
{
    const NodePool *pool = &cluster->pools[claim->pool];
    NodeType largest = {0};
    for (size_t i = 0; i < pool->type_count; i++) {
        for (ResourceKind kind = 0; has_type(&claim->types, i) && kind < RESOURCE_KINDS; kind++) {
            largest.capacity.of[kind] = MAX(largest.capacity.of[kind], pool->types[i].capacity.of[kind]);
        }
    }
    allowance_charge(allowance, &largest, 1);
    allowance->nodes--;
    allowance->claims++;
}

static void bind_all(Trial *trial, size_t slot, const GArray *groups, int32_t sign)
{
    for (guint i = 0; i < groups->len; i++) {
        const PodGroup *group = &g_array_index(groups, PodGroup, i);
        trial_bind(trial, slot, &group->shape, sign * group->count);
    }
}

/* Counts a pod that has joined the claim, whose node in the trial follows its first type. */
static void count_claimed(Provisioner *provisioner, guint index, const PodShape *shape)
{
    Trial *trial = &provisioner->trial;
    const NodeClaim *claim = &g_array_index(provisioner->claims, NodeClaim, index);
    GArray *groups = provisioner->claimed_pods->pdata[index];
    const size_t site = site_as(trial->cluster, claim, claim->type);
    if (site != census_seat(trial->cluster->census, claim->slot).site) {
        bind_all(trial, claim->slot, groups, -1);
        trial_reset_node(trial, claim->slot, site);
        bind_all(trial, claim->slot, groups, 1);
    }
    if (groups->len == 0 ||
        !pod_shape_equal(&g_array_index(groups, PodGroup, groups->len - 1).shape, shape)) {
        g_array_append_vals(groups, &(PodGroup){*shape, 0}, 1);
    }
    g_array_index(groups, PodGroup, groups->len - 1).count++;
    trial_bind(trial, claim->slot, shape, 1);
}

/* Tries the claims whose indices are in `open`, fewest pods first, and strikes out those that refuse. */
static bool join_emptiest(Provisioner *provisioner, GArray *open, const Filter *filter, const PodShape *shape)
{
    NodeClaim *claims = (NodeClaim *)(void *)provisioner->claims->data;
    while (open->len > 0) {
        guint place = 0;
        for (guint i = 1; i < open->len; i++) {
            if (claims[g_array_index(open, guint, i)].pods < claims[g_array_index(open, guint, place)].pods) {
                place = i;
            }
        }
        const guint index = g_array_index(open, guint, place);
        if (join(filter->cluster, &claims[index], filter)) {
            count_claimed(provisioner, index, shape);
            return true;
        }
        g_array_remove_index_fast(open, place);
    }
    return false;
}

static void list_open_claims(const Provisioner *provisioner, const Filter *filter, GArray *open)
{
    g_array_set_size(open, 0);
    for (guint i = 0; i < provisioner->claims->len; i++) {
        NodeClaim copy = g_array_index(provisioner->claims, NodeClaim, i);
        if (join(filter->cluster, &copy, filter)) {
            g_array_append_val(open, i);
        }
    }
}

static void add_claim(Provisioner *provisioner, NodeClaim claim, const PodShape *shape)
{
    const ClusterSnapshot *cluster = provisioner->trial.cluster;
    charge_claim(cluster, &provisioner->left.of[claim.pool], &claim);
    claim.slot = trial_add_node(&provisioner->trial, site_as(cluster, &claim, claim.type));
    g_array_append_val(provisioner->claims, claim);
    g_ptr_array_add(provisioner->claimed_pods, g_array_new(FALSE, FALSE, sizeof(PodGroup)));
    count_claimed(provisioner, provisioner->claims->len - 1, shape);
}

/* Lowers the count of `pods`. Returns false if it stopped only because there are `most` claims. */
static bool place_under(Provisioner *provisioner, PodGroup *pods, guint most, Outlook outlook)
{
    const ClusterSnapshot *cluster = provisioner->trial.cluster;
    const SlotRange real_nodes = {0, cluster->nodes->len};
    g_auto(Filter) filter = filter_new(cluster, &pods->shape, outlook);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    for (bool first = true; pods->count > 0; first = false) {
        if (first || filter.reopens) {
            pods->count -= trial_pack(&provisioner->trial, &filter, real_nodes, pods->count, NULL);
            if (pods->count == 0) {
                break;
            }
            list_open_claims(provisioner, &filter, open);
        }
        if (!join_emptiest(provisioner, open, &filter, &pods->shape)) {
            NodeClaim claim;
            if (!provisioning_first_claim(cluster, &provisioner->left, &filter, &claim)) {
                break;
            }
            if (provisioner->claims->len >= most) {
                return false;
            }
            g_array_append_val(open, provisioner->claims->len);
            add_claim(provisioner, claim, &pods->shape);
        }
        pods->count--;
        if (filter.checks) {
            filter_renew(&filter);
        }
    }
    return true;
}

int32_t provisioner_place(Provisioner *provisioner, const PodGroup *pods, guint most)
{
    const ClusterSnapshot *cluster = provisioner->trial.cluster;
    if (!provisioner->offered && placement_rules_of(pods->shape.template)->pod_rule_count > 0) {
        provisioner->offered = g_array_new(FALSE, FALSE, sizeof(size_t));
        for (size_t pool = 0; pool < cluster->pool_count; pool++) {
            cluster_list_sites(cluster, pool, provisioner->offered);
        }
    }
    PodGroup left = *pods;
    left.shape.terminating = false;
    Outlook outlook = {provisioner->offered, .endless_nodes = true, .strict = true};
    if (place_under(provisioner, &left, most, outlook) && left.count > 0) {
        outlook.strict = false;
        place_under(provisioner, &left, most, outlook);
    }
    return left.count;
}

void provisioner_init(Provisioner *provisioner, ClusterSnapshot *cluster)
{
    *provisioner = (Provisioner){
        trial_begin(cluster), allowances_of(cluster), g_array_new(FALSE, FALSE, sizeof(NodeClaim)),
        .claimed_pods = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    int32_t leaving = cluster->in_phase[NODE_TAINTED] + cluster->in_phase[NODE_DRAINING];
    for (guint slot = 0; leaving > 0; slot++) {
        const NodeInfo *node = cluster->nodes->pdata[slot];
        if (node && !node_info_is_staying(node)) {
            trial_remove_node(&provisioner->trial, node);
            leaving--;
        }
    }
}

void provisioner_undo(Provisioner *provisioner, guint mark)
{
    trial_undo(&provisioner->trial, mark);
    g_array_set_size(provisioner->claims, 0);
    g_ptr_array_set_size(provisioner->claimed_pods, 0);
}

void provisioner_clear(Provisioner *provisioner)
{
    trial_clear(&provisioner->trial);
    g_array_unref(provisioner->claims);
    g_ptr_array_unref(provisioner->claimed_pods);
    g_clear_pointer(&provisioner->offered, g_array_unref);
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

GArray *provisioning_plan(ClusterSnapshot *cluster, GArray *batch)
{
    g_auto(Provisioner) provisioner;
    provisioner_init(&provisioner, cluster);
    trial_finish_boots(&provisioner.trial);
    provisioning_sort(batch);
    for (guint i = 0; i < batch->len; i++) {
        PodGroup *group = &g_array_index(batch, PodGroup, i);
        group->count = provisioner_place(&provisioner, group, G_MAXUINT);
    }
    /* A pod may have waited for one that came later in the batch. */
    for (guint i = 0; i < batch->len; i++) {
        PodGroup *group = &g_array_index(batch, PodGroup, i);
        if (group->count > 0 && placement_rules_of(group->shape.template)->pod_rule_count > 0) {
            group->count = provisioner_place(&provisioner, group, G_MAXUINT);
        }
    }
    return g_array_ref(provisioner.claims);
}
