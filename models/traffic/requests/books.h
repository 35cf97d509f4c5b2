/* What the pods of one workload share: its rules, and the account of how each request ended. */
#pragma once

#include "models/traffic/requests/fifo.h"

typedef struct {
    Service service;
    TrafficTotals totals; /* without the figures for "now" */
    Histogram latencies;
    int64_t inherited; /* in flight since before time 0 */
    Fifo again;        /* failed tries, to be repeated at once */
    WorkSource spare;  /* for work that a line did not keep */
} Books;

static inline void books_serve(Books *books, const Request *request, double now_s)
{
    if (request->caller == CALLER_WAITS) {
        const double latency_s = now_s - request->arrived_s;
        books->totals.served++;
        books->totals.latency_sum_s += latency_s;
        histogram_add(&books->latencies, latency_s, 1);
    } else {
        books->inherited -= request->caller == CALLER_BEFORE_RUN;
    }
}

/* The end of one try. */
void books_fail(Books *books, Request request, FailureKind kind, double now_s);

/* The first caller in a line gives up. */
void books_time_out(Books *books, Fifo *line, double now_s);
