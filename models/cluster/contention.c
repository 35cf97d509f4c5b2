#include "models/cluster/contention.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

#include "models/base/compare.h"

/* The kubelet's cgroup shares. */
enum {
    SHARES_PER_CORE = 1024,
    LEAST_SHARES = 2,
    MOST_SHARES = 262144,
};

static double weight_of(const CpuClaim *claim)
{
    const int64_t shares = claim->request_milli * SHARES_PER_CORE / 1000;
    return (double)CLAMP(shares, LEAST_SHARES, MOST_SHARES);
}

static int least_greedy_first(const void *left, const void *right)
{
    const CpuClaim *a = left;
    const CpuClaim *b = right;
    const double difference = a->wanted_cores * weight_of(b) - b->wanted_cores * weight_of(a);
    return COMPARE(difference, 0);
}

void contention_share_cpu(CpuClaim *claims, size_t count, double cores)
{
    double wanted_cores = 0;
    double weight = 0;
    for (size_t i = 0; i < count; i++) {
        claims[i].granted_cores = claims[i].wanted_cores;
        wanted_cores += claims[i].wanted_cores;
        weight += weight_of(&claims[i]);
    }
    if (count == 0 || wanted_cores <= cores) {
        return;
    }
    qsort(claims, count, sizeof *claims, least_greedy_first);
    for (size_t i = 0; i < count; i++) {
        claims[i].granted_cores = MIN(claims[i].wanted_cores, cores * weight_of(&claims[i]) / weight);
        cores -= claims[i].granted_cores;
        weight -= weight_of(&claims[i]);
    }
}

int contention_compare_for_eviction(const MemoryClaim *a, const MemoryClaim *b)
{
    const double a_excess = a->used_bytes - a->request_bytes;
    const double b_excess = b->used_bytes - b->request_bytes;
    if ((a_excess > 0) != (b_excess > 0)) {
        return a_excess > 0 ? -1 : 1;
    }
    if (a->priority != b->priority) {
        return a->priority < b->priority ? -1 : 1;
    }
    return COMPARE(b_excess, a_excess);
}
