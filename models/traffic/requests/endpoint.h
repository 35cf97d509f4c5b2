/* A server as the balancer and the dispatcher see it. Where it stands for several alike pods, its metrics
 * are those of one of them. */
#pragma once

#include "models/traffic/requests/server.h"

typedef struct {
    Server server;
    uint64_t order; /* decides its place among the endpoints, which must not depend on their history */
    uint32_t pod;   /* in a network: its handle */
    guint index;    /* that place */
    double share;   /* of the workload's requests, which follows the callers' connections */
    double credit;  /* towards its next turn in a round robin */
    GList idle;     /* `data` is set while it waits for a message */
    bool has_taken; /* a message */
    TrafficUsage used;
    double offered;           /* work in this second so far, in requests of mean cost */
    TrafficPodLoad expected;  /* in a step that is looked up */
    double inflight_variance; /* likewise */
} Endpoint;

static inline Endpoint *endpoint_at(const GPtrArray *endpoints, guint index)
{
    return endpoints->pdata[index];
}

static inline bool endpoint_is_routed(const Endpoint *endpoint, const ServerModel *model)
{
    const TrafficPodState *state = &endpoint->server.state;
    return state->routed && !(state->takes_one && endpoint->has_taken) &&
           (state->listening || model->kind != SERVER_QUEUE);
}
