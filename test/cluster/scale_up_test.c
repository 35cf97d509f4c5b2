/* Expected values are ceil(pods / pods per node), and the rules of the Cluster Autoscaler 1.36. */
#include "models/cluster/scale_up.h"

#include <criterion/criterion.h>

#include "test/support/test_cluster.h"

#define NOW_MS HOUR_MS

static ScaleUp plan_with(const ClusterAutoscalerOptions *options, TestCluster *test, WaitingPods *waiting,
                         size_t count)
{
    Random random = random_stream(1);
    return scale_up_plan(options, &test->snapshot, waiting, count, &random, NOW_MS);
}

static ScaleUp plan(TestCluster *test, PodShape shape, int32_t count, TimeMs age_ms)
{
    const ClusterAutoscalerOptions options = cluster_autoscaler_defaults(37);
    return plan_with(&options, test, &(WaitingPods){shape, count, NOW_MS - age_ms, 0}, 1);
}

Test(scale_up, alike_pods_need_their_number_over_what_a_node_holds)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 1000, 64 * GIB, 0);
    Random random = random_stream(2);
    for (int round = 0; round < 200; round++) {
        const int32_t millicores = 1 + (int32_t)random_below(&random, 1000);
        const int32_t pods = 1 + (int32_t)random_below(&random, 400);
        const int32_t each = MIN(1000 / millicores, 110);
        const ScaleUp up = plan(test, test_shape(1, millicores, MIB), pods, MINUTE_MS);
        cr_assert(up.outcome == SCALE_UP_GROW && up.pods_helped == pods);
        cr_assert_eq(up.nodes, (pods + each - 1) / each);
    }
}

/* In the order given, the small pods would share one node and the large ones take three more. */
Test(scale_up, large_pods_are_packed_first)
{
    const ClusterAutoscalerOptions options = cluster_autoscaler_defaults(37);
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 1000, GIB, 0);
    WaitingPods waiting[] = {{test_shape(1, 300, 0), 3, 0, 0}, {test_shape(2, 700, 0), 3, 0, 0}};
    cr_expect_eq(plan_with(&options, test, waiting, 2).nodes, 3);
}

Test(scale_up, every_limit_caps_the_nodes)
{
    ClusterAutoscalerOptions options = cluster_autoscaler_defaults(37);
    g_autoptr(TestCluster) test = test_cluster_new();
    NodePool *pool = test_cluster_pool(test, 1000, GIB, 0);
    WaitingPods pods = {test_shape(1, 500, 0), 5000, 0, 0};
    test_cluster_node_with(test, 0, pods.shape, 2);
    cr_expect_eq(plan_with(&options, test, &pods, 1).nodes, 1000);
    pool->max = 6;
    const ScaleUp up = plan_with(&options, test, &pods, 1);
    cr_expect(up.nodes == 5 && up.pods_helped == 10);
    options.max_nodes_total = 3;
    cr_expect_eq(plan_with(&options, test, &pods, 1).nodes, 2);
    pool->max = 1;
    cr_expect_eq(plan_with(&options, test, &pods, 1).outcome, SCALE_UP_NO_POOL_HELPS);
    cr_expect_eq(pods.unplaced, 5000);
}

Test(scale_up, no_pod_buys_a_node_twice)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 4000, 16 * GIB, 0);
    test_cluster_node(test, 0, NODE_BOOTING);
    test_cluster_node(test, 0, NODE_BOOTING);
    cr_expect_eq(plan(test, test_shape(1, 1000, GIB), 8, MINUTE_MS).outcome, SCALE_UP_NOT_NEEDED);
    cr_expect_eq(plan(test, test_shape(1, 1000, GIB), 9, MINUTE_MS).nodes, 1);
    cr_expect_eq(plan(test, test_shape(1, 4001, GIB), 1, MINUTE_MS).outcome, SCALE_UP_NO_POOL_HELPS);
}

Test(scale_up, new_pods_wait_two_seconds_and_gpu_pods_thirty)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 4000, 16 * GIB, 1);
    PodShape pod = test_shape(1, 1000, GIB);
    cr_expect_eq(plan(test, pod, 1, 1999).outcome, SCALE_UP_TOO_EARLY);
    cr_expect_eq(plan(test, pod, 1, 2000).outcome, SCALE_UP_GROW);
    pod.requests.of[RESOURCE_GPU] = 1;
    cr_expect_eq(plan(test, pod, 1, 29999).outcome, SCALE_UP_TOO_EARLY);
    cr_expect_eq(plan(test, pod, 3, 30000).nodes, 3);
}

Test(scale_up, the_delay_passes_over_young_pods_only)
{
    ClusterAutoscalerOptions options = cluster_autoscaler_defaults(37);
    options.new_pod_delay_ms = MINUTE_MS;
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 1000, GIB, 0);
    const PodShape pod = test_shape(1, 1000, 0);
    WaitingPods waiting[] = {{pod, 2, NOW_MS - MINUTE_MS - 1, 0}, {pod, 5, NOW_MS - MINUTE_MS, 0}};
    const ScaleUp up = plan_with(&options, test, waiting, 2);
    cr_expect(up.nodes == 2 && up.pods_too_young);
}

Test(scale_up, pods_below_the_priority_cutoff_buy_nothing)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 1000, GIB, 0);
    PodTemplate template = {.priority = -10};
    const PodShape pod = {1, {{1000, 0, 0}}, &template, false};
    cr_expect_eq(plan(test, pod, 1, MINUTE_MS).outcome, SCALE_UP_GROW);
    template.priority = -11;
    cr_expect_eq(plan(test, pod, 1, MINUTE_MS).outcome, SCALE_UP_NOT_NEEDED);
}

/* Ten pods of 1 core and 2 GiB. Pool 0 takes them on 3 nodes, wasting 0.17 + 0.58; pool 1 on one node,
 * wasting 0.69 + 0.69; pool 2 takes four of them on its two nodes, wasting nothing. */
Test(scale_up, each_expander_has_its_favourite)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 4000, 16 * GIB, 0)->priority = 5;
    test_cluster_pool(test, 32000, 64 * GIB, 0);
    test_cluster_pool(test, 2000, 4 * GIB, 0)->max = 2;
    const struct {
        Expander first, second;
        size_t pool;
    } cases[] = {{EXPANDER_LEAST_WASTE, EXPANDER_RANDOM, 2},
                 {EXPANDER_LEAST_NODES, EXPANDER_RANDOM, 1},
                 {EXPANDER_PRIORITY, EXPANDER_LEAST_NODES, 0},
                 {EXPANDER_MOST_PODS, EXPANDER_LEAST_WASTE, 0},
                 {EXPANDER_MOST_PODS, EXPANDER_LEAST_NODES, 1}};
    ClusterAutoscalerOptions options = cluster_autoscaler_defaults(37);
    options.expander_count = 2;
    WaitingPods pods = {test_shape(1, 1000, 2 * GIB), 10, 0, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        options.expanders[0] = cases[i].first;
        options.expanders[1] = cases[i].second;
        cr_expect_eq(plan_with(&options, test, &pods, 1).pool, cases[i].pool, "case %zu", i);
    }

    options = cluster_autoscaler_defaults(32);
    Random random = random_stream(3);
    unsigned chosen = 0;
    for (int i = 0; i < 50; i++) {
        chosen |= 1U << scale_up_plan(&options, &test->snapshot, &pods, 1, &random, NOW_MS).pool;
    }
    cr_expect_eq(chosen, 7, "before 1.33 any pool may be drawn");
}
