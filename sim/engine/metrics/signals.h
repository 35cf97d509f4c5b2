/* What a workload's metrics would read without any delay, in the steady state or over a stretch of the run.
 */
#pragma once

#include "sim/engine/workload.h"

/* The rate that a load from traffic_offered_rps brings to that many warm pods: less if users wait in their
 * queues. Too few pods count as just enough, so that the shortage still shows. */
double signals_sent_rps(const WorkloadSpec *spec, double offered_rps, int32_t pods);

/* That many warm pods under a constant load, by queueing formulas. Past their capacity, what they cannot
 * serve is left out: compare its `served_rps` with its `offered_rps`. */
Signals signals_steady(const WorkloadSpec *spec, double offered_rps, int32_t pods);

/* Means over the time between two views, which must not be empty. */
Signals signals_between(const WorkloadView *before, const WorkloadView *after, double span_s);

/* Requests that wait: all that a queue has not finished, or those that have yet to get a core. */
double signals_backlog(const ServerModel *model, const TrafficTotals *totals);

/* A custom or external metric for the workload as a whole, or the mean pod's; NAN for a script's. */
double signals_source_value(const Signals *signals, const ServerModel *model, const MetricSource *source,
                            bool per_pod);

/* The same for the workload as a whole, which also evaluates its KEDA formula. */
double signals_whole_value(const Signals *signals, const Workload *workload, const MetricSource *source);

/* An HPA's metric in the units of its target, with a utilization as a fraction; NAN where it has no value.
 * `memory_bytes` gives the mean pod's containers. */
double signals_hpa_value(const Signals *signals, const Workload *workload, const AttachedHpa *hpa,
                         size_t metric, const double *memory_bytes);

/* A metric's target, in the same units. */
double signals_hpa_target(const HpaMetric *metric);
