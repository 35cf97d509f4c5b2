/* What happens when the pods on a node use more than it has: the kernel shares out CPU by requests, and the
 * kubelet evicts for memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double wanted_cores;
    int64_t request_milli;
    double granted_cores;
    void *owner;
} CpuClaim;

/* Busy pods split the cores in proportion to their requests, and what one leaves goes to the others. Sets
 * `granted_cores`, to `wanted_cores` exactly for a pod that gets all it wants. Reorders the claims. */
void contention_share_cpu(CpuClaim *claims, size_t count, double cores);

typedef struct {
    double used_bytes, request_bytes;
    int32_t priority;
} MemoryClaim;

/* Negative if `a` is evicted before `b`. The QoS class plays no part. */
int contention_compare_for_eviction(const MemoryClaim *a, const MemoryClaim *b);
