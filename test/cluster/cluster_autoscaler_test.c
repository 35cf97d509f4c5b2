/* The loop and its scale-down. Expected times follow from upstream's default flags. */
#include "models/cluster/cluster_autoscaler.h"

#include <criterion/criterion.h>

#include "test/support/test_cluster.h"

#define ONE_CORE test_shape(1, 1000, GIB)

/* An autoscaler that scans at 0, 10, 20... s, over one pool of nodes with 4 cores. */
typedef struct {
    TestCluster *test;
    ClusterAutoscalerOptions options;
    ClusterAutoscaler autoscaler;
    GPtrArray *removals;
    int loops;
} Rig;

static Rig rig_new(int minor)
{
    Rig rig = {.test = test_cluster_new(),
               .options = cluster_autoscaler_defaults(minor),
               .removals = g_ptr_array_new()};
    rig.autoscaler = cluster_autoscaler_start(&rig.options, random_stream(1));
    test_cluster_pool(rig.test, 4000, 16 * GIB, 0);
    return rig;
}

static void rig_clear(Rig *rig)
{
    g_ptr_array_unref(rig->removals);
    test_cluster_free(rig->test);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

static ClusterAutoscalerDecision loop(Rig *rig, WaitingPods *waiting, TimeMs now_ms)
{
    rig->loops++;
    g_ptr_array_set_size(rig->removals, 0);
    return cluster_autoscaler_loop(&rig->autoscaler, &rig->options, &rig->test->snapshot, waiting,
                                   waiting != NULL, rig->removals, now_ms);
}

/* Runs the loops that it asks for. Returns the second of the first removal, or -1 for none within a day. */
static int64_t first_removal_s(Rig *rig, TimeMs now_ms)
{
    while (now_ms < DAY_MS) {
        const TimeMs next_ms = loop(rig, NULL, now_ms).next_ms;
        if (rig->removals->len > 0) {
            return now_ms / SECOND_MS;
        }
        now_ms = next_ms;
    }
    return -1;
}

Test(cluster_autoscaler, a_lone_new_pod_is_served_by_the_next_scan)
{
    g_auto(Rig) rig = rig_new(37);
    WaitingPods pod = {ONE_CORE, 1, 63000, 0};
    ClusterAutoscalerDecision decision = loop(&rig, &pod, 63000);
    cr_expect(decision.scale_up.outcome == SCALE_UP_TOO_EARLY && decision.next_ms == 73000);
    decision = loop(&rig, &pod, 73000);
    cr_expect(decision.scale_up.nodes == 1 && decision.next_ms == 73000);
    rig.options.frequent_loops = false;
    cr_expect_eq(loop(&rig, &pod, 73000).next_ms, 83000);
}

Test(cluster_autoscaler, an_empty_node_goes_after_ten_minutes_in_two_loops)
{
    g_auto(Rig) rig = rig_new(37);
    test_cluster_node(rig.test, 0, NODE_READY);
    cr_expect_eq(first_removal_s(&rig, 0), 600);
    cr_expect_eq(rig.loops, 2);
}

Test(cluster_autoscaler, it_skips_scans_over_a_pool_at_its_minimum_and_over_busy_nodes)
{
    g_auto(Rig) rig = rig_new(37);
    rig.test->pools[0].min = 1;
    test_cluster_node(rig.test, 0, NODE_READY);
    test_cluster_pool(rig.test, 4000, 16 * GIB, 0);
    test_cluster_node_with(rig.test, 1, ONE_CORE, 3);
    test_cluster_node_with(rig.test, 1, test_shape(2, 100, 9 * GIB), 1);
    cr_expect_eq(loop(&rig, NULL, 0).next_ms, TIME_NEVER);
}

Test(cluster_autoscaler, the_two_timers_overlap)
{
    for (int local = 0; local < 2; local++) {
        g_auto(Rig) rig = rig_new(37);
        rig.options.delays_per_pool = local;
        test_cluster_pool(rig.test, 8000, 16 * GIB, 0);
        test_cluster_node(rig.test, 0, NODE_READY);
        loop(&rig, NULL, 120000);
        cr_assert_eq(loop(&rig, &(WaitingPods){test_shape(2, 8000, 0), 1, 0, 0}, 300000).scale_up.pool, 1);
        cr_expect_eq(first_removal_s(&rig, 300000), local ? 720 : 900);
    }
}

Test(cluster_autoscaler, a_busy_moment_restarts_the_timer)
{
    g_auto(Rig) rig = rig_new(37);
    const PodShape large = test_shape(1, 3000, 0);
    NodeInfo *node = test_cluster_node(rig.test, 0, NODE_READY);
    loop(&rig, NULL, 0);
    cluster_bind(&rig.test->snapshot, node, &large);
    loop(&rig, NULL, 500000);
    cluster_unbind(&rig.test->snapshot, node, &large);
    cr_expect_eq(first_removal_s(&rig, 510000), 1110);
}

Test(cluster_autoscaler, a_node_exactly_half_requested_goes_from_1_35)
{
    for (int minor = 34; minor <= 35; minor++) {
        g_auto(Rig) rig = rig_new(minor);
        test_cluster_node_with(rig.test, 0, ONE_CORE, 2);
        test_cluster_node_with(rig.test, 0, ONE_CORE, 2);
        cr_expect_eq(first_removal_s(&rig, 0), minor == 35 ? 600 : -1);
    }
}

Test(cluster_autoscaler, only_gpus_count_on_a_gpu_node)
{
    g_auto(Rig) rig = rig_new(37);
    test_cluster_pool(rig.test, 4000, 16 * GIB, 4);
    PodShape pod = test_shape(1, 4000, GIB);
    pod.requests.of[RESOURCE_GPU] = 1;
    cr_expect_eq(scale_down_utilization(&rig.options, test_cluster_node_with(rig.test, 1, pod, 1)), 0.25);
}

Test(cluster_autoscaler, a_node_that_could_not_go_is_left_alone_for_five_minutes)
{
    g_auto(Rig) rig = rig_new(37);
    const PodShape pod = ONE_CORE;
    test_cluster_node_with(rig.test, 0, pod, 1);
    NodeInfo *full = test_cluster_node_with(rig.test, 0, pod, 4);
    loop(&rig, NULL, 0);
    cluster_unbind(&rig.test->snapshot, full, &pod);
    cr_expect_eq(first_removal_s(&rig, 10000), 900);
}

Test(cluster_autoscaler, a_pod_that_must_not_be_evicted_keeps_its_node_unless_it_is_expendable)
{
    for (int32_t priority = -11; priority <= -10; priority++) {
        g_auto(Rig) rig = rig_new(37);
        const PodTemplate template = {.blocks_cluster_autoscaler = true, .priority = priority};
        test_cluster_node_with(rig.test, 0, (PodShape){2, {{100, 0, 0}}, &template, false}, 1);
        test_cluster_node_with(rig.test, 0, ONE_CORE, 3);
        cr_expect_eq(first_removal_s(&rig, 0), priority == -11 ? 600 : -1);
    }
}

Test(cluster_autoscaler, ten_nodes_go_at_once_and_never_below_the_minimum)
{
    g_auto(Rig) rig = rig_new(37);
    rig.test->pools[0].min = 2;
    for (int i = 0; i < 15; i++) {
        test_cluster_node(rig.test, 0, NODE_READY);
    }
    first_removal_s(&rig, 0);
    cr_assert_eq(rig.removals->len, 10);
    for (guint i = 0; i < 10; i++) {
        cluster_set_phase(&rig.test->snapshot, rig.removals->pdata[i], NODE_TAINTED);
    }
    g_autoptr(GPtrArray) leaving = g_ptr_array_copy(rig.removals, NULL, NULL);
    cr_expect_eq(loop(&rig, NULL, 600000).next_ms, TIME_NEVER);
    cr_expect_eq(rig.removals->len, 0);
    for (guint i = 0; i < 10; i++) {
        test_cluster_drop(rig.test, leaving->pdata[i]);
    }
    loop(&rig, NULL, 610000);
    cr_expect_eq(rig.removals->len, 3);
}

Test(cluster_autoscaler, one_node_is_drained_at_a_time)
{
    g_auto(Rig) rig = rig_new(37);
    for (int i = 0; i < 4; i++) {
        test_cluster_node_with(rig.test, 0, ONE_CORE, 1);
    }
    test_cluster_node(rig.test, 0, NODE_READY);
    cr_expect_eq(first_removal_s(&rig, 0), 600);
    cr_expect_eq(rig.removals->len, 2, "the empty node and one other");
}

/* With pods of one size, the pods fit on the rest exactly if the rest has that many places. */
Test(cluster_autoscaler, unneeded_nodes_can_all_go_together_and_no_further_one_could)
{
    Random random = random_stream(4);
    for (int round = 0; round < 300; round++) {
        g_auto(Rig) rig = rig_new(37);
        const int nodes = 1 + (int)random_below(&random, 15);
        int pods = 0;
        int underused = 0;
        for (int i = 0; i < nodes; i++) {
            const int count = (int)random_below(&random, 5);
            test_cluster_node_with(rig.test, 0, ONE_CORE, count);
            pods += count;
            underused += count <= 2;
        }
        scale_down_survey(&(Survey){0}, &rig.options, &rig.test->snapshot, rig.removals, 0);
        cr_assert_eq((int)rig.removals->len, MIN(underused, nodes - (pods + 3) / 4));
        for (int i = 0; i < nodes; i++) {
            const NodeInfo *node = rig.test->snapshot.nodes->pdata[i];
            const FreeResources published = free_index_get(&rig.test->snapshot.free_by_node, node->slot);
            cr_assert_arr_eq(&published, &node->remaining, sizeof published, "the trial leaves no trace");
        }
    }
}

Test(cluster_autoscaler, the_list_of_unneeded_nodes_grows_by_twenty_a_scan)
{
    g_auto(Rig) rig = rig_new(37);
    const NodeInfo *last = NULL;
    for (int i = 0; i < 50; i++) {
        last = test_cluster_node(rig.test, 0, NODE_READY);
    }
    cr_expect_eq(first_removal_s(&rig, 0), 600);
    cr_expect_eq(last->unneeded_since_ms, 20000);
}
