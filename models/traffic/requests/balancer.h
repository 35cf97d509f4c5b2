/* Which pod takes a request. It chooses among the simulated servers, whatever number of pods each stands
 * for. */
#pragma once

#include "models/traffic/requests/endpoint.h"

typedef struct {
    GPtrArray *routed; /* of Endpoint: those that are sent requests, or pull them */
    double pods;       /* that they stand for */
    double sampled;    /* the share of all requests that goes to one pod of each; 1 without sampling */
    double most_share;
    guint turn;
    Random random;
} Balancer;

void balancer_init(Balancer *balancer, uint64_t key);
void balancer_clear(Balancer *balancer);

/* The endpoints, their weights or the service have changed. */
void balancer_list(Balancer *balancer, const Service *service, const GPtrArray *endpoints);

/* Moves the connections that end within `span_s` to pods picked at random. */
void balancer_renew_connections(Balancer *balancer, const Service *service, double span_s);

/* Whether what one pod is sent depends on how busy another is. */
static inline bool balancer_compares_pods(const Service *service)
{
    return service->balance == BALANCE_LEAST_REQUEST && service->connection_lifetime_s == 0;
}

/* There must be a routed pod. */
Endpoint *balancer_pick(Balancer *balancer, Outcomes *outcomes, double now_s);
