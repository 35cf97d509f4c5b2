/* How each try ends, for all pods of a workload: it is served, or it fails and its caller tries again or
 * gives up. A `weight` is the number of alike pods in which the same thing happens. */
#pragma once

#include "models/base/histogram.h"
#include "models/traffic/requests/call.h"
#include "models/traffic/requests/users.h"
#include "models/traffic/totals.h"

/* Callers that pause before their next try. */
typedef struct {
    Heap due;        /* of indexes into `pool` */
    GArray *pool;    /* of Request */
    GArray *vacant;  /* of guint */
    int64_t counted; /* requests among them that are CALLER_WAITS */
    Random jitter;
} Retries;

typedef struct {
    ServerModel model;
    double try_timeout_s;   /* INFINITY for a queue's jobs, which nobody waits for */
    bool warming_up;        /* requests that fail stay uncounted */
    uint64_t queue_entries; /* the resolution of each pod's queue; see request_queue.h */
    TrafficTotals totals;   /* without `requests` and the gauges */
    Retries retries;
    Users users;      /* if the service has them */
    WorkSource spare; /* for requests that travelled as one */
    Mailbox *mailbox; /* of its network, or NULL */
    uint32_t node;    /* its place there */
    Histogram latencies;
} Outcomes;

void outcomes_init(Outcomes *outcomes, const ServerModel *model, uint64_t key);
void outcomes_clear(Outcomes *outcomes);
void outcomes_configure(Outcomes *outcomes, const ServerModel *model);

/* For outcomes_serve alone. */
void outcomes_answer(Outcomes *outcomes, const Request *request, double now_s);

G_ALWAYS_INLINE static inline void outcomes_serve(Outcomes *outcomes, const Request *request, double weight,
                                                  double now_s)
{
    if (G_UNLIKELY(request->is_call)) {
        outcomes_answer(outcomes, request, now_s);
        return;
    }
    if (request->caller == CALLER_WAITS) {
        const double latency_s = MAX(now_s - request->arrived_s, 0);
        outcomes->totals.served += weight;
        outcomes->totals.latency_sum_s += weight * latency_s;
        histogram_add(&outcomes->latencies, latency_s, weight);
    }
    if (outcomes->model.has_users && request->caller != CALLER_GONE) {
        users_think(&outcomes->users, (int64_t)weight, now_s);
    }
}

/* For all of its `count`. */
void outcomes_fail(Outcomes *outcomes, Request request, int32_t weight, FailureKind kind, double now_s);

/* The pause before a further try: it doubles, and its jitter is even between half and one and a half times
 * that. */
static inline double outcomes_pause_s(double first_s, int earlier_failures, Random *jitter)
{
    return first_s > 0 ? ldexp(first_s, earlier_failures) * (0.5 + random_uniform(jitter)) : 0;
}

static inline double outcomes_next_retry_s(const Outcomes *outcomes)
{
    return heap_first_due(&outcomes->retries.due);
}

/* The retry that is due first, as sent at `now_s`. */
Request outcomes_take_retry(Outcomes *outcomes, double now_s);
