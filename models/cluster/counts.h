/* How many pods of some kind there are on each node and at each site.
 *
 * Most rules are about the pods of one ReplicaSet. Their counts read that family's own tallies, so a pod that
 * comes or goes is counted once, and only counts of several families have a tally of their own. */
#pragma once

#include "models/cluster/slot_counts.h"

/* A zeroed one is empty. */
typedef struct {
    SlotCounts by_slot;
    int64_t *by_site;
    size_t sites;
    int64_t total;
} Tally;

void tally_clear(Tally *tally);
void tally_add(Tally *tally, size_t slot, size_t site, int64_t change);

/* These two take NULL for an empty one. */
static inline int64_t tally_on_node(const Tally *tally, size_t slot)
{
    return tally ? slot_counts_get(&tally->by_slot, slot) : 0;
}

static inline int64_t tally_at_site(const Tally *tally, size_t site)
{
    return tally && site < tally->sites ? tally->by_site[site] : 0;
}

typedef struct Family Family;

/* `amount` times the sum of two tallies, each of which may be NULL. A zeroed one is empty. */
typedef struct {
    const Tally *first, *second;
    int64_t amount;
    Family *sole; /* whose tallies those are; NULL if `first` is `own` */
    Tally own;
} Counts;

static inline int64_t counts_on_node(const Counts *counts, size_t slot)
{
    return counts->amount * (tally_on_node(counts->first, slot) + tally_on_node(counts->second, slot));
}

static inline int64_t counts_at_site(const Counts *counts, size_t site)
{
    return counts->amount * (tally_at_site(counts->first, site) + tally_at_site(counts->second, site));
}

int64_t counts_total(const Counts *counts);

/* No more nodes than that have any. */
int64_t counts_most_nodes(const Counts *counts);
