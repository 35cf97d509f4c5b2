/* Room for pods: what a node has left, or what a pod needs of it. Only requests count, never use.
 *
 * An index finds the next of many rooms that holds a pod without looking at those that are full. */
#pragma once

#include <glib.h>

#include "models/cluster/node_pool.h"

/* A zeroed room holds nothing. */
typedef struct {
    Resources resources;
    int64_t pods;  /* a pod needs 1 */
    PoolSet pools; /* a node's own; those that accept a pod */
} Room;

/* What its DaemonSets leave. */
Room room_of_empty_node(const NodeType *type, size_t pool);

/* Whether one pod with this need fits. */
bool room_holds(const Room *room, const Room *need);

/* How many pods with this need fit. */
int64_t room_count(const Room *room, const Room *need);

/* A negative count gives room back. */
void room_take(Room *room, const Room *need, int64_t count);

/* Rooms by slot; those never set are zeroed. A zeroed index is empty. */
typedef struct {
    Room *tree; /* a binary heap whose inner rooms hold the most of each amount below them */
    size_t slots;
} RoomIndex;

#define NO_SLOT SIZE_MAX

void room_index_clear(RoomIndex *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RoomIndex, room_index_clear)

RoomIndex room_index_copy(const RoomIndex *index);
void room_index_set(RoomIndex *index, size_t slot, Room room);

static inline Room room_index_get(const RoomIndex *index, size_t slot)
{
    return slot < index->slots ? index->tree[index->slots + slot] : (Room){0};
}

/* The first slot at or after `from` that holds one such pod, or NO_SLOT. */
size_t room_index_find(const RoomIndex *index, size_t from, const Room *need);

/* Puts up to `count` such pods in the slot, and returns how many went in. */
int32_t room_index_fill(RoomIndex *index, size_t slot, const Room *need, int32_t count);

/* The same over all slots, lowest first. */
int32_t room_index_pack(RoomIndex *index, const Room *need, int32_t count);
