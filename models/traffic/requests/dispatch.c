#include "models/traffic/requests/requests.h"

enum {
    LEAST_ARRIVALS_BETWEEN_COUNTS = 1024
};

static void set_alarm(Requests *engine, RequestsPod *pod, double at_s)
{
    if (at_s < pod->alarm_s) {
        pod->alarm_s = at_s;
        agenda_add(&engine->alarms, at_s)->pod = pod->handle;
    }
}

void dispatch_watch(Requests *engine, RequestsPod *pod)
{
    const Service *service = &engine->books.service;
    if (!requests_is_queue(engine)) {
        if (service->retries > 0) {
            set_alarm(engine, pod, fifo_deadline_s(&pod->server.line, service->timeout_s));
        }
        return;
    }
    const bool pulls = requests_routes_to(engine, pod);
    const bool is_hungry = pulls && server_has_room(&pod->server, service);
    if (is_hungry && !pod->hungry.data) {
        pod->hungry.data = pod;
        g_queue_push_tail_link(&engine->hungry, &pod->hungry);
    } else if (!is_hungry && pod->hungry.data) {
        g_queue_unlink(&engine->hungry, &pod->hungry);
        pod->hungry.data = NULL;
    }
    if (pulls && !is_hungry) {
        set_alarm(engine, pod, pod->server.next_s);
    }
}

/* Call before the shared line changes. */
static void integrate_shared(Requests *engine, double now_s)
{
    engine->books.totals.inflight_s += (now_s - engine->shared_s) * (double)engine->shared.count;
    engine->shared_s = now_s;
}

static void feed_hungry(Requests *engine, double now_s)
{
    while (fifo_length(&engine->shared) > 0 && engine->hungry.length > 0) {
        RequestsPod *pod = g_queue_pop_head_link(&engine->hungry)->data;
        pod->hungry.data = NULL;
        integrate_shared(engine, now_s);
        Request request = fifo_next(&engine->shared, &engine->books.spare);
        request.entered_s = now_s;
        const bool taken = server_offer(&pod->server, &engine->books, &request);
        g_assert(taken);
        dispatch_watch(engine, pod);
    }
}

static inline void send_to_pod(Requests *engine, const Request *request)
{
    Books *books = &engine->books;
    RequestsPod *pod = routing_pick(engine, request->entered_s);
    if (!pod->server.state.listening) {
        books_fail(books, *request,
                   pod->server.state.terminating ? FAILURE_TERMINATING : FAILURE_NOT_LISTENING,
                   request->entered_s);
    } else if (!server_offer(&pod->server, books, request)) {
        books_fail(books, *request, FAILURE_NO_WAITING_PLACE, request->entered_s);
    } else if (books->service.retries > 0) {
        dispatch_watch(engine, pod);
    }
}

static inline void try_request(Requests *engine, const Request *request)
{
    if (engine->routed->len > 0 && !requests_is_queue(engine)) {
        send_to_pod(engine, request);
    } else if (requests_is_queue(engine) || engine->books.service.hold_s > 0) {
        integrate_shared(engine, request->entered_s);
        fifo_push(&engine->shared, request);
        feed_hungry(engine, request->entered_s);
    } else {
        books_fail(&engine->books, *request, FAILURE_NO_READY_POD, request->entered_s);
    }
}

static void try_again(Requests *engine, double now_s)
{
    Books *books = &engine->books;
    while (books->again.count > 0) {
        Request request = fifo_pop(&books->again, &books->spare);
        request.entered_s = now_s;
        try_request(engine, &request);
    }
}

static void take_census(Requests *engine)
{
    Census *census = &engine->census;
    int64_t kept = (int64_t)(engine->shared.entries + engine->books.again.entries);
    for (guint i = 0; i < engine->pods->len; i++) {
        const Server *server = &requests_pod_at(engine->pods, i)->server;
        kept += server_begun(server) + (int64_t)server->line.entries;
    }
    if (census->room && *census->room >= 0) {
        *census->room -= kept - census->kept;
    }
    census->kept = kept;
    census->due_in = MAX(engine->pods->len, (guint)LEAST_ARRIVALS_BETWEEN_COUNTS);
    census->out_of_room = census->room && *census->room < 0;
}

static inline void arrive(Requests *engine, double now_s, Caller caller)
{
    if (--engine->census.due_in < 0) {
        take_census(engine);
    }
    const Request request = {.arrived_s = now_s,
                             .entered_s = now_s,
                             .work = work_draw(&engine->source.work),
                             .caller = (uint16_t)caller};
    engine->books.totals.requests++;
    try_request(engine, &request);
    if (engine->books.again.count > 0) {
        try_again(engine, now_s);
    }
}

static void ring_alarm(Requests *engine, double now_s)
{
    const Appointment alarm = engine->alarms.items[0];
    RequestsPod *pod = requests_pod_at(engine->pods, alarm.pod);
    agenda_drop_first(&engine->alarms);
    if (pod->alarm_s == alarm.due) {
        pod->alarm_s = INFINITY;
        server_catch_up(&pod->server, &engine->books, now_s);
        dispatch_watch(engine, pod);
        feed_hungry(engine, now_s);
    }
}

static void expire_shared(Requests *engine, double now_s)
{
    Books *books = &engine->books;
    integrate_shared(engine, now_s);
    if (requests_is_queue(engine)) {
        books_time_out(books, &engine->shared, now_s);
    } else {
        books_fail(books, fifo_pop(&engine->shared, &books->spare), FAILURE_HELD_TOO_LONG, now_s);
    }
}

/* When the next thing happens that involves more than one pod, arrivals aside. */
static inline double next_shared_event_s(const Requests *engine)
{
    const Service *service = &engine->books.service;
    const double patience_s = requests_is_queue(engine) ? service->timeout_s : service->hold_s;
    const double deadline_s = fifo_deadline_s(&engine->shared, patience_s);
    const double alarm_s = agenda_next(&engine->alarms);
    return MIN(alarm_s, deadline_s);
}

/* After a change of settings, something may be overdue at `from_s`. */
static void run_shared_events(Requests *engine, double from_s, double to_s)
{
    while (next_shared_event_s(engine) <= to_s) {
        const double due_s = next_shared_event_s(engine);
        const double now_s = MAX(due_s, from_s);
        if (due_s == agenda_next(&engine->alarms)) {
            ring_alarm(engine, now_s);
        } else {
            expire_shared(engine, now_s);
        }
        try_again(engine, now_s);
    }
}

void dispatch_until(Requests *engine, double to_s, Caller caller)
{
    const double from_s = engine->shared_s;
    while (source_next_s(&engine->source) < to_s && !engine->census.out_of_room) {
        const double next_s = source_next_s(&engine->source);
        const double now_s = MAX(next_s, from_s);
        if (next_shared_event_s(engine) <= now_s) {
            run_shared_events(engine, from_s, now_s);
        }
        source_pass(&engine->source);
        arrive(engine, now_s, caller);
    }
    if (engine->census.out_of_room) {
        return;
    }
    run_shared_events(engine, from_s, to_s);
    integrate_shared(engine, to_s);
    for (guint i = 0; i < engine->pods->len; i++) {
        RequestsPod *pod = requests_pod_at(engine->pods, i);
        if (pod->exists) {
            server_catch_up(&pod->server, &engine->books, to_s);
            engine->books.totals.busy_worker_s += (to_s - from_s) * requests_claimed(engine, pod);
        }
    }
}

void dispatch_burst(Requests *engine, int64_t count, double now_s)
{
    for (int64_t i = 0; i < count && !engine->census.out_of_room; i++) {
        run_shared_events(engine, now_s, now_s);
        arrive(engine, now_s, CALLER_WAITS);
    }
}

void dispatch_resume(Requests *engine, double now_s)
{
    if (engine->routes_are_stale) {
        routing_list_routes(engine);
    }
    run_shared_events(engine, now_s, now_s);
    feed_hungry(engine, now_s);
    while (!requests_is_queue(engine) && engine->shared.count > 0 && engine->routed->len > 0) {
        Request request = fifo_pop(&engine->shared, &engine->books.spare);
        request.entered_s = now_s;
        send_to_pod(engine, &request);
    }
    try_again(engine, now_s);
}
