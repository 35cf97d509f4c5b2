/* Time during which something was wrong, and whether it hurt: the border between `info` and `warning`. */
#pragma once

#include "sim/record/findings/advice.h"
#include "sim/record/findings/call_stats.h"
#include "sim/record/recorders.h"

/* A condition that is shorter in all is not reported; one that a surge brings with it must last longer. */
#define NOTABLE_S 30
#define LASTING_S 60

/* How long failures may follow a pod's end: longer than an endpoint takes to go. */
#define AFTERMATH_S 10

#define HARMLESS_FAILED_SHARE 0.001

/* Queues grow long a little before the pods are full. */
#define OVERLOAD_SHARE 0.95

/* What a workload did between two looks at it. */
typedef struct {
    double start_s, span_s;
    const WorkloadView *before, *now; /* valid during the call only */
    double rps, failed;
    double ready_pods, pod_rps; /* on average; the most that a warm one can serve */
    double service_s;           /* of a request that does not wait */
    bool overloaded; /* what arrived or was waiting is about all that the ready pods can serve, or more */
    /* Its workers spent most of their time on calls that were late. A queue then says nothing about its own
     * capacity, and `overloaded` counts only what arrived. */
    bool held_by_calls;
    double demand_rps; /* `rps`, or more if its callers could not keep up; what a fix must be sized for */
    const CallStats *calls; /* of a minute, one for each entry of its calls; else NULL */
} Interval;

Interval interval_between(const WorkloadView *before, TimeMs before_ms, const WorkloadView *now,
                          TimeMs now_ms);

/* Takes into account how long late calls held its workers. */
void interval_add_call_delay(Interval *interval, double delay_s);

double interval_failed_by(const Interval *interval, FailureKind kind);

/* Whether so many pods could have served the new requests, with a little to spare. */
bool interval_load_fits(const Interval *interval, double pods);

/* The sum of such times, which need not be in one piece. Zeroed: none. */
typedef struct {
    double total_s;
    double overloaded_s, requests, failed;
    Periods periods;
} IntervalStats;

/* Adds `length_s` of the interval, with that share of its requests. */
void interval_stats_add(IntervalStats *intervals, const Interval *interval, double length_s);

/* For what is only measured by the minute: it counts from that minute's start, ahead of its symptoms. */
void interval_stats_add_minute(IntervalStats *intervals, const Interval *minute);

FindingLevel interval_stats_level(const IntervalStats *intervals);

/* As report_measured. */
void report_during(Report *report, const IntervalStats *intervals);

/* The same, and ends the latest finding's message with what that time did to the requests. */
void report_harm(Report *report, const IntervalStats *intervals);

static inline void periods_add_interval(Periods *periods, const Interval *interval)
{
    periods_add(periods, interval->start_s, interval->start_s + interval->span_s);
}

static inline void periods_add_event(Periods *periods, const Event *event)
{
    periods_add(periods, time_to_s(event->at_ms), time_to_s(event->at_ms));
}
