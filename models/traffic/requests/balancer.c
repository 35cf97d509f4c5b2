#include "models/traffic/requests/balancer.h"

void balancer_init(Balancer *balancer, uint64_t key)
{
    *balancer = (Balancer){.routed = g_ptr_array_new(), .sampled = 1, .random = random_stream(key)};
}

void balancer_clear(Balancer *balancer)
{
    g_ptr_array_unref(balancer->routed);
}

void balancer_list(Balancer *balancer, const ServerModel *model, const GPtrArray *endpoints)
{
    g_ptr_array_set_size(balancer->routed, 0);
    balancer->pods = 0;
    for (guint i = 0; i < endpoints->len; i++) {
        Endpoint *endpoint = endpoint_at(endpoints, i);
        if (endpoint_is_routed(endpoint, model)) {
            g_ptr_array_add(balancer->routed, endpoint);
            balancer->pods += endpoint->server.weight;
        } else {
            endpoint->share = 0;
        }
    }
    balancer_renew_connections(balancer, model, 0);
}

void balancer_renew_connections(Balancer *balancer, const ServerModel *model, double span_s)
{
    const GPtrArray *routed = balancer->routed;
    const double lifetime_s = model->connection_lifetime_s;
    const double staying = lifetime_s > 0 ? exp(-span_s / lifetime_s) : 0;
    double moving = 1, sampled = 0;
    for (guint i = 0; i < routed->len; i++) {
        Endpoint *endpoint = endpoint_at(routed, i);
        endpoint->share *= staying;
        moving -= endpoint->share * endpoint->server.weight;
    }
    balancer->most_share = 0;
    for (guint i = 0; i < routed->len; i++) {
        Endpoint *endpoint = endpoint_at(routed, i);
        endpoint->share += MAX(0, moving) / balancer->pods;
        balancer->most_share = MAX(balancer->most_share, endpoint->share);
        sampled += endpoint->share;
    }
    balancer->sampled = balancer->pods > routed->len ? sampled : 1;
}

static inline Endpoint *next_in_turn(Balancer *balancer)
{
    balancer->turn = balancer->turn < balancer->routed->len ? balancer->turn : 0;
    return endpoint_at(balancer->routed, balancer->turn++);
}

static Endpoint *less_busy_of_two(Balancer *balancer, Outcomes *outcomes, double now_s)
{
    const guint count = balancer->routed->len;
    const guint first = random_below(&balancer->random, count);
    const guint second = (first + 1 + random_below(&balancer->random, count - 1)) % count;
    Endpoint *one = endpoint_at(balancer->routed, first);
    Endpoint *other = endpoint_at(balancer->routed, second);
    server_catch_up(&one->server, outcomes, now_s);
    server_catch_up(&other->server, outcomes, now_s);
    return other->server.callers < one->server.callers ? other : one;
}

/* A pod is passed over as often as it has fewer connections than the fullest. A request that has to follow
 * its connection cannot go to the less busy pod. */
static Endpoint *by_connection(Balancer *balancer, const ServerModel *model)
{
    while (model->balance == BALANCE_ROUND_ROBIN) {
        Endpoint *endpoint = next_in_turn(balancer);
        endpoint->credit += endpoint->share / balancer->most_share;
        if (endpoint->credit >= 1) {
            endpoint->credit--;
            return endpoint;
        }
    }
    for (;;) {
        Endpoint *endpoint = balancer_pick_any(balancer);
        if (random_uniform(&balancer->random) * balancer->most_share < endpoint->share) {
            return endpoint;
        }
    }
}

Endpoint *balancer_pick_by_rule(Balancer *balancer, Outcomes *outcomes, double now_s)
{
    const ServerModel *model = &outcomes->model;
    if (model->connection_lifetime_s > 0) {
        return by_connection(balancer, model);
    }
    return model->balance == BALANCE_ROUND_ROBIN ? next_in_turn(balancer)
                                                 : less_busy_of_two(balancer, outcomes, now_s);
}
