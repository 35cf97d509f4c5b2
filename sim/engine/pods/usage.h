/* The CPU that a pod's containers use: what they burn whatever the load, what requests add, and what limits
 * leave of both. */
#pragma once

#include "sim/engine/workload.h"

/* The CPU requests of the containers that keep running, or the pod's own; 0 without any. */
int64_t usage_request_milli(const PodTemplate *template);

/* Of a pod that has started, at no load. */
double usage_idle_cores(const Pod *pod);

/* Idle and start-up CPU of a running pod, now, if a start gets that share of what it wants. */
double usage_fixed_cores(const Pod *pod, double startup_share);

/* These set `startup_share`, to 1 for a new start or to `share` from now on, and remember it for metrics. */
void usage_begin_startup(Pod *pod);
void usage_share_startup(Pod *pod, double share);

/* The mean CPU of its latest start so far, if its node has slowed that; else 0. */
double usage_starved_cores(const Pod *pod);

/* A running pod as its requests find it, now. */
TrafficPodState usage_traffic_state(const Pod *pod);

/* What its requests had used by a whole second in the recent past, or before the run. */
TrafficUsage usage_counter(const Pod *pod, TimeMs at_ms);

/* A container's mean CPU over a span in which the pod's requests used `used`. */
double usage_container_cores(const Pod *pod, size_t container, TrafficUsage used, TimeMs from_ms,
                             TimeMs to_ms);

/* The same for a pod of this shape that has started, given what its requests use each second. */
double usage_steady_cores(const AppSpec *app, const PodTemplate *template, size_t container,
                          TrafficUsage per_second);
