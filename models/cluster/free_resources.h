/* Free resources: what a node has left, or what a pod needs of it. Only requests count, never use.
 *
 * An index finds the next of many nodes that fits a pod without visiting those that are full. */
#pragma once

#include <glib.h>

#include "models/cluster/node_pool.h"

/* No pod fits a zeroed one. */
typedef struct {
    Resources resources;
    int64_t pods; /* a pod needs 1 */
    uint64_t
        sites; /* a Bloom filter of a node's site, or of those that may take a pod: it only prunes searches */
} FreeResources;

#define EVERY_SITE UINT64_MAX

static inline uint64_t site_bit(size_t site)
{
    return UINT64_C(1) << site % 64;
}

/* What its DaemonSets leave. */
FreeResources free_resources_of_empty_node(const NodeType *type);

/* Whether one pod with this need fits. */
bool free_resources_hold(const FreeResources *remaining, const FreeResources *need);

/* How many pods with this need fit. */
int64_t free_resources_count(const FreeResources *remaining, const FreeResources *need);

/* A negative count gives resources back. */
void free_resources_take(FreeResources *remaining, const FreeResources *need, int64_t count);

/* Free resources by slot; those never set are zeroed. A zeroed index is empty. */
typedef struct {
    FreeResources *tree; /* a binary heap whose inner entries hold the most of each amount below them */
    size_t slots;
} FreeIndex;

#define NO_SLOT SIZE_MAX

void free_index_clear(FreeIndex *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FreeIndex, free_index_clear)

void free_index_set(FreeIndex *index, size_t slot, FreeResources remaining);

static inline FreeResources free_index_get(const FreeIndex *index, size_t slot)
{
    return slot < index->slots ? index->tree[index->slots + slot] : (FreeResources){0};
}

/* The first slot at or after `from` that holds one such pod, or NO_SLOT. */
size_t free_index_find(const FreeIndex *index, size_t from, const FreeResources *need);
