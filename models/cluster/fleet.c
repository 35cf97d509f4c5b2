#include "models/cluster/fleet.h"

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

void fleet_init(Fleet *fleet, const NodePool *pools, size_t pool_count)
{
    g_assert(pool_count <= POOLS_MOST);
    *fleet = (Fleet){.pools = pools,
                     .pool_count = pool_count,
                     .nodes = g_ptr_array_new(),
                     .disruptions_allowed = g_array_new(FALSE, TRUE, sizeof(int32_t)),
                     .marks = g_byte_array_new(),
                     .free_slots = g_array_new(FALSE, FALSE, sizeof(size_t))};
}

void fleet_clear(Fleet *fleet)
{
    g_assert(fleet_size(fleet) == 0);
    g_ptr_array_unref(fleet->nodes);
    g_array_unref(fleet->free_slots);
    g_array_unref(fleet->disruptions_allowed);
    g_byte_array_unref(fleet->marks);
    room_index_clear(&fleet->rooms);
}

int32_t fleet_size(const Fleet *fleet)
{
    return (int32_t)(fleet->nodes->len - fleet->free_slots->len);
}

Room fleet_need(const Fleet *fleet, const PodShape *shape)
{
    Room need = {.resources = shape->requests, .pods = 1};
    for (size_t i = 0; i < fleet->pool_count; i++) {
        if (node_pool_admits(&fleet->pools[i], shape->template)) {
            need.pools |= pool_set_of(i);
        }
    }
    return need;
}

static size_t take_slot(Fleet *fleet)
{
    GArray *free_slots = fleet->free_slots;
    if (free_slots->len == 0) {
        g_ptr_array_add(fleet->nodes, NULL);
        g_byte_array_append(fleet->marks, &(guint8){MARK_CHANGED}, 1);
        return fleet->nodes->len - 1;
    }
    const size_t slot = g_array_index(free_slots, size_t, free_slots->len - 1);
    g_array_set_size(free_slots, free_slots->len - 1);
    return slot;
}

/* `sign` is 1 or -1. */
static void count_node(Fleet *fleet, const FleetNode *node, int32_t sign)
{
    fleet->in_phase[node->phase] += sign;
    fleet->pool_size[node->pool] += sign;
    for (ResourceKind kind = 0; fleet_node_is_staying(node) && kind < RESOURCE_KINDS; kind++) {
        fleet->pool_capacity[node->pool].of[kind] += sign * node->type->capacity.of[kind];
    }
}

void fleet_add(Fleet *fleet, FleetNode *node, size_t pool, const NodeType *type)
{
    *node = (FleetNode){.slot = take_slot(fleet),
                        .pool = pool,
                        .type = type,
                        .phase = NODE_BOOTING,
                        .room = room_of_empty_node(type, pool),
                        .scored = type->daemons.requests,
                        .pods = g_array_new(FALSE, FALSE, sizeof(PodGroup)),
                        .unneeded_since_ms = TIME_NEVER,
                        .recheck_ms = -TIME_NEVER};
    fleet->nodes->pdata[node->slot] = node;
    fleet->marks->data[node->slot] = MARK_CHANGED;
    count_node(fleet, node, 1);
}

void fleet_remove(Fleet *fleet, FleetNode *node)
{
    room_index_set(&fleet->rooms, node->slot, (Room){0});
    fleet->nodes->pdata[node->slot] = NULL;
    fleet->marks->data[node->slot] = MARK_CHANGED;
    g_array_append_val(fleet->free_slots, node->slot);
    count_node(fleet, node, -1);
    g_clear_pointer(&node->pods, g_array_unref);
}

static void publish(Fleet *fleet, const FleetNode *node)
{
    room_index_set(&fleet->rooms, node->slot, node->phase == NODE_READY ? node->room : (Room){0});
    fleet->marks->data[node->slot] = MARK_CHANGED;
}

void fleet_set_phase(Fleet *fleet, FleetNode *node, NodePhase phase)
{
    count_node(fleet, node, -1);
    node->phase = phase;
    count_node(fleet, node, 1);
    publish(fleet, node);
}

Room fleet_room_as(const FleetNode *node, const NodeType *type)
{
    Room room = room_of_empty_node(type, node->pool);
    for (guint i = 0; i < node->pods->len; i++) {
        const PodGroup *group = &g_array_index(node->pods, PodGroup, i);
        room_take(&room, &(Room){.resources = group->shape.requests}, group->count);
    }
    return room;
}

void fleet_retype(Fleet *fleet, FleetNode *node, const NodeType *type)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        node->scored.of[kind] += type->daemons.requests.of[kind] - node->type->daemons.requests.of[kind];
    }
    node->room = fleet_room_as(node, type);
    count_node(fleet, node, -1);
    node->type = type;
    count_node(fleet, node, 1);
    publish(fleet, node);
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

static void renew_set_bits(FleetNode *node)
{
    memset(node->set_bits, 0, sizeof node->set_bits);
    for (guint i = 0; i < node->pods->len; i++) {
        const unsigned bit = bit_of_set(g_array_index(node->pods, PodGroup, i).shape.replica_set);
        node->set_bits[bit / 64] |= UINT64_C(1) << bit % 64;
    }
}

/* The scheduler asks this of hundreds of nodes for each pod, and most have none. */
int32_t fleet_node_count_set(const FleetNode *node, uint64_t replica_set)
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

static void change_pods(Fleet *fleet, FleetNode *node, const PodShape *shape, int32_t change)
{
    const Resources scored = pod_shape_scored_requests(shape);
    room_take(&node->room, &(Room){.resources = shape->requests}, change);
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        node->scored.of[kind] += scored.of[kind] * change;
    }
    count_pods(node->pods, shape, change);
    renew_set_bits(node);
    publish(fleet, node);
}

void fleet_bind(Fleet *fleet, FleetNode *node, const PodShape *shape)
{
    g_assert(room_holds(&node->room, &(Room){shape->requests, 1, node->room.pools}));
    fleet_promise(fleet, node, shape);
}

void fleet_promise(Fleet *fleet, FleetNode *node, const PodShape *shape)
{
    g_assert(node->phase == NODE_READY);
    change_pods(fleet, node, shape, 1);
}

void fleet_unbind(Fleet *fleet, FleetNode *node, const PodShape *shape)
{
    change_pods(fleet, node, shape, -1);
}

void fleet_reshape(Fleet *fleet, FleetNode *node, const PodShape *from, const PodShape *to)
{
    change_pods(fleet, node, from, -1);
    change_pods(fleet, node, to, 1);
}
