/* The request-level model of workloads that call each other: their dispatchers on one clock, and the calls
 * between them.
 *
 * A request burns its CPU, makes its calls in order and waits for its I/O, and holds its worker throughout.
 * Timeouts and retries apply at each hop. A callee does not learn that its caller's caller has gone, so such
 * work still runs below. */
#pragma once

#include "models/traffic/requests/dispatcher.h"

/* The connections of one pod to one callee. */
struct ConnectionPool {
    int32_t size, busy; /* that it has been granted, and that are in use */
    int32_t wanted;     /* 0 once its pod has ended */
    Call *first, *last; /* that wait for one */
    GList link;         /* in its callee's `short_pools`; `data` is set while it is there */
    ConnectionPool *next_free;
};

typedef struct NetworkNode NetworkNode;

/* One entry of a workload's `calls`. */
struct Edge {
    CallModel model;
    NetworkNode *callee;
    Call *oldest, *newest; /* that have a caller, and so by deadline */
    bool has_alarm;
    double slowest_s; /* of its tries, for its owner to reset */
    CallTotals totals;
};

struct NetworkNode {
    Dispatcher *dispatcher;
    Edge *edges;
    size_t edge_count;
    GPtrArray *pools; /* of ConnectionPool or NULL, by pod and then edge */
    Random random;
    double load; /* for the coming run: its own, in requests a second or users */

    ConnectionTotals connections; /* to it */
    int32_t unpooled_callers;     /* edges to it that have no pool */
    GQueue short_pools;           /* those that have fewer than they want, oldest first */
};

typedef struct {
    NetworkNode *nodes;
    uint32_t count;
    Mailbox mailbox;
    Heap pauses;    /* of calls, before their next try */
    Heap deadlines; /* of edges */
    GPtrArray *all_pools;
    ConnectionPool *free_pools;
    Tournament due; /* each node's next event */
} Network;

/* `callees` gives the node of each call of each dispatcher in turn. */
void network_init(Network *network, Dispatcher **dispatchers, uint32_t count, const uint32_t *callees);
void network_clear(Network *network);

/* Lets each node's `load` arrive and brings every server to `to_s`. Each server must stand for one pod, and
 * each endpoint know its `pod`. The stats of the servers stay with them. */
void network_run(Network *network, double to_s);

/* As dispatcher_warm_up and dispatcher_drain, for all at once. */
void network_warm_up(Network *network, double span_s, uint64_t key);
void network_drain(Network *network);
