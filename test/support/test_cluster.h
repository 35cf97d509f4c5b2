/* A fleet that owns its nodes, for tests of the scheduler and the node autoscalers. */
#pragma once

#include "models/cluster/cluster_snapshot.h"

#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)

typedef struct {
    ClusterSnapshot snapshot;
    NodeType types[4];
    NodePool pools[4];
} TestCluster;

TestCluster *test_cluster_new(void);
void test_cluster_free(TestCluster *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestCluster, test_cluster_free)

/* Adds a pool of 0 to 10,000 nodes with 110 pods each, and no difference between capacity and allocatable. */
NodePool *test_cluster_pool(TestCluster *test, int64_t millicores, int64_t bytes, int64_t gpus);

NodeInfo *test_cluster_node(TestCluster *test, size_t pool, NodePhase phase);

/* A ready node with `count` such pods. */
NodeInfo *test_cluster_node_with(TestCluster *test, size_t pool, PodShape shape, int count);

void test_cluster_drop(TestCluster *test, NodeInfo *node);

/* A pod of priority 0 that any untainted node accepts. */
PodShape test_shape(uint64_t replica_set, int64_t millicores, int64_t bytes);
