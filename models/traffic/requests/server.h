/* One pod and the requests in it: the only description of a server that there is.
 *
 * It has a clock of its own, and catches up when it is touched: nothing is counted before it happens, so
 * nothing has to be undone when the pod slows down or dies. Requests on the CPU all run at one speed, so one
 * virtual time tells when each will be done. */
#pragma once

#include "models/traffic/requests/cpu_quota.h"
#include "models/traffic/requests/outcomes.h"
#include "models/traffic/requests/request_queue.h"

/* Sums for its owner to take; the fields are those of TrafficTotals and TrafficUsage. */
typedef struct {
    double cpu_s, inflight_s, busy_worker_s, throttled_s;
    double completed;
    double offered; /* work, in requests of mean cost */
} ServerStats;

/* The most that it has seen. */
typedef struct {
    int64_t held, waiting;
    double wait_s;
} ServerPeaks;

struct Server {
    double now_s;
    double next_s;      /* the first of the next three and of the ends of I/O */
    double cpu_done_s;  /* when the first request on the CPU is done, at the present speed */
    double quota_due_s; /* see cpu_quota_plan */
    double deadline_s;  /* no caller gives up before then */
    double virtual_s;   /* of warm CPU time, that a request on the CPU has got */
    double speed;       /* of the virtual time */
    double used_cores;

    int32_t running, blocked; /* requests on the CPU, and in I/O or in calls */
    int32_t calling;          /* of those that are blocked */
    int32_t most_running;
    int32_t weight;             /* the alike pods that it stands for */
    int64_t held;               /* requests in it, wherever they are */
    int64_t callers, uncounted; /* those that are not CALLER_GONE, and those that are CALLER_UNCOUNTED */
    double usable_cores, warm_speed;

    Ring begun; /* in order of arrival, and so of deadline; those that have ended leave from the front */
    uint64_t unexpired; /* no earlier one of those has a caller */
    Heap on_cpu;        /* of `begun`, by virtual time; may hold ones that were cancelled */
    Heap in_io;         /* likewise, by time */
    RequestQueue queue;
    RequestQueue abandoned; /* ahead of `queue` */
    int64_t announced;      /* see arrivals.h */
    double last_begun_s;    /* when the request that it began last was sent */

    CpuQuota quota;
    ServerStats stats;
    ServerPeaks peaks;
    TrafficPodState state;
};

/* `key` decides the phase of its quota's periods. */
void server_init(Server *server, const ServerModel *model, const TrafficPodState *state, uint64_t key,
                 double now_s);
void server_clear(Server *server);

/* The same requests at the same stage. Only an empty server takes its phase from `key`. */
Server server_copy(const Server *server, uint64_t key);

/* Forgets its requests, and sets its clock. */
void server_restart(Server *server, double now_s);

void server_catch_up(Server *server, Outcomes *outcomes, double to_s);

/* Catches up to `now_s` and takes the request in. What finds no place fails. */
void server_offer(Server *server, Outcomes *outcomes, const Request *request, double now_s);

/* Catches up to `now_s`, and lets the request of the frame go on to its I/O, or fail. The frame loses its
 * server. */
void server_end_calls(Server *server, Outcomes *outcomes, Frame *frame, bool succeeded, double now_s);

/* Starts the waiting requests that it can, and works out what happens next. */
void server_resume(Server *server, Outcomes *outcomes);

/* Call after a change to its state or to the service, having caught up before the change. */
void server_adapt(Server *server, Outcomes *outcomes);

/* Moves all requests that have a caller to `into`, in order, and is left empty. */
void server_evict(Server *server, Outcomes *outcomes, RequestQueue *into);

/* Forgets the requests that wait. */
void server_drop_queue(Server *server, Outcomes *outcomes);

static inline int64_t server_waiting(const Server *server)
{
    return server->held - server->running - server->blocked;
}

/* Where work is dropped, what is served depends on how much time each request has left when its turn comes.
 * Neighbours may then share an arrival time only if they came within a small part of a request's cost. */
static inline QueueResolution server_queue_resolution(const Server *server, const Outcomes *outcomes)
{
    const ServerModel *model = &outcomes->model;
    const bool drops = !model->serves_abandoned && outcomes->try_timeout_s < INFINITY;
    const double apart_s = drops ? model->cpu_per_request.mean_s / server->state.cores / 16 : INFINITY;
    return (QueueResolution){outcomes->queue_entries, apart_s};
}

/* Why a request fails if it does not listen. */
static inline FailureKind server_refusal(const Server *server)
{
    return server->state.terminating ? FAILURE_TERMINATING : FAILURE_NOT_LISTENING;
}

/* A request would begin at once. Then none waits. */
static inline bool server_can_start(const Server *server, const ServerModel *model)
{
    return server->running < server->most_running && server->running + server->blocked < model->workers;
}

/* Whether a request without any work that was sent at `sent_s` would have had its turn by now. */
static inline bool server_has_answered(const Server *server, const ServerModel *model, double sent_s)
{
    return server->last_begun_s >= sent_s || server_can_start(server, model);
}
