/* The requests that one station holds, as expected values, and how they move in a step of time.
 *
 * Whether a request will time out is decided when it arrives, by the length of the line; it fails when its
 * time is up. A zeroed struct is an empty queue. */
#pragma once

#include "models/traffic/flow/ledger.h"
#include "models/traffic/flow/station.h"

typedef struct {
    Line waiting;      /* for a server */
    double abandoned;  /* ahead of them: work whose callers have gone */
    Line doomed;       /* among them: those that will time out */
    double busy;       /* on a server */
    double in_io;      /* past it */
    Line started;      /* those of both that still have a caller */
    double variance;   /* of the line's length */
    double wait_share; /* of arrivals */
    double unfed_s;    /* since a request last started */
    double offered_rps;
    double owed_cpu_s; /* of work that started faster than the cores could burn it */
} Queue;

/* `count` requests for each of `pods` alike stations, evenly over `span_s`; at once if that is 0. */
typedef struct {
    double count;
    double from_s, span_s;
    double held_s; /* how long they have waited elsewhere */
    double pods;
} Offer;

/* For one station. */
typedef struct {
    double refused; /* for want of a place; not yet in the ledger */
    TrafficUsage used;
    double drained_s; /* spent in flight by those that a step without arrivals saw out */
} Outcome;

void queue_free(Queue *queue);
Queue queue_copy(const Queue *queue);

/* Requests that have a caller. */
static inline double queue_inflight(const Queue *queue)
{
    return queue->waiting.count + queue->doomed.count + queue->started.count;
}

/* All that it has yet to finish. */
static inline double queue_work(const Queue *queue)
{
    return queue->waiting.count + queue->abandoned + queue->busy + queue->in_io;
}

static inline bool queue_is_idle(const Queue *queue)
{
    return queue_work(queue) + queue_inflight(queue) + queue->owed_cpu_s == 0;
}

/* Requests that are on a core in the pod, but count as waiting here because the cap slows them down. */
static inline double queue_slowed(const Queue *queue, const StationSpec *spec)
{
    return MIN(queue->waiting.count + queue->abandoned, spec->spare_cores * queue->wait_share);
}

/* The line is empty part of the time, and only otherwise fills the workers that are left. */
static inline double queue_busy_workers(const Queue *queue, const StationSpec *spec)
{
    const double started = queue->busy + queue->in_io;
    const double line = queue->waiting.count + queue->abandoned + queue->doomed.count;
    const double left = MAX(0, spec->workers - started) * queue->wait_share;
    return MIN(spec->workers, started + MIN(line, left));
}

TrafficPodLoad queue_load(const Queue *queue, const StationSpec *spec);

/* Replaces what it holds with the steady state at this rate. An overload has none: it begins now. */
void queue_settle(Queue *queue, const StationSpec *spec, double rps);

/* How many of an offer a step would refuse. */
double queue_refusals(const Queue *queue, Station *station, const Offer *offer);
Outcome queue_step(Queue *queue, Station *station, const Offer *offer, Ledger *ledger);

/* Serves all that it holds at once: for remainders too small to matter. */
void queue_finish(Queue *queue, const StationSpec *spec, Ledger *ledger);

/* Whether one can stand for both; and the mean of two such, where `part` is the weight of `other`. */
bool queue_is_like(const Queue *queue, const Queue *other);
void queue_blend(Queue *queue, const Queue *other, double part);

/* Moves `part` of the requests that have started. */
void queue_move_started(Queue *into, Queue *from, double part);

/* Adds those that have started to the line of `into`, with the time that they have lost. */
void queue_restart(Queue *into, const Queue *from, double now_s);
