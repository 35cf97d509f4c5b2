#include "models/traffic/requests/requests.h"

void routing_list_routes(Requests *engine)
{
    g_ptr_array_set_size(engine->routed, 0);
    for (guint i = 0; i < engine->pods->len; i++) {
        RequestsPod *pod = requests_pod_at(engine->pods, i);
        if (requests_routes_to(engine, pod)) {
            g_ptr_array_add(engine->routed, pod);
        }
    }
    engine->routes_are_stale = false;
    routing_renew_connections(engine, 0);
}

void routing_renew_connections(Requests *engine, double span_s)
{
    const GPtrArray *routed = engine->routed;
    const double lifetime_s = engine->books.service.connection_lifetime_s;
    const double staying = lifetime_s > 0 ? exp(-span_s / lifetime_s) : 0;
    double moving = 1;
    for (guint i = 0; i < routed->len; i++) {
        RequestsPod *pod = requests_pod_at(routed, i);
        pod->connected *= staying;
        moving -= pod->connected;
    }
    engine->most_connected = 0;
    for (guint i = 0; i < routed->len; i++) {
        RequestsPod *pod = requests_pod_at(routed, i);
        pod->connected += MAX(0, moving) / routed->len;
        engine->most_connected = MAX(engine->most_connected, pod->connected);
    }
}

static RequestsPod *next_in_turn(Requests *engine)
{
    engine->turn = engine->turn < engine->routed->len ? engine->turn : 0;
    return requests_pod_at(engine->routed, engine->turn++);
}

static RequestsPod *any(Requests *engine)
{
    return requests_pod_at(engine->routed, random_below(&engine->balancer, engine->routed->len));
}

static RequestsPod *less_busy_of_two(Requests *engine, double now_s)
{
    const guint count = engine->routed->len;
    const guint first = random_below(&engine->balancer, count);
    const guint second = (first + 1 + random_below(&engine->balancer, count - 1)) % count;
    RequestsPod *one = requests_pod_at(engine->routed, first);
    RequestsPod *other = requests_pod_at(engine->routed, second);
    server_catch_up(&one->server, &engine->books, now_s);
    server_catch_up(&other->server, &engine->books, now_s);
    return other->server.callers < one->server.callers ? other : one;
}

/* A pod is passed over as often as it has fewer connections than the fullest. A request that has to follow
 * its connection cannot go to the less busy pod. */
static RequestsPod *by_connection(Requests *engine)
{
    while (engine->books.service.balance == BALANCE_ROUND_ROBIN) {
        RequestsPod *pod = next_in_turn(engine);
        pod->credit += pod->connected / engine->most_connected;
        if (pod->credit >= 1) {
            pod->credit--;
            return pod;
        }
    }
    for (;;) {
        RequestsPod *pod = any(engine);
        if (random_uniform(&engine->balancer) * engine->most_connected < pod->connected) {
            return pod;
        }
    }
}

RequestsPod *routing_pick(Requests *engine, double now_s)
{
    const Service *service = &engine->books.service;
    if (service->connection_lifetime_s > 0) {
        return by_connection(engine);
    }
    if (service->balance == BALANCE_RANDOM) {
        return any(engine);
    }
    return service->balance == BALANCE_ROUND_ROBIN ? next_in_turn(engine) : less_busy_of_two(engine, now_s);
}
