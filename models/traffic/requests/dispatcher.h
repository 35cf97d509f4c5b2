/* The request-level model of one workload: its callers, its balancer or backlog, and its servers.
 *
 * Outside the servers, counts are of real requests. A server that stands for several pods is sent one pod's
 * share, and all that happens in it counts that many times. */
#pragma once

#include "models/traffic/requests/balancer.h"
#include "models/traffic/requests/tournament.h"

/* The requests that it keeps in memory are counted now and then, against what the run may keep. */
typedef struct {
    int64_t *allowance; /* or NULL; see TrafficSetup */
    int64_t kept;       /* at the last count */
    int64_t due_in;     /* arrivals */
    bool exceeded;
} MemoryCheck;

/* Longer than any request of a steady pod takes. */
#define DISPATCHER_DRAIN_S 1e5

/* Of a step in a network. */
typedef struct {
    double expected, gap_s, end_s;
    double next_s; /* INFINITY if no more come */
} StepArrivals;

typedef struct {
    Source source;
    StepArrivals step;
    Balancer balancer;
    GPtrArray *endpoints; /* borrowed from whoever added them */
    bool stale;           /* set it after any change to an endpoint */
    double now_s;
    uint32_t batch; /* so many requests reach a pod as one, which bounds the cost of a flood; usually 1 */

    RequestQueue shared; /* a queue's backlog, or what a proxy holds */
    int64_t shared_uncounted;
    double shared_s;   /* how far its integral reaches */
    GQueue idle;       /* servers that pull and can start a message, longest idle first */
    Tournament alarms; /* by the index of an endpoint */
    MemoryCheck memory;
    Outcomes outcomes;
} Dispatcher;

void dispatcher_init(Dispatcher *dispatcher, const ServerModel *model, uint64_t key);
void dispatcher_clear(Dispatcher *dispatcher);
void dispatcher_configure(Dispatcher *dispatcher, const ServerModel *model);

static inline const ServerModel *dispatcher_model(const Dispatcher *dispatcher)
{
    return &dispatcher->outcomes.model;
}

/* Its server must be set up, and its `order`. */
void dispatcher_add(Dispatcher *dispatcher, Endpoint *endpoint);
void dispatcher_remove(Dispatcher *dispatcher, Endpoint *endpoint);

/* Takes up the changes to the endpoints. Call it before anything below if it is `stale`. */
void dispatcher_refresh(Dispatcher *dispatcher);

/* Lets requests arrive, brings every server to `to_s`, and adds what they did to the totals. `load` is
 * requests a second, or users. */
void dispatcher_run(Dispatcher *dispatcher, double to_s, double load);

/* The second half of that, after a network has run it for `span_s`. */
void dispatcher_collect(Dispatcher *dispatcher, double span_s);

/* Fills empty servers with what `span_s` of such arrivals would have left in them by now. Nothing of that is
 * counted, and the source's draws stay as they are. */
void dispatcher_warm_up(Dispatcher *dispatcher, double span_s, double load, uint64_t key);

/* Forgets the requests that wait, for their turn or for their next try. */
void dispatcher_drop_queues(Dispatcher *dispatcher);

/* Ends all requests at once, as they would have ended if no others came. No time passes. */
void dispatcher_drain(Dispatcher *dispatcher);

/* What time that is not the run's must leave as it was. */
typedef struct {
    Source source;
    double now_s, inflight_s;
} Aside;

/* The parts of a warm-up and of a drain, between which a network runs. */
Aside dispatcher_begin_aside(const Dispatcher *dispatcher);
Aside dispatcher_begin_warm_up(Dispatcher *dispatcher, double span_s, double load, uint64_t key);
void dispatcher_end_warm_up(Dispatcher *dispatcher, const Aside *aside);
void dispatcher_end_drain(Dispatcher *dispatcher, const Aside *aside);

/* With the gauges. */
TrafficTotals dispatcher_totals(const Dispatcher *dispatcher);

/* The messages that a pod's spare workers would have taken. They stay in the backlog until a core is free. */
double dispatcher_claimed(const Dispatcher *dispatcher, const Endpoint *endpoint);
