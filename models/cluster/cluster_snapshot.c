#include "models/cluster/cluster_snapshot.h"

#include <string.h>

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
                                 .census = census_new(),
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
    census_free(cluster->census);
    for (size_t pool = 0; pool < POOLS_MOST; pool++) {
        g_clear_pointer(&cluster->nodes_by_zone[pool], g_hash_table_unref);
    }
    free_index_clear(&cluster->free_by_node);
}

int32_t cluster_size(const ClusterSnapshot *cluster)
{
    return (int32_t)(cluster->nodes->len - cluster->free_slots->len);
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

size_t cluster_site(const ClusterSnapshot *cluster, size_t pool, const NodeType *type, size_t place)
{
    return census_site(cluster->census,
                       (Site){&cluster->pools[pool], type, pool_place(&cluster->pools[pool], place)});
}

void cluster_list_sites(const ClusterSnapshot *cluster, size_t pool, GArray *sites)
{
    size_t places[ZONES_MOST];
    const size_t count = cluster_rank_places(cluster, pool, NULL, places);
    for (size_t type = 0; type < cluster->pools[pool].type_count; type++) {
        for (size_t i = 0; i < count; i++) {
            const size_t site = cluster_site(cluster, pool, &cluster->pools[pool].types[type], places[i]);
            g_array_append_val(sites, site);
        }
    }
}

static int32_t nodes_in_zone(const ClusterSnapshot *cluster, size_t pool, const char *zone)
{
    GHashTable *counts = cluster->nodes_by_zone[pool];
    return zone && counts ? GPOINTER_TO_INT(g_hash_table_lookup(counts, zone)) : 0;
}

size_t cluster_rank_places(const ClusterSnapshot *cluster, size_t pool, const int32_t *planned,
                           size_t places[ZONES_MOST])
{
    int32_t sizes[ZONES_MOST];
    size_t count = 0;
    for (size_t place = 0; place < pool_place_count(&cluster->pools[pool]); place++) {
        const char *zone = pool_place(&cluster->pools[pool], place);
        if (cluster_zone_is_down(cluster, zone)) {
            continue;
        }
        sizes[place] = nodes_in_zone(cluster, pool, zone) + (planned ? planned[place] : 0);
        size_t rank = count++;
        for (; rank > 0 && sizes[places[rank - 1]] > sizes[place]; rank--) {
            places[rank] = places[rank - 1];
        }
        places[rank] = place;
    }
    return count;
}

static void count_in_zone(ClusterSnapshot *cluster, const NodeInfo *node, int32_t change)
{
    if (!node->zone) {
        return;
    }
    if (!cluster->nodes_by_zone[node->pool]) {
        cluster->nodes_by_zone[node->pool] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    g_hash_table_insert(cluster->nodes_by_zone[node->pool], (char *)node->zone,
                        GINT_TO_POINTER(nodes_in_zone(cluster, node->pool, node->zone) + change));
}

static const char *deal_zone(const ClusterSnapshot *cluster, size_t pool)
{
    size_t places[ZONES_MOST];
    return cluster_rank_places(cluster, pool, NULL, places) > 0 ? pool_place(&cluster->pools[pool], places[0])
                                                                : NULL;
}

static void seat(ClusterSnapshot *cluster, const NodeInfo *node)
{
    const SlotState state = node->phase == NODE_BOOTING ? SLOT_ABSENT
                            : node->phase == NODE_READY ? SLOT_OPEN
                                                        : SLOT_CLOSED;
    census_set_seat(cluster->census, node->slot, (Seat){node->site, state});
}

typedef struct {
    Family *family;
    int64_t live, terminating;
} Resident;

/* Takes the node and its pods out of the census. Returns those, of Resident. */
static GArray *unseat(ClusterSnapshot *cluster, const NodeInfo *node)
{
    GArray *residents = g_array_new(FALSE, FALSE, sizeof(Resident));
    for (guint i = 0; i < node->pods->len; i++) {
        Family *family = cluster_family(cluster, &g_array_index(node->pods, PodGroup, i).shape);
        const Resident resident = {family, tally_on_node(&family->live, node->slot),
                                   tally_on_node(&family->terminating, node->slot)};
        census_count(cluster->census, family, node->slot, -resident.live, -resident.terminating);
        g_array_append_val(residents, resident);
    }
    census_set_seat(cluster->census, node->slot, (Seat){node->site, SLOT_ABSENT});
    return residents;
}

void cluster_add(ClusterSnapshot *cluster, NodeInfo *node, size_t pool, const NodeType *type,
                 const char *zone)
{
    zone = zone ? zone : deal_zone(cluster, pool);
    *node = (NodeInfo){.slot = take_slot(cluster),
                       .pool = pool,
                       .type = type,
                       .zone = zone,
                       .site = census_site(cluster->census, (Site){&cluster->pools[pool], type, zone}),
                       .phase = NODE_BOOTING,
                       .remaining = free_resources_of_empty_node(type),
                       .scored = type->daemons.requests,
                       .pods = g_array_new(FALSE, FALSE, sizeof(PodGroup)),
                       .unneeded_since_ms = TIME_NEVER,
                       .recheck_ms = -TIME_NEVER};
    node->remaining.sites = site_bit(node->site);
    count_in_zone(cluster, node, 1);
    cluster->nodes->pdata[node->slot] = node;
    cluster->marks->data[node->slot] = MARK_CHANGED;
    count_node(cluster, node, 1);
}

void cluster_remove(ClusterSnapshot *cluster, NodeInfo *node)
{
    free_index_set(&cluster->free_by_node, node->slot, (FreeResources){0});
    g_array_unref(unseat(cluster, node));
    count_in_zone(cluster, node, -1);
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
    seat(cluster, node);
    count_node(cluster, node, 1);
    publish(cluster, node);
}

FreeResources cluster_free_as(const NodeInfo *node, const NodeType *type)
{
    FreeResources remaining = free_resources_of_empty_node(type);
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
    g_autoptr(GArray) residents = unseat(cluster, node);
    node->site = census_site(cluster->census, (Site){&cluster->pools[node->pool], type, node->zone});
    seat(cluster, node);
    for (guint i = 0; i < residents->len; i++) {
        const Resident *resident = &g_array_index(residents, Resident, i);
        census_count(cluster->census, resident->family, node->slot, resident->live, resident->terminating);
    }
    node->remaining = cluster_free_as(node, type);
    node->remaining.sites = site_bit(node->site);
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
    PodGroup first = {*shape, change};
    first.shape.terminating = false;
    g_array_append_val(groups, first);
}

/* A pod that is killed ends without having been noted as terminating. */
static bool leaves_as_terminating(const Family *family, const NodeInfo *node, const PodShape *shape)
{
    return shape->terminating ? tally_on_node(&family->terminating, node->slot) > 0
                              : tally_on_node(&family->live, node->slot) == 0;
}

static void change_pods(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape, int32_t change)
{
    const Resources scored = pod_shape_scored_requests(shape);
    free_resources_take(&node->remaining, &(FreeResources){.resources = shape->requests}, change);
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        node->scored.of[kind] += scored.of[kind] * change;
    }
    count_pods(node->pods, shape, change);
    Family *family = cluster_family(cluster, shape);
    const bool terminating = change > 0 ? shape->terminating : leaves_as_terminating(family, node, shape);
    census_count(cluster->census, family, node->slot, terminating ? 0 : change, terminating ? change : 0);
    publish(cluster, node);
}

void cluster_bind(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *shape)
{
    g_assert(free_resources_hold(&node->remaining, &(FreeResources){shape->requests, 1, EVERY_SITE}));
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

void cluster_note_terminating(ClusterSnapshot *cluster, const NodeInfo *node, const PodShape *shape)
{
    Family *family = cluster_family(cluster, shape);
    if (tally_on_node(&family->live, node->slot) > 0) {
        census_count(cluster->census, family, node->slot, -1, 1);
    }
}

void cluster_reshape(ClusterSnapshot *cluster, NodeInfo *node, const PodShape *from, const PodShape *to)
{
    change_pods(cluster, node, from, -1);
    change_pods(cluster, node, to, 1);
}
