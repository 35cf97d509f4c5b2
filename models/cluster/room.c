#include "models/cluster/room.h"

Room room_of_empty_node(const NodeType *type, size_t pool)
{
    Room room = {type->allocatable, type->max_pods - type->daemons.pods, pool_set_of(pool)};
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        room.resources.of[kind] -= type->daemons.requests.of[kind];
    }
    return room;
}

int64_t room_count(const Room *room, const Room *need)
{
    int64_t count = room->pools & need->pools ? room->pods : 0;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (need->resources.of[kind] > 0) {
            count = MIN(count, room->resources.of[kind] / need->resources.of[kind]);
        }
    }
    return MAX(count, 0);
}

void room_take(Room *room, const Room *need, int64_t count)
{
    room->pods -= count;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        room->resources.of[kind] -= need->resources.of[kind] * count;
    }
}

bool room_holds(const Room *room, const Room *need)
{
    bool enough = (room->pools & need->pools) && room->pods > 0;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        enough = enough && room->resources.of[kind] >= need->resources.of[kind];
    }
    return enough;
}

void room_index_clear(RoomIndex *index)
{
    g_free(index->tree);
    *index = (RoomIndex){0};
}

RoomIndex room_index_copy(const RoomIndex *index)
{
    return (RoomIndex){g_memdup2(index->tree, 2 * index->slots * sizeof(Room)), index->slots};
}

/* Returns whether the summary has changed. */
static bool summarise(Room *tree, size_t place)
{
    const Room *left = &tree[2 * place];
    const Room *right = left + 1;
    Room *most = &tree[place];
    const int64_t pods = MAX(left->pods, right->pods);
    const PoolSet pools = left->pools | right->pools;
    bool changed = most->pods != pods || most->pools != pools;
    most->pods = pods;
    most->pools = pools;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        const int64_t amount = MAX(left->resources.of[kind], right->resources.of[kind]);
        changed = changed || most->resources.of[kind] != amount;
        most->resources.of[kind] = amount;
    }
    return changed;
}

static void grow_past(RoomIndex *index, size_t slot)
{
    const size_t slots = (size_t)1 << g_bit_storage(slot);
    Room *tree = g_new0(Room, 2 * slots);
    for (size_t i = 0; i < index->slots; i++) {
        tree[slots + i] = index->tree[index->slots + i];
    }
    for (size_t place = slots - 1; place > 0; place--) {
        summarise(tree, place);
    }
    g_free(index->tree);
    *index = (RoomIndex){tree, slots};
}

void room_index_set(RoomIndex *index, size_t slot, Room room)
{
    if (slot >= index->slots) {
        grow_past(index, slot);
    }
    index->tree[index->slots + slot] = room;
    size_t place = (index->slots + slot) / 2;
    while (place > 0 && summarise(index->tree, place)) {
        place /= 2;
    }
}

size_t room_index_find(const RoomIndex *index, size_t from, const Room *need)
{
    if (from >= index->slots) {
        return NO_SLOT;
    }
    size_t place = from == 0 ? 1 : index->slots + from;
    for (;;) {
        if (room_holds(&index->tree[place], need)) {
            if (place >= index->slots) {
                return place - index->slots;
            }
            place *= 2;
            continue;
        }
        /* On to the subtree that follows this one. */
        while (place % 2 == 1) {
            place /= 2;
        }
        if (place == 0) {
            return NO_SLOT;
        }
        place++;
    }
}

int32_t room_index_fill(RoomIndex *index, size_t slot, const Room *need, int32_t count)
{
    Room room = room_index_get(index, slot);
    const int64_t fit = room_count(&room, need);
    const int32_t placed = (int32_t)MIN(fit, count);
    room_take(&room, need, placed);
    room_index_set(index, slot, room);
    return placed;
}

int32_t room_index_pack(RoomIndex *index, const Room *need, int32_t count)
{
    int32_t placed = 0;
    size_t slot = 0;
    while (placed < count && (slot = room_index_find(index, slot, need)) != NO_SLOT) {
        placed += room_index_fill(index, slot, need, count - placed);
    }
    return placed;
}
