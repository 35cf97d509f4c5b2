/* The requests engine: every request is followed from its arrival to its end.
 *
 * Arrivals drive it, and a pod does its work when the next request reaches it or the second ends. Only a pod
 * whose next event matters to others sets an alarm: a time-out that is retried elsewhere, or the moment at
 * which it can pull from the backlog again. */
#pragma once

#include "models/traffic/engine.h"
#include "models/traffic/requests/server.h"

typedef struct {
    Server server;
    double alarm_s;   /* INFINITY: none */
    double connected; /* its share of the callers' connections */
    double credit;    /* towards its next turn in a round robin */
    GList hungry;     /* `data` is set while it is in that queue */
    TrafficPod handle;
    TrafficPod twin; /* in the opening */
    bool exists;
    double last_offered; /* in the last whole second */
    int64_t added_s;
    TrafficUsage *history; /* a ring, by second */
} RequestsPod;

/* The requests that it keeps in memory are counted now and then, against the room that the run has. */
typedef struct {
    int64_t *room;
    int64_t kept;   /* at the last count */
    int64_t due_in; /* arrivals */
    bool out_of_room;
} Census;

typedef struct {
    Traffic traffic;
    Books books;
    Source source;
    TimeMs now_ms, stepped_ms;
    Traffic *opening; /* until time moves: the expected state at time 0 */

    GPtrArray *pods; /* by handle, free ones too */
    GArray *free_handles;
    uint64_t history_size; /* a power of two */

    GPtrArray *routed; /* those that are sent requests, or pull them */
    bool routes_are_stale;
    Random balancer;
    guint turn;
    double most_connected;

    Fifo shared;     /* a queue's backlog, or what a proxy holds */
    double shared_s; /* how far its integrals reach */
    GQueue hungry;   /* pods that pull and have room, longest idle first */
    Agenda alarms;   /* may hold ones that their pod has replaced */
    Census census;
} Requests;

static inline RequestsPod *requests_pod_at(const GPtrArray *pods, guint index)
{
    return pods->pdata[index];
}

static inline bool requests_is_queue(const Requests *engine)
{
    return engine->books.service.kind == SERVICE_QUEUE;
}

static inline bool requests_routes_to(const Requests *engine, const RequestsPod *pod)
{
    const TrafficPodState *state = &pod->server.state;
    return pod->exists && state->routed && (state->listening || !requests_is_queue(engine));
}

/* The messages that a pod's spare workers would have taken. They stay in the backlog until a core is free. */
static inline double requests_claimed(const Requests *engine, const RequestsPod *pod)
{
    if (!requests_is_queue(engine) || !requests_routes_to(engine, pod)) {
        return 0;
    }
    const double spare = (double)MAX(engine->books.service.workers - server_held(&pod->server), 0);
    return fmin(spare, (double)fifo_length(&engine->shared) / MAX(engine->routed->len, 1));
}

/* routing.c: which pod takes a request. */

void routing_list_routes(Requests *engine);

/* Moves the connections that end within `span_s` to pods picked at random. */
void routing_renew_connections(Requests *engine, double span_s);

/* There must be a routed pod. */
RequestsPod *routing_pick(Requests *engine, double now_s);

/* dispatch.c: requests on their way to pods. */

/* Lets all happen that is due up to `to_s`, at the source's present rate, and brings every pod there. */
void dispatch_until(Requests *engine, double to_s, Caller caller);

void dispatch_burst(Requests *engine, int64_t count, double now_s);

/* Acts on what has changed since time last moved. */
void dispatch_resume(Requests *engine, double now_s);

/* Sets a pod's alarm, or lets it wait for messages, after anything has changed in it. */
void dispatch_watch(Requests *engine, RequestsPod *pod);

/* step.c: time passing. */

void requests_step_to(Requests *engine, TimeMs to_ms);
int64_t requests_inflight(const Requests *engine);
