/* Expected values follow from the rules of Karpenter 1.14, and AWS's sizes and prices.
 */
#include <criterion/criterion.h>

#include "models/base/random.h"
#include "models/cluster/consolidation.h"
#include "models/cluster/instance_types.h"
#include "test/support/test_cluster.h"

#define POD test_shape(1, 1000, 2 * GIB)

enum {
    SMALL,  /* 3 such pods */
    MEDIUM, /* 7 */
    LARGE,  /* 13 */
};

/* One pool of three types, with DaemonSets of 200m. */
static TestCluster *general(void)
{
    static const char *const NAMES[] = {"c6i.xlarge", "m6i.2xlarge", "c6i.4xlarge"};
    TestCluster *test = test_cluster_new();
    NodePool *pool = test_cluster_pool(test, 1, 1, 0);
    pool->karpenter = KARPENTER_DEFAULT_RULES;
    pool->type_count = G_N_ELEMENTS(NAMES);
    for (size_t i = 0; i < pool->type_count; i++) {
        InstanceType type;
        cr_assert(instance_type_find(NAMES[i], &type));
        test->types[i] = type.node;
        test->types[i].name = NAMES[i];
        test->types[i].daemons = (DaemonLoad){{{200, 0, 0}}, 1, NULL};
    }
    return test;
}

static NodeInfo *add(TestCluster *test, size_t type, int pods)
{
    NodeInfo *node = test_cluster_node(test, 0, NODE_READY);
    cluster_retype(&test->snapshot, node, &test->types[type]);
    for (int i = 0; i < pods; i++) {
        const PodShape shape = POD;
        cluster_bind(&test->snapshot, node, &shape);
    }
    return node;
}

/* The types that are launched, and then the number of pods that are left over. */
static void expect_launch(TestCluster *test, int32_t pods, const char *expected)
{
    g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(PodGroup));
    g_array_append_vals(batch, &(PodGroup){POD, pods}, 1);
    g_autoptr(GArray) claims = provisioning_plan(&test->snapshot, batch);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < claims->len; i++) {
        g_string_append_printf(text, "%s ",
                               claim_type(&test->snapshot, &g_array_index(claims, NodeClaim, i))->name);
    }
    g_string_append_printf(text, "%d", g_array_index(batch, PodGroup, 0).count);
    cr_expect_str_eq(text->str, expected);
}

static GArray *candidates_of(const TestCluster *test)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint slot = 0; slot < test->snapshot.nodes->len; slot++) {
        const NodeInfo *node = test->snapshot.nodes->pdata[slot];
        g_array_append_vals(candidates, &(Candidate){.node = node, .pods = node->pods},
                            node->phase == NODE_READY);
    }
    return candidates;
}

static void expect_move(TestCluster *test, guint nodes, const NodeType *replacement)
{
    g_autoptr(GArray) candidates = candidates_of(test);
    g_auto(Consolidation) move = consolidation_plan(&test->snapshot, candidates, 0);
    cr_expect_eq(move.slots ? move.slots->len : 0, nodes);
    cr_expect_eq(move.replacement, replacement);
    cr_expect(!move.slots || consolidation_holds(&test->snapshot, candidates, &move, 0));
}

Test(karpenter, a_batch_gets_few_nodes_rather_than_cheap_ones)
{
    g_autoptr(TestCluster) test = general();
    expect_launch(test, 3, "c6i.xlarge 0");
    expect_launch(test, 4, "m6i.2xlarge 0");
    expect_launch(test, 10, "c6i.4xlarge 0");
    expect_launch(test, 14, "c6i.4xlarge c6i.xlarge 0");
    test_cluster_node(test, 0, NODE_BOOTING);
    expect_launch(test, 3, "0");
}

Test(karpenter, limits_rule_out_types)
{
    g_autoptr(TestCluster) test = general();
    test->pools[0].karpenter.limits.of[RESOURCE_CPU] = 16000;
    add(test, SMALL, 3);
    expect_launch(test, 20, "m6i.2xlarge c6i.xlarge 10");
}

Test(karpenter, the_heavier_pool_comes_first)
{
    g_autoptr(TestCluster) test = general();
    test->pools[test->snapshot.pool_count++] = (NodePool){.name = "z",
                                                          .types = &test->types[MEDIUM],
                                                          .type_count = 1,
                                                          .max = 1,
                                                          .karpenter = KARPENTER_DEFAULT_RULES};
    test->pools[1].karpenter.weight = 10;
    expect_launch(test, 8, "m6i.2xlarge c6i.xlarge 0");
}

Test(karpenter, budgets_round_up_and_count_nodes_that_are_leaving)
{
    g_autoptr(TestCluster) test = general();
    for (int nodes = 1; nodes <= 19; nodes++) {
        add(test, SMALL, 0);
        expect_move(test, nodes <= 10 ? 1 : 2, NULL);
    }
    test_cluster_node(test, 0, NODE_DRAINING);
    expect_move(test, 1, NULL);
}

Test(karpenter, a_node_is_replaced_only_by_a_cheaper_one)
{
    g_autoptr(TestCluster) test = general();
    NodeInfo *node = add(test, LARGE, 7);
    expect_move(test, 1, &test->types[MEDIUM]);
    test->pools[0].karpenter.policy = CONSOLIDATE_BALANCED; /* 0.296 / 0.68 is under a half */
    expect_move(test, 0, NULL);
    test->pools[0].karpenter.policy = CONSOLIDATE_EMPTY;
    expect_move(test, 0, NULL);
    test->pools[0].karpenter = KARPENTER_DEFAULT_RULES;
    cluster_retype(&test->snapshot, node, &test->types[MEDIUM]);
    expect_move(test, 0, NULL);
}

Test(karpenter, several_nodes_go_together_if_the_budget_allows)
{
    g_autoptr(TestCluster) test = general();
    add(test, MEDIUM, 6);
    add(test, MEDIUM, 6);
    expect_move(test, 0, NULL);
    test->pools[0].karpenter.budgets[DISRUPTION_UNDERUTILIZED].percent = 100;
    expect_move(test, 2, &test->types[LARGE]);
}

Test(karpenter, a_move_is_dropped_when_its_free_resources_are_taken)
{
    g_autoptr(TestCluster) test = general();
    add(test, SMALL, 1);
    NodeInfo *other = add(test, SMALL, 2);
    g_autoptr(GArray) candidates = candidates_of(test);
    g_auto(Consolidation) move = consolidation_plan(&test->snapshot, candidates, 0);
    cr_assert(move.slots && g_array_index(move.slots, size_t, 0) == 0 && !move.replacement);
    const PodShape shape = POD;
    cluster_bind(&test->snapshot, other, &shape);
    cr_expect_not(consolidation_holds(&test->snapshot, candidates, &move, 0));
}

Test(karpenter, claims_keep_to_the_limit_and_lose_no_pod)
{
    Random random = random_stream(3);
    for (int round = 0; round < 300; round++) {
        g_autoptr(TestCluster) test = general();
        int64_t limit = 1000 * (int64_t)random_below(&random, 200);
        test->pools[0].karpenter.limits.of[RESOURCE_CPU] = limit;
        g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(PodGroup));
        int32_t pods = 0;
        for (uint64_t set = 0; set < 3; set++) {
            const PodGroup group = {
                test_shape(set, random_below(&random, 6000), GIB * random_below(&random, 9)),
                (int32_t)random_below(&random, 30)};
            g_array_append_val(batch, group);
            pods += group.count;
        }
        g_autoptr(GArray) claims = provisioning_plan(&test->snapshot, batch);
        for (guint i = 0; i < claims->len; i++) {
            const NodeClaim *claim = &g_array_index(claims, NodeClaim, i);
            const NodeType *type = claim_type(&test->snapshot, claim);
            cr_assert_leq(claim->requests.of[RESOURCE_CPU] + 200, type->allocatable.of[RESOURCE_CPU]);
            cr_assert_leq(claim->requests.of[RESOURCE_MEMORY], type->allocatable.of[RESOURCE_MEMORY]);
            limit -= type->capacity.of[RESOURCE_CPU];
            pods -= claim->pods;
        }
        for (guint i = 0; i < batch->len; i++) {
            pods -= g_array_index(batch, PodGroup, i).count;
        }
        cr_assert(limit >= 0 && pods == 0);
    }
}
