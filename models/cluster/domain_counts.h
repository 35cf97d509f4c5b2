/* A count of pods summed over the domains of a topology, as it stands at one moment. */
#pragma once

#include "models/cluster/census.h"

#define DOMAIN_UNUSED INT64_MIN

enum {
    FEW_DOMAINS = 4 /* the usual zones, which then take no allocation */
};

typedef struct {
    const Census *census;
    const Counts *counts;
    Topology *topology; /* NULL: each node is a domain */
    Selection *daemons; /* or NULL; else the DaemonSet pods that it selects count too */
    int64_t first_sums[FEW_DOMAINS], *further_sums; /* by domain; DOMAIN_UNUSED where no node counts */
    int32_t size;
} DomainCounts;

/* Over every node. */
DomainCounts domain_counts_of(const Census *census, const Counts *counts, Topology *topology);

/* What the family's rule counts. For a spread constraint, only the nodes that its policies include. */
DomainCounts domain_counts_for_rule(const Census *census, Family *family, const CountedRule *rule);

/* The same for the family's own live pods, as the scheduler's default constraints count them. */
DomainCounts domain_counts_of_siblings(const Census *census, Family *family, Topology *topology);

void domain_counts_clear(DomainCounts *counts);

bool domain_counts_cover(const DomainCounts *counts, size_t site); /* whether it has the label */

/* In the domain of the node at that site and slot; 0 if it has none. */
int64_t domain_counts_at(const DomainCounts *counts, size_t site, size_t slot);

bool domain_counts_are_zero(const DomainCounts *counts);

/* The global minimum of a spread constraint. The sites in `offered` (of size_t; or NULL) are domains too. */
int64_t domain_counts_minimum(const DomainCounts *counts, Family *family, const CountedRule *rule,
                              const GArray *offered);
