#include "test/support/test_fleet.h"

TestFleet *test_fleet_new(void)
{
    TestFleet *test = g_new0(TestFleet, 1);
    fleet_init(&test->fleet, test->pools, 0);
    return test;
}

void test_fleet_free(TestFleet *test)
{
    for (guint slot = 0; slot < test->fleet.nodes->len; slot++) {
        if (test->fleet.nodes->pdata[slot]) {
            test_fleet_drop(test, test->fleet.nodes->pdata[slot]);
        }
    }
    fleet_clear(&test->fleet);
    g_free(test);
}

NodePool *test_fleet_pool(TestFleet *test, int64_t millicores, int64_t bytes, int64_t gpus)
{
    const size_t index = test->fleet.pool_count++;
    g_assert(index < G_N_ELEMENTS(test->pools));
    const Resources size = {{millicores, bytes, gpus}};
    test->types[index] = (NodeType){"test", size, size, 110, .price_per_hour = 1};
    test->pools[index] =
        (NodePool){.name = "test", .types = &test->types[index], .type_count = 1, .max = 10000};
    return &test->pools[index];
}

FleetNode *test_fleet_node(TestFleet *test, size_t pool, NodePhase phase)
{
    FleetNode *node = g_new(FleetNode, 1);
    fleet_add(&test->fleet, node, pool, &test->types[pool]);
    fleet_set_phase(&test->fleet, node, phase);
    return node;
}

FleetNode *test_fleet_node_with(TestFleet *test, size_t pool, PodShape shape, int count)
{
    FleetNode *node = test_fleet_node(test, pool, NODE_READY);
    for (int i = 0; i < count; i++) {
        fleet_bind(&test->fleet, node, &shape);
    }
    return node;
}

void test_fleet_drop(TestFleet *test, FleetNode *node)
{
    fleet_remove(&test->fleet, node);
    g_free(node);
}

PodShape test_shape(uint64_t replica_set, int64_t millicores, int64_t bytes)
{
    static const PodTemplate PLAIN = {0};
    return (PodShape){replica_set, {{millicores, bytes, 0}}, &PLAIN};
}
