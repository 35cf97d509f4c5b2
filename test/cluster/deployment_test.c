/* Expected values: pkg/controller/deployment, and the proportional scaling example in the Kubernetes docs. */
#include <criterion/criterion.h>

#include "models/base/random.h"
#include "models/cluster/deployment.h"

static const PodCount QUARTER = {25, true};

Test(deployment, surge_rounds_up_and_unavailable_down)
{
    const RolloutBounds ten = deployment_bounds(10, QUARTER, QUARTER);
    cr_expect(ten.surge == 3 && ten.unavailable == 2);
    const RolloutBounds three = deployment_bounds(3, QUARTER, QUARTER);
    cr_expect(three.surge == 1 && three.unavailable == 0);
    cr_expect_eq(deployment_bounds(3, (PodCount){0}, QUARTER).unavailable, 1, "both 0 would never finish");
}

Test(deployment, a_scale_up_in_mid_rollout_adds_old_pods_too)
{
    SetSize sets[] = {{.size = 8, .available = 8, .sized_for = 13}, {.size = 5, .sized_for = 13}};
    const RolloutBounds bounds = deployment_bounds(15, (PodCount){3, false}, (PodCount){2, false});
    deployment_scale(sets, 2, &bounds);
    cr_expect_eq(sets[0].size, 11);
    cr_expect_eq(sets[1].size, 7);
}

Test(deployment, any_rollout_finishes_within_its_bounds)
{
    Random random = random_stream(1);
    for (int round = 0; round < 300; round++) {
        const int32_t replicas = 1 + (int32_t)random_below(&random, 40);
        const PodCount surge = {(int32_t)random_below(&random, 60), true};
        const PodCount unavailable = {(int32_t)random_below(&random, 60), true};
        const RolloutBounds bounds = deployment_bounds(replicas, surge, unavailable);
        SetSize sets[] = {{replicas, replicas, replicas + bounds.surge}, {0}};
        for (int32_t step = 0; step <= replicas; step++) {
            while (deployment_roll(sets, 2, &bounds)) {
            }
            sets[0].available = sets[0].size;
            cr_assert_leq(sets[0].size + sets[1].size, replicas + bounds.surge);
            cr_assert_geq(sets[0].available + sets[1].available, replicas - bounds.unavailable);
            sets[1].available += sets[1].available < sets[1].size;
        }
        cr_assert(sets[0].size == 0 && sets[1].size == replicas, "round %d", round);
    }
}
