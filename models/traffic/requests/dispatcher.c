#include "models/traffic/requests/dispatcher.h"

#include "models/base/compare.h"
#include "models/traffic/requests/delivery.h"

void dispatcher_init(Dispatcher *dispatcher, const ServerModel *model, uint64_t key)
{
    Random keys = random_stream(key);
    /* Even arrivals lie half a gap to either side of time 0. */
    *dispatcher = (Dispatcher){.source.next = 0.5, .endpoints = g_ptr_array_new(), .batch = 1};
    outcomes_init(&dispatcher->outcomes, model, random_bits(&keys));
    tournament_reset(&dispatcher->alarms, 0);
    balancer_init(&dispatcher->balancer, random_bits(&keys));
    source_configure(&dispatcher->source, model);
    source_reseed(&dispatcher->source, random_bits(&keys));
}

void dispatcher_clear(Dispatcher *dispatcher)
{
    outcomes_clear(&dispatcher->outcomes);
    balancer_clear(&dispatcher->balancer);
    g_ptr_array_unref(dispatcher->endpoints);
    request_queue_clear(&dispatcher->shared);
    tournament_clear(&dispatcher->alarms);
}

void dispatcher_configure(Dispatcher *dispatcher, const ServerModel *model)
{
    outcomes_configure(&dispatcher->outcomes, model);
    source_configure(&dispatcher->source, model);
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        server_adapt(&endpoint_at(dispatcher->endpoints, i)->server, &dispatcher->outcomes);
    }
    dispatcher->stale = true;
}

void dispatcher_add(Dispatcher *dispatcher, Endpoint *endpoint)
{
    endpoint->index = dispatcher->endpoints->len;
    endpoint->idle = (GList){0};
    g_ptr_array_add(dispatcher->endpoints, endpoint);
    dispatcher->stale = true;
}

void dispatcher_remove(Dispatcher *dispatcher, Endpoint *endpoint)
{
    GPtrArray *endpoints = dispatcher->endpoints;
    delivery_forget(dispatcher, endpoint);
    endpoint_at(endpoints, endpoints->len - 1)->index = endpoint->index;
    g_ptr_array_remove_index_fast(endpoints, endpoint->index);
    dispatcher->stale = true;
}

static int by_order(const void *left, const void *right)
{
    return COMPARE((*(const Endpoint *const *)left)->order, (*(const Endpoint *const *)right)->order);
}

void dispatcher_refresh(Dispatcher *dispatcher)
{
    g_ptr_array_sort(dispatcher->endpoints, by_order);
    balancer_list(&dispatcher->balancer, dispatcher_model(dispatcher), dispatcher->endpoints);
    tournament_reset(&dispatcher->alarms, dispatcher->endpoints->len);
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        Endpoint *endpoint = endpoint_at(dispatcher->endpoints, i);
        endpoint->index = i;
        delivery_watch(dispatcher, endpoint);
    }
    dispatcher->stale = false;
}

static void forget_stats(Server *server)
{
    server->stats = (ServerStats){0};
    server->quota.periods = server->quota.throttled_periods = 0;
}

void dispatcher_run(Dispatcher *dispatcher, double to_s, double load)
{
    const double span_s = to_s - dispatcher->now_s;
    delivery_until(dispatcher, to_s, load);
    dispatcher_collect(dispatcher, span_s);
}

void dispatcher_collect(Dispatcher *dispatcher, double span_s)
{
    TrafficTotals *totals = &dispatcher->outcomes.totals;
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        Endpoint *endpoint = endpoint_at(dispatcher->endpoints, i);
        Server *server = &endpoint->server;
        const ServerStats *stats = &server->stats;
        const double weight = server->weight;
        totals->cpu_s += weight * stats->cpu_s;
        totals->inflight_s += weight * stats->inflight_s;
        totals->busy_worker_s +=
            weight * (stats->busy_worker_s + span_s * dispatcher_claimed(dispatcher, endpoint));
        totals->throttled_s += weight * stats->throttled_s;
        totals->periods += weight * server->quota.periods;
        totals->throttled_periods += weight * server->quota.throttled_periods;
        endpoint->used.cpu_s += stats->cpu_s;
        endpoint->used.completed += stats->completed;
        endpoint->offered += stats->offered;
        forget_stats(server);
    }
}

static void restart(Dispatcher *dispatcher, double now_s)
{
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        server_restart(&endpoint_at(dispatcher->endpoints, i)->server, now_s);
    }
    dispatcher->now_s = dispatcher->shared_s = now_s;
    dispatcher_refresh(dispatcher);
}

Aside dispatcher_begin_aside(const Dispatcher *dispatcher)
{
    return (Aside){dispatcher->source, dispatcher->now_s, dispatcher->outcomes.totals.inflight_s};
}

static void end_aside(Dispatcher *dispatcher, const Aside *aside)
{
    dispatcher->outcomes.totals.inflight_s = aside->inflight_s;
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        Server *server = &endpoint_at(dispatcher->endpoints, i)->server;
        forget_stats(server);
        ring_shrink_to_fit(&server->queue.entries); /* it held the arrivals of the whole span */
    }
}

Aside dispatcher_begin_warm_up(Dispatcher *dispatcher, double span_s, double load, uint64_t key)
{
    const Aside aside = dispatcher_begin_aside(dispatcher);
    restart(dispatcher, aside.now_s - span_s);
    const double phase = aside.source.next + span_s * load / delivery_arrival_size(dispatcher);
    dispatcher->source.next = phase - floor(phase);
    source_reseed(&dispatcher->source, key);
    dispatcher->outcomes.warming_up = true;
    return aside;
}

void dispatcher_end_warm_up(Dispatcher *dispatcher, const Aside *aside)
{
    end_aside(dispatcher, aside);
    dispatcher->outcomes.warming_up = false;
    dispatcher->source = aside->source;
}

void dispatcher_warm_up(Dispatcher *dispatcher, double span_s, double load, uint64_t key)
{
    const Aside aside = dispatcher_begin_warm_up(dispatcher, span_s, load, key);
    delivery_until(dispatcher, aside.now_s, load);
    dispatcher_end_warm_up(dispatcher, &aside);
}

void dispatcher_drop_queues(Dispatcher *dispatcher)
{
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        server_drop_queue(&endpoint_at(dispatcher->endpoints, i)->server, &dispatcher->outcomes);
    }
    request_queue_clear(&dispatcher->shared);
    dispatcher->shared_uncounted = 0;
    while (outcomes_next_retry_s(&dispatcher->outcomes) < INFINITY) {
        outcomes_take_retry(&dispatcher->outcomes, dispatcher->now_s);
    }
}

void dispatcher_end_drain(Dispatcher *dispatcher, const Aside *aside)
{
    end_aside(dispatcher, aside);
    restart(dispatcher, aside->now_s);
    delivery_check_memory(dispatcher);
}

void dispatcher_drain(Dispatcher *dispatcher)
{
    const Aside aside = dispatcher_begin_aside(dispatcher);
    delivery_until(dispatcher, aside.now_s + DISPATCHER_DRAIN_S, 0);
    dispatcher_end_drain(dispatcher, &aside);
}

TrafficTotals dispatcher_totals(const Dispatcher *dispatcher)
{
    int64_t inflight = dispatcher->shared.length, waiting = inflight;
    int64_t uncounted = dispatcher->shared_uncounted;
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        const Server *server = &endpoint_at(dispatcher->endpoints, i)->server;
        inflight += server->weight * server->callers;
        waiting += server->weight * server->queue.length;
        uncounted += server->weight * server->uncounted;
    }
    TrafficTotals totals = dispatcher->outcomes.totals;
    totals.inflight = (double)inflight;
    totals.waiting = (double)waiting;
    totals.split = dispatcher->balancer.split;
    totals.unfinished = (double)(inflight - uncounted + dispatcher->outcomes.retries.counted);
    totals.requests = totals.served + totals.failed + totals.unfinished;
    return totals;
}

double dispatcher_claimed(const Dispatcher *dispatcher, const Endpoint *endpoint)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    if (dispatcher->shared.length == 0 || model->kind != SERVER_QUEUE ||
        !endpoint_is_routed(endpoint, model)) {
        return 0;
    }
    const double spare = (double)MAX(model->workers - endpoint->server.held, 0);
    return fmin(spare, (double)dispatcher->shared.length / MAX(dispatcher->balancer.pods, 1));
}
