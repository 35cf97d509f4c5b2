#include "models/traffic/requests/calls.h"

#include "models/traffic/requests/connections.h"
#include "models/traffic/requests/delivery.h"

static inline bool is_counted(const Network *network)
{
    return !network->nodes->dispatcher->outcomes.warming_up;
}

static inline void reschedule(Network *network, const NetworkNode *node)
{
    tournament_set(&network->due, node->dispatcher->outcomes.node, delivery_next_s(node->dispatcher));
}

static inline Request request_for(const Network *network, const Frame *frame, Work work, double now_s)
{
    return (Request){.arrived_s = now_s,
                     .sent_s = now_s,
                     .work = work,
                     .count = 1,
                     .caller = frame->uncounted || !is_counted(network) ? CALLER_UNCOUNTED : CALLER_WAITS};
}

static inline void send(Network *network, Call *call, double now_s)
{
    NetworkNode *callee = call->edge->callee;
    Request request = request_for(network, call->frame, call->work, now_s);
    request.call = call;
    request.is_call = call->sent = true;
    delivery_send(callee->dispatcher, &request, now_s);
    reschedule(network, callee);
}

static void set_alarm(Network *network, Edge *edge)
{
    edge->has_alarm = edge->oldest && edge->model.timeout_s < INFINITY;
    if (edge->has_alarm) {
        heap_push(&network->deadlines, edge->oldest->since_s + edge->model.timeout_s, (uintptr_t)edge);
    }
}

static inline void start_timer(Network *network, Call *call, double now_s)
{
    Edge *edge = call->edge;
    call->since_s = now_s;
    call->earlier = edge->newest;
    call->later = NULL;
    *(edge->newest ? &edge->newest->later : &edge->oldest) = call;
    edge->newest = call;
    if (G_UNLIKELY(!edge->has_alarm)) {
        set_alarm(network, edge);
    }
}

static inline void stop_timer(Call *call, double now_s)
{
    Edge *edge = call->edge;
    *(call->earlier ? &call->earlier->later : &edge->oldest) = call->later;
    *(call->later ? &call->later->earlier : &edge->newest) = call->earlier;
    edge->slowest_s = MAX(edge->slowest_s, now_s - call->since_s);
}

/* Its timeout covers the wait for a connection too. */
static inline void start_try(Network *network, Call *call, double now_s)
{
    const Frame *frame = call->frame;
    Edge *edge = call->edge;
    start_timer(network, call, now_s);
    if (G_UNLIKELY(!frame->server)) {
        mailbox_post_answer(&network->mailbox, call, false);
        return;
    }
    edge->totals.tries += is_counted(network);
    ConnectionPool *pool =
        edge->model.pool > 0 ? connections_pool(&network->nodes[frame->node],
                                                ((const Endpoint *)frame->server)->pod, (size_t)frame->entry)
                             : NULL;
    if (pool ? pool->size == 0 : !connections_take_one(edge->callee)) {
        edge->totals.refused += is_counted(network);
        mailbox_post_answer(&network->mailbox, call, false);
    } else if (pool && (pool->busy >= pool->size || pool->first)) {
        call->pool = pool;
        call->next = NULL;
        *(pool->first ? &pool->last->next : &pool->first) = call;
        pool->last = call;
    } else {
        call->pool = pool;
        if (pool) {
            pool->busy++;
        }
        send(network, call, now_s);
    }
}

/* Those that gave up while they waited leave here. */
static void serve_waiting(Network *network, ConnectionPool *pool, double now_s)
{
    while (pool->first && (pool->first->abandoned || pool->busy < pool->size)) {
        Call *call = pool->first;
        pool->first = call->next;
        if (call->abandoned) {
            mailbox_free_call(&network->mailbox, call);
        } else if (call->frame->server) {
            call->edge->totals.pool_wait_s += is_counted(network) ? now_s - call->since_s : 0;
            pool->busy++;
            send(network, call, now_s);
        } else {
            call->pool = NULL;
            mailbox_post_answer(&network->mailbox, call, false);
        }
    }
}

static inline void return_connection(Network *network, const Call *call, double now_s)
{
    ConnectionPool *pool = call->pool;
    if (pool) {
        pool->busy -= call->sent;
        serve_waiting(network, pool, now_s);
        connections_leave(network, pool);
    } else if (call->sent) {
        connections_return_one(call->edge->callee);
    }
}

static inline void end_calls(Network *network, Frame *frame, bool succeeded, double now_s)
{
    const NetworkNode *node = &network->nodes[frame->node];
    delivery_end_calls(node->dispatcher, frame, succeeded, now_s);
    reschedule(network, node);
}

static inline int32_t draw_count(NetworkNode *node, double mean)
{
    const int32_t whole = (int32_t)mean;
    return whole + (mean > whole && random_uniform(&node->random) < mean - whole);
}

static inline void make_calls(Network *network, Frame *frame, Edge *edge, double now_s)
{
    Dispatcher *callee = edge->callee->dispatcher;
    const bool is_queue = dispatcher_model(callee)->kind == SERVER_QUEUE;
    const int32_t count = is_queue || edge->model.parallel ? frame->unsent : 1;
    frame->unsent -= count;
    frame->open += is_queue ? 0 : count;
    edge->totals.calls += is_counted(network) ? count : 0;
    for (int32_t i = 0; i < count; i++) {
        const Work work = work_draw(&callee->source.work);
        if (is_queue) {
            const Request message = request_for(network, frame, work, now_s);
            edge->totals.tries += is_counted(network);
            delivery_send(callee, &message, now_s);
            reschedule(network, edge->callee);
        } else {
            Call *call = mailbox_new_call(&network->mailbox);
            *call = (Call){.frame = frame, .edge = edge, .work = work};
            start_try(network, call, now_s);
        }
    }
}

/* Until it has to wait, or has ended. */
static inline void go_on(Network *network, Frame *frame, double now_s)
{
    NetworkNode *node = &network->nodes[frame->node];
    while (frame->open == 0 && frame->server) {
        if (frame->unsent > 0) {
            make_calls(network, frame, &node->edges[frame->entry], now_s);
            continue;
        }
        frame_end_entry(frame, is_counted(network), now_s);
        if ((size_t)++frame->entry == node->edge_count) {
            end_calls(network, frame, true, now_s);
        } else {
            frame->since_s = now_s;
            frame->totals = &node->edges[frame->entry].totals;
            frame->unsent = draw_count(node, node->edges[frame->entry].model.per_request);
        }
    }
    if (frame->open == 0) {
        mailbox_free_frame(&network->mailbox, frame);
    }
}

static void retry(Network *network, const Call *failed, double now_s)
{
    const double first_s = failed->edge->model.retry_backoff_s;
    Call *call = mailbox_new_call(&network->mailbox);
    *call = (Call){.frame = failed->frame,
                   .edge = failed->edge,
                   .work = failed->work,
                   .failures = (uint8_t)(failed->failures + 1)};
    if (first_s > 0) {
        Random *jitter = &network->nodes[call->frame->node].random;
        heap_push(&network->pauses, now_s + outcomes_pause_s(first_s, failed->failures, jitter),
                  (uintptr_t)call);
    } else {
        start_try(network, call, now_s);
    }
}

/* A request fails as soon as one of its calls has, while its other calls run on. */
static inline void end_try(Network *network, const Call *call, double now_s)
{
    Frame *frame = call->frame;
    Edge *edge = call->edge;
    if (G_UNLIKELY(!call->succeeded && frame->server)) {
        if (call->failures < edge->model.retries) {
            retry(network, call, now_s);
            return;
        }
        edge->totals.failed += is_counted(network);
        if (!edge->model.optional) {
            frame_end_entry(frame, is_counted(network), now_s);
            end_calls(network, frame, false, now_s);
        }
    }
    frame->open--;
    go_on(network, frame, now_s);
}

void calls_take_mail(Network *network, double now_s)
{
    Mailbox *mailbox = &network->mailbox;
    for (;;) {
        if (mailbox->frames) {
            Frame *frame = mailbox->frames;
            mailbox->frames = frame->next;
            go_on(network, frame, now_s);
        } else if (mailbox->answers) {
            Call *call = mailbox->answers;
            mailbox->answers = call->next;
            if (G_LIKELY(!call->abandoned)) {
                stop_timer(call, now_s);
                /* The callee's deadline may be the same moment as the caller's. */
                call->edge->totals.timed_out += !call->succeeded &&
                                                now_s >= call->since_s + call->edge->model.timeout_s &&
                                                is_counted(network);
                return_connection(network, call, now_s);
                end_try(network, call, now_s);
            }
            mailbox_free_call(mailbox, call);
        } else {
            return;
        }
    }
}

/* The try lives on until its callee has answered, or its pool has let it go. */
static void time_out(Network *network, Call *call, double now_s)
{
    stop_timer(call, now_s);
    call->abandoned = true;
    call->edge->totals.timed_out += is_counted(network);
    call->edge->totals.pool_wait_s += !call->sent && is_counted(network) ? now_s - call->since_s : 0;
    const Call ended = *call;
    return_connection(network, &ended, now_s);
    end_try(network, &ended, now_s);
}

static void *pointer_of(uint64_t id)
{
    return (void *)(uintptr_t)id; /* NOLINT(performance-no-int-to-ptr) */
}

void calls_run_timer(Network *network, double now_s)
{
    if (heap_first_due(&network->pauses) <= heap_first_due(&network->deadlines)) {
        start_try(network, pointer_of(heap_pop(&network->pauses)), now_s);
        return;
    }
    Edge *edge = pointer_of(heap_pop(&network->deadlines));
    if (edge->oldest && edge->oldest->since_s + edge->model.timeout_s <= now_s) {
        time_out(network, edge->oldest, now_s);
    }
    set_alarm(network, edge);
}

void calls_reset_deadlines(Network *network)
{
    network->deadlines.count = 0;
    for (uint32_t i = 0; i < network->count; i++) {
        for (size_t k = 0; k < network->nodes[i].edge_count; k++) {
            set_alarm(network, &network->nodes[i].edges[k]);
        }
    }
}
