/* Connection pools. A pod opens all of its pools when it starts and holds them to its end. Where a callee has
 * fewer connections left than that, the pod gets what is left, and the rest as others close theirs. */
#pragma once

#include "models/traffic/requests/network.h"

void connections_open(Network *network, NetworkNode *node, uint32_t pod);

/* Calls that wait in its pools fail. */
void connections_close(Network *network, NetworkNode *node, uint32_t pod);

/* The node's model has changed, and maybe the size of its pools or its own `max_connections`. */
void connections_configure(Network *network, NetworkNode *node, const GArray *live_pods);

/* For a call that has no pool: false if the callee has no connection left. */
bool connections_take_one(NetworkNode *callee);
void connections_return_one(NetworkNode *callee);

/* A call has left the pool, which may be the last use of it. */
void connections_leave(Network *network, ConnectionPool *pool);

/* NULL if that entry of the node's calls has no pool. */
static inline ConnectionPool *connections_pool(const NetworkNode *node, uint32_t pod, size_t entry)
{
    return node->pools->pdata[pod * node->edge_count + entry];
}
