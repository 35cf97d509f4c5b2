/* A fleet that owns its nodes, for tests of the scheduler and the node autoscalers. */
#pragma once

#include "models/cluster/fleet.h"

#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)

typedef struct {
    Fleet fleet;
    NodeType types[4];
    NodePool pools[4];
} TestFleet;

TestFleet *test_fleet_new(void);
void test_fleet_free(TestFleet *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestFleet, test_fleet_free)

/* Adds a pool of 0 to 10,000 nodes with 110 pods each, and no difference between capacity and allocatable. */
NodePool *test_fleet_pool(TestFleet *test, int64_t millicores, int64_t bytes, int64_t gpus);

FleetNode *test_fleet_node(TestFleet *test, size_t pool, NodePhase phase);

/* A ready node with `count` such pods. */
FleetNode *test_fleet_node_with(TestFleet *test, size_t pool, PodShape shape, int count);

void test_fleet_drop(TestFleet *test, FleetNode *node);

/* A pod of priority 0 that any untainted node accepts. */
PodShape test_shape(uint64_t replica_set, int64_t millicores, int64_t bytes);
