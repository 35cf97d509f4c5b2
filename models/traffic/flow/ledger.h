/* The books of one workload: what becomes of each request, over all its tries.
 *
 * Queues know nothing of retries or of the settled start. The ledger turns their failures into further tries,
 * and leaves out the first requests to end, as many as pods held before time 0. */
#pragma once

#include "models/traffic/flow/latency.h"

/* Requests that have failed equally often. */
typedef struct {
    double admitted;                    /* now in a pod, a backlog or the proxy */
    double due;                         /* about to be tried */
    double admitted_lost_s, due_lost_s; /* in earlier tries, by all of them together */
} Tries;

typedef struct {
    TrafficTotals totals; /* without the figures for "now" */
    Latencies *latencies;
    double io_s, timeout_s, hold_s;
    double inherited; /* from before time 0, and still in flight */
    int32_t retries;
    Tries *tries;         /* retries + 1 of them */
    double admitted, due; /* their sums */
} Ledger;

void ledger_free(Ledger *ledger);

/* Works on a ledger that has nothing but its `latencies`, too. `inflight` requests are admitted already. */
void ledger_configure(Ledger *ledger, const Service *service, double inflight);

/* How many tries come of `fresh` requests and of `due_share` of those due, if `refused_share` of all tries
 * are refused and repeated at once. */
double ledger_count_tries(const Ledger *ledger, double fresh, double due_share, double refused_share);

/* Makes those tries, of which `in_fact` are refused. Returns the share of the refusals that are final. */
double ledger_try(Ledger *ledger, double fresh, double due_share, double refused_share, double in_fact);

/* The end of requests that will not be tried again. */
void ledger_give_up(Ledger *ledger, FailureKind kind, double count);

/* The end of a try that was admitted. */
void ledger_fail(Ledger *ledger, FailureKind kind, double count);
void ledger_serve(Ledger *ledger, double count, const Wait *wait, double burn_s);
