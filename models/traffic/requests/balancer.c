#include "models/traffic/requests/balancer.h"

void balancer_init(Balancer *balancer, uint64_t key)
{
    *balancer = (Balancer){
        .routed = g_ptr_array_new(), .sampled = 1, .canary_weight = NAN, .random = random_stream(key)};
}

void balancer_clear(Balancer *balancer)
{
    g_ptr_array_unref(balancer->routed);
}

void balancer_list(Balancer *balancer, const ServerModel *model, const GPtrArray *endpoints)
{
    g_ptr_array_set_size(balancer->routed, 0);
    balancer->pods = 0;
    double canary_pods = 0;
    for (guint i = 0; i < endpoints->len; i++) {
        Endpoint *endpoint = endpoint_at(endpoints, i);
        if (endpoint_is_routed(endpoint, model)) {
            g_ptr_array_add(balancer->routed, endpoint);
            balancer->pods += endpoint->server.weight;
            canary_pods += endpoint->server.state.canary ? endpoint->server.weight : 0;
        } else {
            endpoint->share = 0;
        }
    }
    const bool splits = !isnan(balancer->canary_weight) && model->kind != SERVER_QUEUE && canary_pods > 0 &&
                        canary_pods < balancer->pods;
    balancer->split = splits ? (TrafficSplit){balancer->canary_weight, canary_pods} : (TrafficSplit){0};
    balancer_renew_connections(balancer, model, 0);
}

/* Unless the traffic is split, all pods are on the stable side. */
static bool on_canary_side(const Balancer *balancer, const Endpoint *endpoint)
{
    return balancer_is_split(balancer) && endpoint->server.state.canary;
}

/* Shares one side's part of the requests among its pods. */
static void renew_side(Balancer *balancer, bool canary, double staying)
{
    const GPtrArray *routed = balancer->routed;
    const TrafficSplit *split = &balancer->split;
    const double part = canary ? split->canary_share : 1 - split->canary_share;
    const double pods = canary ? split->canary_pods : balancer->pods - split->canary_pods;
    double moving = part;
    for (guint i = 0; i < routed->len; i++) {
        Endpoint *endpoint = endpoint_at(routed, i);
        if (on_canary_side(balancer, endpoint) == canary) {
            endpoint->share *= staying;
            moving -= endpoint->share * endpoint->server.weight;
        }
    }
    /* A router that lowers a side's weight takes requests from all its connections. */
    const double kept = moving < 0 && balancer_is_split(balancer) ? part / (part - moving) : 1;
    for (guint i = 0; i < routed->len; i++) {
        Endpoint *endpoint = endpoint_at(routed, i);
        if (on_canary_side(balancer, endpoint) == canary) {
            endpoint->share = endpoint->share * kept + MAX(0, moving) / pods;
        }
    }
}

void balancer_renew_connections(Balancer *balancer, const ServerModel *model, double span_s)
{
    const GPtrArray *routed = balancer->routed;
    const double lifetime_s = model->connection_lifetime_s;
    const double staying = lifetime_s > 0 ? exp(-span_s / lifetime_s) : 0;
    renew_side(balancer, false, staying);
    if (balancer_is_split(balancer)) {
        renew_side(balancer, true, staying);
    }
    double sampled = 0;
    balancer->most_share = 0;
    for (guint i = 0; i < routed->len; i++) {
        const double share = endpoint_at(routed, i)->share;
        balancer->most_share = MAX(balancer->most_share, share);
        sampled += share;
    }
    balancer->sampled = balancer->pods > routed->len ? sampled : 1;
}

const TrafficPodState *balancer_usual_pod(const Balancer *balancer)
{
    for (guint i = 0; i < balancer->routed->len; i++) {
        const TrafficPodState *pod = &endpoint_at(balancer->routed, i)->server.state;
        if (capacity_answers(pod)) {
            return pod;
        }
    }
    g_assert_not_reached();
}

static inline Endpoint *next_in_turn(Balancer *balancer)
{
    balancer->turn = balancer->turn < balancer->routed->len ? balancer->turn : 0;
    return endpoint_at(balancer->routed, balancer->turn++);
}

static inline Endpoint *less_busy(Endpoint *one, Endpoint *other, Outcomes *outcomes, double now_s)
{
    server_catch_up(&one->server, outcomes, now_s);
    server_catch_up(&other->server, outcomes, now_s);
    return other->server.callers < one->server.callers ? other : one;
}

static Endpoint *less_busy_of_two(Balancer *balancer, Outcomes *outcomes, double now_s)
{
    const guint count = balancer->routed->len;
    const guint first = random_below(&balancer->random, count);
    const guint second = (first + 1 + random_below(&balancer->random, count - 1)) % count;
    return less_busy(endpoint_at(balancer->routed, first), endpoint_at(balancer->routed, second), outcomes,
                     now_s);
}

/* A router picks the side by its weight, and compares pods only within it. */
static Endpoint *less_busy_on_side(Balancer *balancer, Endpoint *one, Outcomes *outcomes, double now_s)
{
    const bool canary = one->server.state.canary;
    const double pods = canary ? balancer->split.canary_pods : balancer->pods - balancer->split.canary_pods;
    while (pods > one->server.weight) {
        Endpoint *other = balancer_pick_any(balancer);
        if (other != one && other->server.state.canary == canary) {
            return less_busy(one, other, outcomes, now_s);
        }
    }
    return one;
}

/* A pod is passed over as often as it has a smaller share than the fullest. A request that has to follow
 * its connection cannot go to the less busy pod. */
static Endpoint *by_share(Balancer *balancer, const ServerModel *model)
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
    if (model->connection_lifetime_s > 0 || balancer_is_split(balancer)) {
        Endpoint *endpoint = by_share(balancer, model);
        return balancer_compares_pods(model) ? less_busy_on_side(balancer, endpoint, outcomes, now_s)
                                             : endpoint;
    }
    return model->balance == BALANCE_ROUND_ROBIN ? next_in_turn(balancer)
                                                 : less_busy_of_two(balancer, outcomes, now_s);
}
