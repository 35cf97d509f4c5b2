/* Which pod takes a request. It chooses among the simulated servers, whatever number of pods each stands
 * for. */
#pragma once

#include "models/traffic/requests/endpoint.h"

typedef struct {
    GPtrArray *routed; /* of Endpoint: those that are sent requests, or pull them */
    double pods;       /* that they stand for */
    double sampled;    /* the share of all requests that goes to one pod of each; 1 without sampling */
    double most_share;
    double canary_weight; /* the share that a router is to send to canary pods; NAN without a router */
    TrafficSplit split;   /* what comes of it */
    guint turn;
    Random random;
} Balancer;

void balancer_init(Balancer *balancer, uint64_t key);
void balancer_clear(Balancer *balancer);

/* The endpoints, their weights or the service have changed. */
void balancer_list(Balancer *balancer, const ServerModel *model, const GPtrArray *endpoints);

/* Moves the connections that end within `span_s` to pods picked at random. */
void balancer_renew_connections(Balancer *balancer, const ServerModel *model, double span_s);

/* The first of the routed pods that answers; there must be one. */
const TrafficPodState *balancer_usual_pod(const Balancer *balancer);

static inline bool balancer_is_split(const Balancer *balancer)
{
    return balancer->split.canary_pods > 0;
}

/* Whether what one pod is sent depends on how busy another is. */
static inline bool balancer_compares_pods(const ServerModel *model)
{
    return model->balance == BALANCE_LEAST_REQUEST && model->connection_lifetime_s == 0;
}

static inline Endpoint *balancer_pick_any(Balancer *balancer)
{
    return endpoint_at(balancer->routed, random_below(&balancer->random, balancer->routed->len));
}

/* For balancer_pick alone. */
Endpoint *balancer_pick_by_rule(Balancer *balancer, Outcomes *outcomes, double now_s);

/* There must be a routed pod. */
static inline Endpoint *balancer_pick(Balancer *balancer, Outcomes *outcomes, double now_s)
{
    const ServerModel *model = &outcomes->model;
    return model->balance == BALANCE_RANDOM && model->connection_lifetime_s == 0 &&
                   !balancer_is_split(balancer)
               ? balancer_pick_any(balancer)
               : balancer_pick_by_rule(balancer, outcomes, now_s);
}
