/* One pod and the requests in it. It has a clock of its own, and catches up when it is touched: nothing is
 * counted before it happens, so nothing has to be undone when the pod slows down or dies.
 *
 * Requests on cores all run at one speed, so one odometer of CPU time tells when each will be done. */
#pragma once

#include "models/traffic/requests/agenda.h"
#include "models/traffic/requests/books.h"

typedef struct {
    double now_s;
    double next_s;     /* when something next happens in it */
    double burnt_s;    /* when the first of `burning` is done, at the present speed */
    double odometer_s; /* of warm CPU time, that a request on a core has got */
    double speed;      /* of the odometer */
    double stretch;    /* its inverse */
    double warm_speed; /* the speed while the cap is not reached */
    double used_cores;
    Agenda burning; /* by odometer */
    Agenda blocked; /* on I/O, by time */
    Fifo line;
    int64_t callers; /* requests in it whose callers still wait */
    TrafficUsage used;
    double offered; /* work since the last whole second, in requests of mean cost */
    TrafficPodState state;
} Server;

void server_init(Server *server, const TrafficPodState *state, double now_s);
void server_free(Server *server);

void server_catch_up(Server *server, Books *books, double to_s);

/* Catches up to `request->entered_s` and takes it in; false if there is no place for it. */
bool server_offer(Server *server, Books *books, const Request *request);

/* Call after a change to its state or to the service, having caught up before the change. */
void server_adapt(Server *server, Books *books);

/* Moves the requests that it has begun to the end of `into`, as of now, and leaves it without them. */
void server_evict(Server *server, Fifo *into);

/* Forgets the requests that wait. */
void server_drop_line(Server *server, Books *books);

/* `offered` is the work of the last second. */
TrafficPodLoad server_load(const Server *server, const Service *service, double offered);

static inline int64_t server_begun(const Server *server)
{
    return (int64_t)server->burning.count + server->blocked.count;
}

static inline int64_t server_held(const Server *server)
{
    return server_begun(server) + fifo_length(&server->line);
}

/* A worker and a core are free. Then nothing waits in its line. */
static inline bool server_has_room(const Server *server, const Service *service)
{
    return server->burning.count < server->state.cores && server_begun(server) < service->workers;
}
