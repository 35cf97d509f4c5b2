#include "test/support/test_cluster.h"

TestCluster *test_cluster_new(void)
{
    TestCluster *test = g_new0(TestCluster, 1);
    cluster_init(&test->snapshot, test->pools, 0);
    return test;
}

void test_cluster_free(TestCluster *test)
{
    for (guint slot = 0; slot < test->snapshot.nodes->len; slot++) {
        if (test->snapshot.nodes->pdata[slot]) {
            test_cluster_drop(test, test->snapshot.nodes->pdata[slot]);
        }
    }
    cluster_clear(&test->snapshot);
    g_free(test);
}

NodePool *test_cluster_pool(TestCluster *test, int64_t millicores, int64_t bytes, int64_t gpus)
{
    const size_t index = test->snapshot.pool_count++;
    g_assert(index < G_N_ELEMENTS(test->pools));
    const Resources size = {{millicores, bytes, gpus}};
    test->types[index] = (NodeType){"test", size, size, 110, .price_per_hour = 1};
    test->pools[index] =
        (NodePool){.name = "test", .types = &test->types[index], .type_count = 1, .max = 10000};
    return &test->pools[index];
}

NodeInfo *test_cluster_node(TestCluster *test, size_t pool, NodePhase phase)
{
    NodeInfo *node = g_new(NodeInfo, 1);
    cluster_add(&test->snapshot, node, pool, &test->types[pool], NULL);
    cluster_set_phase(&test->snapshot, node, phase);
    return node;
}

NodeInfo *test_cluster_node_with(TestCluster *test, size_t pool, PodShape shape, int count)
{
    NodeInfo *node = test_cluster_node(test, pool, NODE_READY);
    for (int i = 0; i < count; i++) {
        cluster_bind(&test->snapshot, node, &shape);
    }
    return node;
}

void test_cluster_drop(TestCluster *test, NodeInfo *node)
{
    cluster_remove(&test->snapshot, node);
    g_free(node);
}

PodShape test_shape(uint64_t replica_set, int64_t millicores, int64_t bytes)
{
    static const PodTemplate PLAIN = {0};
    return (PodShape){replica_set, {{millicores, bytes, 0}}, &PLAIN, false};
}
