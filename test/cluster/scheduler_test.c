/* Expected choices follow from kube-scheduler's filters and default scores, worked out in the comments. */
#include "models/cluster/scheduler.h"

#include <criterion/criterion.h>

#include "test/support/test_cluster.h"

static NodeInfo *choose(TestCluster *test, PodShape pod)
{
    Scheduler scheduler = {37, random_stream(1), 0};
    return scheduler_choose(&scheduler, &test->snapshot, &pod);
}

Test(scheduler, a_pod_fits_up_to_the_last_millicore_of_a_ready_node)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 4000, 16 * GIB, 0);
    test_cluster_node(test, 0, NODE_BOOTING);
    test_cluster_node(test, 0, NODE_TAINTED);
    const NodeInfo *node = test_cluster_node_with(test, 0, test_shape(1, 1000, GIB), 3);
    cr_expect_eq(choose(test, test_shape(2, 1000, 13 * GIB)), node);
    cr_expect_null(choose(test, test_shape(2, 1001, 0)));
    cr_expect_null(choose(test, test_shape(2, 0, 13 * GIB + 1)));

    const PodShape large = test_shape(2, 2000, 14 * GIB);
    const FitErrors fit_errors = scheduler_fit_errors(&test->snapshot, &large);
    cr_expect(fit_errors.nodes == 2 && fit_errors.leaving == 1 && fit_errors.full_of_pods == 0);
    cr_expect(fit_errors.lacking[RESOURCE_CPU] == 1 && fit_errors.lacking[RESOURCE_MEMORY] == 1);
}

Test(scheduler, pods_without_requests_still_take_slots)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 1000, GIB, 0);
    const PodShape pod = test_shape(1, 0, 0);
    NodeInfo *node = test_cluster_node_with(test, 0, pod, 110);
    cr_expect_null(choose(test, pod));
    cr_expect_eq(scheduler_fit_errors(&test->snapshot, &pod).full_of_pods, 1);
    cluster_unbind(&test->snapshot, node, &pod);
    cr_expect_eq(choose(test, pod), node);
}

Test(scheduler, selectors_and_taints_choose_the_pool)
{
    const Label label = {"tier", "gpu"};
    const char *const taint = "nvidia.com/gpu";
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 1000, GIB, 0);
    NodePool *pool = test_cluster_pool(test, 64000, 64 * GIB, 1);
    pool->labels = &label;
    pool->taints = &(Taint){taint, NULL, TAINT_NO_SCHEDULE};
    pool->label_count = pool->taint_count = 1;
    const NodeInfo *plain = test_cluster_node(test, 0, NODE_READY);
    const NodeInfo *special = test_cluster_node(test, 1, NODE_READY);

    PodTemplate template = {0};
    PodShape pod = {1, {{500, 0, 0}}, &template, false};
    cr_expect_eq(choose(test, pod), plain);
    pod.replica_set++;
    template = (PodTemplate){.node_selector = &label, .node_selector_count = 1};
    cr_expect_null(choose(test, pod));
    const FitErrors fit_errors = scheduler_fit_errors(&test->snapshot, &pod);
    cr_expect(fit_errors.hindered[OBSTACLE_TAINT] == 1 && fit_errors.hindered[OBSTACLE_NODE_AFFINITY] == 1);
    template.toleration_count = 1;
    pod.replica_set++;
    template.tolerations = &(Toleration){.key = taint};
    cr_expect_eq(choose(test, pod), special);
    pod.replica_set++;
    template.tolerations = &(Toleration){.key = ""};
    cr_expect_eq(choose(test, pod), special);
}

/* Least allocated: 50 against 75, or 0 against 87. Spreading: 2 x 100 against 2 x 66, the raw scores being 2
 * and round(ln 4 + 2) = 3. Balance is 75 throughout. */
Test(scheduler, spreading_outweighs_a_fuller_node_up_to_a_point)
{
    for (int contended = 0; contended < 2; contended++) {
        const int64_t own = contended ? 1 : 2;
        const int64_t others = contended ? 15 : 6;
        const PodShape pod = test_shape(1, own * 1000, own * GIB);
        g_autoptr(TestCluster) test = test_cluster_new();
        test_cluster_pool(test, 16000, 16 * GIB, 0);
        const NodeInfo *strangers =
            test_cluster_node_with(test, 0, test_shape(2, others * 1000, others * GIB), 1);
        const NodeInfo *sibling = test_cluster_node_with(test, 0, pod, 1);
        cr_expect_eq(choose(test, pod), contended ? sibling : strangers);
    }
}

/* Both nodes end equally allocated (62). Only the second ends balanced: 100 against 75. */
Test(scheduler, a_pod_goes_where_it_evens_out_cpu_and_memory)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 8000, 8 * GIB, 0);
    test_cluster_node_with(test, 0, test_shape(2, 3000, 512 * MIB), 1);
    const NodeInfo *memory_heavy = test_cluster_node_with(test, 0, test_shape(3, 1000, 2560 * MIB), 1);
    const PodShape pod = test_shape(1, 2000, 512 * MIB);
    for (int minor = 35; minor <= 36; minor++) {
        Scheduler scheduler = {minor, random_stream(1), 0};
        for (int i = 0; i < 20; i++) {
            cr_expect_eq(scheduler_choose(&scheduler, &test->snapshot, &pod), memory_heavy);
        }
    }
}

Test(scheduler, the_sample_shrinks_as_upstream_has_it)
{
    cr_expect_eq(scheduler_sample_size(10), 100);
    cr_expect_eq(scheduler_sample_size(1000), 420);
    cr_expect_eq(scheduler_sample_size(6000), 300);
}

Test(scheduler, alike_pods_spread_evenly_until_every_node_is_full)
{
    const int sizes[] = {7, 300};
    for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++) {
        g_autoptr(TestCluster) test = test_cluster_new();
        test_cluster_pool(test, 4000, 16 * GIB, 0);
        for (int i = 0; i < sizes[size]; i++) {
            test_cluster_node(test, 0, NODE_READY);
        }
        Scheduler scheduler = {37, random_stream(size), 0};
        const PodShape pod = test_shape(1, 1000, GIB);
        for (int placed = 0; placed < 4 * sizes[size]; placed++) {
            NodeInfo *node = scheduler_choose(&scheduler, &test->snapshot, &pod);
            cr_assert_not_null(node);
            const int64_t ahead = 110 - node->remaining.pods - placed / sizes[size];
            cr_assert_leq(ahead, sizes[size] > 100 ? 1 : 0, "a sample may miss the emptiest node");
            cluster_bind(&test->snapshot, node, &pod);
        }
        cr_expect_null(scheduler_choose(&scheduler, &test->snapshot, &pod));
    }
}
