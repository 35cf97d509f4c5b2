/* Expected values: weighted max-min fairness, as CFS gives it, and rankMemoryPressure in the kubelet's
 * pkg/kubelet/eviction/helpers.go. */
#include <criterion/criterion.h>

#include "models/cluster/contention.h"

Test(contention, what_one_pod_leaves_goes_to_the_others_by_request)
{
    double granted[3];
    CpuClaim claims[] = {{4, 1000, 0, &granted[0]}, {0.4, 2000, 0, &granted[1]}, {4, 500, 0, &granted[2]}};
    contention_share_cpu(claims, 3, 4);
    for (size_t i = 0; i < 3; i++) {
        *(double *)claims[i].owner = claims[i].granted_cores;
    }
    cr_expect_float_eq(granted[0], 2.4, 1e-9);
    cr_expect_eq(granted[1], 0.4);
    cr_expect_float_eq(granted[2], 1.2, 1e-9);
}

Test(contention, a_request_is_no_cap)
{
    CpuClaim claim = {3, 100, 0, NULL};
    contention_share_cpu(&claim, 1, 4);
    cr_expect_eq(claim.granted_cores, 3);
}

Test(contention, eviction_goes_by_excess_then_priority_then_size)
{
    const MemoryClaim order[] = {{150, 100, 0}, {110, 100, 0}, {900, 100, 5}, {90, 100, -5}, {500, 1000, 0}};
    for (size_t i = 1; i < sizeof order / sizeof order[0]; i++) {
        cr_expect_lt(contention_compare_for_eviction(&order[i - 1], &order[i]), 0, "%zu", i);
        cr_expect_gt(contention_compare_for_eviction(&order[i], &order[i - 1]), 0, "%zu", i);
    }
}
