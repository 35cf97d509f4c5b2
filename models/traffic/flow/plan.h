/* How many requests a step leaves at each stage of a queue, before any of them is moved. */
#pragma once

#include "models/traffic/flow/queue.h"

/* Of a group's requests: once no more than this is left, it is finished. */
#define NEGLIGIBLE 1e-3

/* A line's variance says that it is not within this many standard deviations of its limit. */
#define OUT_OF_REACH 12.0

/* Where a step ends. */
typedef struct {
    SteadyState steady; /* zeroed unless requests arrive over time */
    double busy, line, done;
    double refused, doomed;
    double variance;
    double unfed_s; /* the last part of the step, in which nothing starts */
} Plan;

static inline double queue_line(const Queue *queue)
{
    return queue->waiting.count + queue->abandoned;
}

Plan plan_step(const Queue *queue, Station *station, const Offer *offer);

/* The share of the requests that were under way `from_s` after the last start, and still are `span_s` later.
 */
double still_under_way(double mean_s, double cv2, double from_s, double span_s);
