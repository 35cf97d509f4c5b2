#include "models/cluster/cluster_snapshot.h"

#include <string.h>

#include "models/base/random.h"

bool pod_shape_equal(const PodShape *a, const PodShape *b)
{
    return a->replica_set == b->replica_set && memcmp(&a->requests, &b->requests, sizeof a->requests) == 0;
}

#define UNSTATED_CPU_MILLI 100
#define UNSTATED_MEMORY_BYTES (INT64_C(200) << 20)

Resources pod_shape_scored_requests(const PodShape *shape)
{
    const int64_t cpu = shape->requests.of[RESOURCE_CPU];
    const int64_t memory = shape->requests.of[RESOURCE_MEMORY];
    return (Resources){{cpu > 0 ? cpu : UNSTATED_CPU_MILLI, memory > 0 ? memory : UNSTATED_MEMORY_BYTES, 0}};
}

void cluster_init(ClusterSnapshot *cluster, const NodePool *pools, size_t pool_count)
{
    g_assert(pool_count <= POOLS_MOST);
    *cluster = (ClusterSnapshot){.pools = pools,
                                 .pool_count = pool_count,
                                 .nodes = g_ptr_array_new(),
                                 .disruptions_allowed = g_array_new(FALSE, TRUE, sizeof(int32_t)),
                                 .zones_down = g_ptr_array_new(),
                                 .marks = g_byte_array_new(),
                                 .free_slots = g_array_new(FALSE, FALSE, sizeof(size_t))};
}

void cluster_clear(ClusterSnapshot *cluster)
{
    g_assert(cluster_size(cluster) == 0);
    g_ptr_array_unref(cluster->nodes);
    g_array_unref(cluster->free_slots);
    g_array_unref(cluster->disruptions_allowed);
    g_ptr_array_unref(cluster->zones_down);
    g_byte_array_unref(cluster->marks);
    free_index_clear(&cluster->free_by_node);
}

int32_t cluster_size(const ClusterSnapshot *cluster)
{
    return (int32_t)(cluster->nodes->len - cluster->free_slots->len);
}

FreeResources cluster_need(const ClusterSnapshot *cluster, const PodShape *shape)
{
    FreeResources need = {.resources = shape->requests, .pods = 1};
    for (size_t i = 0; i < cluster->pool_count; i++) {
        if (node_pool_admits(&cluster->pools[i], shape->template)) {
            need.pools |= pool_set_of(i);
        }
    }
    return need;
}

static size_t take_slot(ClusterSnapshot *cluster)
{
    GArray *free_slots = cluster->free_slots;
    if (free_slots->len == 0) {
        g_ptr_array_add(cluster->nodes, NULL);
        g_byte_array_append(cluster->marks, &(guint8){MARK_CHANGED}, 1);
        return cluster->nodes->len - 1;
    }
    const size_t slot = g_array_index(free_slots, size_t, free_slots->len - 1);
    g_array_set_size(free_slots, free_slots->len - 1);
    return slot;
}

/* `sign` is 1 or -1. */
static void count_node(ClusterSnapshot *cluster, const NodeInfo *node, int32_t sign)
{
    cluster->in_phase[node->phase] += sign;
    cluster->pool_size[node->pool] += sign;
    for (ResourceKind kind = 0; node_info_is_staying(node) && kind < RESOURCE_KINDS; kind++) {
        cluster->pool_capacity[node->pool].of[kind] += sign * node->type->capacity.of[kind];
    }
}

bool cluster_zone_is_down(const ClusterSnapshot *cluster, const char *zone)
{
    return zone && g_ptr_array_find_with_equal_func(cluster->zones_down, zone, g_str_equal, NULL);
}

bool cluster_pool_is_up(const ClusterSnapshot *cluster, size_t pool)
{
    bool up = cluster->pools[pool].zone_count == 0;
    for (size_t i = 0; !up && i < cluster->pools[pool].zone_count; i++) {
        up = !cluster_zone_is_down(cluster, cluster->pools[pool].zones[i]);
    }
    return up;
}

static const char *deal_zone(const ClusterSnapshot *cluster, size_t pool)
{
    const char *emptiest = NULL;
    int32_t fewest = INT32_MAX;
    for (size_t i = 0; i < cluster->pools[pool].zone_count; i++) {
        const char *zone = cluster->pools[pool].zones[i];
        int32_t count = 0;
        for (guint slot = 0; slot < cluster->nodes->len; slot++) {
            const NodeInfo *node = cluster->nodes->pdata[slot];
            count += node && node->pool == pool && g_strcmp0(node->zone, zone) == 0;
        }
        if (count < fewest && !cluster_zone_is_down(cluster, zone)) {
            emptiest = zone;
            fewest = count;
        }
    }
    return emptiest;
}

void cluster_add(ClusterSnapshot *cluster, NodeInfo *node, size_t pool, const NodeType *type,
                 const char *zone)
{
    zone = zone ? zone : deal_zone(cluster, pool);
    *node = (NodeInfo){.slot = take_slot(cluster),
                       .pool = pool,
                       .type = type,
                       .zone = zone,
                       .phase = NODE_BOOTING,
                       .remaining = free_resources_of_empty_node(type, pool),
                       .scored = type->daemons.requests,
                       .pods = g_array_new(FALSE, FALSE, sizeof(PodGroup)),
                       .unneeded_since_ms = TIME_NEVER,
                       .recheck_ms = -TIME_NEVER};
    cluster->nodes->pdata[node->slot] = node;
    cluster->marks->data[node->slot] = MARK_CHANGED;
    count_node(cluster, node, 1);
}

void cluster_remove(ClusterSnapshot *cluster, NodeInfo *node)
{
    free_index_set(&cluster->free_by_node, node->slot, (FreeResources){0});
    cluster->nodes->pdata[node->slot] = NULL;
    cluster->marks->data[node->slot] = MARK_CHANGED;
    g_array_append_val(cluster->free_slots, node->slot);
    count_node(cluster, node, -1);
    g_clear_pointer(&node->pods, g_array_unref);
}

static void publish(ClusterSnapshot *cluster, const NodeInfo *node)
{
    free_index_set(&cluster->free_by_node, node->slot,
                   node->phase == NODE_READY ? node->remaining : (FreeResources){0});
    cluster->marks->data[node->slot] = MARK_CHANGED;
}

void cluster_set_phase(ClusterSnapshot *cluster, NodeInfo *node, NodePhase phase)
{
    count_node(cluster, node, -1);
    node->phase = phase;
    count_node(cluster, node, 1);
    publish(cluster, node);
}

FreeResources cluster_free_as(const NodeInfo *node, const NodeType *type)
{
    FreeResources remaining = free_resources_of_empty_node(type, node->pool);
    for (guint i = 0; i < node->pods->len; i++) {
        const PodGroup *group = &g_array_index(node->pods, PodGroup, i);
        free_resources_take(&remaining, &(FreeResources){.resources = group->shape.requests}, group->count);
    }
    return remaining;
}

void cluster_retype(ClusterSnapshot *cluster, NodeInfo *node, const NodeType *type)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        node->scored.of[kind] += type->daemons.requests.of[kind] - node->type->daemons.requests.of[kind];
    }
    node->remaining = cluster_free_as(node, type);
    count_node(cluster, node, -1);
    node->type = type;
    count_node(cluster, node, 1);
    publish(cluster, node);
}

static void count_pods(GArray *groups, const PodShape *shape, int32_t change)
{
    for (guint i = 0; i < groups->len; i++) {
        PodGroup *group = &g_array_index(groups, PodGroup, i);
        if (pod_shape_equal(&group->shape, shape)) {
            group->count += change;
            if (group->count == 0) {
                g_array_remove_index_fast(groups, i);
            }
            return;
        }
    }
    g_assert(change > 0);
    const PodGroup first = {*shape, change};
    g_array_append_val(groups, first);
}

static unsigned bit_of_set(uint64_t replica_set)
{
    return (unsigned)(random_mix(replica_set) % (UINT64_C(64) * SET_BIT_WORDS));
}

static void renew_set_bits(NodeInfo *node)
{
    memset(node->set_bits, 0, sizeof node->set_bits);
    for (guint i = 0; i < node->pods->len; i++) {
        const unsigned bit = bit_of_set(g_array_index(node->pods, PodGroup, i).shape.replica_set);
        node->set_bits[bit / 64] |= UINT64_C(1) << bit % 64;
    }
}

/* The scheduler asks this of hundreds of nodes for each pod, and most have none. */
int32_t node_info_count_set(const NodeInfo *node, uint64_t replica_set)
{
    const unsigned bit = bit_of_set(replica_set);
    const bool may_have = node->set_bits[bit / 64] >> bit % 64 & 1;
    int32_t count = 0;
    for (guint i = 0; may_have && i < node->pods->len; i++) {
        const PodGroup *group = &g_array_index(node->pods, PodGroup, i);
        count += group->shape.replica_set == replica_set ? group->count : 0;
    }
    return count;
}

static void change_pods(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape, int32_t change)
{
    const Resources scored = pod_shape_scored_requests(shape);
    free_resources_take(&node->remaining, &(FreeResources){.resources = shape->requests}, change);
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        node->scored.of[kind] += scored.of[kind] * change;
    }
    count_pods(node->pods, shape, change);
    renew_set_bits(node);
    publish(cluster, node);
}

void cluster_bind(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape)
{
    g_assert(
        free_resources_hold(&node->remaining, &(FreeResources){shape->requests, 1, node->remaining.pools}));
    cluster_promise(cluster, node, shape);
}

void cluster_promise(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape)
{
    g_assert(node->phase == NODE_READY);
    change_pods(cluster, node, shape, 1);
}

void cluster_unbind(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape)
{
    change_pods(cluster, node, shape, -1);
}

void cluster_reshape(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *from, const PodShape *to)
{
    change_pods(cluster, node, from, -1);
    change_pods(cluster, node, to, 1);
}
