#include "models/cluster/free_resources.h"

FreeResources free_resources_of_empty_node(const NodeType *type)
{
    FreeResources remaining = {type->allocatable, type->max_pods - type->daemons.pods, EVERY_SITE};
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        remaining.resources.of[kind] -= type->daemons.requests.of[kind];
    }
    return remaining;
}

int64_t free_resources_count(const FreeResources *remaining, const FreeResources *need)
{
    int64_t count = remaining->sites & need->sites ? remaining->pods : 0;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (need->resources.of[kind] > 0) {
            count = MIN(count, remaining->resources.of[kind] / need->resources.of[kind]);
        }
    }
    return MAX(count, 0);
}

void free_resources_take(FreeResources *remaining, const FreeResources *need, int64_t count)
{
    remaining->pods -= count;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        remaining->resources.of[kind] -= need->resources.of[kind] * count;
    }
}

bool free_resources_hold(const FreeResources *remaining, const FreeResources *need)
{
    bool enough = (remaining->sites & need->sites) && remaining->pods > 0;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        enough = enough && remaining->resources.of[kind] >= need->resources.of[kind];
    }
    return enough;
}

void free_index_clear(FreeIndex *index)
{
    g_free(index->tree);
    *index = (FreeIndex){0};
}

/* Returns whether the summary has changed. */
static bool summarise(FreeResources *tree, size_t place)
{
    const FreeResources *left = &tree[2 * place];
    const FreeResources *right = left + 1;
    FreeResources *most = &tree[place];
    const int64_t pods = MAX(left->pods, right->pods);
    const uint64_t sites = left->sites | right->sites;
    bool changed = most->pods != pods || most->sites != sites;
    most->pods = pods;
    most->sites = sites;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        const int64_t amount = MAX(left->resources.of[kind], right->resources.of[kind]);
        changed = changed || most->resources.of[kind] != amount;
        most->resources.of[kind] = amount;
    }
    return changed;
}

static void grow_past(FreeIndex *index, size_t slot)
{
    const size_t slots = (size_t)1 << g_bit_storage(slot);
    FreeResources *tree = g_new0(FreeResources, 2 * slots);
    for (size_t i = 0; i < index->slots; i++) {
        tree[slots + i] = index->tree[index->slots + i];
    }
    for (size_t place = slots - 1; place > 0; place--) {
        summarise(tree, place);
    }
    g_free(index->tree);
    *index = (FreeIndex){tree, slots};
}

void free_index_set(FreeIndex *index, size_t slot, FreeResources remaining)
{
    if (slot >= index->slots) {
        grow_past(index, slot);
    }
    index->tree[index->slots + slot] = remaining;
    size_t place = (index->slots + slot) / 2;
    while (place > 0 && summarise(index->tree, place)) {
        place /= 2;
    }
}

size_t free_index_find(const FreeIndex *index, size_t from, const FreeResources *need)
{
    if (from >= index->slots) {
        return NO_SLOT;
    }
    size_t place = from == 0 ? 1 : index->slots + from;
    for (;;) {
        if (free_resources_hold(&index->tree[place], need)) {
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
