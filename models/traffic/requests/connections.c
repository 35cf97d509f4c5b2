#include "models/traffic/requests/connections.h"

static int32_t left_for(const NetworkNode *callee)
{
    return (int32_t)MAX(dispatcher_model(callee->dispatcher)->max_connections - callee->connections.open, 0);
}

static void count_open(NetworkNode *callee, int32_t change)
{
    ConnectionTotals *connections = &callee->connections;
    connections->open += change;
    connections->most_open = MAX(connections->most_open, connections->open);
}

static void set_short(NetworkNode *callee, ConnectionPool *pool, bool is_short)
{
    if (is_short && !pool->link.data) {
        pool->link.data = pool;
        g_queue_push_tail_link(&callee->short_pools, &pool->link);
    } else if (!is_short && pool->link.data) {
        g_queue_unlink(&callee->short_pools, &pool->link);
        pool->link.data = NULL;
    }
}

static void grant(NetworkNode *callee)
{
    while (callee->short_pools.length > 0 && left_for(callee) > 0) {
        ConnectionPool *pool = callee->short_pools.head->data;
        const int32_t more = MIN(pool->wanted - pool->size, left_for(callee));
        pool->size += more;
        callee->connections.lacking -= more;
        count_open(callee, more);
        set_short(callee, pool, pool->size < pool->wanted);
    }
    ConnectionTotals *connections = &callee->connections;
    connections->most_wanted = MAX(connections->most_wanted, connections->open + connections->lacking);
}

static void resize(NetworkNode *callee, ConnectionPool *pool, int32_t wanted)
{
    const int32_t size = MIN(pool->size, wanted);
    callee->connections.lacking += (wanted - size) - (pool->wanted - pool->size);
    count_open(callee, size - pool->size);
    pool->size = size;
    pool->wanted = wanted;
    set_short(callee, pool, size < wanted);
    grant(callee);
}

static ConnectionPool *pool_new(Network *network)
{
    ConnectionPool *pool = network->free_pools;
    if (pool) {
        network->free_pools = pool->next_free;
    } else {
        pool = g_new(ConnectionPool, 1);
        g_ptr_array_add(network->all_pools, pool);
    }
    *pool = (ConnectionPool){0};
    return pool;
}

void connections_leave(Network *network, ConnectionPool *pool)
{
    if (pool->wanted == 0 && pool->busy == 0) {
        pool->next_free = network->free_pools;
        network->free_pools = pool;
    }
}

static void close_pool(Network *network, NetworkNode *callee, ConnectionPool *pool)
{
    resize(callee, pool, 0);
    while (pool->first) {
        Call *call = pool->first;
        pool->first = call->next;
        call->pool = NULL;
        mailbox_post_answer(&network->mailbox, call, false);
    }
    connections_leave(network, pool);
}

static void set_pools(Network *network, NetworkNode *node, uint32_t pod, bool running)
{
    if (node->pools->len < (pod + 1) * node->edge_count) {
        g_ptr_array_set_size(node->pools, (gint)((pod + 1) * node->edge_count));
    }
    for (size_t i = 0; i < node->edge_count; i++) {
        const Edge *edge = &node->edges[i];
        gpointer *pool = &node->pools->pdata[pod * node->edge_count + i];
        if (running && edge->model.pool > 0) {
            *pool = *pool ? *pool : pool_new(network);
            resize(edge->callee, *pool, edge->model.pool);
        } else if (*pool) {
            close_pool(network, edge->callee, g_steal_pointer(pool));
        }
    }
}

void connections_open(Network *network, NetworkNode *node, uint32_t pod)
{
    set_pools(network, node, pod, true);
}

void connections_close(Network *network, NetworkNode *node, uint32_t pod)
{
    set_pools(network, node, pod, false);
}

void connections_configure(Network *network, NetworkNode *node, const GArray *live_pods)
{
    for (guint i = 0; i < live_pods->len; i++) {
        set_pools(network, node, g_array_index(live_pods, uint32_t, i), true);
    }
    grant(node);
}

bool connections_take_one(NetworkNode *callee)
{
    const bool has_one = left_for(callee) > 0;
    callee->connections.most_wanted =
        MAX(callee->connections.most_wanted, callee->connections.open + callee->connections.lacking + 1);
    count_open(callee, has_one);
    return has_one;
}

void connections_return_one(NetworkNode *callee)
{
    callee->connections.open--;
    if (G_UNLIKELY(callee->short_pools.length > 0)) {
        grant(callee);
    }
}
