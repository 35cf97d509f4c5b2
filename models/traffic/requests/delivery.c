#include "models/traffic/requests/delivery.h"

#include "models/traffic/requests/arrivals.h"

enum {
    LEAST_ARRIVALS_BETWEEN_CHECKS = 1024,
    MOST_PIECES = 4,
    MOST_ANNOUNCED = 1 << 18, /* in one step; they are all in memory at once */
    TRIM_PERIOD_S = 16,
    SHORT_RING = 64, /* about what a pod is sent in a second, and so not worth trimming */
};

static inline bool is_queue(const Dispatcher *dispatcher)
{
    return dispatcher->outcomes.model.kind == SERVER_QUEUE;
}

static void set_idle(Dispatcher *dispatcher, Endpoint *endpoint, bool idle)
{
    if (idle && !endpoint->idle.data) {
        endpoint->idle.data = endpoint;
        g_queue_push_tail_link(&dispatcher->idle, &endpoint->idle);
    } else if (!idle && endpoint->idle.data) {
        g_queue_unlink(&dispatcher->idle, &endpoint->idle);
        endpoint->idle.data = NULL;
    }
}

/* Returns whether it is to be fed once it can start a message. */
static bool watch_consumer(Dispatcher *dispatcher, Endpoint *endpoint)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    const bool pulls = endpoint_is_routed(endpoint, model);
    const bool can_start = server_can_start(&endpoint->server, model);
    set_idle(dispatcher, endpoint, pulls && can_start);
    return pulls && !can_start;
}

G_ALWAYS_INLINE static inline void watch(Dispatcher *dispatcher, Endpoint *endpoint)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    const Server *server = &endpoint->server;
    const bool is_busy = is_queue(dispatcher) && watch_consumer(dispatcher, endpoint);
    if (dispatcher->outcomes.mailbox || is_busy || model->has_users) {
        tournament_set(&dispatcher->alarms, endpoint->index, server->next_s);
    } else if (is_queue(dispatcher) || model->retries > 0) {
        tournament_set(&dispatcher->alarms, endpoint->index,
                       is_queue(dispatcher) ? INFINITY : server->deadline_s);
    }
}

void delivery_watch(Dispatcher *dispatcher, Endpoint *endpoint)
{
    watch(dispatcher, endpoint);
}

void delivery_forget(Dispatcher *dispatcher, Endpoint *endpoint)
{
    set_idle(dispatcher, endpoint, false);
}

/* Call before the shared queue changes. */
static void integrate_shared(Dispatcher *dispatcher, double now_s)
{
    dispatcher->outcomes.totals.inflight_s +=
        (now_s - dispatcher->shared_s) * (double)dispatcher->shared.length;
    dispatcher->shared_s = now_s;
}

static void count_shared(Dispatcher *dispatcher, const Request *request, int64_t sign)
{
    dispatcher->shared_uncounted += request->caller == CALLER_UNCOUNTED ? sign * request->count : 0;
}

static Request pop_shared(Dispatcher *dispatcher, uint32_t most, double now_s)
{
    integrate_shared(dispatcher, now_s);
    const Request request = request_queue_pop(&dispatcher->shared, most, &dispatcher->outcomes.spare);
    count_shared(dispatcher, &request, -1);
    return request;
}

void delivery_evict(Dispatcher *dispatcher, Endpoint *endpoint)
{
    Outcomes *outcomes = &dispatcher->outcomes;
    const int32_t weight = endpoint->server.weight;
    RequestQueue lost = {0};
    server_evict(&endpoint->server, outcomes, &lost);
    while (lost.length > 0) {
        Request request = request_queue_pop(&lost, UINT32_MAX / (uint32_t)weight, &outcomes->spare);
        if (is_queue(dispatcher)) {
            request.count *= (uint32_t)weight;
            outcomes->totals.interrupted += request.count;
            request_queue_push_front(&dispatcher->shared, request);
            count_shared(dispatcher, &request, 1);
        } else {
            outcomes_fail(outcomes, request, weight, FAILURE_POD_DIED, dispatcher->now_s);
        }
    }
    request_queue_clear(&lost);
    dispatcher->stale = true;
}

/* A server takes a message for each pod that it stands for. If there are too few, chance decides whether all
 * of those pods get one, so that the expected number is right. */
static void feed_idle(Dispatcher *dispatcher, double now_s)
{
    while (dispatcher->shared.length > 0 && dispatcher->idle.length > 0) {
        Endpoint *endpoint = dispatcher->idle.head->data;
        const uint32_t wanted = (uint32_t)endpoint->server.weight;
        Request request = pop_shared(dispatcher, wanted, now_s);
        uint32_t taken = request.count;
        while (taken < wanted && dispatcher->shared.length > 0) {
            taken += pop_shared(dispatcher, wanted - taken, now_s).count;
        }
        set_idle(dispatcher, endpoint, false);
        if (taken == wanted || random_below(&dispatcher->balancer.random, wanted) < taken) {
            request.count = 1;
            endpoint->has_taken = true;
            server_offer(&endpoint->server, &dispatcher->outcomes, &request, now_s);
        }
        watch(dispatcher, endpoint);
    }
}

static inline void send_to_pod(Dispatcher *dispatcher, const Request *request, double now_s)
{
    Outcomes *outcomes = &dispatcher->outcomes;
    Endpoint *endpoint = balancer_pick(&dispatcher->balancer, outcomes, now_s);
    Server *server = &endpoint->server;
    if (G_LIKELY(server->state.listening)) {
        server_offer(server, outcomes, request, now_s);
        watch(dispatcher, endpoint);
    } else {
        outcomes_fail(outcomes, *request, server->weight, server_refusal(server), now_s);
    }
}

/* Sends the simulated pods their share of any number of requests. A large batch that is tried again stays
 * one, though the flood that it came with may be over. */
static void send_to_pods(Dispatcher *dispatcher, Request request, double now_s)
{
    Balancer *balancer = &dispatcher->balancer;
    uint32_t left = request.count;
    if (balancer->sampled < 1) {
        left = (uint32_t)(left * balancer->sampled + random_uniform(&balancer->random));
    }
    const uint32_t size =
        request.failures > 0 && left / MOST_PIECES > dispatcher->batch ? left : dispatcher->batch;
    while (left > 0) {
        request.count = MIN(left, size);
        send_to_pod(dispatcher, &request, now_s);
        left -= request.count;
        request.work = left > 0 ? work_draw(&dispatcher->outcomes.spare) : request.work;
    }
}

static void try_request(Dispatcher *dispatcher, const Request *request, double now_s)
{
    if (dispatcher->balancer.routed->len > 0 && !is_queue(dispatcher)) {
        send_to_pods(dispatcher, *request, now_s);
    } else if (is_queue(dispatcher) || dispatcher->outcomes.model.hold_s > 0) {
        integrate_shared(dispatcher, now_s);
        request_queue_push(&dispatcher->shared, request, QUEUE_FINE);
        count_shared(dispatcher, request, 1);
        feed_idle(dispatcher, now_s);
    } else {
        outcomes_fail(&dispatcher->outcomes, *request, 1, FAILURE_NO_READY_POD, now_s);
    }
}

void delivery_check_memory(Dispatcher *dispatcher)
{
    MemoryCheck *check = &dispatcher->memory;
    uint64_t kept =
        ring_length(&dispatcher->shared.entries) + (uint64_t)dispatcher->outcomes.retries.due.count;
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        const Server *server = &endpoint_at(dispatcher->endpoints, i)->server;
        kept += (uint64_t)(server->running + server->blocked) + ring_length(&server->queue.entries) +
                ring_length(&server->abandoned.entries);
    }
    if (check->allowance && *check->allowance >= 0) {
        *check->allowance -= (int64_t)kept - check->kept;
    }
    check->kept = (int64_t)kept;
    check->due_in = MAX(dispatcher->endpoints->len, (guint)LEAST_ARRIVALS_BETWEEN_CHECKS);
    check->exceeded = check->allowance && *check->allowance < 0;
}

static inline void arrive(Dispatcher *dispatcher, uint32_t count, double now_s)
{
    if (G_UNLIKELY(--dispatcher->memory.due_in < 0)) {
        delivery_check_memory(dispatcher);
    }
    const Request request = {.arrived_s = now_s,
                             .sent_s = now_s,
                             .work = work_draw(&dispatcher->source.work),
                             .count = count,
                             .caller = dispatcher->outcomes.warming_up ? CALLER_UNCOUNTED : CALLER_WAITS};
    const Balancer *balancer = &dispatcher->balancer;
    if (count == 1 && balancer->sampled == 1 && balancer->routed->len > 0 && !is_queue(dispatcher)) {
        send_to_pod(dispatcher, &request, now_s);
    } else {
        try_request(dispatcher, &request, now_s);
    }
}

static inline void ring_alarm(Dispatcher *dispatcher, double now_s)
{
    Endpoint *endpoint = endpoint_at(dispatcher->endpoints, (guint)tournament_first(&dispatcher->alarms).id);
    server_catch_up(&endpoint->server, &dispatcher->outcomes, now_s);
    watch(dispatcher, endpoint);
    if (dispatcher->shared.length > 0) {
        feed_idle(dispatcher, now_s);
    }
}

/* When the next thing happens that involves more than one pod, arrivals aside. */
static inline double next_shared_event_s(const Dispatcher *dispatcher)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    const double alarm_s = tournament_first(&dispatcher->alarms).due;
    const double retry_s = outcomes_next_retry_s(&dispatcher->outcomes);
    const double user_s = users_next_s(&dispatcher->outcomes.users);
    const double caller_s = MIN(retry_s, user_s);
    const double next_s = MIN(alarm_s, caller_s);
    if (dispatcher->shared.length == 0) {
        return next_s;
    }
    const double patience_s = is_queue(dispatcher) ? model->timeout_s : MIN(model->hold_s, model->timeout_s);
    return fmin(next_s, request_queue_deadline_s(&dispatcher->shared, patience_s));
}

/* After a change of settings, something may be overdue at the start of the step. */
static void run_shared_events(Dispatcher *dispatcher, double to_s)
{
    Outcomes *outcomes = &dispatcher->outcomes;
    for (double due_s; (due_s = next_shared_event_s(dispatcher)) <= to_s;) {
        const double now_s = MAX(due_s, dispatcher->now_s);
        if (due_s == tournament_first(&dispatcher->alarms).due) {
            ring_alarm(dispatcher, now_s);
        } else if (due_s == outcomes_next_retry_s(outcomes)) {
            const Request request = outcomes_take_retry(outcomes, now_s);
            try_request(dispatcher, &request, now_s);
        } else if (due_s == users_next_s(&outcomes->users)) {
            if (users_take_next(&outcomes->users)) {
                arrive(dispatcher, 1, now_s);
            }
        } else {
            outcomes_fail(outcomes, pop_shared(dispatcher, UINT32_MAX, now_s), 1,
                          is_queue(dispatcher) ? FAILURE_TIMED_OUT : FAILURE_HELD_TOO_LONG, now_s);
        }
    }
}

/* Passes on what waits outside the pods, now that one may have come. */
static void resume(Dispatcher *dispatcher)
{
    const double now_s = dispatcher->now_s;
    g_assert(!dispatcher->stale);
    while (!is_queue(dispatcher) && dispatcher->shared.length > 0 && dispatcher->balancer.routed->len > 0) {
        send_to_pods(dispatcher, pop_shared(dispatcher, UINT32_MAX, now_s), now_s);
    }
    run_shared_events(dispatcher, now_s);
    feed_idle(dispatcher, now_s);
}

uint32_t delivery_arrival_size(const Dispatcher *dispatcher)
{
    const double size = dispatcher->batch / dispatcher->balancer.sampled;
    return (uint32_t)MIN(size, INT32_MAX);
}

void delivery_burst(Dispatcher *dispatcher, int64_t count)
{
    const uint32_t size = delivery_arrival_size(dispatcher);
    resume(dispatcher);
    for (; count > 0 && !dispatcher->memory.exceeded; count -= size) {
        arrive(dispatcher, (uint32_t)MIN(count, size), dispatcher->now_s);
        run_shared_events(dispatcher, dispatcher->now_s);
    }
}

static void offer_arrivals(Dispatcher *dispatcher, double to_s, double rps)
{
    Source *source = &dispatcher->source;
    const uint32_t size = delivery_arrival_size(dispatcher);
    const double from_s = dispatcher->now_s, gap_s = size / rps, expected = (to_s - from_s) * rps / size;
    while (source->next < expected && !dispatcher->memory.exceeded) {
        const double now_s = from_s + source->next * gap_s;
        if (next_shared_event_s(dispatcher) <= now_s) {
            run_shared_events(dispatcher, now_s);
        }
        source_pass(source);
        arrive(dispatcher, size, now_s);
    }
    source->next = MAX(source->next - expected, 0);
}

/* Whether each server can be left to itself for a step, and gains by that. */
static bool can_announce(const Dispatcher *dispatcher, double expected)
{
    const ServerModel *model = dispatcher_model(dispatcher);
    const GPtrArray *routed = dispatcher->balancer.routed;
    return model->kind == SERVER_HTTP && model->retries == 0 && !model->has_users &&
           !balancer_compares_pods(model) && dispatcher->outcomes.retries.due.count == 0 && routed->len > 0 &&
           dispatcher->batch == 1 && !dispatcher->memory.exceeded && expected <= MOST_ANNOUNCED &&
           arrivals_run_in_turn(&endpoint_at(routed, 0)->server, model);
}

/* A part of a block whose times are in seconds. */
G_ALWAYS_INLINE static inline void announce(Outcomes *outcomes, Server *server, const ArrivalBlock *block,
                                            int first, int end)
{
    const Request blank = {.count = 1, .caller = outcomes->warming_up ? CALLER_UNCOUNTED : CALLER_WAITS};
    for (int i = first; i < end; i++) {
        if (G_LIKELY(server->state.listening)) {
            Request *request = arrivals_announce(server);
            *request = blank;
            request->arrived_s = request->sent_s = block->at[i];
            request->work = block->work[i];
        } else {
            outcomes_fail(outcomes, blank, server->weight, server_refusal(server), block->at[i]);
        }
    }
}

/* The same requests as offer_arrivals sends. */
static void announce_arrivals(Dispatcher *dispatcher, double to_s, double rps)
{
    const double expected = (to_s - dispatcher->now_s) * rps, gap_s = 1 / rps;
    Outcomes *outcomes = &dispatcher->outcomes;
    Source *source = &dispatcher->source;
    const double from_s = dispatcher->now_s;
    ArrivalBlock block;
    for (int count; (count = source_draw_block(source, expected, &block)) > 0;) {
        for (int i = 0; i < count; i++) {
            block.at[i] = from_s + block.at[i] * gap_s;
        }
        if (dispatcher->balancer.routed->len == 1) {
            announce(outcomes, &endpoint_at(dispatcher->balancer.routed, 0)->server, &block, 0, count);
            continue;
        }
        for (int i = 0; i < count; i++) {
            announce(outcomes, &balancer_pick(&dispatcher->balancer, outcomes, block.at[i])->server, &block,
                     i, i + 1);
        }
    }
    source->next -= expected;
    for (guint i = 0; i < dispatcher->balancer.routed->len; i++) {
        Server *server = &endpoint_at(dispatcher->balancer.routed, i)->server;
        arrivals_take(server, outcomes, to_s);
    }
    dispatcher->memory.due_in -= (int64_t)expected + 1;
    if (dispatcher->memory.due_in < 0) {
        delivery_check_memory(dispatcher);
    }
}

/* Returns the rate of arrivals. */
static double begin_step(Dispatcher *dispatcher, double load)
{
    const bool has_users = dispatcher_model(dispatcher)->has_users;
    if (has_users) {
        users_set_count(&dispatcher->outcomes.users, llround(load), dispatcher->now_s);
    }
    resume(dispatcher);
    return has_users ? 0 : load;
}

static void trim(Ring *ring)
{
    if (ring->size > SHORT_RING) {
        ring_shrink_to_fit(ring);
    }
}

/* Gives back the memory of backlogs that have passed. */
static void trim_queues(Dispatcher *dispatcher)
{
    trim(&dispatcher->shared.entries);
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        Server *server = &endpoint_at(dispatcher->endpoints, i)->server;
        trim(&server->queue.entries);
        trim(&server->abandoned.entries);
    }
}

static void end_step(Dispatcher *dispatcher, double to_s)
{
    integrate_shared(dispatcher, to_s);
    for (guint i = 0; i < dispatcher->endpoints->len; i++) {
        server_catch_up(&endpoint_at(dispatcher->endpoints, i)->server, &dispatcher->outcomes, to_s);
    }
    if ((int64_t)to_s / TRIM_PERIOD_S != (int64_t)dispatcher->now_s / TRIM_PERIOD_S) {
        trim_queues(dispatcher);
    }
    dispatcher->now_s = to_s;
}

void delivery_until(Dispatcher *dispatcher, double to_s, double load)
{
    const double rps = begin_step(dispatcher, load);
    const double sampled_rps = rps * dispatcher->balancer.sampled;
    if (rps > 0 && can_announce(dispatcher, (to_s - dispatcher->now_s) * sampled_rps)) {
        announce_arrivals(dispatcher, to_s, sampled_rps);
    } else {
        offer_arrivals(dispatcher, to_s, rps);
    }
    run_shared_events(dispatcher, to_s);
    end_step(dispatcher, to_s);
}

static inline void plan_arrival(Dispatcher *dispatcher)
{
    StepArrivals *step = &dispatcher->step;
    const double next = dispatcher->source.next;
    const bool comes = next < step->expected && !dispatcher->memory.exceeded;
    step->next_s = comes ? MIN(dispatcher->now_s + next * step->gap_s, step->end_s) : INFINITY;
}

void delivery_begin_step(Dispatcher *dispatcher, double to_s, double load)
{
    const double rps = begin_step(dispatcher, load);
    dispatcher->step =
        (StepArrivals){.expected = (to_s - dispatcher->now_s) * rps, .gap_s = 1 / rps, .end_s = to_s};
    plan_arrival(dispatcher);
}

double delivery_next_s(const Dispatcher *dispatcher)
{
    const double event_s = next_shared_event_s(dispatcher);
    return MIN(event_s, dispatcher->step.next_s);
}

double delivery_run_next(Dispatcher *dispatcher, double now_s)
{
    if (tournament_first(&dispatcher->alarms).due <= now_s) {
        ring_alarm(dispatcher, now_s);
    } else if (dispatcher->step.next_s <= now_s) {
        source_pass(&dispatcher->source);
        arrive(dispatcher, 1, now_s);
        plan_arrival(dispatcher);
    } else {
        run_shared_events(dispatcher, now_s);
    }
    return delivery_next_s(dispatcher);
}

void delivery_end_step(Dispatcher *dispatcher, double to_s)
{
    dispatcher->source.next = MAX(dispatcher->source.next - dispatcher->step.expected, 0);
    end_step(dispatcher, to_s);
}

void delivery_send(Dispatcher *dispatcher, const Request *request, double now_s)
{
    if (G_UNLIKELY(--dispatcher->memory.due_in < 0)) {
        delivery_check_memory(dispatcher);
    }
    if (G_LIKELY(dispatcher->balancer.routed->len > 0 && !is_queue(dispatcher))) {
        send_to_pod(dispatcher, request, now_s);
    } else {
        try_request(dispatcher, request, now_s);
    }
}

void delivery_end_calls(Dispatcher *dispatcher, Frame *frame, bool succeeded, double now_s)
{
    Endpoint *endpoint = (Endpoint *)frame->server;
    server_end_calls(&endpoint->server, &dispatcher->outcomes, frame, succeeded, now_s);
    watch(dispatcher, endpoint);
    feed_idle(dispatcher, now_s);
}
