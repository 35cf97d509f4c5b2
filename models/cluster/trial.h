/* A what-if on the cluster: nodes and pods come and go in its index of free resources and in its census,
 * which is all that a filter reads. No NodeInfo changes, and every step is undone when the trial is cleared.
 */
#pragma once

#include "models/cluster/filter.h"

typedef struct {
    ClusterSnapshot *cluster;
    GArray *steps;
    size_t next_slot; /* for a node that exists only here */
} Trial;

Trial trial_begin(ClusterSnapshot *cluster);
void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* A point to go back to. */
static inline guint trial_mark(const Trial *trial)
{
    return trial->steps->len;
}

void trial_undo(Trial *trial, guint mark);

/* The nodes that are booting take pods. */
void trial_finish_boots(Trial *trial);

/* Returns the slot of a new, empty node. */
size_t trial_add_node(Trial *trial, size_t site);

/* Makes a node of the trial, on which no pods are counted, an empty one of another site. */
void trial_reset_node(Trial *trial, size_t slot, size_t site);

/* Takes it out with its own pods. Those that the trial has bound to it are the caller's to unbind first. */
void trial_remove_node(Trial *trial, const NodeInfo *node);

/* A negative count unbinds. */
void trial_bind(Trial *trial, size_t slot, const PodShape *pod, int32_t count);

typedef struct {
    size_t slot;
    int32_t count;
} Placed;

typedef struct {
    size_t from, until;
} SlotRange;

#define SLOTS_FROM(slot) ((SlotRange){(slot), NO_SLOT})

/* Binds up to `count` of the filter's pods, each to the first node in the range that passes, and keeps
 * the filter renewed unless all are bound. Returns how many. `placed` (of Placed) may be NULL. */
int32_t trial_pack(Trial *trial, Filter *filter, SlotRange slots, int32_t count, GArray *placed);
