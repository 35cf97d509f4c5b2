#include "models/traffic/requests/server.h"

/* Keeps times finite. */
#define LEAST_CORES 1e-6

/* Times this close are one moment. Evenly timed work at exactly full load must not be refused by rounding. */
#define SAME_MOMENT_S 1e-8

void server_init(Server *server, const TrafficPodState *state, double now_s)
{
    *server = (Server){.state = *state,
                       .now_s = now_s,
                       .next_s = INFINITY,
                       .burnt_s = INFINITY,
                       .warm_speed = 1 / state->slowdown};
}

void server_free(Server *server)
{
    agenda_free(&server->burning);
    agenda_free(&server->blocked);
    fifo_free(&server->line);
}

/* Time in which nothing starts or ends. */
static inline void elapse(Server *server, Books *books, double to_s)
{
    const double span_s = MAX(to_s - server->now_s, 0);
    const double cpu_s = span_s * server->used_cores;
    TrafficTotals *totals = &books->totals;
    server->now_s = MAX(to_s, server->now_s);
    server->odometer_s += span_s * server->speed;
    server->used.cpu_s += cpu_s;
    totals->cpu_s += cpu_s;
    totals->throttled_s += span_s * server->burning.count - cpu_s;
    totals->inflight_s += span_s * (double)server->callers;
    totals->busy_worker_s += span_s * (double)MIN(server_held(server), books->service.workers);
}

/* Shares the CPU among the requests on cores, and works out what happens next. */
static inline void plan(Server *server, const Service *service)
{
    const double burning = server->burning.count;
    double stretch = server->state.slowdown;
    server->used_cores = burning;
    server->speed = server->warm_speed;
    if (burning > server->state.cap_cores) {
        server->used_cores = MAX(server->state.cap_cores, LEAST_CORES);
        stretch *= burning / server->used_cores;
        server->speed = 1 / stretch;
    }
    server->stretch = stretch;
    const double left_s = agenda_next(&server->burning) - server->odometer_s;
    server->burnt_s = server->now_s + MAX(left_s, 0) * stretch;
    const double unblocked_s = agenda_next(&server->blocked);
    const double deadline_s = fifo_deadline_s(&server->line, service->timeout_s);
    const double ends_s = MIN(server->burnt_s, unblocked_s);
    server->next_s = MIN(ends_s, deadline_s);
}

static inline void begin(Server *server, const Service *service, const Request *request)
{
    server->odometer_s = server->burning.count > 0 ? server->odometer_s : 0;
    const double due_s = server->odometer_s + request->work.cpu * service->cpu_per_request.mean_s;
    agenda_add(&server->burning, due_s)->request = *request;
}

static inline void begin_waiting(Server *server, Books *books)
{
    while (fifo_length(&server->line) > 0 && server_has_room(server, &books->service)) {
        const Request request = fifo_next(&server->line, &books->spare);
        begin(server, &books->service, &request);
    }
}

static inline void complete(Server *server, Books *books, const Request *request)
{
    server->used.completed++;
    server->callers -= request->caller != CALLER_GONE;
    books_serve(books, request, MAX(server->now_s, request->arrived_s));
}

static inline void end_burn(Server *server, Books *books)
{
    const Request *request = &server->burning.items[0].request;
    const double io_s = request->work.io * books->service.wait_per_request.mean_s;
    if (io_s > 0) {
        agenda_add(&server->blocked, server->now_s + io_s)->request = *request;
    } else {
        complete(server, books, request);
    }
    agenda_drop_first(&server->burning);
}

/* The common pod has one core and no I/O, and its callers are all still there. Each request then begins as
 * the one before it ends, and nothing else can happen until a caller gives up. */
static inline bool is_simple(const Server *server, const Service *service)
{
    return server->state.cores == 1 && server->burning.count == 1 && server->blocked.count == 0 &&
           server->line.abandoned == 0 && service->wait_per_request.mean_s == 0;
}

static inline void catch_up_simply(Server *server, Books *books, double to_s)
{
    const Service *service = &books->service;
    Appointment *core = server->burning.items;
    while (server->next_s <= to_s && server->next_s == server->burnt_s) {
        elapse(server, books, server->burnt_s);
        complete(server, books, &core->request);
        server->odometer_s = 0;
        if (server->line.count == 0) {
            server->burning.count = 0;
            server->used_cores = 0;
            server->next_s = server->burnt_s = INFINITY;
            return;
        }
        core->request = fifo_pop(&server->line, &books->spare);
        core->due = core->request.work.cpu * service->cpu_per_request.mean_s;
        server->burnt_s = server->now_s + core->due * server->stretch;
        const double deadline_s = fifo_deadline_s(&server->line, service->timeout_s);
        server->next_s = MIN(server->burnt_s, deadline_s);
    }
}

static inline void catch_up(Server *server, Books *books, double to_s)
{
    if (is_simple(server, &books->service)) {
        catch_up_simply(server, books, to_s);
    }
    while (server->next_s <= to_s) {
        const double at_s = server->next_s;
        elapse(server, books, at_s);
        if (at_s == server->burnt_s) {
            end_burn(server, books);
        } else if (at_s == agenda_next(&server->blocked)) {
            complete(server, books, &server->blocked.items[0].request);
            agenda_drop_first(&server->blocked);
        } else {
            server->callers--;
            books_time_out(books, &server->line, server->now_s);
        }
        begin_waiting(server, books);
        plan(server, &books->service);
    }
    elapse(server, books, to_s);
}

void server_catch_up(Server *server, Books *books, double to_s)
{
    catch_up(server, books, to_s);
}

static inline bool is_full(const Server *server, const Service *service)
{
    return fifo_length(&server->line) >= service->max_waiting && service->max_waiting != SERVICE_UNLIMITED &&
           !server_has_room(server, service);
}

bool server_offer(Server *server, Books *books, const Request *request)
{
    const Service *service = &books->service;
    catch_up(server, books, request->entered_s);
    server->offered += request->work.cpu;
    if (is_full(server, service)) {
        if (server->next_s <= request->entered_s + SAME_MOMENT_S) {
            server_catch_up(server, books, server->next_s);
        }
        if (is_full(server, service)) {
            return false;
        }
    }
    server->callers += request->caller != CALLER_GONE;
    if (server_has_room(server, service)) {
        begin(server, service, request);
    } else {
        fifo_push(&server->line, request);
    }
    plan(server, service);
    return true;
}

void server_adapt(Server *server, Books *books)
{
    server->warm_speed = 1 / server->state.slowdown;
    begin_waiting(server, books);
    plan(server, &books->service);
}

void server_evict(Server *server, Fifo *into)
{
    Agenda *const agendas[] = {&server->blocked, &server->burning};
    for (size_t i = 0; i < G_N_ELEMENTS(agendas); i++) {
        for (; agendas[i]->count > 0; agenda_drop_first(agendas[i])) {
            Request *request = &agendas[i]->items[0].request;
            if (request->caller != CALLER_GONE) {
                request->entered_s = server->now_s;
                fifo_push(into, request);
                server->callers--;
            }
        }
    }
}

void server_drop_line(Server *server, Books *books)
{
    server->callers -= server->line.count;
    fifo_free(&server->line);
    plan(server, &books->service);
}

static double capacity_rps(const Server *server, const Service *service)
{
    const double cores = MIN(server->state.cores, service->workers);
    const double usable_cores = CLAMP(server->state.cap_cores, LEAST_CORES, cores);
    const double cpu_s = service->cpu_per_request.mean_s * server->state.slowdown;
    const double cycle_s = cpu_s / MIN(usable_cores, 1) + service->wait_per_request.mean_s;
    return 1 / MAX(cpu_s / usable_cores, cycle_s / service->workers);
}

TrafficPodLoad server_load(const Server *server, const Service *service, double offered)
{
    const double line = (double)fifo_length(&server->line);
    const double rps = capacity_rps(server, service);
    const double cpu_s = service->cpu_per_request.mean_s * server->state.slowdown;
    const double wanted_cores = (offered + MAX(0, line - rps)) * cpu_s;
    const double delay_s = server_has_room(server, service) ? 0 : (line + 1) / rps;
    return (TrafficPodLoad){.inflight = (double)server_held(server),
                            .busy_workers = (double)MIN(server_held(server), service->workers),
                            .delay_s = delay_s,
                            .wanted_cores = MIN(wanted_cores, MIN(server->state.cores, service->workers))};
}
