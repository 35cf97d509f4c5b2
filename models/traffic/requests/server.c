#include "models/traffic/requests/server.h"

/* Times this close are one moment. Evenly timed work at exactly full load must not be refused by rounding. */
#define SAME_MOMENT_S 1e-8

enum {
    /* Keeps the memory of an endless overload flat. With so many on the CPU, every caller times out. */
    MOST_SHARING = 4096,
    LONG_RING = 256,
};

typedef enum {
    ON_CPU,
    IN_CALLS,
    IN_IO,
    ENDED,
} RequestStage;

static double phase_s(uint64_t key)
{
    Random random = random_stream(key);
    return random_uniform(&random) * CPU_QUOTA_PERIOD_S;
}

static void take_up_state(Server *server, const ServerModel *model)
{
    const TrafficPodState *state = &server->state;
    server->most_running = model->shares_cores ? MAX(state->cores, MOST_SHARING) : state->cores;
    server->usable_cores = MIN(state->cores, state->node_cores);
    server->warm_speed = 1 / state->slowdown;
    cpu_quota_set(&server->quota, capacity_quota_binds(model, state) ? state->quota_cores : INFINITY,
                  state->tick_s, server->now_s);
}

void server_init(Server *server, const ServerModel *model, const TrafficPodState *state, uint64_t key,
                 double now_s)
{
    *server = (Server){.state = *state, .quota.phase_s = phase_s(key)};
    take_up_state(server, model);
    server_restart(server, now_s);
}

void server_clear(Server *server)
{
    ring_clear(&server->begun);
    heap_clear(&server->on_cpu);
    heap_clear(&server->in_io);
    request_queue_clear(&server->queue);
    request_queue_clear(&server->abandoned);
}

Server server_copy(const Server *server, uint64_t key)
{
    Server copy = *server;
    copy.begun = ring_copy(&server->begun);
    copy.on_cpu = heap_copy(&server->on_cpu);
    copy.in_io = heap_copy(&server->in_io);
    copy.queue = request_queue_copy(&server->queue);
    copy.abandoned = request_queue_copy(&server->abandoned);
    if (server->held == 0) {
        copy.quota.phase_s = phase_s(key);
        server_restart(&copy, server->now_s);
    }
    return copy;
}

void server_restart(Server *server, double now_s)
{
    server_clear(server);
    server->now_s = now_s;
    server->next_s = server->cpu_done_s = server->quota_due_s = server->deadline_s = INFINITY;
    server->last_begun_s = -INFINITY;
    server->virtual_s = server->speed = server->used_cores = 0;
    server->running = server->blocked = server->calling = 0;
    server->held = server->callers = server->uncounted = 0;
    server->unexpired = 0;
    cpu_quota_restart(&server->quota, now_s);
}

/* Time in which nothing starts or ends. */
static inline void elapse(Server *server, const ServerModel *model, double to_s)
{
    const double until_s = MAX(to_s, server->now_s);
    const double span_s = until_s - server->now_s;
    const double cpu_s = span_s * server->used_cores;
    const double inflight_s = span_s * (double)server->callers;
    server->now_s = until_s;
    server->virtual_s += span_s * server->speed;
    server->quota.left_s -= cpu_s;
    server->stats.cpu_s += cpu_s;
    server->stats.inflight_s += inflight_s;
    server->stats.throttled_s += server->quota.throttled ? inflight_s : 0;
    server->stats.busy_worker_s += span_s * (double)MIN(server->held, model->workers);
}

/* Shares the CPU among the requests on it, and works out what happens next. */
static inline void plan(Server *server)
{
    const double running = server->running;
    double stretch = server->state.slowdown;
    server->used_cores = running;
    server->speed = server->warm_speed;
    if (running > server->usable_cores) {
        server->used_cores = server->usable_cores;
        stretch *= running / server->usable_cores;
        server->speed = 1 / stretch;
    }
    const double left_s = heap_first_due(&server->on_cpu) - server->virtual_s;
    server->cpu_done_s = server->now_s + MAX(left_s, 0) * stretch;
    double io_done_s = heap_first_due(&server->in_io);
    double next_s = server->deadline_s;
    if (cpu_quota_is_set(&server->quota)) {
        server->quota_due_s = cpu_quota_plan(&server->quota, server->now_s, server->used_cores);
        next_s = MIN(next_s, server->quota_due_s);
        if (server->quota.throttled) { /* not even the answer to finished I/O gets out */
            server->used_cores = server->speed = 0;
            server->cpu_done_s = io_done_s = INFINITY;
        }
    }
    next_s = MIN(next_s, io_done_s);
    server->next_s = MIN(next_s, server->cpu_done_s);
}

static inline void enqueue(Server *server, const Outcomes *outcomes, const Request *request)
{
    request_queue_push(&server->queue, request, server_queue_resolution(server, outcomes));
}

static inline void count_callers(Server *server, const Request *request, int64_t change)
{
    server->callers += request->caller != CALLER_GONE ? change : 0;
    server->uncounted += request->caller == CALLER_UNCOUNTED ? change : 0;
}

/* One slow request keeps all that began after it in the ring. This closes the gaps and gives the rest new
 * numbers, from the old end on, so that those of cancelled ones still count as gone. */
G_GNUC_NO_INLINE static void compact_begun(Server *server)
{
    Ring *begun = &server->begun;
    const uint64_t first = begun->first, end = begun->end;
    g_assert(ring_length(begun) == begun->size);
    g_autofree uint64_t *renumbered = g_new0(uint64_t, begun->size);
    begun->first = end;
    for (uint64_t number = first; number != end; number++) {
        if (ring_at(begun, number)->stage != ENDED) {
            renumbered[number - first] = begun->end;
            if (ring_at(begun, number)->stage == IN_CALLS) {
                ring_at(begun, number)->frame->number = begun->end;
            }
            *ring_at(begun, begun->end++) = *ring_at(begun, number);
        }
    }
    Heap *const heaps[] = {&server->on_cpu, &server->in_io};
    for (size_t i = 0; i < G_N_ELEMENTS(heaps); i++) {
        for (int32_t place = 0; place < heaps[i]->count; place++) {
            HeapEntry *entry = &heaps[i]->entries[place];
            entry->id = entry->id >= first ? renumbered[entry->id - first] : 0;
        }
    }
}

static inline void begin(Server *server, const ServerModel *model, const Request *request)
{
    if (G_UNLIKELY(ring_length(&server->begun) == server->begun.size) && server->begun.size >= LONG_RING &&
        2 * (uint64_t)(server->running + server->blocked) < server->begun.size) {
        compact_begun(server);
    }
    server->virtual_s = server->running++ > 0 ? server->virtual_s : 0;
    server->last_begun_s = request->sent_s;
    heap_push(&server->on_cpu, server->virtual_s + request->work.cpu * model->cpu_per_request.mean_s,
              server->begun.end);
    Request *begun = ring_append(&server->begun);
    *begun = *request;
    begun->stage = ON_CPU;
}

static void give_up(Server *server, Outcomes *outcomes, Request *request)
{
    const ServerModel *model = &outcomes->model;
    Request failed = *request;
    if (request->stage == IN_CALLS) {
        failed.work = request->frame->work;
        request->frame->gone_s = server->now_s;
    }
    const double alone_s = capacity_burn_s(&server->state, failed.work.cpu * model->cpu_per_request.mean_s) +
                           failed.work.io * model->wait_per_request.mean_s;
    const bool is_last_try = failed.is_call || failed.failures >= model->retries;
    if (alone_s > outcomes->try_timeout_s && is_last_try && !outcomes->warming_up) {
        outcomes->totals.too_slow += (double)failed.count * server->weight;
    }
    count_callers(server, request, -(int64_t)request->count);
    failed.stage = ON_CPU;
    outcomes_fail(outcomes, failed, server->weight, FAILURE_TIMED_OUT, server->now_s);
    request->caller = CALLER_GONE;
    request->is_call = false;
    request->arrived_s = request->sent_s;
}

/* A caller with a shorter timeout than the server's other callers is missed only when its turn comes. Returns
 * whether its work is still to be done. */
G_GNUC_NO_INLINE static bool miss_caller(Server *server, Outcomes *outcomes, Request *request)
{
    give_up(server, outcomes, request);
    server->held -= !outcomes->model.serves_abandoned;
    return outcomes->model.serves_abandoned;
}

static inline void begin_waiting(Server *server, Outcomes *outcomes)
{
    while (server_waiting(server) > 0 && server_can_start(server, &outcomes->model)) {
        RequestQueue *queue = server->abandoned.length > 0 ? &server->abandoned : &server->queue;
        Request request = request_queue_pop(queue, 1, &outcomes->spare);
        if (G_UNLIKELY(request.is_call && request.call->abandoned) &&
            !miss_caller(server, outcomes, &request)) {
            continue;
        }
        server->peaks.wait_s = MAX(server->peaks.wait_s, server->now_s - request.sent_s);
        begin(server, &outcomes->model, &request);
    }
}

static inline void release(Server *server, Request *request)
{
    Ring *begun = &server->begun;
    server->held--;
    request->stage = ENDED;
    while (begun->first != begun->end && ring_at(begun, begun->first)->stage == ENDED) {
        begun->first++;
    }
}

/* Keeps a cancelled request from being first in a heap that has `live` others. */
static inline void skip_cancelled(const Server *server, Heap *heap, int32_t live)
{
    while (G_UNLIKELY(heap->count > live) && (heap->entries[0].id < server->begun.first ||
                                              ring_at(&server->begun, heap->entries[0].id)->stage == ENDED)) {
        heap_pop(heap);
    }
}

static inline void complete(Server *server, Outcomes *outcomes, Request *request)
{
    server->stats.completed++;
    count_callers(server, request, -1);
    outcomes_serve(outcomes, request, server->weight, server->now_s);
    release(server, request);
}

static inline void end_cpu(Server *server, Outcomes *outcomes)
{
    const uint64_t number = heap_pop(&server->on_cpu);
    Request *request = ring_at(&server->begun, number);
    const double io_s = request->work.io * outcomes->model.wait_per_request.mean_s;
    skip_cancelled(server, &server->on_cpu, --server->running);
    if (outcomes->model.call_count > 0) {
        request->frame = mailbox_post_frame(outcomes->mailbox, outcomes->node, server, number, request);
        request->stage = IN_CALLS;
        server->blocked++;
        server->calling++;
    } else if (io_s > 0) {
        request->stage = IN_IO;
        server->blocked++;
        heap_push(&server->in_io, server->now_s + io_s, number);
    } else {
        complete(server, outcomes, request);
    }
}

static inline void end_io(Server *server, Outcomes *outcomes)
{
    complete(server, outcomes, ring_at(&server->begun, heap_pop(&server->in_io)));
    skip_cancelled(server, &server->in_io, --server->blocked - server->calling);
}

/* The first begun request that has a caller, or NULL. */
static Request *first_with_caller(Server *server)
{
    const Ring *begun = &server->begun;
    for (server->unexpired = MAX(server->unexpired, begun->first); server->unexpired != begun->end;
         server->unexpired++) {
        Request *request = ring_at(begun, server->unexpired);
        if (request->stage != ENDED && request->caller != CALLER_GONE) {
            return request;
        }
    }
    return NULL;
}

/* It is then as if in I/O, and in no heap. */
static inline void leave_calls(Server *server, const Outcomes *outcomes, Request *request)
{
    Frame *frame = request->frame;
    frame_end_entry(frame, !outcomes->warming_up, server->now_s);
    frame->server = NULL;
    request->work = frame->work;
    request->stage = IN_IO;
    server->calling--;
}

static void cancel(Server *server, const Outcomes *outcomes, Request *request)
{
    if (request->stage == IN_CALLS) {
        leave_calls(server, outcomes, request);
    }
    server->running -= request->stage == ON_CPU;
    server->blocked -= request->stage == IN_IO;
    release(server, request);
    skip_cancelled(server, &server->on_cpu, server->running);
    skip_cancelled(server, &server->in_io, server->blocked - server->calling);
}

static void give_up_waiting(Server *server, Outcomes *outcomes)
{
    Request request = request_queue_pop(&server->queue, UINT32_MAX, &outcomes->spare);
    give_up(server, outcomes, &request);
    if (outcomes->model.serves_abandoned) {
        request.failures = 0;
        request_queue_push(&server->abandoned, &request, QUEUE_COARSE);
    } else {
        server->held -= request.count;
    }
}

/* Lets the callers go whose time is up, and finds the next deadline. */
static void time_out(Server *server, Outcomes *outcomes)
{
    for (;;) {
        Request *begun = first_with_caller(server);
        server->deadline_s = begun ? begun->sent_s + outcomes->try_timeout_s
                                   : request_queue_deadline_s(&server->queue, outcomes->try_timeout_s);
        if (server->deadline_s > server->now_s) {
            return;
        }
        if (!begun) {
            give_up_waiting(server, outcomes);
            continue;
        }
        give_up(server, outcomes, begun);
        if (!outcomes->model.serves_abandoned) {
            cancel(server, outcomes, begun);
        }
    }
}

/* At the start of a period. While nothing else happens, each further one gives just its quota. The
 * container runs for whole ticks, so what it owes at the end is what rounds the sum up to those. */
static void skip_throttled_periods(Server *server, const ServerModel *model, double to_s)
{
    CpuQuota *quota = &server->quota;
    const double cores = MIN(server->running, server->usable_cores);
    const double cpu_per_virtual_s = server->running * server->state.slowdown;
    const double needed_s = (heap_first_due(&server->on_cpu) - server->virtual_s) * cpu_per_virtual_s;
    if (needed_s < 3 * quota->per_period_s ||
        cores * (CPU_QUOTA_PERIOD_S - quota->tick_s) < quota->per_period_s) {
        return;
    }
    const double quiet_s =
        fmin(fmin(to_s, server->deadline_s), heap_first_due(&server->in_io)) - server->now_s;
    const double per_tick_s = cores * quota->tick_s;
    const double periods =
        floor(fmin(quiet_s / CPU_QUOTA_PERIOD_S, (needed_s - per_tick_s) / quota->per_period_s - 1));
    if (periods >= 1) {
        const double span_s = periods * CPU_QUOTA_PERIOD_S;
        const double granted_s = quota->left_s + (periods - 1) * quota->per_period_s;
        const double used_s = ceil(granted_s / per_tick_s) * per_tick_s;
        server->used_cores = used_s / span_s;
        server->speed = server->used_cores / cpu_per_virtual_s;
        elapse(server, model, server->now_s + span_s);
        server->stats.throttled_s += span_s * (1 - server->used_cores / cores) * (double)server->callers;
        quota->left_s = granted_s - used_s + quota->per_period_s;
        quota->period_end_s += span_s;
        quota->periods += periods;
        quota->throttled_periods += periods;
        cpu_quota_check(quota);
    }
}

static inline void catch_up(Server *server, Outcomes *outcomes, double to_s)
{
    const ServerModel *model = &outcomes->model;
    while (server->next_s <= to_s) {
        const double at_s = server->next_s;
        elapse(server, model, at_s);
        if (at_s == server->cpu_done_s) {
            end_cpu(server, outcomes);
        } else if (at_s == heap_first_due(&server->in_io) && !server->quota.throttled) {
            end_io(server, outcomes);
        } else if (at_s == server->deadline_s) {
            time_out(server, outcomes);
        } else {
            cpu_quota_act(&server->quota, at_s);
            if (!server->quota.throttled) {
                skip_throttled_periods(server, model, to_s);
            }
        }
        begin_waiting(server, outcomes);
        plan(server);
    }
    elapse(server, model, to_s);
}

void server_catch_up(Server *server, Outcomes *outcomes, double to_s)
{
    catch_up(server, outcomes, to_s);
}

/* Any number of requests, of which some may find no place. */
static void admit(Server *server, Outcomes *outcomes, Request request)
{
    const ServerModel *model = &outcomes->model;
    if (server_waiting(server) >= model->max_waiting && server->next_s <= server->now_s + SAME_MOMENT_S) {
        server_catch_up(server, outcomes, server->next_s);
    }
    const int64_t offered = request.count;
    count_callers(server, &request, offered);
    server->held += offered;
    server->deadline_s = fmin(server->deadline_s, request.sent_s + outcomes->try_timeout_s);
    for (; request.count > 0 && server_can_start(server, model); request.count--) {
        Request first = request;
        first.count = 1;
        begin(server, model, &first);
        request.work = request.count > 1 ? work_draw(&outcomes->spare) : request.work;
    }
    const int64_t over =
        model->max_waiting == SERVER_UNLIMITED ? 0 : server_waiting(server) - model->max_waiting;
    Request refused = request;
    refused.count = (uint32_t)CLAMP(over, 0, request.count);
    request.count -= refused.count;
    if (request.count > 0) {
        enqueue(server, outcomes, &request);
    }
    if (refused.count > 0) {
        count_callers(server, &refused, -(int64_t)refused.count);
        server->held -= refused.count;
        outcomes_fail(outcomes, refused, server->weight, FAILURE_NO_WAITING_PLACE, server->now_s);
    }
}

void server_offer(Server *server, Outcomes *outcomes, const Request *request, double now_s)
{
    const ServerModel *model = &outcomes->model;
    catch_up(server, outcomes, now_s);
    server->stats.offered += (double)request->work.cpu + (request->count - 1);
    if (G_UNLIKELY(request->count > 1 || server_waiting(server) >= model->max_waiting)) {
        admit(server, outcomes, *request);
    } else {
        count_callers(server, request, 1);
        server->held++;
        server->deadline_s = MIN(server->deadline_s, request->sent_s + outcomes->try_timeout_s);
        if (server_can_start(server, model)) {
            begin(server, model, request);
        } else {
            enqueue(server, outcomes, request);
        }
    }
    server->peaks.held = MAX(server->peaks.held, server->held);
    server->peaks.waiting = MAX(server->peaks.waiting, server_waiting(server));
    plan(server);
}

void server_end_calls(Server *server, Outcomes *outcomes, Frame *frame, bool succeeded, double now_s)
{
    catch_up(server, outcomes, now_s);
    if (!frame->server) {
        return;
    }
    Request *request = ring_at(&server->begun, frame->number);
    leave_calls(server, outcomes, request);
    const double io_s = request->work.io * outcomes->model.wait_per_request.mean_s;
    if (G_UNLIKELY(!succeeded)) {
        count_callers(server, request, -1);
        if (request->caller != CALLER_GONE) {
            outcomes_fail(outcomes, *request, server->weight, FAILURE_CALL_FAILED, server->now_s);
        }
        server->stats.completed++;
        server->blocked--;
        release(server, request);
    } else if (io_s > 0 || server->quota.throttled) {
        heap_push(&server->in_io, server->now_s + io_s, frame->number);
    } else {
        server->blocked--;
        complete(server, outcomes, request);
    }
    begin_waiting(server, outcomes);
    plan(server);
}

void server_resume(Server *server, Outcomes *outcomes)
{
    begin_waiting(server, outcomes);
    plan(server);
}

void server_adapt(Server *server, Outcomes *outcomes)
{
    take_up_state(server, &outcomes->model);
    time_out(server, outcomes);
    server_resume(server, outcomes);
}

void server_evict(Server *server, Outcomes *outcomes, RequestQueue *into)
{
    for (uint64_t number = server->begun.first; server->calling > 0; number++) {
        if (ring_at(&server->begun, number)->stage == IN_CALLS) {
            leave_calls(server, outcomes, ring_at(&server->begun, number));
        }
    }
    for (Request *request; (request = first_with_caller(server)); request->stage = ENDED) {
        request_queue_push(into, request, QUEUE_FINE);
    }
    while (server->queue.length > 0) {
        const Request request = request_queue_pop(&server->queue, UINT32_MAX, &outcomes->spare);
        request_queue_push(into, &request, QUEUE_FINE);
    }
    server_restart(server, server->now_s);
}

void server_drop_queue(Server *server, Outcomes *outcomes)
{
    server->held -= server_waiting(server);
    request_queue_clear(&server->abandoned);
    while (server->queue.length > 0) {
        const Request request = request_queue_pop(&server->queue, UINT32_MAX, &outcomes->spare);
        count_callers(server, &request, -(int64_t)request.count);
    }
}
